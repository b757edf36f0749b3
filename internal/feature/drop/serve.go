package drop

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
)

const (
	// waitersPerWrite keeps a large restock from holding up the site's other writes.
	waitersPerWrite = 100
	// suspendedFor is how soon a drop that sells to nobody looks at its waiting lists again.
	suspendedFor = time.Minute
)

// serveWaiters holds returned units for the first in line who may still buy. It runs in the transaction that returns
// them, so no other buyer can be faster. The units that it does not get to are promised, and a job goes on.
func (l *locked) serveWaiters(ctx context.Context) error {
	open := l.tx.Now() < l.drop.ClosesAt && (l.drop.Draw == "" || isDrawn(l.drop.Draw))
	for _, v := range l.variants {
		v.stock.Promised = max(min(v.returned+v.stock.Promised, v.stock.Free), 0)
		if !open || v.stock.Waiting == 0 {
			v.stock.Promised = 0
		}
	}
	if l.stock().Promised == 0 {
		return l.finishDraw(ctx)
	}
	sellerHidden, err := account.HiddenIn(ctx, l.tx, l.drop.SellerID, l.tx.Now())
	if err != nil {
		return err
	}
	if l.facts().Suspended(sellerHidden) {
		return l.serveLater(ctx, suspendedFor)
	}
	for range waitersPerWrite {
		i := slices.IndexFunc(l.variants, func(v *variant) bool { return v.stock.Promised > 0 })
		if i < 0 {
			break
		}
		if err := l.serveFirst(ctx, l.variants[i]); err != nil {
			return err
		}
	}
	if l.stock().Promised == 0 {
		return l.finishDraw(ctx)
	}
	return l.serveLater(ctx, 0)
}

func (l *locked) facts() access.Drop {
	return access.Drop{Seller: l.drop.SellerID, Moderation: l.drop.Moderation}
}

// serveFirst gives the first in a variant's line what they asked for, or as much of it as there is. So nobody is passed
// over for wanting more, and no unit lies idle until others have come back.
func (l *locked) serveFirst(ctx context.Context, v *variant) error {
	first, err := l.q.TakeFirstWaiter(ctx, store.TakeFirstWaiterParams{
		DropID: l.drop.ID, VariantID: v.ID, MaxPerBuyer: l.drop.MaxPerBuyer,
	})
	if db.IsAbsent(err) {
		v.stock.Promised = 0
		return nil
	}
	if err != nil {
		return fmt.Errorf("take the first in line: %w", err)
	}
	v.stock.Waiting--
	eligible, err := l.stillEligible(ctx, first.MemberID)
	if !eligible {
		return err
	}
	r, err := l.historyOf(ctx, first.MemberID)
	if err != nil {
		return err
	}
	room := l.drop.MaxPerBuyer - r.units()
	w := wish{buyer: first.MemberID, variant: v.ID, quantity: min(first.Quantity, v.stock.Promised, room)}
	w.address, err = decodeAddress(first.Address)
	if err != nil {
		return err
	}
	rates, err := postageOf(l.drop)
	if err != nil {
		return err
	}
	postage, refusal := postageTo(l.drop.Shipping, rates, w.address)
	if refusal != nil { // they joined by a copy of the terms from just before the start
		return nil //nolint:nilerr // One waiter must not stop the line.
	}
	cause := Offered
	if l.drop.Draw == drawServing {
		cause = Drawn
	}
	if _, err := l.place(ctx, w, postage, cause); err != nil {
		return err
	}
	v.stock.Promised -= w.quantity
	return l.leaveLinesIfFull(ctx, w.buyer, room-w.quantity)
}

// stillEligible reports whether someone who has waited meets the conditions that can be lost.
func (l *locked) stillEligible(ctx context.Context, member id.ID) (bool, error) {
	rel, err := social.WholeRelationIn(ctx, l.tx, l.drop.SellerID, member)
	if err != nil || !l.facts().SellsTo(rel) {
		return false, err
	}
	switch {
	case member == l.drop.SellerID:
		return true, nil
	case l.drop.FollowersOnly && !rel.FollowedBy:
		return false, nil
	case !l.drop.PayersOnly:
		return true, nil
	}
	return tier.PaysIn(ctx, l.tx, member, l.drop.SellerID, 0)
}

// serveLater keeps one job under way for as long as any units are promised.
func (l *locked) serveLater(ctx context.Context, wait time.Duration) error {
	if l.stockBefore().Promised > 0 && !l.resumed {
		return nil
	}
	return l.service.outbox.EmitAt(ctx, l.tx, event.WaitersDue{Drop: l.drop.ID}, db.Time(l.tx.Now()).Add(wait))
}

func (s *Service) waitersDue(ctx context.Context, e event.WaitersDue) error {
	return s.job(ctx, e.Drop, func(l *locked) error {
		l.resumed = true
		return nil
	})
}

// secondChanceDue says that a buyer has waited beside free units for long enough.
type secondChanceDue struct {
	Drop    id.ID `json:"drop"`
	Variant id.ID `json:"variant"`
}

func (secondChanceDue) Topic() string { return "drop.second_chance" }

func (s *Service) giveSecondChance(ctx context.Context, e secondChanceDue) error {
	return s.job(ctx, e.Drop, func(l *locked) error {
		v, err := l.variant(e.Variant)
		if err != nil {
			return err
		}
		v.returned = v.stock.Open()
		return nil
	})
}
