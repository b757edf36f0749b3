package subscription

import (
	"context"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/tier"
)

var errSending = fault.New(fault.Conflict, "refund_under_way",
	"Stripe is sending all that is left. If you have returned that too, record it beside its payment.")

// Refund ends a subscription now, and sends back its latest payment and any other for time that is not over.
//
// On a manual tier, the creator thereby says that they have returned them. On a Stripe tier they say that of any direct
// payments with directReturned, or else those stay owed. So does a payment that is disputed.
func (s *Service) Refund(
	ctx context.Context, v access.Viewer, subscription id.ID, seen Seen, directReturned bool,
) (*Subscription, error) {
	return s.act(ctx, v, subscription, byCreator, func(l *locked) error {
		return l.giveBack(ctx, seen, func(ctx context.Context, payments []billing.Payment) error {
			return l.refundAll(ctx, payments, directReturned || l.tier.Payment == tier.Manual)
		})
	})
}

// giveBack ends the subscription now, and hands the payments that a refund covers to send.
func (l *locked) giveBack(ctx context.Context, seen Seen, send func(context.Context, []billing.Payment) error) error {
	all, err := billing.PaymentsFor(ctx, l.tx, l.ID)
	payments := refundable(all[l.ID], l.periods, l.tx.Now())
	switch {
	case err != nil || len(all[l.ID]) == 0:
		return errState.Unless(err)
	case len(payments) == 0 && l.state() == Ended:
		return nil
	case !l.isAsSeen(seen):
		return errChanged
	}
	wasOver := l.state() == Ended
	l.revokeGifts()
	if err := send(ctx, payments); err != nil {
		return err
	}
	if len(l.causes) == 0 && !wasOver { // no money had to move, as with a gift
		l.record(EndedByCreator)
		return l.stop(ctx, EndedByCreator)
	}
	if l.Stopped == "" {
		return l.stop(ctx, Refunded)
	}
	return l.stopCharges(ctx)
}

func (l *locked) refundAll(ctx context.Context, payments []billing.Payment, directReturned bool) error {
	for _, paid := range payments {
		action := l.service.billing.Owe
		switch {
		case paid.Dispute == billing.DisputeOpen && paid.Refund != "": // Stripe would refuse it again
			continue
		case paid.Method == billing.Manual && directReturned:
			action = l.service.billing.Settle
		}
		if err := l.reverse(ctx, action, paid.ID); err != nil {
			return err
		}
	}
	return nil
}

// settleAll leaves out what Stripe is sending, unless the creator can mean nothing else.
func (l *locked) settleAll(ctx context.Context, payments []billing.Payment, seen Seen) error {
	last, err := l.lastChange(ctx)
	if err != nil {
		return err
	}
	switch others := slices.DeleteFunc(slices.Clone(payments), billing.Payment.Sending); {
	case len(others) > 0:
		payments = others
	case len(payments) > 0 && last.Cause == Refunded && seen.Version == nil: // it may repeat what settled the others
		return errSending
	}
	for _, paid := range payments {
		if err := l.reverse(ctx, l.service.billing.Settle, paid.ID); err != nil {
			return err
		}
	}
	return nil
}

func (l *locked) reverse(ctx context.Context, action billing.Action, paid id.ID) error {
	change, err := action(ctx, l.tx, paid)
	if err != nil {
		return err
	}
	return l.followPayment(ctx, change)
}
