package server_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/infra/limit"
	"plaza/internal/server"
)

// bare is a server without features, for what no real route can be made to do.
type bare struct {
	*server.Server

	log strings.Builder
}

// plain takes the viewer from headers, and reports a fault by its code.
var plain = &server.Surface{
	Identify: func(r *http.Request) (access.Viewer, error) {
		return access.Viewer{ID: id.OrNone(r.Header.Get("Member")), Role: access.Role(r.Header.Get("Role"))}, nil
	},
	Fail: func(w http.ResponseWriter, r *http.Request, err error) {
		f, status := server.Explain(r.Context(), err)
		server.Send(w, status, []byte(f.Code))
	},
	Submission: func(http.ResponseWriter, *http.Request, server.Route) (server.Submission, error) {
		return server.Submission{}, nil
	},
}

func newBare(opts server.Options, who server.Who, handler http.HandlerFunc) *bare {
	b := new(bare)
	opts.Log, opts.Metrics = slog.New(slog.NewTextHandler(&b.log, nil)), prometheus.NewRegistry()
	b.Server = server.New(opts)
	b.Handle(server.Route{Pattern: "GET /", Who: who}, plain, handler)
	return b
}

// get asks in memory; no connection is made.
func (b *bare) get(path, peer string, header http.Header) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
	r.RemoteAddr, r.Header = peer, header
	b.ServeHTTP(w, r)
	return w
}

const peer = "192.0.2.1:1"

func nothing(http.ResponseWriter, *http.Request) {}

func TestRouteWithoutADeclarationIsRefused(t *testing.T) {
	t.Parallel()
	defer func() { apptest.Contains(t, fmt.Sprint(recover()), "does not declare who may call it", true) }()
	newBare(server.Options{}, 0, nothing)
}

func TestDeclarationDecidesWhoGetsIn(t *testing.T) {
	t.Parallel()
	callers := []http.Header{{}, {"Member": {"1"}, "Role": {"moderator"}}, {"Member": {"2"}, "Role": {"admin"}}}
	for who, want := range map[server.Who][]string{
		server.Static:    {"0", "0", "0"},
		server.Anonymous: {"0", "0", "0"},
		server.Anyone:    {"0", "1", "2"},
		server.Members:   {"sign_in_required", "1", "2"},
		server.Admins:    {"sign_in_required", "forbidden", "2"},
	} {
		b := newBare(server.Options{}, who, func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, server.Viewer(r.Context()).ID)
		})
		apptest.Are(t, "viewers",
			apptest.Pluck(callers, func(h http.Header) string { return b.get("/", peer, h).Body.String() }), want...)
	}
}

func TestForwardedAddressCountsOnlyFromTrustedProxies(t *testing.T) {
	t.Parallel()
	b := newBare(server.Options{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}}, server.Anyone,
		func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, server.Viewer(r.Context()).Address) })
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      string
	}{
		{"10.0.0.1:1", []string{"203.0.113.9, 10.0.0.2"}, "203.0.113.9"},
		{"198.51.100.7:1", []string{"203.0.113.9, 10.0.0.2"}, "198.51.100.7"},
		{"10.0.0.1:1", []string{"192.0.2.66, 203.0.113.9, 10.0.0.2"}, "203.0.113.9"},
		{"10.0.0.1:1", []string{"192.0.2.66", "203.0.113.9:4711", "10.0.0.2"}, "203.0.113.9"},
		{"[::ffff:10.0.0.1]:1", []string{"[2001:db8::1]:4711"}, "2001:db8::1"},
		{"10.0.0.1:1", []string{"192.0.2.66, unknown"}, "10.0.0.1"},
		{"10.0.0.1:1", nil, "10.0.0.1"},
	} {
		apptest.Equal(t, fmt.Sprint(c.peer, c.forwarded),
			b.get("/", c.peer, http.Header{"X-Forwarded-For": c.forwarded}).Body.String(), c.want)
	}
}

func TestRequestsAreLimitedByAddressOrElseByMember(t *testing.T) {
	t.Parallel()
	now := time.Now()
	limits := limit.New(func() time.Time { return now })
	defer limits.Close()
	b := newBare(server.Options{Limits: limits}, server.Anyone, nothing)
	b.HandleHealth(func(context.Context) error { return nil })

	for _, header := range []http.Header{{}, {"Member": {"1"}}, {"Member": {"2"}}} {
		served := 0
		for served < 2000 && b.get("/", peer, header).Code == http.StatusOK {
			served++
		}
		refused := b.get("/", peer, header)
		apptest.Are(t, "served, and then the status", []int{served, refused.Code}, 1200, 429)
		apptest.Equal(t, "Retry-After", refused.Header().Get("Retry-After"), "1")
	}
	apptest.Equal(t, "another address", b.get("/", "192.0.2.2:1", nil).Code, 200)
	apptest.Equal(t, "health", b.get("/healthz", peer, nil).Code, 200)
}

func TestRequestIDIsKeptOnlyIfHarmless(t *testing.T) {
	t.Parallel()
	b := newBare(server.Options{AccessLog: true}, server.Anyone, nothing)
	seen := map[string]bool{"": true}
	for given, kept := range map[string]bool{
		"proxy-17_a": true, "": false, "a level=ERROR b": false, "a<b": false, strings.Repeat("a", 65): false,
	} {
		got := b.get("/", peer, http.Header{"X-Request-Id": {given}}).Header().Get("X-Request-Id")
		if seen[got] || (got == given) != kept {
			t.Errorf("given %q, the id is %q", given, got)
		}
		seen[got] = true
		apptest.Contains(t, b.log.String(), "request_id="+got+" ", true)
	}
}

func TestUnexpectedFailureGoesToTheLogAndNotToTheClient(t *testing.T) {
	t.Parallel()
	for _, handler := range []http.HandlerFunc{
		func(http.ResponseWriter, *http.Request) { panic("the cause") },
		func(w http.ResponseWriter, r *http.Request) { plain.Fail(w, r, errors.New("the cause")) },
	} {
		b := newBare(server.Options{}, server.Anyone, handler)
		w := b.get("/", peer, nil)
		apptest.Equal(t, "answer", fmt.Sprint(w.Code, " ", w.Body), "500 internal")
		apptest.Contains(t, b.log.String(), "level=ERROR msg=request request_id="+w.Header().Get("X-Request-Id"), true)
		apptest.Contains(t, b.log.String(), "the cause", true)
	}
}

func TestConcurrentRequestsAreBoundedInNumberAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBare(server.Options{}, server.Anyone, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/stuck" {
				<-r.Context().Done()
				plain.Fail(w, r, r.Context().Err())
			}
		})
		var stuck sync.WaitGroup
		for range 1024 {
			stuck.Go(func() { apptest.Equal(t, "after the deadline", b.get("/stuck", peer, nil).Code, 503) })
		}
		synctest.Wait()
		refused := b.get("/", peer, nil)
		apptest.Equal(t, "one too many", refused.Code, 503)
		apptest.Equal(t, "Retry-After", refused.Header().Get("Retry-After"), "1")

		stuck.Wait()
		apptest.Equal(t, "afterwards", b.get("/", peer, nil).Code, 200)
	})
}

func TestSiteWithoutItsDatabaseIsAliveButNotReady(t *testing.T) {
	t.Parallel()
	b := newBare(server.Options{}, server.Anyone, nothing)
	b.HandleHealth(func(context.Context) error { return errors.New("the cause") })
	unready := b.get("/readyz", peer, nil)
	apptest.Are(t, "statuses", []int{b.get("/healthz", peer, nil).Code, unready.Code}, 200, 503)
	apptest.Contains(t, unready.Body.String(), "the cause", false)
}
