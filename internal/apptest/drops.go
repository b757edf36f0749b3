package apptest

import (
	"maps"
	"net/http"
	"time"

	"plaza/internal/infra/payment/paymenttest"
)

// Money is an amount in minor units.
type Money struct {
	Amount   int    `json:"amount"`
	Currency string `json:"currency"`
}

// Stock counts a drop's units.
type Stock struct {
	Total int `json:"total"`
	Free  int `json:"free"`
	Held  int `json:"held"`
	Sold  int `json:"sold"`
}

// Drop is a limited sale.
type Drop struct {
	ID         string    `json:"id"`
	URL        string    `json:"url"`
	Title      string    `json:"title"`
	HTML       string    `json:"html"`
	CoverURL   string    `json:"cover_url"`
	State      string    `json:"state"`
	StartsAt   time.Time `json:"starts_at"`
	EndsAt     time.Time `json:"ends_at"`
	ServerTime time.Time `json:"server_time"`
	Stock      Stock     `json:"stock"`
	Waiting    int       `json:"waiting"`
	Version    int       `json:"version"`
}

// Path is the drop's route.
func (d Drop) Path() string { return "/drops/" + d.ID }

// Order is a buyer's claim on a unit.
type Order struct {
	ID            string    `json:"id"`
	State         string    `json:"state"`
	Buyer         User      `json:"buyer"`
	Price         Money     `json:"price"`
	ExpiresAt     time.Time `json:"expires_at"`
	RefundOwed    bool      `json:"refund_owed"`
	RefundFailure string    `json:"refund_failure"`
	Instructions  string    `json:"instructions"`
	PaymentQRURL  string    `json:"payment_qr_url"`
	Delivery      string    `json:"delivery"`
	Code          string    `json:"code"`
	History       []struct {
		State string `json:"state"`
		Cause string `json:"cause"`
	} `json:"history"`
}

// Path is the order's route.
func (o Order) Path() string { return "/orders/" + o.ID }

// Seller is Member for a seller.
func (s *Site) Seller(name string) *Client {
	s.t.Helper()
	return s.createMembers("seller", name)[0]
}

// WithStripe gives a site the stand-in as its Stripe account.
func WithStripe(stripe *paymenttest.Stripe) Option {
	return func(c *Config) {
		c.StripeKey, c.StripeWebhookSecret, c.StripeURL = paymenttest.Key, paymenttest.WebhookSecret, stripe.URL
	}
}

// Hook delivers one of Stripe's events.
func (s *Site) Hook(e paymenttest.Event) *Response {
	s.t.Helper()
	return s.Visitor().WithHeader("Stripe-Signature", e.Signature).Do("POST", "/webhooks/stripe", e.Body)
}

// Offering returns the body of a drop that is on sale from now for a year, for a manual payment.
func (s *Site) Offering(stock int, fields ...JSON) JSON {
	body := JSON{
		"title": "Signed print", "price": Money{9900, "CNY"}, "payment": "manual", "stock": stock,
		"starts_at": s.Clock.Now().Add(-time.Second), "ends_at": s.Clock.Now().AddDate(1, 0, 0),
	}
	for _, more := range fields {
		maps.Copy(body, more)
	}
	return body
}

// Sell makes a drop of an Offering.
func (c *Client) Sell(stock int, fields ...JSON) Drop {
	c.t.Helper()
	return As[Drop](c.Do("POST", "/drops", c.site.Offering(stock, fields...)).Want(http.StatusCreated))
}

// Drop returns a drop as it is now.
func (c *Client) Drop(d Drop) Drop {
	c.t.Helper()
	return As[Drop](c.Get(d.Path()).Want(http.StatusOK))
}

// Pass gets a pass.
func (c *Client) Pass(d Drop) string {
	c.t.Helper()
	return As[struct{ Pass string }](c.Do("POST", d.Path()+"/pass", nil).Want(http.StatusOK)).Pass
}

// Bid gets a pass and tries to order.
func (c *Client) Bid(d Drop) *Response {
	c.t.Helper()
	return c.Do("POST", d.Path()+"/orders", JSON{"pass": c.Pass(d)})
}

// Buy places a new order.
func (c *Client) Buy(d Drop) Order {
	c.t.Helper()
	return As[Order](c.Bid(d).Want(http.StatusCreated))
}

// Order returns an order as it is now.
func (c *Client) Order(o Order) Order {
	c.t.Helper()
	return As[Order](c.Get(o.Path()).Want(http.StatusOK))
}

// Act does something to an order, such as cancel.
func (c *Client) Act(o Order, action string) Order {
	c.t.Helper()
	return As[Order](c.Do("POST", o.Path()+"/"+action, nil).Want(http.StatusOK))
}

// Checkout returns the address at which to pay.
func (c *Client) Checkout(o Order) string {
	c.t.Helper()
	return As[struct{ URL string }](c.Do("POST", o.Path()+"/checkout", nil).Want(http.StatusOK)).URL
}
