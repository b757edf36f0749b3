package drop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/live"
)

// changesPerEvent bounds an event's size, and its handler's transaction.
const changesPerEvent = 200

// locked is one transaction's work on one drop, whose row it has locked.
type locked struct {
	service  *Service
	tx       *db.Tx
	q        *store.Queries
	drop     store.Drop
	variants []*variant

	rush      bool // it answers buyers who are waiting for it
	resumed   bool // it is the job that goes on serving the waiting lists
	changed   []store.Order
	history   []id.ID
	deadlines []int64
}

// variant is one transaction's work on one variant.
type variant struct {
	store.DropVariant // as it was locked

	stock    Stock   // as it is now
	returned int64   // units that this transaction has freed, which go to the waiting list first
	ordered  bool    // one of its orders has changed
	holders  []id.ID // the buyers of those that are live
}

func (v *variant) changed() bool { return v.ordered || v.stock != stockOf(v.DropVariant) }

func (v *variant) add(units int64) {
	v.stock.Total += units
	v.stock.Free += units
	v.returned += units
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
	rows, err := l.q.Variants(ctx, drop)
	if err != nil {
		return fmt.Errorf("read the variants: %w", err)
	}
	for _, row := range rows {
		l.variants = append(l.variants, &variant{DropVariant: row, stock: stockOf(row)})
	}
	if err := fn(l); err != nil {
		return err
	}
	if err := l.serveWaiters(ctx); err != nil {
		return err
	}
	return l.close(ctx)
}

func (l *locked) variant(wanted id.ID) (*variant, error) {
	for _, v := range l.variants {
		if v.ID == wanted {
			return v, nil
		}
	}
	return nil, errVariant
}

// stock is that of all variants, as it is now.
func (l *locked) stock() (sum Stock) {
	for _, v := range l.variants {
		sum = sum.plus(v.stock)
	}
	return sum
}

// stockBefore is that of all variants, as it was locked.
func (l *locked) stockBefore() (sum Stock) {
	for _, v := range l.variants {
		sum = sum.plus(stockOf(v.DropVariant))
	}
	return sum
}

func (l *locked) price() money.Money {
	return money.Money{Amount: l.drop.Amount, Currency: l.drop.Currency}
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

// place gives free units to a buyer who has room for them.
func (l *locked) place(ctx context.Context, w wish, postage int64, cause string) (o store.Order, err error) {
	o = store.Order{
		ID: l.tx.NewID(), DropID: l.drop.ID, VariantID: w.variant, BuyerID: w.buyer, Quantity: w.quantity,
		Note: w.note, Pass: w.pass, Postage: postage, CreatedAt: l.tx.Now(), ExpiresAt: l.tx.Now() + l.drop.PayWithin,
	}
	o.Address, err = encodeAddress(w.address)
	if err != nil {
		return o, err
	}
	state := Held
	if l.drop.Payment == Free {
		state = Paid
	}
	if err := l.moveUnits(ctx, &o, state); err != nil {
		return o, err
	}
	err = l.q.InsertOrder(ctx, store.InsertOrderParams{
		ID: o.ID, DropID: o.DropID, VariantID: o.VariantID, BuyerID: o.BuyerID, Quantity: o.Quantity, State: o.State,
		CreatedAt: o.CreatedAt, ExpiresAt: o.ExpiresAt, Code: o.Code, Note: o.Note, Pass: o.Pass, Postage: o.Postage,
		Address: o.Address,
	})
	if err != nil {
		return o, fmt.Errorf("insert order: %w", err)
	}
	return o, l.record(ctx, o, cause)
}

// move stores an order that was read under the lock, in a state that may be its old one.
func (l *locked) move(ctx context.Context, o store.Order, to, cause string) error {
	if err := l.moveUnits(ctx, &o, to); err != nil {
		return err
	}
	err := l.q.UpdateOrder(ctx, store.UpdateOrderParams{
		ID: o.ID, State: o.State, Claimed: o.Claimed, Owed: o.Owed, ExpiresAt: o.ExpiresAt, Code: o.Code,
		Excused: o.Excused, Rejected: o.Rejected, Withdrawn: o.Withdrawn, ShippedAt: o.ShippedAt, Carrier: o.Carrier,
		Tracking: o.Tracking, AddressUntil: addressUntil(o, l.tx.Now()),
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

// moveUnits moves an order's units to where its new state has them.
func (l *locked) moveUnits(ctx context.Context, o *store.Order, to string) error {
	from := o.State
	if !mayMove(from, to) {
		return fmt.Errorf("order %s cannot go from %q to %q", o.ID, from, to)
	}
	v, err := l.variant(o.VariantID)
	if err != nil {
		return err
	}
	o.State, v.ordered = to, true
	if isLive(to) {
		v.holders = append(v.holders, o.BuyerID)
	}
	if v.stock.count(from) == v.stock.count(to) {
		return nil
	}
	*v.stock.count(from) -= o.Quantity
	*v.stock.count(to) += o.Quantity
	switch {
	case to == Held:
		return nil
	case to == Paid:
		return l.deliver(ctx, o)
	case from == Paid:
		err = l.takeBack(ctx, o, v)
	}
	v.returned += o.Quantity - o.Withdrawn
	return err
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
	changed := slices.DeleteFunc(slices.Clone(l.variants), func(v *variant) bool { return !v.changed() })
	if len(changed) == 0 {
		return nil
	}
	for _, v := range changed {
		now := v.stock
		moved, err := l.q.MoveStock(ctx, store.MoveStockParams{
			ID: v.ID, Total: now.Total - v.Total, Free: now.Free - v.Free, Held: now.Held - v.Held,
			Sold: now.Sold - v.Sold, Waiting: now.Waiting - v.Waiting, Promised: now.Promised,
		})
		if moved == 0 {
			return ErrSoldOut.Unless(err)
		}
	}
	if err := l.emit(ctx); err != nil {
		return err
	}
	l.tx.AfterCommit(func() {
		for _, v := range changed {
			l.service.updateGate(context.WithoutCancel(ctx), v)
		}
		for _, o := range l.changed {
			l.service.hub.Send(o.BuyerID, live.Hint{Topic: live.Order, ID: o.ID})
		}
	})
	return l.tallyChanged(ctx)
}

func (l *locked) emit(ctx context.Context) error {
	events := l.service.outbox
	emit := events.Emit
	if l.rush {
		emit = events.EmitUnhurried // they have their answer, and their notifications can share commits
	}
	for changes := range slices.Chunk(l.history, changesPerEvent) {
		if err := emit(ctx, l.tx, event.OrdersChanged{Changes: changes}); err != nil {
			return err
		}
	}
	for _, deadline := range l.deadlines {
		if err := events.EmitAt(ctx, l.tx, event.HoldsDue{}, time.UnixMilli(deadline)); err != nil {
			return err
		}
	}
	if l.stockBefore().Waiting == 0 {
		return l.scheduleClosing(ctx)
	}
	return nil
}

func (l *locked) tallyChanged(ctx context.Context) error {
	l.tx.AfterCommit(func() { l.service.moved.Store(l.drop.ID, nil) })
	return l.service.stocks.Invalidate(ctx, l.tx, l.drop.ID)
}
