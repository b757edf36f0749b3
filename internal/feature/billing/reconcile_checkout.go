package billing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/payment"
)

// collectWithin is how long after a period Stripe may take to charge for the next. It can hold an invoice back for
// three days while its webhooks fail.
const collectWithin = 4 * day

var checkoutStates = map[payment.Status]string{
	payment.Open: Open, payment.Processing: Processing, payment.Paid: Paid, payment.Declined: Declined,
	payment.Closed: Closed, payment.Renewing: Renewing, payment.Failing: Failing, payment.Ending: Ending,
}

// checkoutAtStripe is a checkout as Stripe has it.
type checkoutAtStripe struct {
	store.Checkout

	intent   string            // of a single payment
	invoices []payment.Invoice // of a subscription
	// uncollected says that Stripe calls the subscription active and does not charge it, as when collection is paused.
	uncollected bool
}

// followCheckout returns how long to wait for the next check.
func (s *Service) followCheckout(ctx context.Context, check store.StripeCheck) (time.Duration, error) {
	was, err := store.New(s.db).Checkout(ctx, check.ID)
	if err != nil {
		return 0, fmt.Errorf("read the checkout: %w", err)
	}
	if was.Subscription == "" && was.State != Open && was.State != Processing {
		return 0, nil
	}
	now, err := s.fetchCheckout(ctx, was)
	if err != nil {
		return 0, errors.Join(err, s.checkoutUnreachable(ctx, check, was, err))
	}
	if now.Checkout != was || len(now.invoices) > 0 {
		err = s.locked(ctx, was.Kind, was.PurchaseID, func(tx *db.Tx) error {
			return s.applyCheckout(ctx, tx, was, now)
		})
	}
	return s.nextCheckoutCheck(was, now), err
}

// fetchCheckout first closes or cancels what is no longer wanted. Its purchase hears of that only afterwards, so a
// payment of the last second still counts.
func (s *Service) fetchCheckout(ctx context.Context, c store.Checkout) (checkoutAtStripe, error) {
	now, over := checkoutAtStripe{Checkout: c}, c.StopAt != 0 || c.CloseAt <= s.db.Now().UnixMilli()
	if c.Session == "" { // nobody was given an address
		if over {
			now.State = Closed
		}
		return now, nil
	}
	if c.Subscription == "" {
		fetch := s.opts.Stripe.Fetch
		if over && c.State == Open {
			fetch = s.opts.Stripe.Close
		}
		session, err := fetch(ctx, c.Session)
		if err != nil {
			return now, err
		}
		now.State, now.Subscription, now.intent = checkoutStates[session.Status], session.Subscription, session.Intent
	}
	if now.Subscription == "" {
		return now, nil
	}
	fetch := s.opts.Stripe.Subscription
	if c.StopAt != 0 && c.State != Closed {
		fetch = s.opts.Stripe.Cancel
	}
	subscription, err := fetch(ctx, now.Subscription)
	if err != nil {
		return now, err
	}
	now.State, now.Customer = checkoutStates[subscription.Status], cmp.Or(subscription.Customer, c.Customer)
	now.invoices, err = s.opts.Stripe.PaidInvoices(ctx, now.Subscription)
	if err != nil {
		return now, err
	}
	if n := len(now.invoices); now.State == Renewing && n > 0 {
		if until := now.invoices[n-1].Until; !until.IsZero() && s.db.Now().Sub(until) > collectWithin {
			now.State, now.uncollected = Failing, true
		}
	}
	return now, nil
}

func (s *Service) applyCheckout(ctx context.Context, tx *db.Tx, was store.Checkout, now checkoutAtStripe) error {
	current, err := store.New(tx).Checkout(ctx, was.ID)
	if err != nil {
		return fmt.Errorf("read the checkout: %w", err)
	}
	if current != was {
		return errOvertaken
	}
	if err := saveCheckout(ctx, tx, now.Checkout); err != nil {
		return err
	}
	if err := s.replaceOthers(ctx, tx, was, now); err != nil {
		return err
	}
	if now.uncollected && was.State != Failing {
		if err := s.alert(ctx, tx, saleOfCheckout(was), notCollected, ""); err != nil {
			return err
		}
	}
	kind := s.kinds[was.Kind]
	if now.State == Paid {
		paid, err := s.receive(ctx, tx, saleOfCheckout(was), Stripe, now.intent, "")
		if err != nil {
			return err
		}
		return kind.OnPayment(ctx, tx, Change{Payment: paid})
	}
	if now.State != was.State {
		if err := kind.OnCheckout(ctx, tx, was.PurchaseID, now.State); err != nil {
			return err
		}
	}
	return s.receiveInvoices(ctx, tx, was, now.invoices)
}

// replaceOthers stops a purchase's other checkouts once one has been paid, or its card works again.
func (s *Service) replaceOthers(ctx context.Context, tx *db.Tx, was store.Checkout, now checkoutAtStripe) error {
	paid := now.State == Paid || now.State == Renewing || isUnpaid(was) && len(now.invoices) > 0
	if !paid || now.State == was.State || was.StopAt != 0 {
		return nil
	}
	return s.stopWhere(ctx, tx, was.PurchaseID, func(c store.Checkout) bool { return c.ID != was.ID })
}

// receiveInvoices records those that are not known yet.
func (s *Service) receiveInvoices(ctx context.Context, tx *db.Tx, c store.Checkout, invoices []payment.Invoice) error {
	known, err := store.New(tx).PaymentsFor(ctx, db.IDs{c.PurchaseID})
	if err != nil {
		return fmt.Errorf("read payments: %w", err)
	}
	for _, invoice := range invoices {
		if slices.ContainsFunc(known, func(p store.Payment) bool { return p.Invoice == invoice.ID }) {
			continue
		}
		sale := saleOfCheckout(c)
		sale.Price = invoice.Amount
		paid, err := s.receive(ctx, tx, sale, Stripe, invoice.Intent, invoice.ID)
		if err != nil {
			return err
		}
		err = s.kinds[c.Kind].OnPayment(ctx, tx, Change{
			Payment: paid, From: invoice.From, Until: invoice.Until,
			AfterStop: c.StopAt != 0 && invoice.PaidAt.UnixMilli() > c.StopAt,
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) nextCheckoutCheck(was store.Checkout, now checkoutAtStripe) time.Duration {
	switch now.State {
	case Open:
		if left := db.Time(now.CloseAt).Sub(s.db.Now()); left > 0 {
			return min(left, recheckOpen)
		}
		return firstRetry
	case Processing:
		return recheckPending
	case Renewing, Failing, Ending: // daily, and hourly while a renewal is due
		var left time.Duration
		if n := len(now.invoices); n > 0 {
			left = now.invoices[n-1].Until.Sub(s.db.Now())
		}
		return min(max(left, time.Hour), day)
	}
	// A charge may have been under way as it ended.
	justEnded := was.State != Closed || s.db.Now().Before(db.Time(now.StopAt).Add(day))
	if now.Subscription != "" && justEnded {
		return day
	}
	return 0
}

// checkoutUnreachable tells the seller if Stripe goes on failing.
func (s *Service) checkoutUnreachable(ctx context.Context, check store.StripeCheck, c store.Checkout, err error) error {
	if c.StopAt != 0 && c.Subscription != "" && c.State != Closed {
		return s.alertIfLasting(ctx, check, err, saleOfCheckout(c), cancelFailed, urgentFailures)
	}
	return s.alertIfLasting(ctx, check, err, saleOfCheckout(c), checkFailed, quietFailures)
}
