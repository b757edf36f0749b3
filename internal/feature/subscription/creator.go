package subscription

import (
	"context"
	"errors"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/limit"
)

// maxTypedName is far above any username, with its @.
const maxTypedName = 100

var (
	errNotAwaited = fault.New(fault.Conflict, "no_payment_awaited",
		"No payment is due, so none was recorded. To add a period anyway, send the subscription's version.")
	errLeft = fault.New(fault.Conflict, "subscription_party_left",
		"Its member or its creator has left the site, so no period can be added.")
	errNobody = fault.New(fault.Invalid, "no_such_payer",
		"No member whom you can reach has this username.").On("username")

	gifts = limit.Rule{Name: "subscription-gift", Count: 500, Per: time.Hour}
)

// MarkPaid records a payment that the creator has received by hand, and adds one period. If they do not say what they
// saw, that is done only while a payment is awaited, so that a repeat adds none.
func (s *Service) MarkPaid(ctx context.Context, v access.Viewer, subscription id.ID, seen Seen) (*Subscription, error) {
	return s.act(ctx, v, subscription, byCreator, func(l *locked) error {
		takenBack := l.Stopped == Refunded || l.Stopped == Disputed
		switch {
		case l.tier.Payment != tier.Manual:
			return errPayment
		case takenBack && seen.isEmpty() && l.Claim != Claimed: // it may be a late repeat of what was refunded
			return errState
		}
		return l.receiveByHand(ctx, seen)
	})
}

func (l *locked) receiveByHand(ctx context.Context, seen Seen) error {
	if cause, err := l.barrier(ctx); err != nil || hasLeft(cause) {
		return errLeft.Unless(err)
	}
	repeat, err := l.repeatsConfirmation(ctx, seen)
	switch {
	case err != nil || repeat:
		return err
	case seen.isEmpty() && !l.awaitsPayment():
		return errNotAwaited
	case !l.isAsSeen(seen), l.mayBeStale(seen):
		return errChanged
	}
	paid, err := l.service.billing.Receive(ctx, l.tx, l.sale())
	if err != nil {
		return err
	}
	if l.Pending { // its checkout, if it has one, would be a second payment
		if err := l.stopCharges(ctx); err != nil {
			return err
		}
	}
	if err := l.addBought(ctx, paid.ID); err != nil {
		return err
	}
	l.record(Confirmed)
	return nil
}

// awaitsPayment is never true just after a payment, because a period is longer than RemindBefore and Grace together.
func (l *locked) awaitsPayment() bool {
	endsSoon := l.PaidUntil <= l.tx.Now()+RemindBefore.Milliseconds()
	return l.Claim == Claimed || l.Extending || l.state() != Active || endsSoon && l.Renewal != billing.Renewing
}

// Decline says that the creator has not found the payment that a member claims. The member can pay and claim again.
func (s *Service) Decline(ctx context.Context, v access.Viewer, subscription id.ID, seen Seen) (*Subscription, error) {
	return s.act(ctx, v, subscription, byCreator, func(l *locked) error {
		switch l.Claim {
		case Declined:
			return nil
		case "":
			return errState
		}
		if !l.isAsSeen(seen) {
			return errChanged
		}
		l.Claim, l.Extending = Declined, false
		l.record(Declined)
		if l.Pending {
			l.await()
		}
		return nil
	})
}

// Settle is MarkPaid or Refund for money that has moved outside the site, whatever Stripe says of the subscription.
func (s *Service) Settle(
	ctx context.Context, v access.Viewer, subscription id.ID, outcome string, seen Seen,
) (*Subscription, error) {
	if err := billing.CheckOutcome(outcome); err != nil {
		return nil, err
	}
	return s.act(ctx, v, subscription, byCreator, func(l *locked) error {
		if outcome == billing.PaidOutside {
			return l.receiveByHand(ctx, seen)
		}
		return l.giveBack(ctx, seen, func(ctx context.Context, payments []billing.Payment) error {
			return l.settleAll(ctx, payments, seen)
		})
	})
}

// Give adds free months to a member's subscription to a tier of the viewer's, or starts one with them.
func (s *Service) Give(
	ctx context.Context, v access.Viewer, tierID id.ID, username string, months int64,
) (*Subscription, error) {
	if err := s.limits.Admit(gifts, v); err != nil {
		return nil, err
	}
	t, err := s.tiers.Own(ctx, v, tierID)
	if err != nil {
		return nil, err
	}
	if err := fault.Within("months", months, 1, MaxGiftMonths); err != nil {
		return nil, err
	}
	username, err = text.Line("username", username, maxTypedName)
	if err != nil {
		return nil, err
	}
	member, err := s.social.Find(ctx, v, strings.TrimPrefix(username, "@"))
	switch {
	case errors.Is(err, fault.ErrNotFound), err == nil && !member.Relation.InTouch():
		return nil, errNobody
	case err != nil:
		return nil, err
	case member.ID == v.ID:
		return nil, errOwnTier
	}
	subscription, err := s.withTier(ctx, member.ID, t, func(l *locked) error {
		if cause, err := l.barrier(ctx); err != nil || cause != "" {
			return errBarred.Unless(err)
		}
		from := l.nextStart()
		if l.state() == Ended {
			l.Stopped, l.Extending = "", false
		}
		l.addPeriod(0, from, tier.Month.After(from, int(months)))
		l.record(Gifted)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, v, subscription)
}
