package outbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/text"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox/internal/store"
)

// A job is tried again after 1 s, 2 s, 4 s and so on up to an hour: three to
// four hours in all before it is parked.
const (
	maxAttempts = 15
	maxBackoff  = time.Hour
)

// backoff adds up to a quarter at random. A job that hangs uses up the time of
// its whole batch, and would take the others with it if they came back together.
func backoff(attempts int64) time.Duration {
	wait := min(time.Second<<min(attempts-1, maxAttempts), maxBackoff)
	return wait + rand.N(wait/4)
}

// complete deletes the rows of a delivered batch. Each consumer that failed or is of another class gets
// a row of its own, so that those which succeeded are not run again.
func (o *Outbox) complete(ctx context.Context, jobs []*job) error {
	for _, j := range jobs {
		for consumer, err := range j.failures {
			o.log.Warn("job failed", "topic", j.topic, "consumer", consumer, "attempt", j.attempts, "error", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	return o.db.Write(ctx, func(tx *db.Tx) error {
		done := make(db.IDs, 0, len(jobs))
		for _, j := range jobs {
			var err error
			if period, ok := o.periods[j.topic]; ok {
				err = reschedule(ctx, tx, j, period)
			} else {
				done = append(done, j.id)
				err = o.storeRetries(ctx, tx, j)
			}
			if err != nil {
				return err
			}
		}
		if err := store.New(tx).Delete(ctx, done); err != nil {
			return fmt.Errorf("delete finished jobs: %w", err)
		}
		return nil
	})
}

// storeRetries stores a row for each consumer that failed or must run on other workers.
func (o *Outbox) storeRetries(ctx context.Context, tx *db.Tx, j *job) error {
	q := store.New(tx)
	var rows []store.InsertFollowUpParams
	for consumer, class := range j.requeued {
		rows = append(rows, store.InsertFollowUpParams{Class: string(class), Consumer: consumer, RunAt: tx.Now()})
		tx.AfterCommit(func() { o.wake(class) })
	}
	for consumer, failure := range j.failures {
		rows = append(rows, retryRow(j, consumer, failure, tx.Now()))
	}
	for _, row := range rows {
		row.ID, row.Topic, row.Payload = tx.NewID(), j.topic, j.payload
		if err := q.InsertFollowUp(ctx, row); err != nil {
			return fmt.Errorf("store a job's retry: %w", err)
		}
		if row.GivenUp {
			if err := q.DeleteGivenUp(ctx, tx.Now()-givenUpShown.Milliseconds()); err != nil {
				return fmt.Errorf("delete old jobs that were given up: %w", err)
			}
		}
	}
	return nil
}

func retryRow(j *job, consumer string, failure error, now int64) store.InsertFollowUpParams {
	row := store.InsertFollowUpParams{
		Class: string(j.class), Consumer: consumer, LastError: storable(failure),
		RunAt: now + backoff(j.attempts).Milliseconds(), Attempts: j.attempts, Parked: j.attempts >= maxAttempts,
	}
	if consumer == "" {
		row.Consumers = j.consumers
	}
	if retry, ok := errors.AsType[*retryError](failure); ok {
		row.RunAt, row.Attempts, row.Parked = now+retry.wait.Milliseconds(), min(j.attempts, maxAttempts-1), false
	}
	if _, ok := errors.AsType[*giveUpError](failure); ok {
		row.RunAt, row.Parked, row.GivenUp = now, true, true
	}
	return row
}

// reschedule never parks: a schedule that fails is tried for ever.
func reschedule(ctx context.Context, tx *db.Tx, j *job, period time.Duration) error {
	next := store.RescheduleParams{ID: j.id, RunAt: tx.Now() + period.Milliseconds()}
	if len(j.requeued) > 0 { // it was interrupted
		next.RunAt = tx.Now()
	}
	if failure := errors.Join(slices.Collect(maps.Values(j.failures))...); failure != nil {
		next.RunAt = tx.Now() + min(period, backoff(j.attempts)).Milliseconds()
		next.Attempts, next.LastError = min(j.attempts, maxAttempts-1), storable(failure)
	}
	if err := store.New(tx).Reschedule(ctx, next); err != nil {
		return fmt.Errorf("reschedule the job: %w", err)
	}
	return nil
}

func storable(err error) string {
	return text.Excerpt(strings.ReplaceAll(strings.ToValidUTF8(err.Error(), "?"), "\x00", "?"), 1000)
}
