package outbox

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
)

// lease is how long a claimed row is left alone before it counts as abandoned. A worker renews it while it works.
const lease = 30 * time.Second

// isKnown is the condition that this process has a handler for a row, given knownJobs as $1. Any other row was stored
// by a newer version, and is left for a worker that runs that.
const isKnown = `topic || ' ' || consumer IN (SELECT k.key FROM json_each($1) k)`

const jobColumns = `id, topic, class, consumer, consumers, payload, attempts, relays, last_error <> ''`

// job is a claimed row.
type job struct {
	id        id.ID
	topic     string
	class     Class
	consumer  string // empty for all of them
	consumers string // all of them, as far as the process that stored the row knew
	payload   string
	attempts  int64
	relays    int64
	retry     bool

	failures map[string]error // by consumer
	requeued map[string]Class // the consumers that other workers must run
}

// updateKnownJobs follows each change to the subscribers or the relayed topics.
func (o *Outbox) updateKnownJobs() {
	var keys []string
	for topic := range o.relayed {
		keys = append(keys, topic+" ")
	}
	for topic, subscribers := range o.subscribers {
		keys = append(keys, topic+" ")
		for _, s := range subscribers {
			keys = append(keys, topic+" "+s.consumer)
		}
	}
	o.knownJobs = jsonKeys(keys)
}

// jsonKeys spells a set for json_each, which on both engines lists the keys of an object.
func jsonKeys[S ~string](keys []S) string {
	set := make(map[S]int, len(keys))
	for _, key := range keys {
		set[key] = 0
	}
	encoded, _ := json.Marshal(set) //nolint:errchkjson // strings and numbers cannot fail
	return string(encoded)
}

// dueClasses lists the classes that have a row to run.
func (o *Outbox) dueClasses(ctx context.Context) ([]Class, error) {
	return db.Column[Class](ctx, o.db, `
		SELECT c.key FROM json_each($1) c
		WHERE (SELECT min(run_at) FROM outbox WHERE class = c.key AND NOT parked) <= $2`,
		jsonKeys(classes), o.db.Now().UnixMilli())
}

// claim leases due rows.
func (o *Outbox) claim(ctx context.Context, class Class) ([]*job, error) {
	return o.updateDue(ctx, class, "attempts = attempts + 1, relays = 0", lease)
}

// updateDue changes a batch of due rows and puts them off for a while. It never
// goes by "id greater than the last", because PostgreSQL commits ids out of order.
func (o *Outbox) updateDue(ctx context.Context, class Class, set string, wait time.Duration) ([]*job, error) {
	const due = `FROM outbox WHERE class = $2 AND NOT parked AND run_at <= $3 AND ` + isKnown
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()

	var found bool
	err := o.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 `+due+`)`,
		o.knownJobs, string(class), o.db.Now().UnixMilli()).Scan(&found)
	if err != nil {
		return nil, fmt.Errorf("look for due jobs: %w", err)
	}
	if !found {
		return nil, nil
	}
	var jobs []*job
	err = o.db.Write(ctx, func(tx *db.Tx) (err error) {
		jobs, err = queryJobs(ctx, tx, `
			WITH due AS MATERIALIZED (SELECT id `+due+` ORDER BY run_at LIMIT $4 `+o.db.SkipLocked()+`)
			UPDATE outbox SET run_at = $5, `+set+` WHERE id IN (SELECT id FROM due) RETURNING `+jobColumns,
			o.knownJobs, string(class), tx.Now(), class.batch(), tx.Now()+wait.Milliseconds())
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("claim jobs: %w", err)
	}
	return jobs, nil
}

func queryJobs(ctx context.Context, q db.Querier, query string, args ...any) ([]*job, error) {
	rows, err := db.Select(ctx, q, func(j *job) []any {
		return []any{&j.id, &j.topic, &j.class, &j.consumer, &j.consumers, &j.payload, &j.attempts, &j.relays, &j.retry}
	}, query, args...)
	if err != nil {
		return nil, err
	}
	jobs := make([]*job, len(rows))
	for i := range rows {
		jobs[i] = &rows[i]
	}
	return jobs, nil
}
