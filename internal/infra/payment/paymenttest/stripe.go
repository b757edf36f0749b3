// Package paymenttest is a stand-in for Stripe that remembers its checkouts, subscriptions, refunds and disputes, which
// stripe-mock does not. It follows Stripe's published description.
package paymenttest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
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

type object = map[string]any

// handler returns an object, or the code of an error.
type handler = func(*http.Request) (object, string)

// answer is a reply, with the request that it was for.
type answer struct {
	request string
	status  int
	body    object
}

// Event is a webhook that has not been sent.
type Event struct{ Body, Signature string }

// Stripe is the stand-in. It sends no webhook by itself: a test takes them from Events and delivers them as it likes.
// A checkout's address names it, and any subscription that it has started.
type Stripe struct {
	URL string

	mu           sync.Mutex
	now          func() time.Time
	down         bool
	failures     map[string]answer // by route
	refundStatus string
	sessions     map[string]*Session
	charges      map[string]*Charge // by intent
	answers      map[string]answer  // by idempotency key
	events       []Event
}

// Start runs a stand-in until the test ends.
func Start(t testing.TB) *Stripe {
	t.Helper()
	s := &Stripe{
		now: time.Now, failures: map[string]answer{}, sessions: map[string]*Session{}, charges: map[string]*Charge{},
		answers: map[string]answer{}, refundStatus: "succeeded",
	}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"POST /v1/checkout/sessions":             s.create,
		"GET /v1/checkout/sessions/{id}":         s.fetch,
		"POST /v1/checkout/sessions/{id}/expire": s.expire,
		"POST /v1/refunds":                       s.refund,
		"GET /v1/refunds":                        s.listRefunds,
		"GET /v1/disputes":                       s.listDisputes,
		"GET /v1/subscriptions/{id}":             s.fetchSubscription,
		"DELETE /v1/subscriptions/{id}":          s.cancelSubscription,
		"GET /v1/invoices":                       s.listInvoices,
		"POST /v1/billing_portal/sessions":       s.openPortal,
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			reply := s.answer(r, handle)
			w.WriteHeader(reply.status)
			_ = json.NewEncoder(w).Encode(reply.body) // its caller may have been killed
		})
	}
	s.servePages(mux)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// servePages adds the two pages that people see. Each has one button.
func (s *Stripe) servePages(mux *http.ServeMux) {
	const page = `<!doctype html><title>%s</title><link rel="icon" href="data:,">` +
		`<form method="post"><button id="%[2]s">%[2]s</button></form>`
	mux.HandleFunc("GET /pay/{id}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, page, "Checkout", "pay")
	})
	mux.HandleFunc("POST /pay/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.Pay(r.URL.Path)
		http.Redirect(w, r, s.Session(r.URL.Path).SuccessURL, http.StatusSeeOther)
	})
	mux.HandleFunc("GET /portal/{id}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, page, "Portal", "cancel")
	})
	mux.HandleFunc("POST /portal/{id}", func(w http.ResponseWriter, r *http.Request) {
		s.CancelInPortal(r.URL.Path, true)
		http.Redirect(w, r, s.Session(r.URL.Path).portalReturnURL, http.StatusSeeOther)
	})
}

func failure(status int, code string) answer {
	return answer{
		status: status, body: object{"error": object{"type": "invalid_request_error", "code": code, "message": code}},
	}
}

func (s *Stripe) answer(r *http.Request, handle handler) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := r.Header.Get("Idempotency-Key")
	earlier, repeated := s.answers[key]
	switch {
	case s.down:
		return failure(http.StatusServiceUnavailable, "unavailable")
	case r.Header.Get("Authorization") != "Bearer "+Key:
		return failure(http.StatusUnauthorized, "bad_key")
	case r.ParseForm() != nil:
		return failure(http.StatusBadRequest, "bad_form")
	case repeated && earlier.request != r.Form.Encode():
		return failure(http.StatusBadRequest, "idempotency_error")
	case repeated:
		return earlier
	}
	reply, failing := s.failures[r.Pattern]
	if !failing {
		body, code := handle(r)
		if code != "" {
			return failure(http.StatusBadRequest, code)
		}
		reply = answer{status: http.StatusOK, body: body}
	}
	if key != "" { // an error is replayed too
		reply.request = r.Form.Encode()
		s.answers[key] = reply
	}
	return reply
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

// SetClock has periods and payments dated by a site's clock.
func (s *Stripe) SetClock(now func() time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.now = now
}

// SetDown makes the API fail, or work again. Buyers can pay meanwhile.
func (s *Stripe) SetDown(down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.down = down
}

// Fail has one route, such as "POST /v1/refunds", answer with an error until the returned function is called.
func (s *Stripe) Fail(route string, status int, code string) (mend func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures[route] = failure(status, code)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.failures, route)
	}
}
