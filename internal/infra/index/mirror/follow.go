package mirror

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/index"
	"plaza/internal/infra/timer"
)

const (
	batchDocs   = 100
	followEvery = 250 * time.Millisecond
	maxBackoff  = 10 * time.Second
	// leaseRetry is how often CatchUp looks whether another node has done the work.
	leaseRetry = 50 * time.Millisecond
)

// Update puts the current state of some documents into an index.
type Update func(ctx context.Context, into index.Index, kind index.Kind, ids []id.ID) error

// Follow keeps the copy up to date until ctx ends. Any number of nodes may call it.
func (m *Mirror) Follow(ctx context.Context, update Update) {
	if m == nil {
		return
	}
	for wait := followEvery; timer.Sleep(ctx, wait) == nil; {
		err := m.step(ctx, update)
		if err == nil || errors.Is(err, errLeaseTaken) || ctx.Err() != nil {
			wait = followEvery
			continue
		}
		wait = min(2*wait, maxBackoff)
		m.log.Warn("updating OpenSearch failed", "error", err, "retry_in", wait)
	}
}

// CatchUp returns once the copy has all that the original holds, whichever node did the work.
func (m *Mirror) CatchUp(ctx context.Context, update Update) error {
	if m == nil {
		return nil
	}
	for {
		if err := m.step(ctx, update); !errors.Is(err, errLeaseTaken) {
			return err
		}
		if err := timer.Sleep(ctx, leaseRetry); err != nil {
			return err
		}
	}
}

// task is what the copy needs.
type task struct {
	complete, rebuild, follow bool

	at      index.Position
	rebuilt int64 // the original's
}

// task waits for an original that is incomplete. One that has been rebuilt may
// have dropped documents or gone back in versions, which no change records.
func (m *Mirror) task(ctx context.Context) (task, error) {
	state, at, err := m.copy.Status(ctx)
	if err != nil {
		return task{}, err
	}
	backlog, err := m.origin.Backlog(ctx, at.Edition)
	if backlog.Rebuilt == 0 || err != nil {
		return task{}, err
	}
	return task{
		complete: state.Complete, rebuild: !state.Complete || at.Rebuilt != backlog.Rebuilt, follow: backlog.Pending,
		at: at, rebuilt: backlog.Rebuilt,
	}, nil
}

func (m *Mirror) step(ctx context.Context, update Update) error {
	if t, err := m.task(ctx); err != nil || !t.rebuild && !t.follow {
		return err
	}
	return m.runExclusive(ctx, func(ctx context.Context) error {
		t, err := m.task(ctx) // the last holder may have done it
		if err != nil {
			return err
		}
		if t.rebuild {
			return m.rebuild(ctx, update, t)
		}
		for more := t.follow; more; {
			more, err = m.advance(ctx, update, &t.at)
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// rebuild copies everything. The old copy, if it answers, gets each new change meanwhile.
func (m *Mirror) rebuild(ctx context.Context, update Update, t task) error {
	at := index.Position{Rebuilt: t.rebuilt}
	err := m.copy.Rebuild(ctx, func() error {
		for {
			more, err := m.copyBatch(ctx, update, &at)
			if err != nil {
				return err
			}
			if !more {
				return m.copy.SetNextPosition(ctx, at)
			}
			if t.complete {
				if _, err := m.advance(ctx, update, &t.at); err != nil {
					return err
				}
			}
		}
	})
	if err != nil {
		return err
	}
	m.log.Info("rebuilt the index in OpenSearch")
	return nil
}

// advance copies one batch, and records that it has.
func (m *Mirror) advance(ctx context.Context, update Update, at *index.Position) (more bool, err error) {
	before := *at
	more, err = m.copyBatch(ctx, update, at)
	if *at == before || err != nil {
		return false, err
	}
	return more, m.copy.SetPosition(ctx, *at)
}

// copyBatch copies the first changes after a position, and moves it past them.
func (m *Mirror) copyBatch(ctx context.Context, update Update, at *index.Position) (more bool, err error) {
	changed, last, err := m.origin.Changes(ctx, at.Edition, batchDocs)
	if err != nil {
		return false, err
	}
	n := 0
	for kind, ids := range changed {
		if err := update(ctx, m.copy, kind, ids); err != nil {
			return false, err
		}
		n += len(ids)
	}
	at.Edition = last
	return n >= batchDocs, nil
}

// leaseDuration is how long the work of a node that was killed waits for another.
const leaseDuration = 15 * time.Second

var errLeaseTaken = errors.New("another node is updating OpenSearch")

// runExclusive runs work on one node at a time, and cancels it if the lease is lost.
func (m *Mirror) runExclusive(ctx context.Context, work func(context.Context) error) error {
	holder := rand.Text()
	lease := func(span time.Duration) error {
		// A statement that was cancelled might still take the lease, with nobody to give it up.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseDuration/3)
		defer cancel()
		held, err := m.origin.Lease(ctx, holder, span)
		if !held && err == nil {
			return errLeaseTaken
		}
		return err
	}
	if err := lease(leaseDuration); err != nil {
		return err
	}
	working, stop := context.WithCancelCause(ctx)
	stopRenewing := timer.Every(working, leaseDuration/3, func(context.Context) {
		if err := lease(leaseDuration); err != nil {
			stop(err)
		}
	})
	err := work(working)
	if err != nil && working.Err() != nil {
		err = context.Cause(working)
	}
	stop(nil)
	stopRenewing()
	return errors.Join(err, lease(0))
}
