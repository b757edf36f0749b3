package drop

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// SecondChance is how long a buyer who may only wait lets others go first, when there are units left.
const SecondChance = 10 * time.Minute

var (
	errInStock = fault.New(fault.Conflict, "not_sold_out", "There are units left, so you can order now.")
	errHolder  = fault.New(fault.Conflict, "already_ordered", "You have ordered all that one buyer may in this drop.")
	errStarted = fault.New(fault.Conflict, "already_started", "The sale has started already.")

	waitlistChanges = limit.Rule{Name: "drop-wish", Count: 60, Per: time.Minute}
)

// Wait puts the viewer at the end of a variant's waiting list. If they are in it, they keep their place, and their
// quantity and address change.
func (s *Service) Wait(ctx context.Context, v access.Viewer, drop id.ID, c Choice) error {
	if err := s.limits.Admit(waitlistChanges, v); err != nil {
		return err
	}
	sale, err := s.admit(ctx, v, drop)
	if err != nil {
		return err
	}
	if sale.Mode == Draw {
		return errDrawOnly
	}
	w, err := s.checkChoice(ctx, v, sale, c)
	if err != nil {
		return err
	}
	return s.transact(ctx, drop, func(l *locked) error { return l.joinLine(ctx, w) })
}

func (l *locked) joinLine(ctx context.Context, w wish) error {
	r, err := l.historyOf(ctx, w.buyer)
	if err != nil {
		return err
	}
	v, err := l.variant(w.variant)
	switch {
	case err != nil:
		return err
	case l.window() != nil:
		return l.window()
	case r.units() >= l.drop.MaxPerBuyer:
		return errHolder
	case r.units()+w.quantity > l.drop.MaxPerBuyer:
		return errLimit.With("max", l.drop.MaxPerBuyer).With("ordered", r.units())
	case v.stock.Open() > 0 && r.lapses < MaxLapses:
		return errInStock
	}
	address, err := encodeAddress(w.address)
	if err != nil {
		return err
	}
	waiter := l.tx.NewID()
	joined, err := l.q.InsertWaiter(ctx, store.InsertWaiterParams{
		ID: waiter, DropID: l.drop.ID, VariantID: v.ID, MemberID: w.buyer, Position: int64(waiter),
		Quantity: w.quantity, Address: address,
	})
	if err == nil && joined == 0 {
		err = l.q.UpdateWaiter(ctx, store.UpdateWaiterParams{
			DropID: l.drop.ID, VariantID: v.ID, MemberID: w.buyer, Quantity: w.quantity, Address: address,
		})
	}
	if err != nil {
		return fmt.Errorf("store the waiter: %w", err)
	}
	v.stock.Waiting += joined
	if joined == 0 || v.stock.Open() <= 0 {
		return nil
	}
	due := secondChanceDue{Drop: l.drop.ID, Variant: v.ID}
	return l.service.outbox.EmitAt(ctx, l.tx, due, db.Time(l.tx.Now()).Add(SecondChance))
}

// StopWaiting takes the viewer off a variant's waiting list, or with 0 off all. It works for a drop that is now hidden
// too, which is then not found.
func (s *Service) StopWaiting(ctx context.Context, v access.Viewer, drop, variant id.ID) error {
	if err := s.limits.Admit(waitlistChanges, v); err != nil {
		return err
	}
	err := s.transact(ctx, drop, func(l *locked) error { return l.leaveLine(ctx, v.ID, variant) })
	if err != nil {
		return err
	}
	d, err := s.Peek(ctx, v, drop)
	if err != nil || variant == 0 {
		return err
	}
	_, err = d.choose(variant)
	return err
}

func (l *locked) leaveLine(ctx context.Context, member, variant id.ID) error {
	left, err := l.q.DeleteWaiter(ctx, store.DeleteWaiterParams{
		DropID: l.drop.ID, MemberID: member, Variant: int64(variant),
	})
	if err != nil {
		return fmt.Errorf("delete waiter: %w", err)
	}
	return l.countWaiters(-1, left...)
}

// leaveLinesIfFull takes a buyer who may have no more units off the other variants' waiting lists.
func (l *locked) leaveLinesIfFull(ctx context.Context, buyer id.ID, room int64) error {
	if room > 0 || l.stock().Waiting == 0 {
		return nil
	}
	return l.leaveLine(ctx, buyer, 0)
}

// countWaiters changes the length of a waiting list each time that its variant is given.
func (l *locked) countWaiters(by int64, variants ...id.ID) error {
	for _, each := range variants {
		v, err := l.variant(each)
		if err != nil {
			return err
		}
		v.stock.Waiting += by
	}
	return nil
}

// SetReminder asks for a notification shortly before a sale starts, or takes that back.
func (s *Service) SetReminder(ctx context.Context, v access.Viewer, drop id.ID, on bool) error {
	err := s.limits.Admit(waitlistChanges, v)
	if err != nil {
		return err
	}
	d, hidden := s.Peek(ctx, v, drop)
	if !on { // also for a drop that is now hidden, which is then not found
		err = s.db.Write(ctx, func(tx *db.Tx) error {
			return store.New(tx).DeleteReminder(ctx, store.DeleteReminderParams{DropID: drop, MemberID: v.ID})
		})
		if err != nil {
			return fmt.Errorf("delete a reminder: %w", err)
		}
		return hidden
	}
	if hidden != nil || d.State != Upcoming {
		return errStarted.Unless(hidden)
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).InsertReminder(ctx, store.InsertReminderParams{
			ID: tx.NewID(), DropID: drop, MemberID: v.ID,
		})
	})
}
