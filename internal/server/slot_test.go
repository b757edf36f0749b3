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

func (s *stuck) isCutOff() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

func (s *stuck) SetReadDeadline(t time.Time) error {
	if !t.IsZero() && t.Before(time.Now()) {
		s.end()
	}
	return nil
}

func TestAbortedRequestsGiveTheirSlotsBack(t *testing.T) {
	t.Parallel()
	b := newBare(server.Options{}, server.Anyone, nothing)
	b.Handle(server.Route{Pattern: "GET /abort", Who: server.Anyone}, plain, func(http.ResponseWriter, *http.Request) {
		panic(http.ErrAbortHandler)
	})
	for range 1024 {
		func() {
			defer func() { apptest.Equal(t, "the panic", recover(), any(http.ErrAbortHandler)) }()
			b.get("/abort", peer, nil)
		}()
	}
	apptest.Equal(t, "afterwards", b.get("/", peer, nil).Code, http.StatusOK)
}

func TestConcurrentSlowStreamsGiveWayToANewOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBare(server.Options{}, server.Anyone, nothing)
		b.Handle(server.Route{Pattern: "PUT /file", Who: server.Anyone, Stream: true}, plain,
			func(_ http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body) // how it ends is the client's to see
			})
		b.Handle(server.Route{Pattern: "GET /file", Who: server.Static, Stream: true}, plain, nothing)
		upload := func(client *stuck, body io.Reader) {
			go func() {
				defer func() { _ = recover() }() // as net/http does for an aborted request
				b.ServeHTTP(client, httptest.NewRequest(http.MethodPut, "/file", body))
			}()
		}
		clients := make([]*stuck, 4096)
		var senders [2]*io.PipeWriter
		for i := range clients {
			clients[i] = newStuck()
			defer clients[i].end()
			if i >= len(senders) {
				upload(clients[i], clients[i])
				continue
			}
			body, sender := io.Pipe()
			defer sender.Close()
			senders[i] = sender
			upload(clients[i], body)
			synctest.Wait()
		}
		synctest.Wait()
		apptest.Equal(t, "while none is known to be slow", b.get("/file", peer, nil).Code,
			http.StatusServiceUnavailable)

		time.Sleep(10 * time.Second)
		for i, bytes := range []int{64 << 10, 1} {
			_, err := senders[i].Write(make([]byte, bytes))
			apptest.Equal(t, "send", err, nil)
		}
		synctest.Wait()
		apptest.Equal(t, "later", b.get("/file", peer, nil).Code, http.StatusOK)
		apptest.Are(t, "cut off", apptest.Pluck(clients[:3], (*stuck).isCutOff), false, true, false)
	})
}

func TestConcurrentSlowClientsLeaveSlotsForOthers(t *testing.T) {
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
		"bodies": {server.Route{Who: server.Anyone}, echo, 3000, 3000 - 2560},
		"small replies": {
			server.Route{Who: server.Anyone},
			func(w http.ResponseWriter, _ *http.Request) { server.Send(w, 200, large[:100]) }, 2000, 0,
		},
		"large replies": {
			server.Route{Who: server.Anyone},
			func(w http.ResponseWriter, _ *http.Request) { server.Send(w, 200, large) }, 2000, 2000 - 320,
		},
		"streams": {
			server.Route{Who: server.Anyone, Stream: true},
			func(_ http.ResponseWriter, r *http.Request) { _, _ = io.ReadAll(r.Body) }, 4096, 0,
		},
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
					apptest.Equal(t, "cut off", client.isCutOff(), i < c.cutOff)
					apptest.Equal(t, "refused a slot", !client.isCutOff() && client.Code != http.StatusOK, false)
				}
				quick := httptest.NewRecorder()
				b.ServeHTTP(quick, httptest.NewRequest(http.MethodPost, "/quick", strings.NewReader("hello")))
				apptest.Equal(t, "a quick request", quick.Body.String(), "hello")
			})
		})
	}
}
