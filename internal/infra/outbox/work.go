package outbox

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox/internal/store"
)

const (
	workers   = 2
	batchSize = 500
	// lease is how long a claimed row is left alone before it counts as
	// abandoned.
	lease = 30 * time.Second
	// handling is how long the handlers of a batch may take. It leaves time to
	// settle the batch before another worker can claim it.
	handling = lease - 5*time.Second
	// poll finds what no local commit announces: other processes' events,
	// retries and schedules.
	poll = 250 * time.Millisecond
	// linger lets events gather, so that a busy site handles them in batches.
	linger = 20 * time.Millisecond
)

var errAbandoned = errors.New("the process stopped each time it ran this job")

type job struct {
	id                       id.ID
	topic, consumer, payload string
	attempts, relays         int64
	retry                    bool
	failures                 map[string]error // by consumer
}

// Start stores the schedules and starts the workers. The returned function
// stops them, after the batches in hand.
func (o *Outbox) Start(ctx context.Context) (stop func(), err error) {
	if err := o.storeSchedules(ctx); err != nil {
		return nil, fmt.Errorf("store schedules: %w", err)
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for range workers {
		running.Go(func() { o.work(ctx) })
	}
	return func() { cancel(); running.Wait() }, nil
}

func (o *Outbox) work(ctx context.Context) {
	ticker := time.NewTicker(poll)
	defer ticker.Stop()
	for ctx.Err() == nil {
		o.working.RLock()
		found, err := o.step(context.WithoutCancel(ctx))
		o.working.RUnlock()
		if err != nil {
			o.log.Error("outbox batch failed", "error", err)
		} else if found == batchSize {
			continue
		}
		select {
		case <-ctx.Done():
		case <-ticker.C:
		case <-o.wake:
			time.Sleep(linger)
		}
	}
}

// Drain handles everything that is due, and returns when nothing is.
func (o *Outbox) Drain(ctx context.Context) error {
	o.working.Lock()
	defer o.working.Unlock()
	for {
		found, err := o.step(ctx)
		if found == 0 && err == nil && o.broker != nil {
			found, err = o.recall(ctx)
		}
		if found == 0 || err != nil {
			return err
		}
	}
}

func (o *Outbox) step(ctx context.Context) (found int, err error) {
	var jobs []*job
	if o.broker != nil && o.broker.Up() {
		jobs, found, err = o.exchange(ctx)
	} else {
		jobs, err = o.claim(ctx)
		found = len(jobs)
	}
	if err != nil {
		return 0, err
	}
	return found, o.handle(ctx, jobs)
}

func (o *Outbox) handle(ctx context.Context, jobs []*job) error {
	if len(jobs) == 0 {
		return nil
	}
	o.deliver(ctx, jobs)
	return o.settle(ctx, jobs)
}

// claim leases due rows.
func (o *Outbox) claim(ctx context.Context) ([]*job, error) {
	return o.updateDue(ctx, "attempts = attempts + 1, relays = 0", lease)
}

// updateDue changes a batch of due rows and puts them off for a while. It never
// goes by "id greater than the last", because PostgreSQL commits ids out of order.
func (o *Outbox) updateDue(ctx context.Context, set string, wait time.Duration) (jobs []*job, err error) {
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	if due, err := store.New(o.db).AnyDue(ctx, o.db.Now().UnixMilli()); !due || err != nil {
		return nil, err
	}
	err = o.db.Write(ctx, func(tx *db.Tx) error {
		jobs = nil
		rows, err := tx.QueryContext(ctx, `
			WITH due AS MATERIALIZED (
				SELECT id FROM outbox WHERE NOT parked AND run_at <= $2 ORDER BY run_at LIMIT $3 `+o.db.SkipLocked()+`)
			UPDATE outbox SET run_at = $1, `+set+` WHERE id IN (SELECT id FROM due)
			RETURNING id, topic, consumer, payload, attempts, relays, last_error <> ''`,
			tx.Now()+wait.Milliseconds(), tx.Now(), batchSize)
		if err != nil {
			return err
		}
		defer rows.Close()
		for rows.Next() {
			j := new(job)
			if err := rows.Scan(&j.id, &j.topic, &j.consumer, &j.payload, &j.attempts, &j.relays, &j.retry); err != nil {
				return err
			}
			jobs = append(jobs, j)
		}
		return rows.Err()
	})
	return jobs, err
}

// deliver records in each job which of its consumers failed.
func (o *Outbox) deliver(ctx context.Context, jobs []*job) {
	ctx, cancel := context.WithTimeout(ctx, handling)
	defer cancel()
	byTopic := map[string][]*job{}
	for _, j := range jobs {
		if j.attempts > maxAttempts {
			j.fail(j.consumer, errAbandoned)
		} else {
			byTopic[j.topic] = append(byTopic[j.topic], j)
		}
	}
	for topic, jobs := range byTopic {
		for _, s := range o.subscribers[topic] {
			var own []*job
			for _, j := range jobs {
				if j.consumer == "" || j.consumer == s.consumer {
					own = append(own, j)
				}
			}
			s.deliver(ctx, own)
		}
	}
}

// deliver halves a batch that fails, so that one bad event holds up no other.
func (s subscriber) deliver(ctx context.Context, jobs []*job) {
	if len(jobs) == 0 {
		return
	}
	switch err := s.call(ctx, jobs); {
	case err == nil:
	case len(jobs) == 1:
		jobs[0].fail(s.consumer, err)
	default:
		s.deliver(ctx, jobs[:len(jobs)/2])
		s.deliver(ctx, jobs[len(jobs)/2:])
	}
}

func (s subscriber) call(ctx context.Context, jobs []*job) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic: %v\n%s", v, debug.Stack())
		}
	}()
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.handle(ctx, jobs)
}

func (j *job) fail(consumer string, err error) {
	if j.failures == nil {
		j.failures = map[string]error{}
	}
	j.failures[consumer] = err
}
