package apptest

import (
	"context"
	"net/http"
	"time"

	"plaza/internal/infra/payment/paymenttest"
)

// Subscription is what one member pays for one tier.
type Subscription struct {
	ID, State, Stopped, Claim, Note, Instructions string
	Tier                                          Tier
	Member                                        User
	Free, Renews, Processing                      bool
	PaidUntil                                     time.Time `json:"paid_until"`
	AccessUntil                                   time.Time `json:"access_until"`
	RenewsAt                                      time.Time `json:"renews_at"`
	Version                                       int
	PaymentQRURL                                  string `json:"payment_qr_url"`
	CheckoutURL                                   string `json:"checkout_url"`
	Payments                                      []Payment
}

// Path is the subscription's route.
func (s Subscription) Path() string { return "/subscriptions/" + s.ID }

// Payment is money that a seller has received.
type Payment struct {
	ID, Kind, Method, Refund, Dispute string
	Amount, Kept                      Money
	RefundFailure                     string `json:"refund_failure"`
}

// Path is the payment's route.
func (p Payment) Path() string { return "/payments/" + p.ID }

// LedgerEntry is one movement of a seller's money.
type LedgerEntry struct {
	Type, Method string
	Amount       Money
	Payment      Payment
}

// Subscribe starts a subscription, which is pending.
func (c *Client) Subscribe(t Tier) Subscription {
	c.t.Helper()
	return As[Subscription](c.Do("POST", t.Path()+"/subscriptions", nil).Want(http.StatusCreated))
}

// Subscription returns a subscription as it is now.
func (c *Client) Subscription(s Subscription) Subscription {
	c.t.Helper()
	return As[Subscription](c.Get(s.Path()).Want(http.StatusOK))
}

// Change does something to a subscription, such as mark-paid, with a body if one is given.
func (c *Client) Change(s Subscription, action string, body ...JSON) Subscription {
	c.t.Helper()
	var sent any
	if len(body) > 0 {
		sent = body[0]
	}
	return As[Subscription](c.Do("POST", s.Path()+"/"+action, sent).Want(http.StatusOK))
}

// Ledger returns the movements of the client's money, the newest first.
func (c *Client) Ledger() []LedgerEntry {
	c.t.Helper()
	return All[LedgerEntry](c, "/me/ledger")
}

// Settle delivers the webhooks that have gathered at the stand-in, and does all work that is due.
func (s *Site) Settle(stripe *paymenttest.Stripe) {
	s.t.Helper()
	for _, event := range stripe.Events() {
		s.Hook(event).Want(http.StatusOK)
	}
	s.Reconcile()
}

// Reconcile does all work that is due, with the checks against Stripe.
func (s *Site) Reconcile() {
	s.t.Helper()
	s.Drain()
	Equal(s.t, "reconciling", s.Billing.Reconcile(context.Background()), nil)
}
