package drop

import (
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/site"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/payment"
)

// The states of a payment, as stored.
const (
	paymentOpen   = "open"
	paymentMade   = "made"
	paymentClosed = "closed"
)

var (
	errStripeDown = fault.New(fault.Unavailable, "payment_unavailable",
		"The payment service cannot be used right now. Your unit is still held; try again.").
		After(5 * time.Second)

	returns = limit.Rule{Name: "checkout-return", Count: 10, Per: time.Minute}
)

// Checkout returns the address at Stripe where the viewer pays for a held order.
// An order has one checkout, so it cannot be paid twice.
func (s *Service) Checkout(ctx context.Context, v access.Viewer, order id.ID) (string, error) {
	var p store.Payment
	var price money.Money
	o, err := s.act(ctx, v, order, buyer, func(l *ledger, o store.Order) (err error) {
		switch {
		case l.drop.Payment != Stripe:
			return errPayment
		case o.State != Held || o.ExpiresAt <= l.tx.Now():
			return errState
		case s.opts.Stripe == nil:
			return errStripeDown
		}
		// a cached one could be from before an edit
		price = money.Money{Amount: l.drop.Amount, Currency: l.drop.Currency}
		p, err = l.q.OpenPayment(ctx, store.OpenPaymentParams{
			OrderID: order, CheckAt: min(o.ExpiresAt, l.tx.Now()+recheckOpen.Milliseconds()),
		})
		if err != nil {
			return fmt.Errorf("open payment: %w", err)
		}
		return nil
	})
	if err != nil || p.URL != "" {
		return p.URL, err
	}
	checkout, err := s.opts.Stripe.Start(ctx, payment.Sale{
		Order: order, Title: o.Sale.Title, Price: price, ReturnURL: s.opts.BaseURL + site.Order(order),
		Attempt: fmt.Sprint(o.Sale.Version, "-", p.Pokes),
	})
	if err != nil {
		s.opts.Log.Warn("a checkout could not be started", "order", order, "error", err)
		if errors.Is(err, payment.ErrTooSmall) {
			return "", err
		}
		// Scheduling a check also changes Attempt, so that Stripe treats the next try as new.
		return "", errStripeDown.Unless(s.db.Write(ctx, func(tx *db.Tx) error {
			return s.scheduleReconcile(ctx, tx, order)
		}))
	}
	// Only the first address to be stored is given out, so no payment can go unnoticed.
	held := false
	err = s.withOrder(ctx, o.Sale.ID, order, func(l *ledger, o store.Order) error {
		err := l.q.SetCheckout(ctx, store.SetCheckoutParams{OrderID: order, Checkout: checkout.ID, URL: checkout.URL})
		if err != nil {
			return fmt.Errorf("set checkout: %w", err)
		}
		held = o.State == Held
		if held {
			p, err = l.q.Payment(ctx, order)
			if err != nil {
				return fmt.Errorf("read payment: %w", err)
			}
			return nil
		}
		return s.scheduleReconcile(ctx, l.tx, order)
	})
	if err != nil || !held {
		return "", errState.Unless(err)
	}
	return p.URL, nil
}

// CheckoutOrigins are where Checkout may lead, with spaces between them.
func (s *Service) CheckoutOrigins() string {
	if s.opts.Stripe == nil {
		return ""
	}
	return s.opts.Stripe.Origins()
}

// Webhook takes an event from Stripe. Events can repeat and arrive out of order, so one only schedules a check of the
// order's payment.
func (s *Service) Webhook(ctx context.Context, body []byte, signature string) error {
	if s.opts.Stripe == nil {
		return fault.ErrNotFound
	}
	order, err := s.opts.Stripe.ParseWebhook(body, signature)
	if order == 0 {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.scheduleReconcile(ctx, tx, order) })
}

// ReconcileOnReturn schedules a check of an order whose buyer may just have paid, in case
// the webhook is slow. It does nothing for any other order, or if it is called too often.
func (s *Service) ReconcileOnReturn(ctx context.Context, v access.Viewer, o *Order) error {
	if o.Sale.Payment != Stripe || o.State != Held {
		return nil
	}
	if s.limits.Admit(returns, v) != nil {
		return nil //nolint:nilerr // the payment is checked within a minute anyway
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.scheduleReconcile(ctx, tx, o.ID) })
}

// scheduleReconcile schedules a comparison of an order's payment, if it has one, with Stripe.
func (s *Service) scheduleReconcile(ctx context.Context, tx *db.Tx, order id.ID) error {
	tx.AfterCommit(func() {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	})
	due := store.ScheduleCheckParams{OrderID: order, CheckAt: tx.Now()}
	if err := store.New(tx).ScheduleCheck(ctx, due); err != nil {
		return fmt.Errorf("schedule a check of the payment: %w", err)
	}
	return nil
}
