package drop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
)

const (
	// waitersPerWrite keeps a large restock from holding up the site's other writes.
	waitersPerWrite = 100
	// suspendedFor is how soon a drop that sells to nobody looks at its waiting list again.
	suspendedFor = time.Minute
)

// serveWaiters holds each returned unit for the first in line who may still buy. It runs in the transaction that
// returns them, so no passer-by can be faster. The units that it does not get to are promised, and a job goes on.
func (l *ledger) serveWaiters(ctx context.Context) error {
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
		rel, err := social.WholeRelationIn(ctx, l.tx, l.drop.SellerID, member)
		if err != nil {
			return err
		}
		if !facts.SellsTo(rel) || l.drop.FollowersOnly && !rel.FollowedBy {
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

// promise keeps units for the waiting list. One job is under way for as long as there are any.
func (l *ledger) promise(ctx context.Context, units int64, wait time.Duration) error {
	l.stock.Promised = units
	if l.drop.Promised > 0 && !l.resumed {
		return nil
	}
	return l.service.outbox.EmitAt(ctx, l.tx, event.WaitersDue{Drop: l.drop.ID}, db.Time(l.tx.Now()).Add(wait))
}

func (s *Service) waitersDue(ctx context.Context, events []event.WaitersDue) error {
	for _, e := range events {
		err := s.transact(ctx, e.Drop, func(l *ledger) error {
			l.resumed = true
			return nil
		})
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return fmt.Errorf("serve the waiting list of drop %s: %w", e.Drop, err)
		}
	}
	return nil
}
