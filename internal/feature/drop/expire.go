package drop

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
)

// checkoutGrace is how long past its deadline a hold waits for its checkout to be closed.
const checkoutGrace = 15 * time.Second

func (s *Service) holdsDue(ctx context.Context, _ []event.HoldsDue) error { return s.expire(ctx) }

// expire ends every hold that is past its deadline. An event calls it at each
// deadline, and a schedule in case that was lost.
func (s *Service) expire(ctx context.Context) error {
	for {
		now := s.db.Now()
		overdue, err := store.New(s.db).Overdue(ctx, store.OverdueParams{
			Now: now.UnixMilli(), LongAgo: now.Add(-checkoutGrace).UnixMilli(),
		})
		if len(overdue) == 0 {
			return err
		}
		byDrop := map[id.ID][]id.ID{}
		for _, o := range overdue {
			byDrop[o.DropID] = append(byDrop[o.DropID], o.ID)
		}
		for drop, orders := range byDrop {
			if err := s.transact(ctx, drop, func(l *ledger) error { return l.expire(ctx, orders...) }); err != nil {
				return err
			}
		}
	}
}

// expire expires those of the orders that are still held, and overdue.
func (l *ledger) expire(ctx context.Context, orders ...id.ID) error {
	for _, order := range orders {
		o, err := l.q.Order(ctx, order)
		if err != nil {
			return fmt.Errorf("read the order: %w", err)
		}
		if o.State != Held || o.ExpiresAt > l.tx.Now() {
			continue
		}
		if err := l.move(ctx, o, Expired, Lapsed); err != nil {
			return err
		}
	}
	return nil
}
