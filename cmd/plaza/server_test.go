//go:build unix

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
	"time"

	"plaza/internal/infra/db/dbtest"
)

// patience is how long a test waits for what should take a moment.
const patience = time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// server is a running `plaza serve`.
type server struct {
	cmd      *exec.Cmd
	greeting string
	log      bytes.Buffer // to be read once it has ended
}

// startServer returns when the server has printed its greeting.
func startServer(dir string, env []string, args ...string) (*server, error) {
	s := &server{cmd: exec.Command("plaza", append([]string{"serve"}, args...)...)}
	s.cmd.Dir, s.cmd.Env, s.cmd.Stderr = dir, env, &s.log
	out, err := s.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := s.cmd.Start(); err != nil {
		return nil, err
	}
	defer time.AfterFunc(patience, s.kill).Stop()
	greeting := make([]byte, 4096)
	n, err := out.Read(greeting)
	if err != nil {
		return nil, fmt.Errorf("the server did not start: %w", s.wait())
	}
	s.greeting = string(greeting[:n])
	return s, nil
}

// told returns the part of the greeting that follows some words, if any.
func (s *server) told(words string) string {
	if m := regexp.MustCompile(words + `(\S+)`).FindStringSubmatch(s.greeting); m != nil {
		return m[1]
	}
	return ""
}

func (s *server) address() string { return cmp.Or(s.told("listens on "), s.told("running at http://")) }

func (s *server) terminate() error { return s.cmd.Process.Signal(syscall.SIGTERM) }

func (s *server) kill() { _ = s.cmd.Process.Kill() } // it fails only if the server has ended

func (s *server) wait() error {
	defer time.AfterFunc(patience, s.kill).Stop()
	if err := s.cmd.Wait(); err != nil {
		return fmt.Errorf("%w\n%s", err, &s.log)
	}
	return nil
}

func TestSIGTERMLetsARequestUnderWayFinish(t *testing.T) {
	t.Parallel()
	s, err := startServer(t.TempDir(), []string{
		"PATH=" + os.Getenv("PATH"), "PLAZA_LISTEN=127.0.0.1:0", "PLAZA_DATABASE_URL=" + dbtest.URL(t),
	})
	must(t, err)
	t.Cleanup(s.kill)
	dial := func() net.Conn {
		conn, err := net.Dial("tcp", s.address())
		must(t, err)
		must(t, conn.SetDeadline(time.Now().Add(patience)))
		return conn
	}
	unused, busy := dial(), dial()
	defer unused.Close()
	defer busy.Close()
	replies := bufio.NewReader(busy)
	wantStatus := func(want int) {
		t.Helper()
		reply, err := http.ReadResponse(replies, nil)
		must(t, err)
		if reply.Body.Close(); reply.StatusCode != want {
			t.Fatalf("got %s, want %d", reply.Status, want)
		}
	}

	const body = `{"username": "amy", "email": "amy@example.com", "password": "correct horse"}`
	fmt.Fprintf(busy,
		"POST /api/v1/accounts HTTP/1.1\r\nHost: plaza\r\nExpect: 100-continue\r\nContent-Length: %d\r\n\r\n",
		len(body))
	wantStatus(http.StatusContinue) // the handler is reading

	must(t, s.terminate())
	if _, err := unused.Read(make([]byte, 1)); !errors.Is(err, io.EOF) { // the shutdown has begun
		t.Fatalf("the unused connection ended with %v", err)
	}
	fmt.Fprint(busy, body)
	wantStatus(http.StatusCreated)
	must(t, s.wait())
}
