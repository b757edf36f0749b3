package subscription

import (
	"context"
	"net/url"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errOwnTier = fault.New(fault.Conflict, "own_tier", "This tier is yours, and you read your own posts without it.")
	errClosed  = fault.New(fault.Conflict, "tier_closed", "This tier takes no new payers.")
	errBarred  = fault.New(fault.Conflict, "subscription_barred", "This tier cannot be paid for or given right now.")
	errRenews  = fault.New(fault.Conflict, "already_renewing",
		"This subscription already renews by card. Change the card in Stripe's portal, or cancel first.")
	errPayment = fault.New(fault.Conflict, "wrong_tier_payment",
		"That does not apply to the way this tier is paid for.")
	errState = fault.New(fault.Conflict, "wrong_subscription_state",
		"That cannot be done with the subscription as it is now. Reload it.")
	errNotMember  = fault.New(fault.Forbidden, "not_your_subscription", "Only the member who pays can do this.")
	errNotCreator = fault.New(fault.Forbidden, "not_your_payer", "Only the tier's creator can do this.")

	actions = limit.Rule{Name: "subscription-action", Count: 600, Per: time.Minute}
	// Each of these notifies a creator or calls Stripe.
	claims       = limit.Rule{Name: "subscription-claim", Count: 30, Per: time.Hour}
	stripeVisits = limit.Rule{Name: "subscription-checkout", Count: 60, Per: 10 * time.Minute}
)

// side is who may do something to a subscription.
type side int

const (
	byMember side = iota
	byCreator
	byEither
)

// act runs fn on a subscription under its lock.
func (s *Service) act(
	ctx context.Context, v access.Viewer, subscription id.ID, who side, fn func(*locked) error,
) (*Subscription, error) {
	if err := s.limits.Admit(actions, v); err != nil {
		return nil, err
	}
	sub, err := s.peek(ctx, v, subscription)
	switch {
	case err != nil:
		return nil, err
	case who == byMember && sub.Member.ID != v.ID:
		return nil, errNotMember
	case who == byCreator && !sub.ManagedBy(v):
		return nil, errNotCreator
	}
	if err := s.db.Write(ctx, func(tx *db.Tx) error { return s.within(ctx, tx, subscription, fn) }); err != nil {
		return nil, err
	}
	return s.Get(ctx, v, subscription)
}

// Subscribe asks for a tier, and reports whether that is new. It is not if the viewer's subscription has yet to end.
// A tier's price never changes, so it is the one that the viewer saw.
func (s *Service) Subscribe(
	ctx context.Context, v access.Viewer, tierID id.ID,
) (_ *Subscription, fresh bool, err error) {
	if err := s.limits.Admit(actions, v); err != nil {
		return nil, false, err
	}
	t, err := s.tiers.Get(ctx, v, tierID)
	if err != nil || t.Creator == v.ID {
		return nil, false, errOwnTier.Unless(err)
	}
	subscription, err := s.withTier(ctx, v.ID, t, func(l *locked) error {
		fresh = l.state() == Ended
		return l.open(ctx)
	})
	if err != nil {
		return nil, false, err
	}
	sub, err := s.Get(ctx, v, subscription)
	return sub, fresh, err
}

// open readies the subscription for a payment that its member means to make. One that is stopped and still has time
// stays stopped until that payment arrives.
func (l *locked) open(ctx context.Context) error {
	cause, err := l.barrier(ctx)
	state := l.state()
	switch {
	case err != nil || cause != "":
		return errBarred.Unless(err)
	case state == Active || state == PastDue:
		l.Extending = l.Stopped != "" || l.tier.Payment == tier.Manual
		return nil
	case state == Ended && l.tier.Closed:
		return errClosed
	case state == Ended:
		l.record(Subscribed)
	}
	l.await()
	l.Stopped, l.Extending = "", false
	if state == Ended && l.Renewal == billing.Failing { // its grace is over, and remind has yet to see that
		return l.stopCharges(ctx)
	}
	return nil
}

// Checkout returns the address at Stripe where the viewer pays: by a card that is charged each period, or else for one
// period, in any way that Stripe offers. They come back to the subscription's page, which leads on to next if it is
// given.
func (s *Service) Checkout(
	ctx context.Context, v access.Viewer, subscription id.ID, renew bool, next string,
) (string, error) {
	if err := s.limits.Admit(stripeVisits, v); err != nil {
		return "", err
	}
	var checkout id.ID
	_, err := s.act(ctx, v, subscription, byMember, func(l *locked) (err error) {
		switch {
		case l.tier.Payment != tier.Stripe:
			return errPayment
		case l.Renewal == billing.Renewing:
			return errRenews
		}
		if err := l.open(ctx); err != nil {
			return err
		}
		terms := billing.CheckoutTerms{ReturnPath: site.Subscription(l.ID), Deadline: s.db.Now().Add(checkoutLife)}
		if next != "" {
			terms.ReturnPath += "?next=" + url.QueryEscape(next)
		}
		if renew {
			terms.Period = string(l.tier.Period)
		}
		checkout, err = s.billing.OpenCheckout(ctx, l.tx, l.sale(), terms)
		return err
	})
	if err != nil {
		return "", err
	}
	return s.billing.CheckoutURL(ctx, checkout)
}

// Portal returns the address at Stripe where the viewer changes their card, reads their invoices or cancels.
func (s *Service) Portal(ctx context.Context, v access.Viewer, subscription id.ID) (string, error) {
	if err := s.limits.Admit(stripeVisits, v); err != nil {
		return "", err
	}
	sub, err := s.peek(ctx, v, subscription)
	if err != nil || sub.Member.ID != v.ID {
		return "", errNotMember.Unless(err)
	}
	return s.billing.PortalURL(ctx, subscription, site.Subscription(subscription))
}

// Claim is the member's "I have paid". The note helps the creator to find the payment. One who paid just before a
// block or a ban can still say so, until the creator declines.
func (s *Service) Claim(ctx context.Context, v access.Viewer, subscription id.ID, note string) (*Subscription, error) {
	note, err := text.Line("note", strings.TrimSpace(note), MaxNote)
	if err != nil {
		return nil, err
	}
	if note != "" && v.Mute != nil {
		return nil, v.May(access.Publish)
	}
	if err := s.limits.Admit(claims, v); err != nil {
		return nil, err
	}
	return s.act(ctx, v, subscription, byMember, func(l *locked) error {
		cause, err := l.barrier(ctx)
		switch {
		case err != nil:
			return err
		case l.tier.Payment != tier.Manual:
			return errPayment
		case l.Claim == Claimed:
			return nil
		case hasLeft(cause), cause != "" && l.Claim == Declined:
			return errBarred
		case cause != "":
			l.Note = "" // no words cross a block or a ban
		default:
			l.Note = note
			if l.state() != Ended || !l.tier.Closed {
				err = l.open(ctx)
			}
		}
		l.Claim = Claimed
		l.record(Claimed)
		return err
	})
}

// Cancel stops a subscription, for its member or its creator. What was paid for stays, but a creator takes back the
// time that they gave.
func (s *Service) Cancel(ctx context.Context, v access.Viewer, subscription id.ID) (*Subscription, error) {
	return s.act(ctx, v, subscription, byEither, func(l *locked) error {
		cause, tookBack := Cancelled, false
		if l.MemberID != v.ID {
			cause, tookBack = EndedByCreator, l.revokeGifts()
		}
		if l.Stopped != "" && !tookBack {
			return l.stopCharges(ctx) // one that was cancelled in the portal could still be resumed there
		}
		l.record(cause)
		return l.stop(ctx, cause)
	})
}
