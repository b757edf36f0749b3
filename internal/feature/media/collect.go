package media

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/db"
)

const (
	collectFor = 15 * time.Second // the rest waits for the next run
	revisit    = time.Hour
)

var errInUse = fault.New(fault.Conflict, "media_in_use", "This upload is in use. Take it out of its post first.")

// Cancel gives up an upload of the viewer's that nothing uses, and frees its room.
func (s *Service) Cancel(ctx context.Context, v access.Viewer, media id.ID) error {
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		row, err := q.Lock(ctx, media)
		if err != nil || row.OwnerID != v.ID || row.State == gone {
			return fault.ErrNotFound.Unless(db.OrAbsent(err, fault.ErrNotFound))
		}
		if now, err := q.Uses(ctx, media); err != nil || now.Uses > 0 {
			return errInUse.Unless(err)
		}
		return s.markGone(ctx, tx, media, tx.Now())
	})
	if err != nil {
		return err
	}
	return s.collectOne(ctx, media)
}

func (s *Service) markGone(ctx context.Context, tx *db.Tx, media id.ID, due int64) error {
	if err := discard(ctx, store.New(tx), media, due); err != nil {
		return err
	}
	return s.cache.Invalidate(ctx, tx, media)
}

// discard deletes what the database has of an upload's content, and leaves its files to the collector.
func discard(ctx context.Context, q *store.Queries, media id.ID, due int64) error {
	if err := q.DeleteTracks(ctx, media); err != nil {
		return fmt.Errorf("delete the upload's subtitles: %w", err)
	}
	if err := q.MarkGone(ctx, store.MarkGoneParams{ID: media, DueAt: due}); err != nil {
		return fmt.Errorf("mark the upload deleted: %w", err)
	}
	return nil
}

// collect visits the uploads that are due. It goes by rows and never by what it
// finds in the store, so a site that is pointed at another's files deletes none.
func (s *Service) collect(ctx context.Context) error {
	for started := time.Now(); time.Since(started) < collectFor; {
		due, err := store.New(s.db).Due(ctx, s.db.Now().UnixMilli())
		if err != nil {
			return fmt.Errorf("list the uploads that are due: %w", err)
		}
		for _, media := range due {
			err = errors.Join(err, s.collectOne(ctx, media))
		}
		if len(due) == 0 || err != nil {
			return err
		}
	}
	return nil
}

// collectOne deletes the files that an upload no longer needs: all of them if it has
// been unused for too long, and else what a crash or a second sending has left.
func (s *Service) collectOne(ctx context.Context, media id.ID) error {
	var row store.Media
	var used bool
	err := s.db.Write(ctx, func(tx *db.Tx) (err error) {
		q := store.New(tx)
		row, err = q.Lock(ctx, media)
		if err != nil {
			return fmt.Errorf("lock the upload: %w", err)
		}
		now, err := q.Uses(ctx, media)
		used = now.Uses > 0
		if err != nil || used || row.KeepUntil > tx.Now() {
			return err
		}
		row.State, row.Files = gone, "[]"
		return s.markGone(ctx, tx, media, row.DueAt)
	})
	if err != nil {
		return db.OrAbsent(err, nil)
	}
	if row.FilesBeforeLoss != "" && row.State != gone {
		return s.reconcile(ctx, row) // they may be back
	}
	underWay := row.State == Pending || row.State == Processing
	if !underWay {
		if err := s.deleteUnlisted(ctx, row); err != nil {
			return err
		}
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		next := store.RescheduleParams{ID: media, DueAt: row.DueAt}
		switch quiet := row.CreatedAt + keepUnused.Milliseconds(); { // nothing arrives after that
		case underWay:
			next.Next = tx.Now() + revisit.Milliseconds()
		case row.CreatedAt+2*uploadURLLife.Milliseconds() > tx.Now():
			next.Next = row.CreatedAt + 2*uploadURLLife.Milliseconds()
		case quiet > tx.Now():
			next.Next = quiet
		case row.State == gone:
			return store.New(tx).Delete(ctx, media)
		case !used:
			next.Next = row.KeepUntil
		}
		if err := store.New(tx).Reschedule(ctx, next); err != nil {
			return fmt.Errorf("reschedule the upload: %w", err)
		}
		return nil
	})
}

func (s *Service) deleteUnlisted(ctx context.Context, row store.Media) error {
	m, err := fromRow(row)
	if err != nil {
		return err
	}
	stored, err := s.opts.Files.List(ctx, prefix(row.ID))
	if err != nil {
		return fmt.Errorf("list the files of upload %s: %w", row.ID, err)
	}
	for _, each := range stored {
		if !slices.ContainsFunc(m.files, func(f file) bool { return f.Name == path.Base(each.Key) }) {
			err = errors.Join(err, s.opts.Files.Delete(ctx, each.Key))
		}
	}
	return err
}
