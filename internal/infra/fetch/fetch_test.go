package fetch_test

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"plaza/internal/infra/fetch"
)

// serveAt starts a server on one of the loopback addresses.
func serveAt(t *testing.T, host string, handler http.HandlerFunc) *httptest.Server {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", host+":0")
	if err != nil {
		t.Skipf("this system has no %s: %v", host, err)
	}
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}} //nolint:gosec // a test's
	server.Start()
	t.Cleanup(server.Close)
	return server
}

func TestNeitherARedirectNorANameLeadsToAPrivateAddress(t *testing.T) {
	var reached atomic.Int64
	private := serveAt(t, "127.0.0.1", func(http.ResponseWriter, *http.Request) { reached.Add(1) })
	allowed := serveAt(t, "127.0.0.2", func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/on" {
			http.Redirect(w, r, private.URL, http.StatusFound)
			return
		}
		w.(http.Flusher).Flush() // so that it states no length
		fmt.Fprint(w, "12345")
	})
	client := fetch.New([]netip.Prefix{netip.MustParsePrefix("127.0.0.2/32")})
	defer client.Close()

	var got strings.Builder
	err := client.Download(t.Context(), allowed.URL, 5, &got)
	if got.String() != "12345" || err != nil {
		t.Errorf("got %q, %v", got.String(), err)
	}
	for address, want := range map[string]error{
		private.URL: fetch.ErrPrivate, allowed.URL + "/on": fetch.ErrPrivate, allowed.URL: fetch.ErrTooLarge,
		strings.Replace(private.URL, "127.0.0.1", "localhost", 1): fetch.ErrPrivate,
	} {
		err := client.Download(t.Context(), address, 4, &got)
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", address, err, want)
		}
	}
	if reached.Load() != 0 {
		t.Errorf("the private server got %d requests", reached.Load())
	}
}
