// Package paymenttest is a stand-in for Stripe that remembers its checkouts and
// refunds, which stripe-mock does not. It follows Stripe's published description.
package paymenttest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stripe/stripe-go/v85/webhook"
)

// The account's credentials.
const (
	Key           = "sk_test_plaza"
	WebhookSecret = "whsec_plaza"
)

const minAmount = 50

type object = map[string]any

// Session is one checkout, and what became of its money.
type Session struct {
	ID, Order, Amount, Currency string
	Status                      string // open, complete or expired
	Paid, Declined              bool
	Refunds                     []string // the status of each

	successURL string
}

// Event is a webhook that has not been sent.
type Event struct{ Body, Signature string }

// Stripe is the stand-in. It sends no webhook by itself: a test takes them from
// Events and delivers them as it likes.
type Stripe struct {
	URL string

	mu           sync.Mutex
	down         bool
	refundStatus string
	sessions     map[string]*Session
	answers      map[string]object // by idempotency key
	requests     map[string]string // likewise
	events       []Event
}

// Start runs a stand-in until the test ends.
func Start(t testing.TB) *Stripe {
	t.Helper()
	s := &Stripe{
		sessions: map[string]*Session{}, answers: map[string]object{}, requests: map[string]string{},
		refundStatus: "succeeded",
	}
	mux := http.NewServeMux()
	for pattern, handler := range map[string]func(*http.Request) (object, string){
		"POST /v1/checkout/sessions": s.create, "GET /v1/checkout/sessions/{id}": s.fetch,
		"POST /v1/checkout/sessions/{id}/expire": s.expire,
		"POST /v1/refunds":                       s.refund, "GET /v1/refunds/{id}": s.fetchRefund,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			status, answer := s.answer(r, handler)
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(answer) // its caller may have been killed
		})
	}
	mux.HandleFunc("GET /pay/{id}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w,
			`<!doctype html><title>Checkout</title><link rel="icon" href="data:,"><form method="post"><button `+
				`id="pay">Pay</button></form>`)
	})
	mux.HandleFunc("POST /pay/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.Pay(r.URL.Path)
		http.Redirect(w, r, s.Session(r.URL.Path).successURL, http.StatusSeeOther)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// answer runs a handler, which returns an object or the code of an error.
func (s *Stripe) answer(r *http.Request, handler func(*http.Request) (object, string)) (int, object) {
	failure := func(code string) object {
		return object{"error": object{"type": "invalid_request_error", "code": code, "message": code}}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	key := r.Header.Get("Idempotency-Key")
	switch {
	case s.down:
		return http.StatusServiceUnavailable, failure("unavailable")
	case r.Header.Get("Authorization") != "Bearer "+Key:
		return http.StatusUnauthorized, failure("bad_key")
	case r.ParseForm() != nil:
		return http.StatusBadRequest, failure("bad_form")
	case key != "" && s.answers[key] != nil && s.requests[key] != r.Form.Encode():
		return http.StatusBadRequest, failure("idempotency_error")
	case key != "" && s.answers[key] != nil:
		return http.StatusOK, s.answers[key]
	}
	answer, code := handler(r)
	if code != "" {
		return http.StatusBadRequest, failure(code)
	}
	s.answers[key], s.requests[key] = answer, r.Form.Encode()
	return http.StatusOK, answer
}

func (s *Stripe) create(r *http.Request) (object, string) {
	c := &Session{
		ID: fmt.Sprintf("cs%d", len(s.sessions)), Status: "open", Order: r.Form.Get("metadata[plaza_order]"),
		successURL: r.Form.Get("success_url"), Amount: r.Form.Get("line_items[0][price_data][unit_amount]"),
		Currency: r.Form.Get("line_items[0][price_data][currency]"),
	}
	if amount, err := strconv.Atoi(c.Amount); err != nil || amount < minAmount {
		return nil, "amount_too_small"
	}
	s.sessions[c.ID] = c
	return s.describe(c, false), ""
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
	intent := object{"id": "pi_" + c.ID, "status": "processing"}
	if c.Paid {
		o["payment_status"], intent["status"] = "paid", "succeeded"
	} else if c.Declined {
		intent["status"] = "requires_payment_method"
	}
	if c.Status == "complete" {
		o["payment_intent"] = intent["id"]
		if expand {
			o["payment_intent"] = intent
		}
	}
	return o
}

// emit queues a change under two event ids, as Stripe may, in an old API release.
func (s *Stripe) emit(kind string, about object) {
	for range 2 {
		body, err := json.Marshal(object{
			"id": fmt.Sprint("evt_", time.Now().UnixNano()), "api_version": "2020-08-27", "type": kind,
			"data": object{"object": about},
		})
		if err != nil {
			panic(err)
		}
		s.events = append(s.events, Sign(string(body), time.Now()))
	}
}

// Sign signs any body as Stripe would have at some time.
func Sign(body string, at time.Time) Event {
	return Event{
		Body: body,
		Signature: webhook.GenerateTestSignedPayload(&webhook.UnsignedPayload{
			Payload: []byte(body), Secret: WebhookSecret, Timestamp: at,
		}).Header,
	}
}

// Events takes the webhooks that have gathered.
func (s *Stripe) Events() (events []Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	events, s.events = s.events, nil
	return events
}

// SetDown makes the API fail, or work again. Buyers can pay meanwhile.
func (s *Stripe) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}

// Session returns the checkout at an address.
func (s *Stripe) Session(url string) Session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return *s.sessions[path.Base(url)]
}

// Sessions returns every checkout.
func (s *Stripe) Sessions() (all []Session) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.sessions {
		all = append(all, *c)
	}
	return all
}

// Pay pays at once, as by card, and reports whether the checkout was still open.
func (s *Stripe) Pay(url string) bool { return s.complete(url, true) }

// Promise completes a checkout by a method that takes days. Clear finishes it.
func (s *Stripe) Promise(url string) bool { return s.complete(url, false) }

func (s *Stripe) complete(url string, paid bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.sessions[path.Base(url)]
	if c.Status != "open" {
		return false
	}
	c.Status, c.Paid = "complete", paid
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
	}
	s.emit(kind, s.describe(c, false))
}
