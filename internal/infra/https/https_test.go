package https_test

import (
	"context"
	"crypto/tls"
	"io"
	"io/fs"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest/pebble"
	"plaza/internal/infra/https"
)

// site is a server that can restart on its folder.
type site struct {
	t         *testing.T
	authority *pebble.Authority
	opts      https.Options
	manager   atomic.Pointer[https.Manager]
	ahead     time.Duration
	failures  []https.Status
}

func newSite(t *testing.T, names ...string) *site {
	t.Parallel()
	s := &site{t: t, authority: pebble.Start(t)}
	s.opts = https.Options{
		Names: names, Directory: s.authority.Directory, Folder: t.TempDir(), ServesHTTP: true,
		Client: s.authority.Client, Log: slog.New(slog.DiscardHandler),
		Now:       func() time.Time { return time.Now().Add(s.ahead) },
		OnFailure: func(_ context.Context, status https.Status) { s.failures = append(s.failures, status) },
	}
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// restart returns the status of the first name after the attempts that a start makes.
func (s *site) restart() https.Status {
	m, err := https.New(s.opts)
	s.must(err)
	s.manager.Store(m)
	return s.renewAfter(0)
}

func (s *site) renewAfter(d time.Duration) https.Status {
	s.ahead += d
	s.manager.Load().Renew(s.t.Context())
	return s.manager.Load().Statuses()[0]
}

func (s *site) serve(address string, config *tls.Config, handler http.Handler) (stop func() error) {
	listener, err := net.Listen("tcp", address)
	s.must(err)
	if config != nil {
		listener = tls.NewListener(listener, config)
	}
	server := &http.Server{Handler: handler, ErrorLog: log.New(io.Discard, "", 0)}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	s.t.Cleanup(func() { s.must(server.Close()) })
	return server.Close
}

func (s *site) serveHTTP() (stop func() error) {
	return s.serve(s.authority.HTTP, nil, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.manager.Load().Redirect([]string{"https://a.test", "https://b.test"}).ServeHTTP(w, r)
	}))
}

func (s *site) serveTLS() {
	s.serve(s.authority.HTTPS, &tls.Config{GetConfigForClient: func(*tls.ClientHelloInfo) (*tls.Config, error) {
		return s.manager.Load().TLSConfig(), nil
	}}, http.NotFoundHandler())
}

// served returns the serial number of the certificate that a visitor gets, and verifies.
func (s *site) served(name string) string {
	s.t.Helper()
	conn, err := tls.Dial("tcp", s.authority.HTTPS, &tls.Config{ServerName: name, RootCAs: s.authority.Roots})
	s.must(err)
	defer conn.Close()
	return conn.ConnectionState().PeerCertificates[0].SerialNumber.String()
}

func (s *site) wantOrders(want int) {
	s.t.Helper()
	if got := s.authority.Orders(); got != want {
		s.t.Errorf("%d orders, want %d", got, want)
	}
}

func (s *site) wantCause(status https.Status, want https.Cause) {
	s.t.Helper()
	if status.Problem == nil || status.Problem.Cause != want {
		s.t.Fatalf("got %+v, want the cause %s", status.Problem, want)
	}
}

func TestACertificateIsIssuedSurvivesARestartAndIsRenewed(t *testing.T) {
	s := newSite(t, "a.test")
	s.authority.AddName("a.test")
	s.serveHTTP()
	s.serveTLS()
	life := time.Until(s.restart().Expires)
	first := s.served("a.test")

	s.restart()
	s.renewAfter(life * 6 / 10)
	if s.served("a.test") != first {
		t.Error("the certificate was replaced early")
	}
	s.wantOrders(1)

	s.renewAfter(life / 10)
	if s.served("a.test") == first {
		t.Error("the certificate was not renewed")
	}
	s.restart() // with a clock by which the new certificate is old too
	s.wantOrders(2)

	s.must(filepath.WalkDir(s.opts.Folder, func(path string, entry fs.DirEntry, err error) error {
		s.must(err)
		info, err := entry.Info()
		if err == nil && path != s.opts.Folder && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		return err
	}))
}

func TestAFailingRenewalIsReportedAndKeepsTheOldCertificate(t *testing.T) {
	s := newSite(t, "a.test")
	s.authority.AddName("a.test")
	stop := s.serveHTTP()
	s.serveTLS()
	life := time.Until(s.restart().Expires)
	first := s.served("a.test")

	s.must(stop())
	s.serve(s.authority.HTTP, nil, http.NotFoundHandler())
	s.wantCause(s.renewAfter(life*7/10), https.OtherServer)
	s.renewAfter(time.Minute)
	if len(s.failures) != 1 || s.served("a.test") != first {
		t.Errorf("failures: %+v", s.failures)
	}
}

func TestAProblemNoLongerStandsAfterARestart(t *testing.T) {
	s := newSite(t, "a.test")
	s.serveHTTP()
	s.restart()
	if s.manager.Load().Standing()[0].Problem == nil {
		t.Error("a name without DNS has no problem")
	}
	restarted, err := https.New(s.opts)
	s.must(err)
	if stored, standing := restarted.Statuses()[0], restarted.Standing()[0]; stored.Problem == nil ||
		standing.Problem != nil {
		t.Errorf("stored: %+v; standing: %+v", stored, standing)
	}
}

func TestPort443IsEnoughAndOneNameDoesNotHoldUpAnother(t *testing.T) {
	s := newSite(t, "a.test", "b.test")
	s.authority.AddName("b.test")
	s.serveTLS()
	s.wantCause(s.restart(), https.NoDNS)
	s.served("b.test")
}

func TestARestartLoopKeepsWithinTheAuthoritysLimit(t *testing.T) {
	s := newSite(t, "a.test")
	s.authority.AddName("a.test")
	var status https.Status
	for range 10 {
		status = s.restart()
	}
	s.wantCause(status, https.Unreachable)
	s.wantOrders(4)
	if said := status.Problem.Explain("a.test"); !strings.Contains(said, "connect to a.test. Open ports 80 and 443") {
		t.Error(said)
	}

	s.serveHTTP()
	if status := s.renewAfter(time.Hour); status.Problem != nil || status.Expires.IsZero() {
		t.Errorf("an hour later: %+v", status)
	}
}

// Pebble has no limits, so a stand-in refuses as Let's Encrypt does.
func TestALimitAtTheAuthorityIsAwaitedAcrossRestarts(t *testing.T) {
	t.Parallel()
	var calls atomic.Int64
	limited := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		calls.Add(1)
		w.Header().Set("Retry-After", "86400")
		http.Error(w, `{"type": "urn:ietf:params:acme:error:rateLimited", "detail": "too many"}`,
			http.StatusTooManyRequests)
	}))
	defer limited.Close()
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	s := &site{t: t, opts: https.Options{
		Names: []string{"a.test"}, Directory: limited.URL, Folder: t.TempDir(), Log: slog.New(slog.DiscardHandler),
		Now: func() time.Time { return now },
	}}
	s.wantCause(s.restart(), https.Untrusted)

	s.opts.Client = limited.Client()
	s.restart()
	now = now.Add(23 * time.Hour)
	status := s.restart()
	s.wantCause(status, https.RateLimited)
	if said := status.Problem.Explain("a.test"); calls.Load() != 1 || !strings.Contains(said, "2030-01-02 12:00 UTC") {
		t.Errorf("after %d calls: %s", calls.Load(), said)
	}
}
