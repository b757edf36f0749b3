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
	Endless    bool      `json:"endless"`
	Commitment string    `json:"commitment"`
	Entries    int       `json:"entries"`
	Drawn      bool      `json:"drawn"`
	Variants   []Variant `json:"variants"`
	Waves      []struct {
		At    time.Time `json:"at"`
		Stock int       `json:"stock"`
	} `json:"waves"`
}

// Variant is one size or colour. In an order it has only its id and its name.
type Variant struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Stock   Stock  `json:"stock"`
	Waiting int    `json:"waiting"`
}

// Sizes returns the field that gives a drop the variants S, M, L and XL, as many as there are stocks.
func Sizes(stocks ...int) JSON {
	variants := make([]JSON, len(stocks))
	for i, stock := range stocks {
		variants[i] = JSON{"name": []string{"S", "M", "L", "XL"}[i], "stock": stock}
	}
	return JSON{"variants": variants}
}

// Choose returns the fields that ask for some units of the drop's i-th variant.
func (d Drop) Choose(i, quantity int) JSON {
	return JSON{"variant_id": d.Variants[i].ID, "quantity": quantity}
}

// InHangzhou returns an address in China, with some fields changed.
func InHangzhou(fields ...JSON) JSON {
	return merged(JSON{
		"name": "收件人", "phone": "138 0000 0000", "country": "CN", "region": "浙江省", "city": "杭州市",
		"line1": "西湖区示例路 1 号", "postal_code": "310000",
	}, fields)
}

func merged(body JSON, fields []JSON) JSON {
	for _, more := range fields {
		maps.Copy(body, more)
	}
	return body
}

// Standing is a member's own part of a drop.
type Standing struct {
	Order    *Order `json:"order"`
	Room     int    `json:"room"`
	Place    int    `json:"place"`
	WaitOnly bool   `json:"waiting_list_only"`
	Postage  Money  `json:"postage"`
	Entry    struct {
		Ticket   string `json:"ticket"`
		Quantity int    `json:"quantity"`
		Rank     int    `json:"rank"`
	} `json:"entry"`
}

// Path is the drop's route.
func (d Drop) Path() string { return "/drops/" + d.ID }

// Order is a buyer's claim on some units.
type Order struct {
	ID            string                              `json:"id"`
	State         string                              `json:"state"`
	Buyer         User                                `json:"buyer"`
	Price         Money                               `json:"price"`
	Variant       Variant                             `json:"variant"`
	Quantity      int                                 `json:"quantity"`
	Total         Money                               `json:"total"`
	Address       map[string]string                   `json:"address"`
	Shipment      *struct{ Carrier, Tracking string } `json:"shipment"`
	File          *struct{ URL string }               `json:"file"`
	Claimed       bool                                `json:"claimed"`
	Withdrawn     int                                 `json:"withdrawn"`
	ExpiresAt     time.Time                           `json:"expires_at"`
	RefundOwed    bool                                `json:"refund_owed"`
	RefundFailure string                              `json:"refund_failure"`
	Instructions  string                              `json:"instructions"`
	PaymentQRURL  string                              `json:"payment_qr_url"`
	Delivery      string                              `json:"delivery"`
	Code          string                              `json:"code"`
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
	return merged(JSON{
		"title": "Signed print", "price": Money{9900, "CNY"}, "payment": "manual", "stock": stock,
		"starts_at": s.Clock.Now().Add(-time.Second), "ends_at": s.Clock.Now().AddDate(1, 0, 0),
	}, fields)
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
func (c *Client) Bid(d Drop, fields ...JSON) *Response {
	c.t.Helper()
	return c.Do("POST", d.Path()+"/orders", merged(JSON{"pass": c.Pass(d)}, fields))
}

// Buy places a new order.
func (c *Client) Buy(d Drop, fields ...JSON) Order {
	c.t.Helper()
	return As[Order](c.Bid(d, fields...).Want(http.StatusCreated))
}

// Enter enters a draw.
func (c *Client) Enter(d Drop, fields ...JSON) {
	c.t.Helper()
	c.Do("PUT", d.Path()+"/entry", merged(JSON{}, fields)).Want(http.StatusNoContent)
}

// Standing returns the member's own part of a drop.
func (c *Client) Standing(d Drop) Standing {
	c.t.Helper()
	return As[Standing](c.Get(d.Path() + "/me").Want(http.StatusOK))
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
