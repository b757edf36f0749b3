package upkeep

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"
)

const (
	day = 24 * time.Hour
	// alwaysKept are the latest good backups, whatever their age.
	alwaysKept     = 3
	failuresListed = 10
)

// tier keeps the latest backup of each period, up to an age.
type tier struct{ period, age time.Duration }

// Each period is a multiple of the one before, so that what a longer one needs has been kept until then.
var tiers = map[Kind][]tier{
	Database: {{day, 7 * day}, {7 * day, 28 * day}},
	Archive:  {{day, 7 * day}, {7 * day, 28 * day}, {28 * day, 182 * day}},
}

// spare returns the good runs that a newer one can stand in for, the latest first.
func spare(runs []Run) []Run {
	return slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return r.State != Good || !r.replaceable })
}

// Outdated returns those of some backups, given the latest first, that are no longer kept.
func Outdated(good []Run, now time.Time) (outdated []Run) {
	for i, run := range good {
		keeps := func(t tier) bool {
			return now.Sub(run.At) < t.age && !run.At.Truncate(t.period).Equal(good[i-1].At.Truncate(t.period))
		}
		if i >= alwaysKept && !slices.ContainsFunc(tiers[run.Kind], keeps) {
			outdated = append(outdated, run)
		}
	}
	return outdated
}

// thin follows only a good backup. It deletes by this site's own records, and never by what it finds in the place.
func (s *Service) thin(ctx context.Context, plan Plan) error {
	status, err := s.status(ctx, plan)
	if err != nil {
		return err
	}
	for _, run := range Outdated(spare(status.Runs), s.db.Now()) {
		if err := s.delete(ctx, run); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) delete(ctx context.Context, run Run) error {
	limited, cancel := context.WithTimeout(ctx, cleanUpTimeout)
	defer cancel()
	if err := s.opts.Archiver.Delete(limited, run); err != nil {
		return fmt.Errorf("delete the old backup %s: %w", run.Name, err)
	}
	return s.forget(ctx, run)
}

func (s *Service) forgetOldFailures(ctx context.Context, status Status) error {
	failures := slices.DeleteFunc(slices.Clone(status.Runs), func(r Run) bool { return r.State == Good })
	for _, run := range failures[min(len(failures), failuresListed):] {
		if err := s.forget(ctx, run); err != nil {
			return err
		}
	}
	return nil
}

// Reclaimable is the size of the backups that would make way for a new one.
func (s Status) Reclaimable() (bytes int64) {
	good := spare(s.Runs)
	for _, run := range good[min(len(good), alwaysKept):] {
		bytes += run.Bytes
	}
	return bytes
}

// writeMakingRoom gives up the oldest backups for a new one, but only if that frees enough.
func (s *Service) writeMakingRoom(ctx context.Context, status Status, run Run) (bytes int64, err error) {
	bytes, err = s.opts.Archiver.Write(ctx, run, status.Good != nil)
	full, isFull := errors.AsType[*NoRoomError](err)
	if !isFull || !full.HoldsBackups {
		return bytes, err
	}
	good, short := spare(status.Runs), full.Short
	kept := len(good)
	for kept > alwaysKept && short > 0 {
		kept--
		short -= good[kept].Bytes
	}
	if short > 0 {
		return 0, err
	}
	for _, old := range good[kept:] {
		s.log.Warn("deleting an old backup early, to make room for a new one", "file", old.Name)
		if err := s.delete(ctx, old); err != nil {
			return 0, err
		}
	}
	return s.opts.Archiver.Write(ctx, run, true)
}
