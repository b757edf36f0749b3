package upkeep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/text"
	"plaza/internal/feature/upkeep/internal/store"
	"plaza/internal/infra/db"
)

const (
	pollPeriod = time.Minute
	// firstCopyAfter keeps a site that is only being tried from making a copy.
	firstCopyAfter = time.Hour
	retryAfter     = time.Hour
	// runTimeout ends a backup to a server that has stopped answering, so that its failure is told.
	runTimeout     = 12 * time.Hour
	cleanUpTimeout = 30 * time.Second
	maxFailure     = 600

	scheduledSince = "backups"
)

// Archiver writes and deletes the files of backups.
type Archiver interface {
	// Write returns once it has read the file back. followsGood says that the place has had a good one before.
	Write(ctx context.Context, run Run, followsGood bool) (bytes int64, err error)
	// Delete removes the run's file, and any part of it. There may be none.
	Delete(ctx context.Context, run Run) error
	// Files names what is in the place of one kind of backup.
	Files(ctx context.Context, kind Kind) ([]string, error)
}

// Work takes the backups until ctx ends. It has a goroutine of its own, so no job waits for it.
func (s *Service) Work(ctx context.Context) {
	period := pollPeriod
	for _, plan := range s.opts.Plans {
		if plan.Every > 0 {
			period = min(period, plan.Every/4)
		}
	}
	for len(s.opts.Plans) > 0 {
		if err := s.RunDue(ctx); err != nil && ctx.Err() == nil {
			s.log.Error("could not look after the backups", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		case <-time.After(period):
		}
	}
}

// RunDue takes the backups that are due or asked for. One that fails is recorded, and is no error.
func (s *Service) RunDue(ctx context.Context) (err error) {
	s.working.Lock()
	defer s.working.Unlock()
	for _, plan := range s.opts.Plans {
		err = errors.Join(err, s.runIfDue(ctx, plan))
	}
	return err
}

func (s *Service) status(ctx context.Context, plan Plan) (Status, error) {
	statuses, err := ReadStatuses(ctx, s.db, []Plan{plan})
	if err != nil {
		return Status{}, err
	}
	return statuses[0], nil
}

func (s *Service) runIfDue(ctx context.Context, plan Plan) error {
	err := s.reconcile(ctx, plan)
	if err != nil {
		return err
	}
	status, err := s.status(ctx, plan)
	if err != nil {
		return err
	}
	if !status.Active() {
		due, err := s.isDue(ctx, status)
		if err != nil || !due {
			return err
		}
		err = s.db.Write(ctx, func(tx *db.Tx) error { return enqueue(ctx, tx, plan) })
		if err != nil {
			return err
		}
		status, err = s.status(ctx, plan)
		if err != nil {
			return err
		}
	}
	return s.take(ctx, status, status.Runs[slices.IndexFunc(status.Runs, Run.Active)])
}

// reconcile clears up after a run that was killed, and forgets the copies that are gone.
func (s *Service) reconcile(ctx context.Context, plan Plan) error {
	status, err := s.status(ctx, plan)
	if err != nil {
		return err
	}
	for _, run := range status.Runs {
		switch {
		case run.State == Running:
			run.State = Interrupted
			err = s.fail(ctx, status, run)
		case run.State == Good && run.Kind == Database:
			var files []string
			files, err = s.opts.Archiver.Files(ctx, Database)
			if err == nil && !slices.Contains(files, run.Name) {
				err = s.forget(ctx, run)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// isDue goes by stored times, so that restarts neither put a backup off nor bring it forward.
func (s *Service) isDue(ctx context.Context, status Status) (bool, error) {
	now := s.db.Now()
	// A time in the future comes from a clock that has been set back since.
	passed := func(since time.Time, wait time.Duration) bool {
		return now.Sub(since) >= min(wait, status.Every) || since.Sub(now) > time.Minute
	}
	switch {
	case status.Every == 0:
		return false, nil
	case status.Failing():
		return passed(status.Last.At, retryAfter), nil
	case status.Last != nil:
		return status.Last.State == Interrupted || passed(status.Last.At, status.Every), nil
	}
	since, err := s.firstScheduled(ctx)
	if err != nil || status.Kind == Database {
		return passed(since, firstCopyAfter), err
	}
	// An empty site's archive should not be the newest in a place from which its operator is about to restore.
	used, err := s.accounts.Any(ctx)
	return used || passed(since, status.Every), err
}

func (s *Service) firstScheduled(ctx context.Context) (time.Time, error) {
	at, err := store.New(s.db).Time(ctx, scheduledSince)
	if db.IsAbsent(err) {
		err = s.db.Write(ctx, func(tx *db.Tx) error {
			at = tx.Now()
			_, err := store.New(tx).AdvanceTime(ctx, store.AdvanceTimeParams{Name: scheduledSince, Now: at})
			return err
		})
	}
	if err != nil {
		return time.Time{}, fmt.Errorf("find when backups were first scheduled: %w", err)
	}
	return db.Time(at), nil
}

func (s *Service) take(ctx context.Context, status Status, run Run) error {
	run.State, run.At = Running, s.db.Now()
	run.Name = status.fileName(run.At)
	err := s.db.Write(ctx, func(tx *db.Tx) error { return update(ctx, tx, run) })
	if err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()
	run.Bytes, err = s.writeMakingRoom(limited, status, run)
	if err != nil && ctx.Err() != nil {
		return ctx.Err() // the next start clears up
	}
	if err != nil {
		run = s.failed(run, err)
		s.log.Error("a backup failed", "kind", run.Kind, "place", run.Place, "error", run.Failure)
		return s.fail(ctx, status, run)
	}
	run.State = Good
	lasting := context.WithoutCancel(ctx) // or the next start would delete a good file
	err = s.db.Write(lasting, func(tx *db.Tx) error { return update(lasting, tx, run) })
	if err != nil {
		return err
	}
	s.log.Info("backed up", "place", run.Place, "file", run.Name, "bytes", run.Bytes)
	return s.thin(ctx, status.Plan)
}

func (s *Service) failed(run Run, err error) Run {
	run.State, run.Failure = Failed, err.Error()
	run.Cause, _ = errors.AsType[CauseError](err)
	run.Failure = run.Explain(s.strings.Find("en"))
	return run
}

// fail removes what a run has written, and records its end. One interruption is no news, but two in a row are.
func (s *Service) fail(ctx context.Context, status Status, run Run) error {
	limited, cancel := context.WithTimeout(ctx, cleanUpTimeout)
	defer cancel()
	if err := s.opts.Archiver.Delete(limited, run); err != nil {
		s.log.Warn("could not remove what a failed backup may have left", "file", run.Name, "error", err)
	}
	if run.State == Interrupted && status.Last != nil && status.Last.State == Interrupted {
		run = s.failed(run, CauseError{Key: keepsStopping})
	}
	run.Bytes, run.Failure = 0, text.Excerpt(run.Failure, maxFailure)
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		if err := update(ctx, tx, run); err != nil || run.State != Failed {
			return err
		}
		return s.alert(ctx, tx, backupFailed, run.Explain)
	})
	if err != nil {
		return err
	}
	return s.forgetOldFailures(ctx, status)
}
