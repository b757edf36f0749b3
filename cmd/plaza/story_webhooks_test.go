//go:build unix && e2e

package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"testing"

	"plaza/internal/apptest"
)

// hookReceiver is the endpoint of a webhook for new posts.
type hookReceiver struct {
	url   string
	added atomic.Int64 // other webhooks, of which a site may have only so many

	mu         sync.Mutex
	deliveries map[string]map[string]bool // the webhook-ids for each post
}

func receiveHooks(t *testing.T, admin *apptest.Client) *hookReceiver {
	t.Helper()
	h := &hookReceiver{deliveries: map[string]map[string]bool{}}
	endpoint := httptest.NewServer(h)
	t.Cleanup(endpoint.Close)
	h.url = endpoint.URL
	admin.Do("POST", "/admin/webhooks", apptest.JSON{"url": h.url, "events": []string{"post.published"}}).
		Want(http.StatusCreated)
	return h
}

func (h *hookReceiver) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var event struct{ Data struct{ ID string } }
	if err := json.NewDecoder(r.Body).Decode(&event); err != nil { // its sender was killed
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.deliveries[event.Data.ID] == nil {
		h.deliveries[event.Data.ID] = map[string]bool{}
	}
	h.deliveries[event.Data.ID][r.Header.Get("webhook-id")] = true
}

// verify wants one delivery of each acknowledged post. It may have arrived twice, under one id.
func (h *hookReceiver) verify(tr *traffic) {
	tr.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, a := range tr.actors {
		for id, title := range a.posts {
			apptest.Equal(tr.t, "deliveries of "+title, len(h.deliveries[id]), 1)
		}
	}
}

// addWebhook adds a webhook for an event that never comes, and disables it.
func (s scene) addWebhook() {
	const most = 15
	if s.hooks.added.Add(1) > most {
		return
	}
	made := s.create(s.staff, "/admin/webhooks",
		apptest.JSON{"url": s.hooks.url, "description": s.name, "events": []string{"member.deleted"}},
		s.rows("webhooks", "description"))
	if made == nil {
		return
	}
	path := "/admin/webhooks/" + apptest.As[struct{ ID string }](made).ID
	s.staff.change("PATCH", path, apptest.JSON{"enabled": false, "version": 1})
	s.afterwards(func() {
		s.equal("enabled", apptest.As[struct{ Enabled bool }](s.staff.Get(path).Want(http.StatusOK)).Enabled, false)
	})
}
