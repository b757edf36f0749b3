package outbox

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/infra/broker"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox/internal/store"
)

// With a broker, a due row is first marked as relayed, which costs it no attempt.
// Whoever then takes it holds the usual lease and clears the mark, so a second
// message about the same event finds nothing to take.
const (
	// overdue is how long a relayed row waits for a worker before it is relayed again.
	overdue = 5 * time.Second
	// maxRelays ends that for a stream that accepts messages and never delivers them.
	maxRelays = 3
	// receivingClass looks for messages even when it has published none. The others need not wait for the broker then.
	receivingClass = Notification
)

// Relay sends the given kinds of event through a broker while it is up. It is called before Start.
func (o *Outbox) Relay(b *broker.Broker, kinds ...event.Event) {
	o.broker, o.relayed = b, map[string]bool{}
	for _, e := range kinds {
		o.relayed[e.Topic()] = true
	}
	o.updateKnownJobs()
}

// exchange publishes a batch and receives one, so the stream never runs far
// ahead of the workers. It leases what it received and the rows that are not published.
func (o *Outbox) exchange(ctx context.Context, class Class) (jobs []*job, found int, err error) {
	messages, ids, err := o.markRelayed(ctx, class)
	if err != nil {
		return nil, 0, err
	}
	found = len(messages) + len(ids)
	var failure error // the broker logs it
	if len(messages) > 0 {
		failure = o.broker.Publish(ctx, messages)
	}
	receives := len(messages) > 0 || class == receivingClass
	if failure == nil && receives && len(ids) < class.batch() {
		var received db.IDs
		received, failure = o.broker.Receive(ctx, len(messages), class.batch()-len(ids))
		ids = append(ids, received...)
		found = max(found, len(ids))
	}
	if failure != nil {
		for _, m := range messages {
			ids = append(ids, m.ID)
		}
	}
	jobs, err = o.claimReceived(ctx, class, ids)
	return jobs, found, err
}

// markRelayed marks a batch of due rows, and sorts them into those to publish
// and those to take at once. Retries and rows that were passed on stay here:
// each is for one consumer, under
// an id of its own, and would look like a new event to an outside program.
func (o *Outbox) markRelayed(ctx context.Context, class Class) (messages []broker.Message, local db.IDs, err error) {
	rows, err := o.updateDue(ctx, class, "relays = relays + 1", overdue)
	if err != nil {
		return nil, nil, err
	}
	for _, j := range rows {
		if o.relayed[j.topic] && j.consumer == "" && !j.retry && j.attempts == 0 && j.relays <= maxRelays {
			messages = append(messages, broker.Message{ID: j.id, Topic: j.topic, Payload: j.payload})
		} else {
			local = append(local, j.id)
		}
	}
	return messages, local, nil
}

// claimReceived leases those of the rows that are still marked. A job is read from its
// row, so a message can neither invent an event nor change one. A row that is
// for other workers comes due again at once, and is not published a second time.
func (o *Outbox) claimReceived(ctx context.Context, class Class, ids db.IDs) (jobs []*job, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	err = o.db.Write(ctx, func(tx *db.Tx) error {
		jobs, err = queryJobs(ctx, tx, `
			UPDATE outbox SET run_at = $2, attempts = attempts + 1, relays = 0
			WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each($3) j)
			  AND relays > 0 AND class = $4 AND `+isKnown+`
			RETURNING `+jobColumns,
			o.knownJobs, tx.Now()+lease.Milliseconds(), ids, string(class))
		if err != nil || len(jobs) == len(ids) {
			return err
		}
		others, err := store.New(tx).PassBy(ctx, store.PassByParams{IDs: ids, Now: tx.Now(), Relays: maxRelays})
		if err != nil {
			return fmt.Errorf("release a job for other workers: %w", err)
		}
		for _, other := range others {
			tx.AfterCommit(func() { o.wake(Class(other)) })
		}
		return nil
	})
	return jobs, err
}

// handleRelayedRows handles a batch of relayed rows without waiting for their messages.
func (o *Outbox) handleRelayedRows(ctx context.Context, class Class) (found int, err error) {
	ids, err := store.New(o.db).Relayed(ctx, store.RelayedParams{Class: string(class), Limit: batchSize})
	if err != nil {
		return 0, fmt.Errorf("list relayed jobs: %w", err)
	}
	jobs, err := o.claimReceived(ctx, class, ids[:min(len(ids), class.batch())])
	if err != nil {
		return 0, err
	}
	return len(jobs), o.handle(ctx, class, jobs)
}
