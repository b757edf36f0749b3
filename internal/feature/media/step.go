package media

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/picture"
)

// work is one attempt to take an upload to its next state.
type work struct {
	service      *Service
	refusalLevel slog.Level
	media        id.ID
	folder       string // local, and removed afterwards
	title        string // the name that the member gave

	state    string
	files    []file // stored so far
	duration time.Duration
	staged   bool // an avatar is not put on yet
}

// runStep runs one step, and records its files or its verdict unless another
// attempt was faster. Any other error leaves the upload as it was.
func (s *Service) runStep(
	ctx context.Context, row store.Media, step func(context.Context, store.Media, *work) error,
) (err error) {
	if err := os.MkdirAll(s.opts.Scratch, 0o700); err != nil {
		return err
	}
	old, err := fromRow(row)
	if err != nil {
		return err
	}
	w := &work{service: s, media: row.ID, state: Ready}
	if len(old.files) > 0 {
		w.title = old.main().Title
	}
	w.folder, err = os.MkdirTemp(s.opts.Scratch, "")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(w.folder)) }()

	next := store.AdvanceParams{ID: row.ID, Was: row.State, LeaseID: row.LeaseID}
	if err := step(ctx, row, w); err != nil {
		s.discard(ctx, row.ID, w.files)
		if !isFileFault(err) {
			return err
		}
		// The member reads only the verdict, and a decoder's own words can show that the fault is the site's.
		s.opts.Log.Log(ctx, w.refusalLevel, "an upload is refused", "media", row.ID, "purpose", row.Purpose,
			"error", err)
		w.state, w.files = Failed, []file{}
		next.Failure, err = storeFailure(err)
		if err != nil {
			return err
		}
	}
	won, err := s.advance(ctx, row, w, next)
	switch {
	case err != nil:
		return err // it may yet have been committed, so the files are left to the collector
	case !won:
		s.discard(ctx, row.ID, w.files)
		return nil
	}
	staged := file{Name: filepath.Base(stagingKey(row.ID, row.OwnerID, row.Purpose))}
	if row.State == Pending {
		old.files = nil // that is the staged one, or none from before uploads had names
	}
	s.discard(ctx, row.ID, append(old.files, staged))
	return nil
}

func (s *Service) advance(
	ctx context.Context, row store.Media, w *work, next store.AdvanceParams,
) (won bool, err error) {
	files, err := json.Marshal(w.files)
	if err != nil {
		return false, err
	}
	next.State, next.Files, next.Duration = w.state, string(files), w.duration.Milliseconds()
	for _, f := range w.files {
		next.Bytes += f.Size
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		if row.Purpose == Avatar { // members are locked before media
			if err := s.accounts.Lock(ctx, tx, row.OwnerID); err != nil {
				return err
			}
		}
		next.DueAt = tx.Now() + 2*uploadURLLife.Milliseconds() // to clear away whatever is sent again
		changed, err := store.New(tx).Advance(ctx, next)
		won = changed > 0
		if !won {
			return err
		}
		switch {
		case w.state == Processing:
			tx.AfterCommit(s.wakeConverter)
		case row.Purpose == Video: // ready or failed
			err = s.outbox.Emit(ctx, tx, event.VideoReady{Media: row.ID})
		case w.state == Ready && row.Purpose == Avatar && !w.staged:
			err = s.setAvatar(ctx, tx, row.OwnerID, row.ID)
		}
		if err != nil {
			return err
		}
		return s.cache.Invalidate(ctx, tx, row.ID)
	})
	return won, err
}

// discard deletes files at once if it can. The collector takes what it leaves.
func (s *Service) discard(ctx context.Context, media id.ID, files []file) {
	for _, f := range files {
		if err := s.opts.Files.Delete(ctx, prefix(media)+f.Name); err != nil && ctx.Err() == nil {
			s.opts.Log.Warn("a file is left to the collector", "media", media, "error", err)
		}
	}
}

func (w *work) fetch(ctx context.Context, key string) (string, error) {
	path := filepath.Join(w.folder, "source")
	return path, w.service.opts.Files.Fetch(ctx, key, path)
}

func (w *work) addPictures(ctx context.Context, source string, shape picture.Shape) error {
	sizes, err := w.service.pictures.Process(ctx, source, w.folder, shape)
	if err != nil {
		return err
	}
	for _, size := range sizes {
		err := w.add(ctx, size.Path, size.Ext, file{Type: size.Type, Width: size.Width, Height: size.Height})
		if err != nil {
			return err
		}
	}
	return nil
}

// add stores a local file under a name that is never used again.
func (w *work) add(ctx context.Context, path, extension string, f file) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	f.Name, f.Size = fmt.Sprintf("%s-%d.%s", token(), f.Width, extension), info.Size()
	if isDownload(f.Type) {
		f.Title = downloadName(w.title, w.media, extension)
	}
	w.files = append(w.files, f)
	return w.service.opts.Files.Put(ctx, prefix(w.media)+f.Name, path, f.Type)
}

var errUnprocessed = fault.New(fault.Invalid, "processing_failed",
	"The file could not be processed. Upload it again, or try another.")

// failure is a fault as it is stored, with all that a translation needs.
type failure struct {
	TooLarge bool              `json:"too_large,omitempty"`
	Code     string            `json:"code"`
	Message  string            `json:"message"`
	Args     map[string]string `json:"args,omitempty"`
}

// isFileFault reports whether an error is about the file, so that trying again is useless.
func isFileFault(err error) bool {
	kind := fault.From(err).Kind
	return kind == fault.Invalid || kind == fault.TooLarge
}

func storeFailure(err error) (string, error) {
	f := fault.From(err)
	stored := failure{TooLarge: f.Kind == fault.TooLarge, Code: f.Code, Message: f.Error(), Args: map[string]string{}}
	for name, value := range f.Args {
		stored.Args[name] = fmt.Sprint(value)
	}
	encoded, err := json.Marshal(stored)
	return string(encoded), err
}

func restoreFailure(encoded string) error {
	var stored failure
	if json.Unmarshal([]byte(encoded), &stored) != nil {
		return errUnprocessed
	}
	f := fault.New(fault.Invalid, stored.Code, stored.Message)
	if stored.TooLarge {
		f.Kind = fault.TooLarge
	}
	for name, value := range stored.Args {
		f = f.With(name, value)
	}
	return f
}
