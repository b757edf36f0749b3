// Package outbox delivers events that were committed together with the change
// they describe, and runs schedules. Delivery is at least once and in no fixed
// order; what keeps failing is parked for the operator.
package outbox

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"log/slog"
	"strings"
	"sync"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/infra/broker"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox/internal/store"
)

// Outbox stores events and hands them to their subscribers. Subscribe and
// Every are called while the program is put together, before Start.
type Outbox struct {
	db          *db.DB
	log         *slog.Logger
	subscribers map[string][]subscriber // by topic
	afterCommit map[string][]func(context.Context, event.Event) error
	observers   map[string][]observer
	periods     map[string]time.Duration // of the topics that are schedules

	knownJobs string // a JSON object whose keys are what isKnown looks for

	broker  *broker.Broker  // nil without one
	relayed map[string]bool // the topics that it carries

	wakeups     map[Class]chan struct{}
	renewPeriod time.Duration
	working     sync.RWMutex // workers share it; Drain takes it to see them finish
}

type subscriber struct {
	class    Class
	consumer string
	handle   func(ctx context.Context, jobs []*job) error
}

// New returns an outbox without subscribers.
func New(database *db.DB, log *slog.Logger) *Outbox {
	o := &Outbox{
		db:          database,
		log:         log,
		subscribers: map[string][]subscriber{},
		afterCommit: map[string][]func(context.Context, event.Event) error{},
		observers:   map[string][]observer{},
		periods:     map[string]time.Duration{},
		wakeups:     map[Class]chan struct{}{},
		renewPeriod: lease / 3,
		knownJobs:   "{}",
	}
	for _, class := range classes {
		o.wakeups[class] = make(chan struct{}, 1)
	}
	return o
}

// Emit stores an event as part of tx.
func (o *Outbox) Emit(ctx context.Context, tx *db.Tx, e event.Event) error {
	for _, handle := range o.afterCommit[e.Topic()] {
		tx.AfterCommit(func() {
			if err := handle(ctx, e); err != nil {
				o.log.Debug("an event is left to the workers", "topic", e.Topic(), "error", err)
			}
		})
	}
	return o.EmitAt(ctx, tx, e, time.UnixMilli(tx.Now()))
}

// EmitAt stores an event that is delivered no earlier than at.
func (o *Outbox) EmitAt(ctx context.Context, tx *db.Tx, e event.Event, at time.Time) error {
	return o.insert(ctx, tx, e, at, true)
}

// EmitUnhurried stores an event that is due, and leaves it for the next poll. Many such events then share a batch.
func (o *Outbox) EmitUnhurried(ctx context.Context, tx *db.Tx, e event.Event) error {
	return o.insert(ctx, tx, e, time.UnixMilli(tx.Now()), false)
}

func (o *Outbox) insert(ctx context.Context, tx *db.Tx, e event.Event, at time.Time, wake bool) error {
	if err := o.Announce(ctx, tx, e); err != nil {
		return err
	}
	payload, err := json.Marshal(e)
	if err != nil {
		return err
	}
	// One row keeps the write cheap. The most urgent class claims it, and passes it on to the others.
	class := Notification
	var consumers []string
	for i, s := range o.subscribers[e.Topic()] {
		if i == 0 || moreUrgent(s.class, class) {
			class = s.class
		}
		consumers = append(consumers, s.consumer)
	}
	class = class.within(classOf(ctx))
	if wake && at.UnixMilli() <= tx.Now() {
		tx.AfterCommit(func() { o.wake(class) })
	}
	if err := store.New(tx).Insert(ctx, store.InsertParams{
		ID: tx.NewID(), Topic: e.Topic(), Class: string(class), Consumers: strings.Join(consumers, " "),
		Payload: string(payload), RunAt: at.UnixMilli(),
	}); err != nil {
		return fmt.Errorf("store the job: %w", err)
	}
	return nil
}

// Subscribe has the workers of a class call handle with batches of one kind of event. It must be idempotent.
// The consumer's name has no spaces. It is stored, so it may not change.
func Subscribe[E event.Event](o *Outbox, class Class, consumer string, handle func(context.Context, []E) error) {
	var zero E
	o.subscribers[zero.Topic()] = append(o.subscribers[zero.Topic()], subscriber{
		class:    class,
		consumer: consumer,
		handle: func(ctx context.Context, jobs []*job) error {
			events := make([]E, len(jobs))
			for i, j := range jobs {
				if err := json.Unmarshal([]byte(j.payload), &events[i]); err != nil {
					return fmt.Errorf("read event: %w", err)
				}
			}
			return handle(ctx, events)
		},
	})
	o.updateKnownJobs()
}

// RunAfterCommit also calls a subscriber's handler as soon as this process commits an
// event, before the write is acknowledged. It is for quick work. A
// failure here loses nothing, as the event is still delivered.
func RunAfterCommit[E event.Event](o *Outbox, handle func(ctx context.Context, events []E) error) {
	var zero E
	o.afterCommit[zero.Topic()] = append(o.afterCommit[zero.Topic()], func(ctx context.Context, e event.Event) error {
		return handle(ctx, []E{e.(E)})
	})
}

// Every has run called on one node at a time, a period after its last run
// ended. The next time is stored, so a restart neither skips it nor runs it early.
func (o *Outbox) Every(class Class, name string, period time.Duration, run func(ctx context.Context) error) {
	topic := "schedule." + name
	o.periods[topic] = period
	o.subscribers[topic] = []subscriber{{
		class:    class,
		consumer: name,
		handle:   func(ctx context.Context, _ []*job) error { return run(ctx) },
	}}
	o.updateKnownJobs()
}

// storeSchedules gives each new schedule its row, due at once.
func (o *Outbox) storeSchedules(ctx context.Context) error {
	return o.db.Write(ctx, func(tx *db.Tx) error {
		for topic := range o.periods {
			class := string(o.subscribers[topic][0].class)
			row := store.InsertScheduleParams{ID: scheduleID(topic), Topic: topic, Class: class, RunAt: tx.Now()}
			if err := store.New(tx).InsertSchedule(ctx, row); err != nil {
				return fmt.Errorf("insert schedule: %w", err)
			}
		}
		return nil
	})
}

// scheduleID is the same on every node, and negative, which no event's id is.
func scheduleID(topic string) id.ID {
	h := fnv.New64a()
	h.Write([]byte(topic))
	return -1 - id.ID(h.Sum64()>>1)
}
