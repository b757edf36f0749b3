package drop

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/limit"
)

// ClaimExtension is the time that a seller has to find a payment that its buyer claims.
const ClaimExtension = 24 * time.Hour

var (
	errState = fault.New(fault.Conflict, "wrong_order_state",
		"That cannot be done with the order as it is now. Reload it.")
	errPayment  = fault.New(fault.Conflict, "wrong_payment", "That does not apply to the way this drop is paid for.")
	errRejected = fault.New(fault.Conflict, "claim_rejected",
		"The seller has looked, and found no payment. If you did pay, send them a message with the details.")
	errNotBuyer = fault.New(fault.Forbidden, "not_your_order", "Only the buyer can do this.")

	// These are why a batch leaves an order as it is.

	orderActions = limit.Rule{Name: "order-action", Count: 600, Per: time.Minute}
)

// party is who may do something to an order.
type party int

const (
	buyer party = iota
	seller
	either
)

// act runs fn on an order as it is under its drop's lock. Every action changes
// nothing when it is repeated.
func (s *Service) act(
	ctx context.Context, v access.Viewer, order id.ID, who party, fn func(*locked, store.Order) error,
) (*Order, error) {
	if err := s.limits.Admit(orderActions, v); err != nil {
		return nil, err
	}
	o, err := s.peekOrder(ctx, v, order)
	switch {
	case err != nil:
		return nil, err
	case who == buyer && o.Buyer.ID != v.ID:
		return nil, errNotBuyer
	case who == seller && !o.Sale.ManagedBy(v):
		return nil, errNotYours
	}
	if err := s.withOrder(ctx, o.Sale.ID, order, fn); err != nil {
		return nil, err
	}
	return s.Order(ctx, v, order)
}

func (s *Service) withOrder(ctx context.Context, drop, order id.ID, fn func(*locked, store.Order) error) error {
	return s.transact(ctx, drop, func(l *locked) error {
		row, err := l.q.Order(ctx, order)
		if err != nil {
			return fmt.Errorf("read order: %w", err)
		}
		return fn(l, row)
	})
}

// Cancel gives held units back. From the seller, it also answers a buyer's claim that they have paid.
func (s *Service) Cancel(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	return s.act(ctx, v, order, either, func(l *locked, o store.Order) error {
		switch {
		case o.BuyerID != v.ID:
			return l.cancelAsSeller(ctx, o)
		case o.State == Cancelled:
			return nil
		case o.State != Held:
			return errState
		}
		return l.move(ctx, o, Cancelled, ByBuyer)
	})
}

func (l *locked) cancelAsSeller(ctx context.Context, o store.Order) error {
	switch {
	case o.State == Held:
		o.Excused, o.Rejected, o.Claimed = true, o.Claimed, false
		return l.move(ctx, o, Cancelled, BySeller)
	case Unconfirmed(o.State, o.Claimed, o.Owed):
		o.Rejected, o.Claimed = true, false
		return l.move(ctx, o, o.State, ClaimRejected)
	case o.State == Cancelled || o.State == Expired && o.Rejected:
		return nil
	}
	return errState
}

// Claim is the buyer's "I have paid". It tells the seller, and extends the hold once.
func (s *Service) Claim(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	return s.act(ctx, v, order, buyer, func(l *locked, o store.Order) error {
		switch {
		case l.drop.Payment != Manual:
			return errPayment
		case o.Claimed || o.State == Paid:
			return nil
		case o.Rejected:
			return errRejected
		case o.State == Held:
			o.ExpiresAt = max(o.ExpiresAt, l.tx.Now()) + ClaimExtension.Milliseconds()
		case !isLapsed(o.State): // one who paid as the time ran out can still tell the seller
			return errState
		}
		o.Claimed = true
		return l.move(ctx, o, o.State, Claimed)
	})
}

// MarkPaid records that the seller has received a manual payment, however late.
func (s *Service) MarkPaid(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	return s.act(ctx, v, order, seller, func(l *locked, o store.Order) error {
		if l.drop.Payment == Stripe {
			return errPayment
		}
		return l.receive(ctx, o)
	})
}

// Refund takes paid units back. Stripe is asked for the money, again if it has
// failed before. For any other payment, the seller says that they have returned it.
func (s *Service) Refund(ctx context.Context, v access.Viewer, order id.ID) (*Order, error) {
	return s.act(ctx, v, order, seller, func(l *locked, o store.Order) error {
		return l.giveBack(ctx, o, s.billing.Refund)
	})
}

// Settle records that an order was paid or refunded outside the site, whatever Stripe says of it.
func (s *Service) Settle(ctx context.Context, v access.Viewer, order id.ID, outcome string) (*Order, error) {
	if err := billing.CheckOutcome(outcome); err != nil {
		return nil, err
	}
	return s.act(ctx, v, order, seller, func(l *locked, o store.Order) error {
		if outcome == billing.PaidOutside {
			return l.receive(ctx, o)
		}
		return l.giveBack(ctx, o, s.billing.Settle)
	})
}
