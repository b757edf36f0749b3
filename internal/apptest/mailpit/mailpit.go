// Package mailpit gives a test a real mail server of its own, whose faults and TLS disturb no other.
package mailpit

import (
	"cmp"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest/testenv"
)

// Server is a running Mailpit.
type Server struct {
	Address string // of SMTP

	t   testing.TB
	api string
}

// Message is a letter as Mailpit has parsed it.
type Message struct {
	Subject, Text, HTML string
	To                  []struct{ Address string }
}

// Start runs PLAZA_TEST_MAILPIT, or else the mailpit on the PATH, until the test ends.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("PLAZA_TEST_MAILPIT"), "mailpit"))
	testenv.Need(t, err == nil, "Mailpit on the PATH or in PLAZA_TEST_MAILPIT")
	// Mailpit cannot say which ports it was given, and another test may take a free one first.
	for range 5 {
		web, smtp := freeAddress(t), freeAddress(t)
		command := exec.CommandContext(t.Context(), program, append([]string{
			"--listen", web, "--smtp", smtp, "--database", filepath.Join(t.TempDir(), "mail.db"),
			"--disable-version-check", "--smtp-disable-rdns", "--enable-chaos",
		}, flags...)...)
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			_ = command.Wait() // it ends by being killed, or by failing to listen
		}()
		t.Cleanup(func() { <-ended })
		if listens(web, ended) && listens(smtp, ended) {
			return &Server{Address: smtp, t: t, api: "http://" + web + "/api/v1"}
		}
	}
	t.Fatal("Mailpit did not start")
	return nil
}

func freeAddress(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func listens(address string, ended <-chan struct{}) bool {
	for deadline := time.After(30 * time.Second); ; {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close() == nil
		}
		select {
		case <-ended:
			return false
		case <-deadline:
			return false
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// Certificate returns a file with a self-signed certificate for 127.0.0.1, and the flags that serve it.
func Certificate(t testing.TB) (file string, flags []string) {
	t.Helper()
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	file = filepath.Join(t.TempDir(), "server.pem")
	if err := os.WriteFile(file, both, 0o600); err != nil {
		t.Fatal(err)
	}
	return file, []string{"--smtp-tls-cert", file, "--smtp-tls-key", file}
}

// Refuse makes the server answer every recipient with an SMTP status or, given 0, take mail again.
func (s *Server) Refuse(status int) {
	s.t.Helper()
	s.RefuseSome(cmp.Or(status, 451), min(status, 100))
}

// RefuseSome is Refuse for a percentage of the recipients, chosen at random.
func (s *Server) RefuseSome(status, percent int) {
	s.t.Helper()
	s.setChaos("Recipient", status, percent)
}

// RefuseSender makes the server answer every sender with an SMTP status, until Refuse or RefuseSome is called.
func (s *Server) RefuseSender(status int) {
	s.t.Helper()
	s.setChaos("Sender", status, 100)
}

func (s *Server) setChaos(step string, status, percent int) {
	s.t.Helper()
	s.call(http.MethodPut, "/chaos",
		fmt.Sprintf(`{%q: {"ErrorCode": %d, "Probability": %d}}`, step, status, percent), new(any))
}

// Recipients counts the messages to each address.
func (s *Server) Recipients() map[string]int {
	s.t.Helper()
	const pageSize = 1000
	counts := map[string]int{}
	for start := 0; ; start += pageSize {
		var list struct{ Messages []Message }
		s.call(http.MethodGet, fmt.Sprintf("/messages?start=%d&limit=%d", start, pageSize), "", &list)
		for _, m := range list.Messages {
			counts[m.To[0].Address]++
		}
		if len(list.Messages) < pageSize {
			return counts
		}
	}
}

// Count returns how many messages have arrived.
func (s *Server) Count() int {
	s.t.Helper()
	var list struct{ Total int }
	s.call(http.MethodGet, "/messages", "", &list)
	return list.Total
}

// Latest returns the newest message.
func (s *Server) Latest() (m Message) {
	s.t.Helper()
	s.call(http.MethodGet, "/message/latest", "", &m)
	return m
}

func (s *Server) call(method, path, body string, into any) {
	s.t.Helper()
	request, err := http.NewRequest(method, s.api+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatalf("Mailpit's %s: %v", path, err)
	}
	if err := json.Unmarshal(answer, into); err != nil {
		s.t.Fatalf("Mailpit's %s: %v in %s", path, err, answer)
	}
}
