package brokertest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Server is a nats-server on loopback that belongs to one test.
type Server struct {
	// URL stays the same through restarts.
	URL string

	t                  testing.TB
	program, dir, port string
	flags              []string
	process            *exec.Cmd // nil while it is down
}

// Start runs the program that PLAZA_TEST_NATS names, with any further flags,
// until the test ends. Without that variable the test skips.
func Start(t testing.TB, flags ...string) *Server {
	t.Helper()
	program := os.Getenv("PLAZA_TEST_NATS")
	if program == "" {
		t.Skip("this test needs the nats-server program that PLAZA_TEST_NATS names")
	}
	s := &Server{t: t, program: program, dir: t.TempDir(), port: "-1", flags: flags}
	t.Cleanup(s.Kill)
	s.Restart()
	return s
}

// Kill ends the server without warning, and keeps its streams.
func (s *Server) Kill() {
	if s.process == nil {
		return
	}
	if err := s.process.Process.Kill(); err != nil {
		s.t.Errorf("kill NATS: %v", err)
	}
	s.process.Wait() //nolint:errcheck,gosec // it reports the kill
	s.process = nil
}

// Wipe restarts the server without its streams.
func (s *Server) Wipe() {
	s.t.Helper()
	s.Kill()
	if err := os.RemoveAll(filepath.Join(s.dir, "jetstream")); err != nil {
		s.t.Fatal(err)
	}
	s.Restart()
}

// Restart kills the server if it runs, starts it, and returns once it listens.
func (s *Server) Restart() {
	s.t.Helper()
	s.Kill()
	log := filepath.Join(s.dir, "log")
	flags := []string{
		"--addr", "127.0.0.1", "--port", s.port, "--jetstream", "--store_dir", s.dir, "--ports_file_dir", s.dir,
		"--log", log,
	}
	process := exec.Command(s.program,
		append(flags, s.flags...)...) //nolint:gosec,noctx // the tester names it, and Kill ends it
	if err := process.Start(); err != nil {
		s.t.Fatalf("start NATS: %v", err)
	}
	s.process = process
	portsFile := filepath.Join(s.dir, fmt.Sprintf("%s_%d.ports", filepath.Base(s.program), process.Process.Pid))
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		var ports struct{ Nats []string }
		content, err := os.ReadFile(portsFile)
		if err == nil && json.Unmarshal(content, &ports) == nil && len(ports.Nats) > 0 {
			s.URL = ports.Nats[0]
			s.port = s.URL[strings.LastIndex(s.URL, ":")+1:]
			return
		}
	}
	said, err := os.ReadFile(log)
	s.t.Fatalf("NATS did not start: %s %v", said, err)
}

// Client connects as an outside program would. The connection ends with the server or the test.
func (s *Server) Client() jetstream.JetStream {
	s.t.Helper()
	js := connect(s.t, s.URL)
	s.t.Cleanup(js.Conn().Close)
	return js
}
