package drop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errInStock = fault.New(fault.Conflict, "not_sold_out", "There are units left, so you can order now.")
	errHolder  = fault.New(fault.Conflict, "already_ordered", "You have an order for this drop already.")
	errStarted = fault.New(fault.Conflict, "already_started", "The sale has started already.")

	waitlistChanges = limit.Rule{Name: "drop-wish", Count: 60, Per: time.Minute}
)

// BuyerStatus is the viewer's own order, place in the waiting list and reminder for a drop.
type BuyerStatus struct {
	Order    *Order // their live order, or else their last, or nil
	Place    int64  // in the waiting list from 1, or 0
	Reminded bool
	// WaitOnly says that they have let too many holds lapse to order again.
	WaitOnly bool
	// Refusal is the seller's condition that they do not meet, or nil.
	Refusal error
}

// BuyerStatus reads the viewer's own part of a drop's page.
func (s *Service) BuyerStatus(ctx context.Context, v access.Viewer, d *Drop) (status BuyerStatus, err error) {
	if !v.SignedIn() {
		return status, nil
	}
	status.Refusal, err = s.checkConditions(ctx, v, d.Sale, d.Seller.Relation)
	if err != nil {
		return status, err
	}
	q := store.New(s.db)
	row, err := q.BuyerStatus(ctx, store.BuyerStatusParams{DropID: d.ID, MemberID: v.ID})
	if err != nil {
		return status, fmt.Errorf("read the place in the waiting list: %w", err)
	}
	status.Place, status.Reminded = row.Place, row.Reminded
	if d.State == Upcoming {
		return status, nil
	}
	records, err := historiesOf(ctx, q, d.ID, v.ID)
	if err != nil {
		return status, err
	}
	if r := records[v.ID]; r.last != nil {
		status.WaitOnly = r.lapses >= MaxLapses
		status.Order, err = s.present(ctx, v, d.Sale, *cmp.Or(r.live, r.last))
	}
	return status, err
}

// SetWaiting puts the viewer at the end of a drop's waiting list, or takes them off it.
func (s *Service) SetWaiting(ctx context.Context, v access.Viewer, drop id.ID, on bool) error {
	if err := s.limits.Admit(waitlistChanges, v); err != nil {
		return err
	}
	if !on { // also from a drop that is now hidden, which is then not found
		err := s.transact(ctx, drop, func(l *locked) error { return l.leaveWaitlist(ctx, v.ID) })
		if err != nil {
			return err
		}
		_, err = s.Peek(ctx, v, drop)
		return err
	}
	_, refusal, err := s.findForBuyer(ctx, v, drop)
	if err != nil {
		return err
	}
	if refusal != nil {
		return refusal
	}
	return s.transact(ctx, drop, func(l *locked) error {
		r, err := l.historyOf(ctx, v.ID)
		if err != nil {
			return err
		}
		switch {
		case r.live != nil:
			return errHolder
		case l.stock.Open() > 0 && r.lapses < MaxLapses:
			return errInStock
		}
		joined, err := l.q.InsertWaiter(ctx, store.InsertWaiterParams{ID: l.tx.NewID(), DropID: drop, MemberID: v.ID})
		if err != nil {
			return fmt.Errorf("insert waiter: %w", err)
		}
		l.stock.Waiting += joined
		return nil
	})
}

func (l *locked) leaveWaitlist(ctx context.Context, member id.ID) error {
	left, err := l.q.DeleteWaiter(ctx, store.DeleteWaiterParams{DropID: l.drop.ID, MemberID: member})
	if err != nil {
		return fmt.Errorf("delete waiter: %w", err)
	}
	l.stock.Waiting -= left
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

const (
	// waitersPerWrite keeps a large restock from holding up the site's other writes.
	waitersPerWrite = 100
	// suspendedFor is how soon a drop that sells to nobody looks at its waiting list again.
	suspendedFor = time.Minute
)

// serveWaiters holds each returned unit for the first in line who may still buy. It runs in the transaction that
// returns them, so no other buyer can be faster. The units that it does not get to are promised, and a job goes on.
func (l *locked) serveWaiters(ctx context.Context) error {
	due := min(l.returned+l.stock.Promised, l.stock.Free)
	l.stock.Promised = 0
	onSale := l.window() == nil
	if due <= 0 || l.stock.Waiting == 0 || !onSale {
		return nil
	}
	sellerHidden, err := account.HiddenIn(ctx, l.tx, l.drop.SellerID, l.tx.Now())
	if err != nil {
		return err
	}
	facts := access.Drop{Seller: l.drop.SellerID, Moderation: l.drop.Moderation}
	if facts.Suspended(sellerHidden) {
		return l.promise(ctx, due, suspendedFor)
	}

	for taken := 0; due > 0 && l.stock.Waiting > 0; taken++ {
		if taken == waitersPerWrite {
			return l.promise(ctx, due, 0)
		}
		member, err := l.q.TakeFirstWaiter(ctx, l.drop.ID)
		if err != nil {
			return db.OrAbsent(err, nil)
		}
		l.stock.Waiting--
		eligible, err := l.stillEligible(ctx, facts, member)
		if err != nil {
			return err
		}
		if !eligible {
			continue
		}
		_, err = l.place(ctx, member, "", Offered)
		if err != nil {
			return err
		}
		due--
	}
	return nil
}

// stillEligible reports whether someone who has waited meets the conditions that can be lost.
func (l *locked) stillEligible(ctx context.Context, facts access.Drop, member id.ID) (bool, error) {
	rel, err := social.WholeRelationIn(ctx, l.tx, l.drop.SellerID, member)
	if err != nil || !facts.SellsTo(rel) || l.drop.FollowersOnly && !rel.FollowedBy {
		return false, err
	}
	if !l.drop.PayersOnly {
		return true, nil
	}
	return tier.PaysIn(ctx, l.tx, member, l.drop.SellerID, 0)
}

// promise keeps units for the waiting list. One job is under way for as long as there are any.
func (l *locked) promise(ctx context.Context, units int64, wait time.Duration) error {
	l.stock.Promised = units
	if l.drop.Promised > 0 && !l.resumed {
		return nil
	}
	return l.service.outbox.EmitAt(ctx, l.tx, event.WaitersDue{Drop: l.drop.ID}, db.Time(l.tx.Now()).Add(wait))
}

func (s *Service) waitersDue(ctx context.Context, e event.WaitersDue) error {
	err := s.transact(ctx, e.Drop, func(l *locked) error {
		l.resumed = true
		return nil
	})
	if errors.Is(err, fault.ErrNotFound) {
		return nil
	}
	return err
}
