package drop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/payment"
)

const (
	// How soon Stripe is asked again, should no webhook come.
	recheckOpen    = time.Minute
	recheckPending = 10 * time.Minute
	recheckFailed  = 30 * time.Second
	recheckAtLast  = time.Hour

	reconcilers = 8
)

// WatchPayments reconciles payments as they fall due, until ctx ends. It runs outside the outbox, so that a slow Stripe
// delays no other job.
func (s *Service) WatchPayments(ctx context.Context) {
	for s.opts.Stripe != nil && ctx.Err() == nil {
		if err := s.Reconcile(ctx); err != nil && ctx.Err() == nil {
			s.opts.Log.Warn("payments will be looked at again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-time.After(time.Second):
		}
	}
}

// Reconcile brings every payment that is due in line with Stripe. Each step can be
// repeated, so a crash or a second node does no harm.
func (s *Service) Reconcile(ctx context.Context) error {
	s.reconciling.Lock()
	defer s.reconciling.Unlock()
	for {
		due, err := store.New(s.db).DuePayments(ctx, s.db.Now().UnixMilli())
		if len(due) == 0 {
			return err
		}
		var group errgroup.Group
		group.SetLimit(reconcilers)
		for _, order := range due {
			group.Go(func() error { return s.reconcile(ctx, order) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

func (s *Service) reconcile(ctx context.Context, order id.ID) error {
	q := store.New(s.db)
	p, err := q.Payment(ctx, order)
	if err != nil {
		return fmt.Errorf("read payment: %w", err)
	}
	o, err := q.Order(ctx, order)
	if err != nil {
		return fmt.Errorf("read order: %w", err)
	}
	var wait time.Duration // 0 if nothing more is expected
	switch {
	case p.State == paymentOpen:
		wait, err = s.followCheckout(ctx, p, o)
	case p.State == paymentMade && o.Owed && p.RefundFailure == "":
		wait, err = s.followRefund(ctx, p, o)
	}
	if err != nil {
		wait, err = recheckFailed, fmt.Errorf("order %s: %w", order, err)
		if p.State == paymentOpen { // one that Stripe no longer knows must not crowd out the others for ever
			wait = min(max(wait, s.db.Now().Sub(db.Time(o.ExpiresAt))/10), recheckAtLast)
		}
	}
	return errors.Join(err, s.db.Write(ctx, func(tx *db.Tx) error {
		next := store.SetNextCheckParams{OrderID: order, Pokes: p.Pokes}
		if wait > 0 {
			next.CheckAt = tx.Now() + wait.Milliseconds()
			if o.State == Held && o.ExpiresAt > tx.Now() {
				next.CheckAt = min(next.CheckAt, o.ExpiresAt)
			}
		}
		if err := store.New(tx).SetNextCheck(ctx, next); err != nil {
			return fmt.Errorf("schedule the next check of the payment: %w", err)
		}
		return nil
	}))
}

// followCheckout closes the checkout of a hold that is over before the unit is let
// go, so that a payment of the last second still gets it.
func (s *Service) followCheckout(ctx context.Context, p store.Payment, o store.Order) (wait time.Duration, err error) {
	over := o.State != Held || o.ExpiresAt <= s.db.Now().UnixMilli()
	var checkout payment.Checkout
	var unreachable error
	switch {
	case p.Checkout == "" && over: // nobody was given an address
		checkout.Status = payment.Closed
	case p.Checkout == "":
		return recheckOpen, nil
	case over:
		checkout, unreachable = s.opts.Stripe.Close(ctx, p.Checkout)
	default:
		checkout, unreachable = s.opts.Stripe.Fetch(ctx, p.Checkout)
	}
	state := map[payment.Status]string{payment.Paid: paymentMade, payment.Closed: paymentClosed}[checkout.Status]
	if state != "" || over {
		err = s.withOrder(ctx, o.DropID, o.ID, func(l *ledger, o store.Order) error {
			if state != "" {
				settled, err := l.q.SettlePayment(ctx, store.SettlePaymentParams{
					OrderID: o.ID, Checkout: p.Checkout, State: state, Intent: checkout.Intent,
				})
				switch {
				case err != nil:
					return err
				case settled > 0 && state == paymentMade:
					return l.pay(ctx, o)
				case settled > 0 && o.State == Held && !over:
					return l.move(ctx, o, Cancelled, PaymentFailed)
				}
			}
			if !over {
				return nil
			}
			return l.expire(ctx, o.ID) // also when Stripe is down: a late payment is safe
		})
	}
	return map[payment.Status]time.Duration{
		payment.Open: recheckOpen, payment.Pending: recheckPending,
	}[checkout.Status], errors.Join(unreachable, err)
}

func (s *Service) followRefund(ctx context.Context, p store.Payment, o store.Order) (wait time.Duration, err error) {
	var refund payment.Refund
	if p.Refund == "" {
		refund, err = s.opts.Stripe.Refund(ctx, o.ID, p.Intent, p.RefundTries)
	} else {
		refund, err = s.opts.Stripe.FetchRefund(ctx, p.Refund)
	}
	if err != nil {
		return 0, err
	}
	set := store.SetRefundParams{OrderID: o.ID, RefundTries: p.RefundTries, Refund: refund.ID}
	switch refund.Status {
	case payment.Pending:
		wait = recheckPending
	case payment.Failed: // the seller sees why, and can try again
		set.Refund, set.Failed, set.RefundFailure = "", 1, cmp.Or(refund.Reason, "unknown")
		s.opts.Log.Warn("a refund has failed", "order", o.ID, "reason", refund.Reason)
	default:
	}
	return wait, s.withOrder(ctx, o.DropID, o.ID, func(l *ledger, o store.Order) error {
		if current, err := l.q.SetRefund(ctx, set); current == 0 || !o.Owed || refund.Status != payment.Refunded {
			return err
		}
		return l.refunded(ctx, o)
	})
}
