package subscription

import (
	"context"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/subscription/internal/store"
	"plaza/internal/infra/db"
)

// billingKind lets subscriptions be paid for.
func (s *Service) billingKind() billing.Kind {
	return billing.Kind{
		Name: kind, Recurring: true, Path: site.Subscription,
		Lock: func(ctx context.Context, tx *db.Tx, subscription id.ID) error {
			_, err := store.New(tx).Lock(ctx, subscription)
			return err
		},
		OnCheckout: func(ctx context.Context, tx *db.Tx, subscription id.ID, state string) error {
			return s.within(ctx, tx, subscription, func(l *locked) error { return l.followCheckout(ctx, state) })
		},
		OnPayment: func(ctx context.Context, tx *db.Tx, change billing.Change) error {
			return s.within(ctx, tx, change.Purchase, func(l *locked) error {
				if change.IsNew() {
					return l.receiveOnline(ctx, change)
				}
				return l.followPayment(ctx, change)
			})
		},
	}
}

// followCheckout takes in whether Stripe will charge again.
func (l *locked) followCheckout(ctx context.Context, state string) error {
	if state == billing.Declined {
		l.record(PaymentFailed)
	}
	statuses, err := billing.Statuses(ctx, l.tx, l.ID)
	if err != nil {
		return err
	}
	was := l.Renewal
	l.Renewal = statuses[l.ID].Renewal
	switch {
	case l.Renewal == was:
		return nil
	case l.Renewal == "" && was == billing.Failing: // Stripe has given up, and the grace runs on
		return nil
	case l.Renewal == "": // in the portal, where its member can also take that back
		l.Stopped, l.Pending = Cancelled, false
		l.record(Cancelled)
		return nil
	}
	if barred, err := l.stopIfBarred(ctx); barred || err != nil {
		return err
	}
	if l.Stopped != "" {
		l.Stopped, l.Extending = "", false
		l.record(Resumed)
	}
	if l.Renewal == billing.Failing {
		l.record(ChargeFailed)
	}
	return nil
}

// receiveOnline gives a period for a payment through Stripe, or sends the money back if its member would get nothing
// for it, or had been told that there would be no more charges.
func (l *locked) receiveOnline(ctx context.Context, c billing.Change) error {
	barred, err := l.stopIfBarred(ctx)
	if err != nil {
		return err
	}
	renewed := !c.Until.IsZero()
	if barred || c.AfterStop || renewed && l.Stopped == Disputed {
		l.record(PaidTooLate)
		_, err := l.service.billing.Owe(ctx, l.tx, c.ID)
		return err
	}
	l.record(PaidOnline)
	if !renewed {
		return l.addBought(ctx, c.ID)
	}
	if l.Stopped == Lapsed || l.Stopped == Abandoned { // Stripe took it just in time, and will take no more
		l.Stopped = ""
	}
	// Time that is left from an earlier purchase stays ahead of Stripe's own periods.
	l.addPaid(c.ID, max(c.From.UnixMilli(), l.BoughtUntil), c.Until.Sub(c.From))
	l.ChargeAt = max(l.ChargeAt, c.Until.UnixMilli())
	return nil
}

// addBought adds a period that was paid for once. A subscription that either side has cancelled stays so, unless its
// member set out to pay after that.
func (l *locked) addBought(ctx context.Context, payment id.ID) error {
	from := l.nextStart()
	if l.Extending || l.Stopped != Cancelled && l.Stopped != EndedByCreator && !hasLeft(l.Stopped) {
		cause, err := l.barrier(ctx)
		if err != nil {
			return err
		}
		if l.Extending && l.Stopped != "" && cause == "" {
			l.record(Resumed)
		}
		l.Stopped, l.Extending = cause, false
	}
	beforeGifts := min(from.UnixMilli(), max(l.BoughtUntil, l.tx.Now()))
	l.addPaid(payment, beforeGifts, l.tier.Period.After(from, 1).Sub(from))
	l.Claim = ""
	if l.Renewal == billing.Failing { // or Stripe might yet charge for the same time
		return l.stopCharges(ctx)
	}
	return nil
}

// followPayment ends access over a refund or a dispute.
func (l *locked) followPayment(ctx context.Context, c billing.Change) error {
	switch {
	case c.RefundFailed():
		l.record(RefundFailed)
	case c.Contested():
	case c.Returned() && !c.Before.Returned():
		l.record(Refunded)
	case c.Reversed() && !c.Before.Reversed():
		l.record(RefundStarted)
	}
	bought := l.periodOf(c.ID)
	switch {
	case bought == nil:
		return nil
	case c.Contested() && !c.Before.Contested():
		l.suspend(c.ID)
		l.record(Disputed)
		return l.stop(ctx, Disputed)
	case !c.Contested() && c.Before.Contested():
		payments, err := billing.PaymentsFor(ctx, l.tx, l.ID)
		l.restore(c.ID, payments[l.ID])
		l.record(DisputeWon)
		return err
	case !c.Reversed() || c.Dispute == billing.DisputeLost:
		return nil
	case bought.RevokerID != 0: // if a dispute has suspended it, it must not come back with the others
		l.revoke(bought, c.ID)
		return nil
	}
	l.revoke(bought, c.ID)
	// One who pays period by period, and still has one, goes on as before.
	if l.Renewal == "" && l.Stopped == "" && (l.PaidUntil > l.tx.Now() || l.Pending) {
		return nil
	}
	return l.stop(ctx, Refunded)
}
