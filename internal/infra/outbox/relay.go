package outbox

import (
	"context"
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
)

// Relay sends the given kinds of event through a broker while it is up. It is called before Start.
func (o *Outbox) Relay(b *broker.Broker, kinds ...event.Event) {
	o.broker, o.relayed = b, map[string]bool{}
	for _, e := range kinds {
		o.relayed[e.Topic()] = true
	}
}

// exchange publishes a batch and receives one, so the stream never runs far
// ahead of the workers. It leases what it received and what cannot travel.
func (o *Outbox) exchange(ctx context.Context) (jobs []*job, found int, err error) {
	messages, ids, err := o.markRelayed(ctx)
	if err != nil {
		return nil, 0, err
	}
	found = len(messages) + len(ids)
	var failure error // the broker logs it
	if len(messages) > 0 {
		failure = o.broker.Publish(ctx, messages)
	}
	if failure == nil && len(ids) < batchSize {
		var received db.IDs
		received, failure = o.broker.Receive(ctx, len(messages), batchSize-len(ids))
		ids = append(ids, received...)
		found = max(found, len(ids))
	}
	if failure != nil {
		for _, m := range messages {
			ids = append(ids, m.ID)
		}
	}
	jobs, err = o.take(ctx, ids)
	return jobs, found, err
}

// markRelayed marks a batch of due rows, and sorts them into those to publish
// and those to take at once. Retries stay here: each is for one consumer, under
// an id of its own, and would look like a new event to an outside program.
func (o *Outbox) markRelayed(ctx context.Context) (messages []broker.Message, local db.IDs, err error) {
	rows, err := o.updateDue(ctx, "relays = relays + 1", overdue)
	for _, j := range rows {
		if o.relayed[j.topic] && !j.retry && j.attempts == 0 && j.relays <= maxRelays {
			messages = append(messages, broker.Message{ID: j.id, Topic: j.topic, Payload: j.payload})
		} else {
			local = append(local, j.id)
		}
	}
	return messages, local, err
}

// take leases those of the rows that are still marked. A job is read from its
// row, so a message can neither invent an event nor change one.
func (o *Outbox) take(ctx context.Context, ids db.IDs) (jobs []*job, err error) {
	if len(ids) == 0 {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	err = o.db.Write(ctx, func(tx *db.Tx) error {
		rows, err := store.New(tx).Take(ctx, store.TakeParams{IDs: ids, RunAt: tx.Now() + lease.Milliseconds()})
		jobs = make([]*job, len(rows))
		for i, row := range rows {
			jobs[i] = &job{id: row.ID, topic: row.Topic, consumer: row.Consumer, payload: row.Payload, attempts: row.Attempts}
		}
		return err
	})
	return jobs, err
}

// recall handles a batch of relayed rows without waiting for their messages.
func (o *Outbox) recall(ctx context.Context) (found int, err error) {
	ids, err := store.New(o.db).Relayed(ctx, batchSize)
	if err != nil {
		return 0, err
	}
	jobs, err := o.take(ctx, ids)
	if err != nil {
		return 0, err
	}
	return len(ids), o.handle(ctx, jobs)
}
