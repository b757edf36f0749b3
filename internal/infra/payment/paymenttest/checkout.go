package paymenttest

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
)

const minAmount = 50

// Session is one checkout, and what became of it.
type Session struct {
	ID, Order, Amount, Currency string
	Interval                    string   // empty unless it starts a subscription
	Excluded                    []string // the payment methods that it does not offer
	Status                      string   // open, complete or expired
	Paid, Declined              bool
	Refunds                     []string // the status of each refund of its first charge
	Intents                     []string // of its charges, the oldest first

	Subscription string // active, past_due or canceled, once it has started one
	Ending       bool   // that was cancelled in the portal

	SuccessURL, portalReturnURL string
	subscriptionOrder           string // a subscription does not inherit the session's metadata
	invoices                    []invoice
}

func (s *Stripe) create(r *http.Request) (object, string) {
	const price = "line_items[0][price_data]"
	c := &Session{
		ID: fmt.Sprintf("cs%d", len(s.sessions)), Status: "open", Order: r.Form.Get("metadata[plaza_order]"),
		Amount: r.Form.Get(price + "[unit_amount]"), Currency: r.Form.Get(price + "[currency]"),
		Interval: r.Form.Get(price + "[recurring][interval]"), SuccessURL: r.Form.Get("success_url"),
		subscriptionOrder: r.Form.Get("subscription_data[metadata][plaza_order]"),
	}
	for name := range r.Form {
		if strings.HasPrefix(name, "excluded_payment_method_types[") {
			c.Excluded = append(c.Excluded, r.Form.Get(name))
		}
	}
	switch {
	case c.amount() < minAmount:
		return nil, "amount_too_small"
	case (r.Form.Get("mode") == "subscription") != (c.Interval != ""):
		return nil, "parameter_invalid"
	}
	s.sessions[c.ID] = c
	return s.describe(c, false), ""
}

func (c *Session) amount() int {
	amount, err := strconv.Atoi(c.Amount)
	if err != nil {
		return 0
	}
	return amount
}

func (s *Stripe) fetch(r *http.Request) (object, string) {
	if c := s.sessions[r.PathValue("id")]; c != nil {
		return s.describe(c, r.Form.Get("expand[0]") == "payment_intent"), ""
	}
	return nil, "resource_missing"
}

func (s *Stripe) expire(r *http.Request) (object, string) {
	c := s.sessions[r.PathValue("id")]
	if c == nil || c.Status != "open" {
		return nil, "checkout_not_open"
	}
	c.Status = "expired"
	s.emit("checkout.session.expired", s.describe(c, false))
	return s.describe(c, false), ""
}

func (s *Stripe) describe(c *Session, expand bool) object {
	o := object{
		"id": c.ID, "url": s.URL + "/pay/" + c.ID, "status": c.Status, "payment_status": "unpaid",
		"metadata": object{"plaza_order": c.Order},
	}
	intent := object{"id": c.intent(0), "status": "processing"}
	if c.Paid {
		o["payment_status"], intent["status"] = "paid", "succeeded"
	} else if c.Declined {
		intent["status"] = "requires_payment_method"
	}
	switch {
	case c.Status != "complete":
	case c.Interval != "":
		o["subscription"] = "sub_" + c.ID
	case expand:
		o["payment_intent"] = intent
	default:
		o["payment_intent"] = intent["id"]
	}
	return o
}

func (c *Session) intent(n int) string { return fmt.Sprintf("pi_%s_%d", c.ID, n) }

// Session returns the checkout at an address.
func (s *Stripe) Session(url string) Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.snapshot(s.sessions[path.Base(url)])
}

// Sessions returns every checkout.
func (s *Stripe) Sessions() (all []Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.sessions {
		all = append(all, s.snapshot(c))
	}
	return all
}

func (s *Stripe) snapshot(c *Session) Session {
	copied := *c
	copied.Intents = slices.Clone(c.Intents)
	if first := s.charges[c.intent(0)]; first != nil {
		for _, r := range first.Refunds {
			copied.Refunds = append(copied.Refunds, r.Status)
		}
	}
	return copied
}

// Pay pays at once, as by card, and reports whether the checkout was still open.
func (s *Stripe) Pay(url string) bool { return s.complete(url, true) }

// Promise completes a checkout for a single payment by a method that takes days. Clear finishes it.
func (s *Stripe) Promise(url string) bool { return s.complete(url, false) }

func (s *Stripe) complete(url string, paid bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.sessions[path.Base(url)]
	if c.Status != "open" {
		return false
	}
	c.Status, c.Paid = "complete", paid
	if c.Interval != "" {
		s.bill(c, true)
	} else if paid {
		s.charge(c)
	}
	s.emit("checkout.session.completed", s.describe(c, false))
	return true
}

// Clear is the bank's answer to a promise.
func (s *Stripe) Clear(url string, paid bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, kind := s.sessions[path.Base(url)], "checkout.session.async_payment_failed"
	c.Paid, c.Declined = paid, !paid
	if paid {
		kind = "checkout.session.async_payment_succeeded"
		s.charge(c)
	}
	s.emit(kind, s.describe(c, false))
}
