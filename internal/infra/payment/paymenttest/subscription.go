package paymenttest

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
)

// invoice is one period of a subscription. It is paid once it has an intent.
type invoice struct {
	from, until, paidAt time.Time
	intent              string
}

// bill tries to charge for the next period, or again for one that is unpaid. The period advances either way.
func (s *Stripe) bill(c *Session, paid bool) {
	if c.Subscription != "past_due" {
		next := invoice{from: s.now().Truncate(time.Second)}
		if len(c.invoices) > 0 {
			next.from = c.periodEnd()
		}
		next.until = next.from.AddDate(0, 1, 0)
		if c.Interval == "year" {
			next.until = next.from.AddDate(1, 0, 0)
		}
		c.invoices = append(c.invoices, next)
	}
	last, kind := len(c.invoices)-1, "invoice.payment_failed"
	c.Subscription = "past_due"
	if paid {
		c.Subscription, kind = "active", "invoice.paid"
		c.invoices[last].intent, c.invoices[last].paidAt = s.charge(c), s.now()
	}
	s.emit(kind, describeInvoice(c, last, false))
}

func (c *Session) periodEnd() time.Time { return c.invoices[len(c.invoices)-1].until }

func describeSubscription(c *Session) object {
	o := object{
		"id": "sub_" + c.ID, "customer": "cus_" + c.ID, "status": c.Subscription, "cancel_at_period_end": false,
		"metadata": object{"plaza_order": c.subscriptionOrder},
		"items":    object{"data": []object{{"current_period_end": c.periodEnd().Unix()}}},
	}
	if c.Ending { // as in the flexible billing mode
		o["cancel_at"] = c.periodEnd().Unix()
	}
	return o
}

func describeInvoice(c *Session, n int, withPayments bool) object {
	in := c.invoices[n]
	o := object{
		"id": fmt.Sprintf("in_%s_%d", c.ID, n), "currency": c.Currency, "status": "open", "amount_paid": 0,
		"period_end": in.from.Unix(), // not the end of what it buys
		"lines":      object{"data": []object{{"period": object{"start": in.from.Unix(), "end": in.until.Unix()}}}},
		"parent":     object{"subscription_details": object{"metadata": object{"plaza_order": c.subscriptionOrder}}},
	}
	if in.intent != "" {
		o["status"], o["amount_paid"], o["status_transitions"] = "paid", c.amount(), object{"paid_at": in.paidAt.Unix()}
	}
	if in.intent != "" && withPayments {
		o["payments"] = object{"data": []object{{"status": "paid", "payment": object{"payment_intent": in.intent}}}}
	}
	return o
}

// subscriber returns the checkout that started the subscription, or made the customer, with an id.
func (s *Stripe) subscriber(id string) *Session {
	_, session, _ := strings.Cut(id, "_")
	if c := s.sessions[session]; c != nil && c.Subscription != "" {
		return c
	}
	return nil
}

func (s *Stripe) fetchSubscription(r *http.Request) (object, string) {
	if c := s.subscriber(r.PathValue("id")); c != nil {
		return describeSubscription(c), ""
	}
	return nil, "resource_missing"
}

func (s *Stripe) cancelSubscription(r *http.Request) (object, string) {
	c := s.subscriber(r.PathValue("id"))
	if c == nil || c.Subscription == "canceled" {
		return nil, "resource_missing"
	}
	s.end(c)
	return describeSubscription(c), ""
}

func (s *Stripe) end(c *Session) {
	c.Subscription = "canceled"
	s.emit("customer.subscription.deleted", describeSubscription(c))
}

func (s *Stripe) listInvoices(r *http.Request) (object, string) {
	c, list := s.subscriber(r.Form.Get("subscription")), []object{}
	if c == nil {
		return nil, "resource_missing"
	}
	for n := range slices.Backward(c.invoices) {
		described := describeInvoice(c, n, r.Form.Get("expand[0]") == "data.payments")
		if status := r.Form.Get("status"); status == "" || status == described["status"] {
			list = append(list, described)
		}
	}
	return object{"data": list}, ""
}

func (s *Stripe) openPortal(r *http.Request) (object, string) {
	c := s.subscriber(r.Form.Get("customer"))
	if c == nil {
		return nil, "resource_missing"
	}
	c.portalReturnURL = r.Form.Get("return_url")
	return object{"id": "bps_" + c.ID, "url": s.URL + "/portal/" + c.ID}, ""
}

// Renew does what Stripe does at the end of a period, or when it retries, with a card that works or one that does not.
// It reports whether the card was tried, which it is not once the subscription is cancelled.
func (s *Stripe) Renew(url string, paid bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch c := s.sessions[path.Base(url)]; {
	case c.Subscription == "canceled":
		return false
	case c.Ending:
		s.end(c)
		return false
	default:
		s.bill(c, paid)
		return true
	}
}

// CancelInPortal has a subscription end with its period, or with false go on after all.
func (s *Stripe) CancelInPortal(url string, ending bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.sessions[path.Base(url)]
	c.Ending = ending
	s.emit("customer.subscription.updated", describeSubscription(c))
}
