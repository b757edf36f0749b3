package api_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/webhook"
)

func allowLoopback(c *apptest.Config) { c.FetchAllow = []string{"127.0.0.1"} }

type hook struct {
	ID, URL, Secret string
	Enabled         bool
	Because         string `json:"disabled_because"`
	Version         int
}

func (h hook) path() string { return "/admin/webhooks/" + h.ID }

type delivery struct {
	ID, Type, State, Error string
	Attempts, Status       int
	Next                   time.Time `json:"next_attempt_at"`
	Payload                json.RawMessage
}

func (d delivery) path() string { return "/admin/deliveries/" + d.ID }

func (h hook) log(admin *apptest.Client) []delivery {
	return apptest.All[delivery](admin, h.path()+"/deliveries")
}

// received is a request that a webhook's address has had.
type received struct {
	Type   string
	Data   map[string]any
	header http.Header
	body   []byte
}

// receiver is an endpoint on loopback, which keeps what it gets.
type receiver struct {
	*httptest.Server

	mu     sync.Mutex
	got    []received
	answer http.HandlerFunc // nil for 200
}

func newReceiver(t *testing.T) *receiver {
	t.Helper()
	r := new(receiver)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		one := received{header: request.Header, body: body}
		if err != nil || json.Unmarshal(body, &one) != nil {
			t.Errorf("a delivery is %q: %v", body, err)
		}
		r.mu.Lock()
		r.got = append(r.got, one)
		answer := r.answer
		r.mu.Unlock()
		if answer != nil {
			answer(w, request)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

// add makes a webhook for some types of event, or for all.
func (r *receiver) add(admin *apptest.Client, events ...string) hook {
	if len(events) == 0 {
		events = apptest.Pluck(webhook.EventTypes(), func(t webhook.EventType) string { return t.Name })
	}
	given := apptest.JSON{"url": r.URL + "/secret-path", "events": events}
	return apptest.As[hook](admin.Do("POST", "/admin/webhooks", given).Want(201))
}

func (r *receiver) answerWith(answer http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *receiver) answerStatus(status int) {
	r.answerWith(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) })
}

// take lets the site send what is due, and returns what has come since the last time.
func (r *receiver) take(site *apptest.Site) []received {
	site.Drain()
	r.mu.Lock()
	defer r.mu.Unlock()
	got := r.got
	r.got = nil
	return got
}

// expect is take for events of exactly these types, in this order.
func (r *receiver) expect(t *testing.T, site *apptest.Site, types ...string) []received {
	t.Helper()
	got := r.take(site)
	apptest.Are(t, "events", apptest.Pluck(got, func(one received) string { return one.Type }), types...)
	if len(got) != len(types) {
		t.FailNow()
	}
	return got
}
