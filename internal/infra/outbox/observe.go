package outbox

import (
	"context"

	"plaza/internal/core/event"
	"plaza/internal/infra/db"
)

// observer takes part in the transaction of an event.
type observer func(ctx context.Context, tx *db.Tx, e event.Event) error

// Observe has a function called inside the transaction of each event of one kind. A subscriber costs a row for every
// event. An observer is for a consumer that is mostly idle: it emits an event of its own when it has work. It holds up
// the write, so it must be quick.
func Observe[E event.Event](o *Outbox, observe func(context.Context, *db.Tx, E) error) {
	var zero E
	o.observers[zero.Topic()] = append(o.observers[zero.Topic()],
		func(ctx context.Context, tx *db.Tx, e event.Event) error { return observe(ctx, tx, e.(E)) })
}

// Announce tells an event's observers of it, and stores nothing. Emitting an event announces it too.
func (o *Outbox) Announce(ctx context.Context, tx *db.Tx, e event.Event) error {
	for _, observe := range o.observers[e.Topic()] {
		if err := observe(ctx, tx, e); err != nil {
			return err
		}
	}
	return nil
}
