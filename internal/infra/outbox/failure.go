package outbox

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox/internal/store"
)

const (
	// givenUpShown is how long a job that was given up stays among the failures.
	givenUpShown = 7 * 24 * time.Hour
	// unknownShownAfter gives a newer worker time to take a job that this process does not know.
	unknownShownAfter = time.Minute
)

// RetryAfter is a handler's error for a job that is tried again after wait and is never parked. The handler must
// give up by itself in the end.
func RetryAfter(wait time.Duration, err error) error {
	return &retryError{error: err, wait: wait}
}

// GiveUp is a handler's error for a job that no further attempt can mend. It is listed as a failure for a week.
func GiveUp(err error) error {
	return &giveUpError{err}
}

type retryError struct {
	error
	wait time.Duration
}

type giveUpError struct{ error }

// Failure is a job whose last attempt failed, or that this version cannot run.
type Failure struct {
	ID        id.ID
	Topic     string
	Consumer  string
	Payload   string
	Attempts  int64
	Parked    bool // it waits for Unpark
	GivenUp   bool // it will not run again
	LastError string
}

// Failures lists up to limit failing jobs: the parked ones first, and those that were given up last.
func (o *Outbox) Failures(ctx context.Context, limit int32) ([]Failure, error) {
	now := o.db.Now()
	fields := func(f *Failure) []any {
		return []any{&f.ID, &f.Topic, &f.Consumer, &f.Payload, &f.Attempts, &f.Parked, &f.GivenUp, &f.LastError}
	}
	failures, err := db.Select(ctx, o.db, fields, `
		SELECT id, topic, consumer, payload, attempts, parked AND NOT given_up, given_up, last_error FROM outbox
		WHERE (last_error <> '' AND (NOT given_up OR run_at >= $2)) OR (NOT parked AND run_at < $3 AND NOT `+isKnown+`)
		ORDER BY given_up, parked DESC, id LIMIT $4`,
		o.knownJobs, now.Add(-givenUpShown).UnixMilli(), now.Add(-unknownShownAfter).UnixMilli(), limit)
	if err != nil {
		return nil, fmt.Errorf("list failing jobs: %w", err)
	}
	for i, f := range failures {
		if f.LastError == "" {
			failures[i].LastError = "this version of Plaza does not know the job, and leaves it for a worker that does"
		}
	}
	return failures, nil
}

// CountFailures counts the jobs whose last attempt failed: those that may yet run, and those that were given up lately.
func (o *Outbox) CountFailures(ctx context.Context) (failing, givenUp int64, err error) {
	err = o.db.QueryRowContext(ctx, `
		SELECT count(*) FILTER (WHERE NOT given_up), count(*) FILTER (WHERE given_up AND run_at >= $1)
		FROM outbox WHERE last_error <> ''`, o.db.Now().Add(-givenUpShown).UnixMilli()).Scan(&failing, &givenUp)
	if err != nil {
		return 0, 0, fmt.Errorf("count failing jobs: %w", err)
	}
	return failing, givenUp, nil
}

// Unpark gives every parked job a fresh set of attempts, and says how many.
func (o *Outbox) Unpark(ctx context.Context) (n int64, err error) {
	err = o.db.Write(ctx, func(tx *db.Tx) error {
		n, err = store.New(tx).Unpark(ctx, tx.Now())
		if err != nil {
			return fmt.Errorf("retry parked jobs: %w", err)
		}
		return nil
	})
	return n, err
}

// Backlog counts the events that are due or under way, and those parked.
func (o *Outbox) Backlog(ctx context.Context) (pending, parked int64, err error) {
	row, err := store.New(o.db).Backlog(ctx, o.db.Now().UnixMilli())
	if err != nil {
		return 0, 0, fmt.Errorf("read backlog: %w", err)
	}
	return row.Pending, row.Parked, nil
}
