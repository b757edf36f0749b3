package drop

import (
	"cmp"
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errInStock = fault.New(fault.Conflict, "not_sold_out", "There are units left, so you can order now.")
	errHolder  = fault.New(fault.Conflict, "already_ordered", "You have an order for this drop already.")
	errStarted = fault.New(fault.Conflict, "already_started", "The sale has started already.")

	wishes = limit.Rule{Name: "drop-wish", Count: 60, Per: time.Minute}
)

// Standing is where the viewer stands in a drop.
type Standing struct {
	Order    *Order // their live order, or else their last, or nil
	Place    int64  // in the waiting list from 1, or 0
	Reminded bool
	// WaitOnly says that they have let too many holds lapse to order again.
	WaitOnly bool
	// Refusal is the seller's condition that they do not meet, or nil.
	Refusal error
}

// Standing reads the viewer's own part of a drop's page.
func (s *Service) Standing(ctx context.Context, v access.Viewer, d *Drop) (standing Standing, err error) {
	if !v.SignedIn() {
		return standing, nil
	}
	if standing.Refusal, err = s.qualify(ctx, v, d.Sale, d.Seller.Relation); err != nil {
		return standing, err
	}
	q := store.New(s.db)
	row, err := q.Standing(ctx, store.StandingParams{DropID: d.ID, MemberID: v.ID})
	if standing.Place, standing.Reminded = row.Place, row.Reminded; err != nil || d.State == Upcoming {
		return standing, err
	}
	records, err := recordsOf(ctx, q, d.ID, v.ID)
	if r := records[v.ID]; r.last != nil {
		standing.WaitOnly = r.lapses >= MaxLapses
		standing.Order, err = s.present(ctx, v, d.Sale, *cmp.Or(r.live, r.last))
	}
	return standing, err
}

// SetWaiting puts the viewer at the end of a drop's waiting list, or takes them off it.
func (s *Service) SetWaiting(ctx context.Context, v access.Viewer, drop id.ID, on bool) error {
	if err := s.limits.Admit(wishes, v); err != nil {
		return err
	}
	if _, refusal, err := s.approach(ctx, v, drop); err != nil || on && refusal != nil {
		return cmp.Or(err, refusal)
	}
	return s.transact(ctx, drop, func(l *ledger) error {
		if !on {
			return l.leaveLine(ctx, v.ID)
		}
		switch r, err := l.recordOf(ctx, v.ID); {
		case err != nil || r.live != nil:
			return errHolder.Unless(err)
		case l.stock.Free > 0 && r.lapses < MaxLapses:
			return errInStock
		}
		joined, err := l.q.InsertWaiter(ctx, store.InsertWaiterParams{ID: l.tx.NewID(), DropID: drop, MemberID: v.ID})
		l.stock.Waiting += joined
		return err
	})
}

func (l *ledger) leaveLine(ctx context.Context, member id.ID) error {
	left, err := l.q.DeleteWaiter(ctx, store.DeleteWaiterParams{DropID: l.drop.ID, MemberID: member})
	l.stock.Waiting -= left
	return err
}

// serveWaiters holds each returned unit for the first in line who may still buy.
// It runs in the transaction that returns them, so no passer-by can be faster.
func (l *ledger) serveWaiters(ctx context.Context) error {
	for l.returned > 0 && l.stock.Free > 0 && l.stock.Waiting > 0 && l.window() == nil {
		member, err := l.q.TakeFirstWaiter(ctx, l.drop.ID)
		if err != nil {
			return db.OrAbsent(err, nil)
		}
		l.stock.Waiting--
		rel, err := social.RelationIn(ctx, l.tx, member, l.drop.SellerID)
		if err != nil {
			return err
		}
		hidden, err := l.q.IsHidden(ctx, store.IsHiddenParams{ID: member, Now: l.tx.Now()})
		if err != nil {
			return err
		}
		if hidden || rel.Blocked() || l.drop.FollowersOnly && !rel.Following {
			continue
		}
		if _, err := l.place(ctx, member, "", Offered); err != nil {
			return err
		}
		l.returned--
	}
	return nil
}

// SetReminder asks for a notification shortly before a sale starts, or takes that back.
func (s *Service) SetReminder(ctx context.Context, v access.Viewer, drop id.ID, on bool) error {
	if err := s.limits.Admit(wishes, v); err != nil {
		return err
	}
	if d, err := s.Peek(ctx, v, drop); err != nil || on && d.State != Upcoming {
		return errStarted.Unless(err)
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if on {
			return store.New(tx).InsertReminder(ctx, store.InsertReminderParams{ID: tx.NewID(), DropID: drop, MemberID: v.ID})
		}
		return store.New(tx).DeleteReminder(ctx, store.DeleteReminderParams{DropID: drop, MemberID: v.ID})
	})
}
