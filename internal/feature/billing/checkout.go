package billing

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net/url"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/payment"
)

// The states of a checkout. One with a period takes the last three from the subscription that it has started.
const (
	Open       = "open"
	Processing = "processing" // the bank has not answered yet
	Paid       = "paid"
	Declined   = "declined"
	Closed     = "closed"
	Renewing   = "renewing"
	Failing    = "failing" // the last charge failed or is long overdue, and Stripe may retry
	Ending     = "ending"  // it was cancelled in the portal, and can be resumed there until its period ends
)

var (
	errStripeDown = fault.New(fault.Unavailable, "payment_unavailable",
		"The payment service cannot be used right now. Nothing was charged; try again.").After(5 * time.Second)
	errTooSmall = fault.New(fault.Conflict, "price_below_minimum",
		"This price is below the least that Stripe can charge, so it cannot be paid. The seller has been told.")
	errRefused = fault.New(fault.Conflict, "payment_refused",
		"Stripe refuses this request, and trying again will not help. The seller has been told why.")
	errCheckoutOver = fault.New(fault.Conflict, "checkout_over", "This can no longer be paid. Reload the page.")
	errNoPortal     = fault.New(fault.Conflict, "no_portal",
		"This has never renewed by card, so Stripe has no page for it.")
)

// CheckoutTerms say how a sale is to be paid at Stripe.
type CheckoutTerms struct {
	Period     string // "month" or "year" to renew by itself, and empty to pay once
	ReturnPath string // the buyer comes back here, with returned=1 after paying
	Deadline   time.Time
}

// OpenCheckout returns the checkout to give to CheckoutURL after the commit. A purchase has one open checkout at a
// time, so that it cannot be paid twice. A card that it has is left alone until the new checkout is paid.
func (s *Service) OpenCheckout(ctx context.Context, tx *db.Tx, sale Sale, terms CheckoutTerms) (id.ID, error) {
	if !s.HasStripe() {
		return 0, errStripeDown
	}
	live, err := liveCheckouts(ctx, tx, sale.Purchase)
	if err != nil {
		return 0, err
	}
	for _, c := range live {
		unpaid := c.State == Open && c.CloseAt > tx.Now() || c.State == Processing
		if unpaid && c.StopAt == 0 && c.Period == terms.Period {
			return c.ID, nil
		}
	}
	if err := s.stopWhere(ctx, tx, sale.Purchase, isUnpaid); err != nil {
		return 0, err
	}
	c, err := store.New(tx).InsertCheckout(ctx, store.InsertCheckoutParams{
		ID: tx.NewID(), Kind: sale.Kind, PurchaseID: sale.Purchase, ProductID: sale.Product, SellerID: sale.Seller,
		BuyerID: sale.Buyer, Title: sale.Title, Amount: sale.Price.Amount, Currency: sale.Price.Currency,
		Period: terms.Period, ReturnURL: s.opts.BaseURL + terms.ReturnPath, CloseAt: terms.Deadline.UnixMilli(),
	})
	if err != nil {
		return 0, fmt.Errorf("insert a checkout: %w", err)
	}
	return c.ID, s.schedule(ctx, tx, checkoutTarget, c.ID, min(c.CloseAt, tx.Now()+recheckOpen.Milliseconds()))
}

// CheckoutURL returns the address at Stripe where a checkout is paid. Only the first address to be stored is given out,
// so no payment can go unnoticed.
func (s *Service) CheckoutURL(ctx context.Context, checkout id.ID) (string, error) {
	c, err := store.New(s.db).Checkout(ctx, checkout)
	if err != nil {
		return "", fmt.Errorf("read the checkout: %w", err)
	}
	if c.URL != "" {
		return c.URL, nil
	}
	sale, err := s.saleAtStripe(ctx, c)
	if err != nil {
		return "", err
	}
	started, failure := s.opts.Stripe.Start(ctx, sale)
	err = s.locked(ctx, c.Kind, c.PurchaseID, func(tx *db.Tx) (err error) {
		c, err = store.New(tx).Checkout(ctx, checkout)
		switch {
		case err != nil:
			return fmt.Errorf("read the checkout: %w", err)
		case c.StopAt != 0 || c.State == Closed:
			return errCheckoutOver
		case c.URL != "":
			return nil
		case failure != nil:
			c.Tries++
		default:
			c.Session, c.URL = started.ID, started.URL
		}
		return saveCheckout(ctx, tx, c)
	})
	if err != nil || c.URL != "" {
		return c.URL, err
	}
	return "", s.explain(ctx, saleOfCheckout(c), failure)
}

// saleAtStripe names the seller in the title, since Stripe's pages and receipts otherwise name only the operator.
func (s *Service) saleAtStripe(ctx context.Context, c store.Checkout) (payment.Sale, error) {
	sellers, err := s.accounts.Everyone(ctx, []id.ID{c.SellerID})
	if err != nil {
		return payment.Sale{}, err
	}
	title := c.Title + " · @" + sellers[0].Username
	paidURL, err := withReturned(c.ReturnURL)
	return payment.Sale{
		Purchase: c.PurchaseID, Title: title, Price: saleOfCheckout(c).Price, Interval: c.Period, PaidURL: paidURL,
		CancelURL: c.ReturnURL, Attempt: fmt.Sprintf("%s-%d-%x", c.ID, c.Tries, crc32.ChecksumIEEE([]byte(title))),
	}, err
}

func withReturned(address string) (string, error) {
	u, err := url.Parse(address)
	if err != nil {
		return "", fmt.Errorf("read the address to return to: %w", err)
	}
	query := u.Query()
	query.Set("returned", "1")
	u.RawQuery = query.Encode()
	return u.String(), nil
}

// explain returns the fault for a buyer whom Stripe has failed. If it will go on failing, the seller is told why.
func (s *Service) explain(ctx context.Context, sale Sale, failure error) error {
	s.opts.Log.Warn("Stripe has failed a buyer", sale.Kind, sale.Purchase, "error", failure)
	refusal, ok := errors.AsType[*payment.Error](failure)
	if !ok || !refusal.Permanent() {
		return errStripeDown
	}
	err := s.alertAlone(ctx, sale, buyerRefused, refusal.Reason())
	if refusal.TooSmall() {
		return errTooSmall.Unless(err)
	}
	return errRefused.Unless(err)
}

// PortalURL returns the address of Stripe's customer portal for a purchase that renews, or once did.
func (s *Service) PortalURL(ctx context.Context, purchase id.ID, returnPath string) (string, error) {
	live, err := liveCheckouts(ctx, s.db, purchase)
	if err != nil {
		return "", err
	}
	var latest store.Checkout
	for _, c := range live {
		if c.Customer != "" && (latest.Customer == "" || latest.State == Closed || c.StopAt == 0) {
			latest = c
		}
	}
	if latest.Customer == "" || !s.HasStripe() {
		return "", errNoPortal
	}
	returnURL, err := withReturned(s.opts.BaseURL + returnPath)
	if err != nil {
		return "", err
	}
	address, err := s.opts.Stripe.Portal(ctx, latest.Customer, returnURL)
	if err != nil {
		return "", s.explain(ctx, saleOfCheckout(latest), err)
	}
	return address, nil
}

// Stop closes a purchase's open checkout, and cancels its subscription at Stripe. That is tried until it has worked.
func (s *Service) Stop(ctx context.Context, tx *db.Tx, purchase id.ID) error {
	return s.stopWhere(ctx, tx, purchase, func(store.Checkout) bool { return true })
}

func isUnpaid(c store.Checkout) bool { return c.State == Open || c.State == Processing }

func (s *Service) stopWhere(ctx context.Context, tx *db.Tx, purchase id.ID, chosen func(store.Checkout) bool) error {
	live, err := liveCheckouts(ctx, tx, purchase)
	if err != nil {
		return err
	}
	for _, c := range live {
		if c.StopAt != 0 || c.State == Closed || !chosen(c) {
			continue
		}
		c.StopAt = tx.Now()
		if err := saveCheckout(ctx, tx, c); err != nil {
			return err
		}
		if err := s.schedule(ctx, tx, checkoutTarget, c.ID, tx.Now()); err != nil {
			return err
		}
	}
	return nil
}

// Status sums up a purchase's checkouts.
type Status struct {
	Renewal    string // Renewing, Failing or empty
	Processing bool   // a bank has yet to answer a payment
	Stopping   bool   // Stripe has yet to confirm that it will not charge again
	HasPortal  bool
}

// Statuses returns the status of each purchase. One that is missing has the zero value.
func Statuses(ctx context.Context, q db.Querier, purchases ...id.ID) (map[id.ID]Status, error) {
	live, err := liveCheckouts(ctx, q, purchases...)
	if err != nil {
		return nil, err
	}
	all := map[id.ID]Status{}
	for _, c := range live {
		status, charges := all[c.PurchaseID], c.State == Renewing || c.State == Failing
		if charges && c.StopAt == 0 {
			status.Renewal = c.State
		}
		status.Processing = status.Processing || c.State == Processing
		status.Stopping = status.Stopping || charges && c.StopAt != 0
		status.HasPortal = status.HasPortal || c.Customer != ""
		all[c.PurchaseID] = status
	}
	return all, nil
}

func liveCheckouts(ctx context.Context, q db.Querier, purchases ...id.ID) ([]store.Checkout, error) {
	live, err := store.New(q).LiveCheckouts(ctx, purchases)
	if err != nil {
		return nil, fmt.Errorf("read checkouts: %w", err)
	}
	return live, nil
}

func saveCheckout(ctx context.Context, tx *db.Tx, c store.Checkout) error {
	err := store.New(tx).UpdateCheckout(ctx, store.UpdateCheckoutParams{
		ID: c.ID, State: c.State, StopAt: c.StopAt, Tries: c.Tries, Session: c.Session, URL: c.URL,
		Subscription: c.Subscription, Customer: c.Customer,
	})
	if err != nil {
		return fmt.Errorf("update a checkout: %w", err)
	}
	return nil
}

func saleOfCheckout(c store.Checkout) Sale {
	return Sale{
		Kind: c.Kind, Purchase: c.PurchaseID, Product: c.ProductID, Seller: c.SellerID, Buyer: c.BuyerID,
		Title: c.Title, Price: money.Money{Amount: c.Amount, Currency: c.Currency},
	}
}
