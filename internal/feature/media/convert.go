package media

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/picture"
)

const (
	// A worker renews its lease on a video at every heartbeat, with its progress.
	// When it dies, another takes over once the lease has run out.
	lease     = 15 * time.Second
	heartbeat = time.Second
	// maxTries counts the attempts that ended in an error or a crash.
	maxTries   = 3
	retryAfter = 10 * time.Second
	pollPeriod = 2 * time.Second
)

// Convert processes confirmed videos, one at a time, until ctx ends. It runs outside the outbox because it takes
// minutes, and the outbox's work must not wait.
func (s *Service) Convert(ctx context.Context) {
	for ctx.Err() == nil {
		found, err := s.convertNext(ctx)
		if err != nil && ctx.Err() == nil {
			s.opts.Log.Warn("a video could not be processed", "error", err)
		}
		if !found {
			select {
			case <-ctx.Done():
			case <-s.wake:
			case <-time.After(pollPeriod):
			}
		}
	}
}

func (s *Service) wakeConverter() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

func (s *Service) convertNext(ctx context.Context) (found bool, err error) {
	next, err := store.New(s.db).NextVideo(ctx, s.db.Now().UnixMilli())
	if err != nil {
		return false, db.OrAbsent(err, nil)
	}
	var row store.Media
	err = s.db.Write(context.WithoutCancel(ctx), func(tx *db.Tx) (err error) {
		row, err = store.New(tx).Claim(ctx, store.ClaimParams{
			ID: next, LeaseID: tx.NewID(), Now: tx.Now(), Until: tx.Now() + lease.Milliseconds(),
		})
		if err != nil {
			return fmt.Errorf("claim a video: %w", err)
		}
		return nil
	})
	if err != nil {
		return db.IsAbsent(err), db.OrAbsent(err, nil) // another node was faster
	}
	err = s.runStep(ctx, row, s.convert)
	if err == nil {
		return true, nil
	}
	// A shutdown is not the video's fault: it costs no try, and no wait.
	handBack, wait := store.RenewParams{}, retryAfter
	if ctx.Err() != nil {
		handBack.Refund, wait = 1, 0
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lease)
	defer cancel()
	_, renewErr := s.renew(ctx, row, handBack, wait)
	return true, errors.Join(err, renewErr)
}

func (s *Service) convert(ctx context.Context, row store.Media, w *work) error {
	if row.Tries > maxTries {
		return errUnprocessed
	}
	m, err := fromRow(row)
	if err != nil {
		return err
	}
	var progress atomic.Int64
	var renewing sync.WaitGroup
	ctx, stop := context.WithCancel(ctx)
	renewing.Go(func() { s.keepLease(ctx, row, &progress); stop() })
	defer renewing.Wait()
	defer stop()

	source, err := w.fetch(ctx, prefix(row.ID)+m.main().Name)
	if err != nil {
		return err
	}
	result, err := s.opts.Videos.Convert(ctx, source, w.folder, func(percent int) {
		progress.Store(int64(min(percent, 99)))
	})
	if err != nil {
		return err
	}
	if result.CoverPath != "" {
		if err := w.addPictures(ctx, result.CoverPath, picture.Whole); err != nil {
			return err
		}
	}
	w.duration = result.Duration
	return w.add(ctx, result.Path, "mp4", file{Type: "video/mp4", Width: result.Width, Height: result.Height})
}

// keepLease holds the lease until ctx ends, or the video is cancelled or taken over.
func (s *Service) keepLease(ctx context.Context, row store.Media, progress *atomic.Int64) {
	for tick := time.Tick(heartbeat); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		owned, err := s.renew(ctx, row, store.RenewParams{Progress: progress.Load()}, lease)
		switch {
		case err != nil && ctx.Err() == nil:
			s.opts.Log.Warn("the lease on a video was not renewed", "media", row.ID, "error", err)
		case !owned:
			return
		}
	}
}

func (s *Service) renew(
	ctx context.Context, row store.Media, with store.RenewParams, d time.Duration,
) (owned bool, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		with.ID, with.LeaseID, with.Until = row.ID, row.LeaseID, tx.Now()+d.Milliseconds()
		renewed, err := store.New(tx).Renew(ctx, with)
		if err != nil {
			return fmt.Errorf("renew the video's lease: %w", err)
		}
		owned = renewed > 0
		if !owned {
			return nil
		}
		return s.cache.Invalidate(ctx, tx, row.ID)
	})
	return owned, err
}
