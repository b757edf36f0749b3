package server_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/server"
)

// stuck is a client that neither sends nor reads until its deadline has passed.
type stuck struct {
	*httptest.ResponseRecorder

	end   func()
	ended chan struct{}
}

func newStuck() *stuck {
	ended := make(chan struct{})
	return &stuck{httptest.NewRecorder(), sync.OnceFunc(func() { close(ended) }), ended}
}

func (s *stuck) Read([]byte) (int, error)           { <-s.ended; return 0, os.ErrDeadlineExceeded }
func (s *stuck) Write(b []byte) (int, error)        { return s.Read(b) }
func (s *stuck) SetWriteDeadline(t time.Time) error { return s.SetReadDeadline(t) }

func (s *stuck) SetReadDeadline(t time.Time) error {
	if !t.IsZero() && t.Before(time.Now()) {
		s.end()
	}
	return nil
}

func TestConcurrentSlowClientsLeavePlacesForOthers(t *testing.T) {
	echo := func(w http.ResponseWriter, r *http.Request) {
		if body, err := server.ReadBody(w, r, server.MaxBody); err != nil {
			plain.Fail(w, r, err)
		} else {
			server.Send(w, http.StatusOK, body)
		}
	}
	large := make([]byte, 112<<10)
	for name, c := range map[string]struct {
		route           server.Route
		handler         http.HandlerFunc
		clients, cutOff int
	}{
		"bodies":        {server.Route{Who: server.Anyone}, echo, 3000, 3000 - 2560},
		"small replies": {server.Route{Who: server.Anyone}, func(w http.ResponseWriter, _ *http.Request) { server.Send(w, 200, large[:100]) }, 2000, 0},
		"large replies": {server.Route{Who: server.Anyone}, func(w http.ResponseWriter, _ *http.Request) { server.Send(w, 200, large) }, 2000, 2000 - 320},
		"streams":       {server.Route{Who: server.Anyone, Stream: true}, func(_ http.ResponseWriter, r *http.Request) { _, _ = io.ReadAll(r.Body) }, 4096, 0},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				b := newBare(server.Options{}, server.Anyone, nothing)
				c.route.Pattern = "POST /slow"
				b.Handle(c.route, plain, c.handler)
				b.Handle(server.Route{Pattern: "POST /quick", Who: server.Anyone}, plain, echo)
				clients := make([]*stuck, c.clients)
				for i := range clients {
					clients[i] = newStuck()
					go b.ServeHTTP(clients[i], httptest.NewRequest(http.MethodPost, "/slow", clients[i]))
					defer clients[i].end()
					if i+1 == c.cutOff { // which makes these the oldest
						synctest.Wait()
					}
				}
				synctest.Wait()
				for i, client := range clients {
					select {
					case <-client.ended:
						apptest.Equal(t, "among the oldest", i < c.cutOff, true)
					default:
						apptest.Equal(t, "still served", i >= c.cutOff && client.Code == http.StatusOK, true)
					}
				}
				quick := httptest.NewRecorder()
				b.ServeHTTP(quick, httptest.NewRequest(http.MethodPost, "/quick", strings.NewReader("hello")))
				apptest.Equal(t, "a quick request", quick.Body.String(), "hello")
			})
		})
	}
}
