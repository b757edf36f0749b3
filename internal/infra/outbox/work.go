package outbox

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox/internal/store"
	"plaza/internal/infra/timer"
)

const (
	// pollPeriod finds what no local commit announces: other processes' events, deadlines, retries and schedules.
	pollPeriod = 250 * time.Millisecond
	// batchDelay lets events gather, so that a busy site handles them in batches.
	batchDelay = 20 * time.Millisecond
)

var errStopping = errors.New("the server is stopping")

// Start stores the schedules and starts the workers. The returned function stops them. Bulk jobs are put back for the
// next start, and the other batches in hand are finished.
func (o *Outbox) Start(ctx context.Context) (stop func(), err error) {
	err = o.storeSchedules(ctx)
	if err != nil {
		return nil, fmt.Errorf("store schedules: %w", err)
	}
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { o.poll(ctx) })
	for _, class := range classes {
		for range workers {
			running.Go(func() { o.work(ctx, class) })
		}
	}
	return func() {
		cancel(errStopping)
		running.Wait()
	}, nil
}

// poll wakes the classes that have work, with one query for all of them.
func (o *Outbox) poll(ctx context.Context) {
	ticker := time.NewTicker(pollPeriod)
	defer ticker.Stop()
	for {
		limited, cancel := context.WithTimeout(ctx, lease)
		due, err := o.dueClasses(limited)
		cancel()
		if err != nil && ctx.Err() == nil {
			o.log.Error("could not look for due jobs", "error", err)
		}
		for _, class := range due {
			o.wake(class)
		}
		if o.broker != nil {
			o.wake(receivingClass)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (o *Outbox) wake(class Class) {
	select {
	case o.wakeups[class] <- struct{}{}:
	default:
	}
}

func (o *Outbox) work(ctx context.Context, class Class) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-o.wakeups[class]:
			time.Sleep(batchDelay)
		}
		for ctx.Err() == nil {
			o.working.RLock()
			found, err := o.step(ctx, class)
			o.working.RUnlock()
			if err != nil {
				o.log.Error("outbox batch failed", "class", class, "error", err)
			}
			if err != nil || found < class.batch() {
				break
			}
		}
	}
}

// Drain handles everything that is due, and returns when nothing is.
func (o *Outbox) Drain(ctx context.Context) error {
	o.working.Lock()
	defer o.working.Unlock()
	for busy := true; busy; {
		busy = false
		for _, class := range classes {
			found, err := o.step(ctx, class)
			if found == 0 && err == nil && o.broker != nil {
				found, err = o.handleRelayedRows(ctx, class)
			}
			if err != nil {
				return err
			}
			busy = busy || found > 0
		}
	}
	return nil
}

// step claims one batch and handles it.
func (o *Outbox) step(ctx context.Context, class Class) (found int, err error) {
	var jobs []*job
	if o.broker != nil && o.broker.Up() {
		jobs, found, err = o.exchange(context.WithoutCancel(ctx), class)
	} else {
		jobs, err = o.claim(context.WithoutCancel(ctx), class)
		found = len(jobs)
	}
	if err != nil {
		return 0, err
	}
	if found >= class.batch() {
		o.wake(class) // there is more, for another worker
	}
	return found, o.handle(ctx, class, jobs)
}

func (o *Outbox) handle(ctx context.Context, class Class, jobs []*job) error {
	if len(jobs) == 0 {
		return nil
	}
	lasting := context.WithoutCancel(ctx)
	stopRenewing := o.renewLeases(lasting, jobs)
	if class == Bulk {
		o.deliver(InBulk(ctx), class, jobs)
	} else {
		o.deliver(lasting, class, jobs)
	}
	stopRenewing()
	return o.complete(lasting, jobs)
}

// renewLeases keeps other workers off the jobs until stop is called.
func (o *Outbox) renewLeases(ctx context.Context, jobs []*job) (stop func()) {
	ids := id.Map(jobs, func(j *job) id.ID { return j.id })
	return timer.Every(ctx, o.renewPeriod, func(ctx context.Context) {
		err := o.db.Write(ctx, func(tx *db.Tx) error {
			return store.New(tx).Renew(ctx, store.RenewParams{IDs: ids, RunAt: tx.Now() + lease.Milliseconds()})
		})
		if err != nil && ctx.Err() == nil {
			o.log.Warn("could not renew the lease of running jobs", "error", err)
		}
	})
}
