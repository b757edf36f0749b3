package outbox

import (
	"context"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/id"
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

// settle deletes the rows of a delivered batch. Each consumer that failed gets
// a row of its own, so that those which succeeded are not run again.
func (o *Outbox) settle(ctx context.Context, jobs []*job) error {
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
				err = retry(ctx, tx, j)
			}
			if err != nil {
				return err
			}
		}
		return store.New(tx).Delete(ctx, done)
	})
}

func retry(ctx context.Context, tx *db.Tx, j *job) error {
	for consumer, failure := range j.failures {
		err := store.New(tx).InsertRetry(ctx, store.InsertRetryParams{
			ID: tx.NewID(), Topic: j.topic, Consumer: consumer, Payload: j.payload,
			RunAt:    tx.Now() + backoff(j.attempts).Milliseconds(),
			Attempts: j.attempts, Parked: j.attempts >= maxAttempts, LastError: storable(failure),
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// reschedule never parks: a schedule that fails is tried for ever.
func reschedule(ctx context.Context, tx *db.Tx, j *job, period time.Duration) error {
	next := store.RescheduleParams{ID: j.id, RunAt: tx.Now() + period.Milliseconds()}
	if failure := errors.Join(slices.Collect(maps.Values(j.failures))...); failure != nil {
		next.RunAt = tx.Now() + min(period, backoff(j.attempts)).Milliseconds()
		next.Attempts, next.LastError = min(j.attempts, maxAttempts-1), storable(failure)
	}
	return store.New(tx).Reschedule(ctx, next)
}

func storable(err error) string {
	return text.Excerpt(strings.ReplaceAll(strings.ToValidUTF8(err.Error(), "?"), "\x00", "?"), 1000)
}

// Failure is a job whose last attempt failed.
type Failure struct {
	ID        id.ID
	Topic     string
	Consumer  string
	Payload   string
	Attempts  int64
	Parked    bool
	LastError string
}

// Failures lists up to limit failing jobs, the parked ones first.
func (o *Outbox) Failures(ctx context.Context, limit int32) ([]Failure, error) {
	rows, err := store.New(o.db).Failed(ctx, limit)
	failures := make([]Failure, len(rows))
	for i, row := range rows {
		failures[i] = Failure(row)
	}
	return failures, err
}

// Unpark gives every parked job a fresh set of attempts, and says how many.
func (o *Outbox) Unpark(ctx context.Context) (n int64, err error) {
	err = o.db.Write(ctx, func(tx *db.Tx) error {
		n, err = store.New(tx).Unpark(ctx, tx.Now())
		return err
	})
	return n, err
}

// Backlog counts the events that are due or under way, and those parked.
func (o *Outbox) Backlog(ctx context.Context) (pending, parked int64, err error) {
	row, err := store.New(o.db).Backlog(ctx, o.db.Now().UnixMilli())
	return row.Pending, row.Parked, err
}
