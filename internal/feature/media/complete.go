package media

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/db"
	"plaza/internal/infra/picture"
)

// sniffLength bytes tell a video's container.
const sniffLength = 4096

// completeLimit leaves a large HEIC its time on a slow machine. Under a request's
// usual deadline, every attempt to confirm it would start again and fail.
const completeLimit = 3 * time.Minute

var errNotSent = fault.New(fault.Conflict, "upload_not_sent",
	"The file has not arrived. Send it to the upload's URL first.")

// Complete checks and processes the bytes that the viewer has sent. An image or an attachment is ready
// when it returns, and an avatar is put on. A video is left to a worker. Calling it again
// gives the same answer, whatever was sent in between.
func (s *Service) Complete(ctx context.Context, v access.Viewer, media id.ID) (*View, error) {
	return s.complete(ctx, v, media, false)
}

// Stage is Complete, except that an avatar waits for SetAvatar. Until then it can still be cancelled.
func (s *Service) Stage(ctx context.Context, v access.Viewer, media id.ID) (*View, error) {
	return s.complete(ctx, v, media, true)
}

func (s *Service) complete(ctx context.Context, v access.Viewer, media id.ID, staged bool) (*View, error) {
	ctx, cancel := withLaterDeadline(ctx, completeLimit)
	defer cancel()
	row, err := store.New(s.db).Row(ctx, media)
	if err != nil || row.OwnerID != v.ID {
		return nil, fault.ErrNotFound.Unless(db.OrAbsent(err, fault.ErrNotFound))
	}
	if row.State == Pending {
		err = mayUpload(v, row.Purpose)
		if err != nil {
			return nil, err
		}
		take := func(ctx context.Context, row store.Media, w *work) error {
			w.staged = staged
			switch row.Purpose {
			case Video:
				return s.processVideo(ctx, row, w)
			case Attachment:
				return s.processAttachment(ctx, row, w)
			}
			return s.processImage(ctx, row, w)
		}
		// If the bytes are absent, another call may have just taken them.
		if err := s.runStep(ctx, row, take); err != nil && !errors.Is(err, blob.ErrAbsent) {
			return nil, err
		}
		s.cache.InvalidateLocal(media)
	}
	view, err := s.Get(ctx, v, media)
	switch {
	case err != nil:
		return nil, err
	case view.State == Pending:
		return nil, errNotSent
	}
	return view, view.Failure
}

// withLaterDeadline returns a context that outlives its parent's deadline, but not its cancellation.
func withLaterDeadline(parent context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(parent), limit)
	stop := context.AfterFunc(parent, func() {
		if errors.Is(parent.Err(), context.Canceled) {
			cancel()
		}
	})
	return ctx, func() { stop(); cancel() }
}

// processImage processes the staged bytes as they are at this moment.
func (s *Service) processImage(ctx context.Context, row store.Media, w *work) error {
	source, err := w.fetch(ctx, stagingKey(row.ID, row.OwnerID, row.Purpose))
	if err != nil {
		return err
	}
	shape := picture.Whole
	if row.Purpose == Avatar {
		shape = picture.Square
	}
	return w.addPictures(ctx, source, shape)
}

// processVideo sets the staged bytes aside, where sending again cannot reach them.
func (s *Service) processVideo(ctx context.Context, row store.Media, w *work) error {
	source := file{Name: "source-" + token(), Size: row.Bytes}
	err := s.opts.Files.Copy(ctx, stagingKey(row.ID, row.OwnerID, row.Purpose), prefix(row.ID)+source.Name)
	if err != nil {
		return err
	}
	w.state, w.files = Processing, []file{source}
	content, err := s.opts.Files.Open(ctx, prefix(row.ID)+source.Name)
	if err != nil {
		return err
	}
	head, err := io.ReadAll(io.LimitReader(content, sniffLength))
	if err := errors.Join(err, content.Close()); err != nil {
		return err
	}
	return s.opts.Videos.Sniff(head)
}

// token makes the names of one attempt's files differ from any other's.
func token() string { return strings.ToLower(rand.Text()[:10]) }

// Import takes a file in as a member's upload, as if they had sent and confirmed
// it. The purpose is Image, Video or Attachment.
func (s *Service) Import(
	ctx context.Context, owner id.ID, purpose, name string, content *io.SectionReader,
) (id.ID, error) {
	media, err := s.reserve(ctx, owner, Request{Purpose: purpose, Size: content.Size(), Name: name})
	if err != nil {
		return 0, err
	}
	row, err := store.New(s.db).Row(ctx, media)
	if err != nil {
		return 0, fmt.Errorf("read the upload: %w", err)
	}
	var verdict error
	err = s.runStep(ctx, row, func(ctx context.Context, _ store.Media, w *work) error {
		w.refusalLevel = slog.LevelDebug // an import has a report of its own
		verdict = w.take(ctx, purpose, content)
		return verdict
	})
	if err != nil {
		return 0, err
	}
	if verdict != nil {
		return 0, verdict
	}
	return media, nil
}

func (w *work) take(ctx context.Context, purpose string, content io.Reader) error {
	source, err := os.Create(filepath.Join(w.folder, "source"))
	if err != nil {
		return err
	}
	_, err = io.Copy(source, content)
	if err := errors.Join(err, source.Close()); err != nil {
		return err
	}
	switch purpose {
	case Video:
		w.state = Processing
		return w.add(ctx, source.Name(), "source", file{})
	case Attachment:
		return w.addAttachment(ctx, source.Name())
	}
	return w.addPictures(ctx, source.Name(), picture.Whole)
}
