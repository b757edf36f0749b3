//go:build linux && e2e

package main

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"plaza/internal/apptest"
	"plaza/internal/apptest/pebble"
)

// visitorOf reaches every name at the authority's two ports, and trusts what it has issued.
func visitorOf(authority *pebble.Authority) *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{
			TLSClientConfig: &tls.Config{RootCAs: authority.Roots}, ForceAttemptHTTP2: true,
			DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
				if strings.HasSuffix(address, ":443") {
					return new(net.Dialer).DialContext(ctx, network, authority.HTTPS)
				}
				return new(net.Dialer).DialContext(ctx, network, authority.HTTP)
			},
		},
	}
}

//nolint:bodyclose // ask and the socket close them
func TestADomainIsServedOverHTTPS(t *testing.T) {
	t.Parallel()
	authority, dir := pebble.Start(t), t.TempDir()
	env := []string{
		"PATH=" + os.Getenv("PATH"), "SSL_CERT_FILE=" + authority.CertFile, "PLAZA_ACME_URL=" + authority.Directory,
		"PLAZA_HTTPS_LISTEN=" + authority.HTTPS, "PLAZA_HTTP_LISTEN=" + authority.HTTP, "PLAZA_DOMAIN=Plaza.Test",
		"PLAZA_SHORT_URL=https://short.test", "PLAZA_FFMPEG=off",
	}
	start := func() *server {
		s, err := startServer(dir, env)
		must(t, err)
		t.Cleanup(s.kill)
		return s
	}
	run := func(stdin string, args ...string) string {
		command := exec.Command("plaza", args...)
		command.Dir, command.Env, command.Stdin = dir, env, strings.NewReader(stdin)
		out, _ := command.CombinedOutput() // its words say whether it failed
		return string(out)
	}
	visitor := visitorOf(authority)
	ask := func(method, address, body string) *http.Response {
		request, err := http.NewRequest(method, address, strings.NewReader(body))
		must(t, err)
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
		response, err := visitor.Do(request)
		must(t, err)
		defer response.Body.Close()
		_, err = io.Copy(io.Discard, response.Body)
		must(t, err)
		return response
	}
	apptest.Contains(t, run("correct horse", "user", "add", "amy", "--email", "amy@example.com", "--role", "admin",
		"--password-stdin"), "error", false)

	// Before the names are in the DNS, the operator and the admin are told so.
	s := start()
	apptest.Contains(t, s.greeting, "https://plaza.test does not work until it has a certificate", true)
	apptest.Contains(t, s.greeting, "no DNS record for plaza.test", true)
	response := ask("GET", "http://plaza.test/", "")
	apptest.Equal(t, "HTTP without a certificate", response.StatusCode, http.StatusServiceUnavailable)
	apptest.Contains(t, run("", "serve", "--data", "second"), "PLAZA_HTTPS_LISTEN", true)
	eventually(t, "the admin's mail", func() bool {
		mails, _ := filepath.Glob(filepath.Join(dir, "plaza-data", "mail", "*.eml")) // the pattern is valid
		return len(mails) == 1
	})
	must(t, s.terminate())
	must(t, s.wait())
	apptest.Contains(t, run("", "doctor"), "problems found: Certificate (PLAZA_DOMAIN)", true)

	authority.AddName("plaza.test")
	authority.AddName("short.test")
	s = start()
	apptest.Equal(t, "the address", s.told("running at "), "https://plaza.test")
	for from, to := range map[string]string{
		"http://plaza.test/about?x=1":  "https://plaza.test/about?x=1",
		"http://short.test/abc":        "https://short.test/abc",
		"http://other.test//evil.test": "https://plaza.test//evil.test",
	} {
		response = ask("GET", from, "")
		apptest.Equal(t, from, response.Header.Get("Location"), to)
	}
	response = ask("GET", "https://short.test/about", "")
	apptest.Equal(t, "a code that the short domain lacks", response.StatusCode, http.StatusNotFound)
	response = ask("POST", "https://plaza.test/signin", "login=amy&password=correct+horse")
	apptest.Equal(t, "HSTS", response.Header.Get("Strict-Transport-Security"), "max-age=31536000")
	apptest.Equal(t, "protocol", response.Proto, "HTTP/1.1")
	header := http.Header{"Origin": {"https://plaza.test"}}
	for _, cookie := range response.Cookies() {
		apptest.Equal(t, cookie.Name+" is secure", cookie.Secure, true)
		header.Add("Cookie", cookie.Name+"="+cookie.Value)
	}
	serial, orders := response.TLS.PeerCertificates[0].SerialNumber, authority.Orders()

	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	socket, _, err := websocket.Dial(ctx, "wss://plaza.test/api/v1/live",
		&websocket.DialOptions{HTTPClient: visitor, HTTPHeader: header})
	must(t, err)
	_, _, err = socket.Read(ctx)
	must(t, err)
	socket.CloseRead(ctx)

	// A client that never finishes its handshake does not hold the stop up.
	silent, err := net.DialTimeout("tcp", authority.HTTPS, time.Minute)
	must(t, err)
	defer silent.Close()
	must(t, s.terminate())
	must(t, s.wait())
	apptest.Contains(t, s.log.String(), "level=WARN", false)
	apptest.Contains(t, run("", "doctor"), "No problems found.", true)

	start()
	visitor.CloseIdleConnections()
	response = ask("GET", "https://plaza.test/readyz", "")
	apptest.Equal(t, "the certificate after a restart", response.TLS.PeerCertificates[0].SerialNumber, serial)
	apptest.Equal(t, "orders", authority.Orders(), orders)
}
