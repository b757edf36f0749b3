package drop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/live"
)

// changesPerEvent bounds an event's size, and its handler's transaction.
const changesPerEvent = 200

// locked is one transaction's work on one drop, whose row it has locked.
type locked struct {
	service *Service
	tx      *db.Tx
	q       *store.Queries
	drop    store.Drop // as it was locked

	stock     Stock // as it is now
	returned  int64 // units that this transaction has freed, which go to the waiting list first
	resumed   bool  // it is the job that goes on serving the waiting list
	changed   []store.Order
	history   []id.ID
	deadlines []int64
}

func (s *Service) transact(ctx context.Context, drop id.ID, fn func(*locked) error) error {
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.within(ctx, tx, drop, fn) })
}

func (s *Service) within(ctx context.Context, tx *db.Tx, drop id.ID, fn func(*locked) error) (err error) {
	l := &locked{service: s, tx: tx, q: store.New(tx)}
	l.drop, err = l.q.Lock(ctx, drop)
	if err != nil {
		return db.OrAbsent(err, fault.ErrNotFound)
	}
	l.stock = stockOf(l.drop)
	if err := fn(l); err != nil {
		return err
	}
	if err := l.serveWaiters(ctx); err != nil {
		return err
	}
	return l.close(ctx)
}

func stockOf(d store.Drop) Stock {
	return Stock{Total: d.Total, Free: d.Free, Held: d.Held, Sold: d.Sold, Waiting: d.Waiting, Promised: d.Promised}
}

// window returns why the sale is not on, or nil.
func (l *locked) window() error { return window(l.tx.Now(), l.drop.StartsAt, l.drop.EndsAt) }

func window(now, startsAt, endsAt int64) error {
	switch {
	case now >= endsAt:
		return errEnded
	case now < startsAt:
		return errNotStarted
	}
	return nil
}

// place gives a free unit to a buyer who has no live order.
func (l *locked) place(ctx context.Context, buyer id.ID, note, cause string) (store.Order, error) {
	o := store.Order{
		ID: l.tx.NewID(), DropID: l.drop.ID, BuyerID: buyer, Note: note, CreatedAt: l.tx.Now(),
		ExpiresAt: l.tx.Now() + l.drop.PayWithin,
	}
	state := Held
	if l.drop.Payment == Free {
		state = Paid
	}
	if err := l.moveUnit(ctx, &o, state); err != nil {
		return o, err
	}
	err := l.q.InsertOrder(ctx, store.InsertOrderParams{
		ID: o.ID, DropID: o.DropID, BuyerID: buyer, State: o.State, CreatedAt: o.CreatedAt, ExpiresAt: o.ExpiresAt,
		Code: o.Code, Note: note,
	})
	if err != nil {
		return o, fmt.Errorf("insert order: %w", err)
	}
	return o, l.record(ctx, o, cause)
}

// move stores an order that was read under the lock, in a state that may be its old one.
func (l *locked) move(ctx context.Context, o store.Order, to, cause string) error {
	if err := l.moveUnit(ctx, &o, to); err != nil {
		return err
	}
	err := l.q.UpdateOrder(ctx, store.UpdateOrderParams{
		ID: o.ID, State: o.State, Claimed: o.Claimed, Owed: o.Owed, ExpiresAt: o.ExpiresAt, Code: o.Code,
	})
	if err != nil {
		return fmt.Errorf("update order: %w", err)
	}
	if l.drop.Payment == Stripe && to != Held {
		if err := l.service.billing.Stop(ctx, l.tx, o.ID); err != nil {
			return err
		}
	}
	return l.record(ctx, o, cause)
}

// moveUnit moves an order's unit to where its new state has it.
func (l *locked) moveUnit(ctx context.Context, o *store.Order, to string) (err error) {
	from := o.State
	if !mayMove(from, to) {
		return fmt.Errorf("order %s cannot go from %q to %q", o.ID, from, to)
	}
	o.State = to
	if l.count(from) == l.count(to) {
		return nil
	}
	*l.count(from)--
	*l.count(to)++
	switch {
	case to == Paid && l.drop.HasCodes:
		o.Code, err = l.q.GiveCode(ctx, l.drop.ID)
		if err != nil {
			return fmt.Errorf("assign a code to the order: %w", err)
		}
		return nil
	case to == Paid || to == Held:
		return nil
	}
	// A refunded buyer has seen their code, so without a spare one the unit is withdrawn.
	if from == Paid {
		if missing, err := l.missingCodes(ctx); missing > 0 || err != nil {
			l.stock.Free--
			l.stock.Total--
			return err
		}
	}
	l.returned++
	return nil
}

func (l *locked) count(state string) *int64 {
	switch state {
	case Held:
		return &l.stock.Held
	case Paid:
		return &l.stock.Sold
	}
	return &l.stock.Free
}

func (l *locked) missingCodes(ctx context.Context) (int64, error) {
	if !l.drop.HasCodes {
		return 0, nil
	}
	left, err := l.q.CodesLeft(ctx, l.drop.ID)
	if err != nil {
		return 0, fmt.Errorf("count the unused codes: %w", err)
	}
	return l.stock.Free + l.stock.Held - left, nil
}

func (l *locked) record(ctx context.Context, o store.Order, cause string) error {
	change := l.tx.NewID()
	l.changed, l.history = append(l.changed, o), append(l.history, change)
	if o.State == Held && !slices.Contains(l.deadlines, o.ExpiresAt) {
		l.deadlines = append(l.deadlines, o.ExpiresAt)
		if l.drop.Payment == Stripe { // in case Stripe hangs, and the reconciler with it
			l.deadlines = append(l.deadlines, o.ExpiresAt+checkoutGrace.Milliseconds())
		}
	}
	err := l.q.InsertChange(ctx, store.InsertChangeParams{
		ID: change, OrderID: o.ID, Step: l.drop.StockVersion, State: o.State, Cause: cause, At: l.tx.Now(),
	})
	if err != nil {
		return fmt.Errorf("write the order's history: %w", err)
	}
	return nil
}

// close writes the stock and the events, once for all that the transaction did.
func (l *locked) close(ctx context.Context) error {
	s, was, now := l.service, stockOf(l.drop), l.stock
	if now == was && len(l.changed) == 0 {
		return nil
	}
	moved, err := l.q.MoveStock(ctx, store.MoveStockParams{
		ID: l.drop.ID, Total: now.Total - was.Total, Free: now.Free - was.Free, Held: now.Held - was.Held,
		Sold: now.Sold - was.Sold, Waiting: now.Waiting - was.Waiting, Promised: now.Promised,
	})
	if moved == 0 {
		return errSoldOut.Unless(err)
	}
	for changes := range slices.Chunk(l.history, changesPerEvent) {
		if err := s.outbox.Emit(ctx, l.tx, event.OrdersChanged{Changes: changes}); err != nil {
			return err
		}
	}
	for _, deadline := range l.deadlines {
		if err := s.outbox.EmitAt(ctx, l.tx, event.HoldsDue{}, time.UnixMilli(deadline)); err != nil {
			return err
		}
	}
	if err := s.stocks.Invalidate(ctx, l.tx, l.drop.ID); err != nil {
		return err
	}
	l.tx.AfterCommit(func() {
		l.updateGate(context.WithoutCancel(ctx))
		s.moved.Store(l.drop.ID, nil)
		for _, o := range l.changed {
			s.hub.Send(o.BuyerID, live.Hint{Topic: live.Order, ID: o.ID})
		}
	})
	return nil
}

// buyerHistory is what a buyer has done in one drop so far.
type buyerHistory struct {
	live, last *store.Order
	lapses     int
}

func historiesOf(ctx context.Context, q *store.Queries, drop id.ID, buyers ...id.ID) (map[id.ID]buyerHistory, error) {
	orders, err := q.OrdersOf(ctx, store.OrdersOfParams{DropID: drop, IDs: buyers})
	if err != nil {
		return nil, fmt.Errorf("list the buyers' orders: %w", err)
	}
	records := make(map[id.ID]buyerHistory, len(buyers))
	for i, o := range orders {
		r := records[o.BuyerID]
		r.last = &orders[i]
		if isLive(o.State) {
			r.live = r.last
		} else if isLapsed(o.State) {
			r.lapses++
		}
		records[o.BuyerID] = r
	}
	return records, nil
}

func (l *locked) historyOf(ctx context.Context, buyer id.ID) (buyerHistory, error) {
	records, err := historiesOf(ctx, l.q, l.drop.ID, buyer)
	return records[buyer], err
}
