//go:build unix

package brokertest

import "syscall"

// Hang freezes the server: its connections stay open and new ones are accepted, but nothing answers.
func (s *Server) Hang() {
	s.t.Helper()
	s.signal(syscall.SIGSTOP)
	// A signal is not instant, so wait until the whole process has stopped.
	if _, err := syscall.Wait4(s.process.Process.Pid, nil, syscall.WUNTRACED, nil); err != nil {
		s.t.Fatalf("wait for NATS to stop: %v", err)
	}
}

// Resume undoes Hang.
func (s *Server) Resume() {
	s.t.Helper()
	s.signal(syscall.SIGCONT)
}

func (s *Server) signal(signal syscall.Signal) {
	s.t.Helper()
	if err := s.process.Process.Signal(signal); err != nil {
		s.t.Fatalf("signal NATS: %v", err)
	}
}
