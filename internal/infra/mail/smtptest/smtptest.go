// Package smtptest is a mail server on loopback that a test or a benchmark can slow down or break.
package smtptest

import (
	"context"
	"errors"
	"net"
	"net/textproto"
	"strings"
	"sync"
)

// Accept is the reply that takes a recipient or a mail.
const Accept = "250 OK"

// Script gives a server's replies. Each function may be nil, and may block until ctx ends, which it does when the
// server is closed.
type Script struct {
	// Command sees every line outside a mail's content. An empty reply leaves the line to the server.
	Command   func(ctx context.Context, line string) string
	Recipient func(ctx context.Context, recipient string) string
	Content   func(ctx context.Context, recipient string, content []byte) string
}

// Server takes mail and throws it away.
type Server struct {
	URL string

	listener net.Listener
	stop     context.CancelFunc
	running  sync.WaitGroup
}

// Start runs a server whose script has only the replies to recipients.
func Start(reply func(ctx context.Context, recipient string) string) (*Server, error) {
	return Script{Recipient: reply}.Start()
}

// Start listens on a free port.
func (script Script) Start() (*Server, error) {
	ctx, stop := context.WithCancel(context.Background())
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		stop()
		return nil, err
	}
	s := &Server{URL: "smtp://" + listener.Addr().String(), listener: listener, stop: stop}
	s.running.Go(func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			s.running.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
				_ = script.converse(ctx, textproto.NewConn(conn)) // a client may hang up at any point
			})
		}
	})
	return s, nil
}

// Close hangs up on every client. It may be called twice.
func (s *Server) Close() error {
	s.stop()
	err := s.listener.Close()
	s.running.Wait()
	if errors.Is(err, net.ErrClosed) {
		return nil
	}
	return err
}

func (script Script) converse(ctx context.Context, conn *textproto.Conn) error {
	answer, recipient := "220 localhost", ""
	for {
		err := conn.PrintfLine("%s", answer)
		if err != nil || strings.HasPrefix(answer, "221") || strings.HasPrefix(answer, "421") {
			return err
		}
		if strings.HasPrefix(answer, "354") {
			content, err := conn.ReadDotBytes()
			if err != nil {
				return err
			}
			answer = Accept
			if script.Content != nil {
				answer = script.Content(ctx, recipient, content)
			}
			continue
		}
		line, err := conn.ReadLine()
		if err != nil {
			return err
		}
		if named, found := strings.CutPrefix(line, "RCPT TO:"); found {
			recipient = strings.Trim(named, "<>")
		}
		answer = script.answer(ctx, line, recipient)
	}
}

func (script Script) answer(ctx context.Context, line, recipient string) string {
	if script.Command != nil {
		if answer := script.Command(ctx, line); answer != "" {
			return answer
		}
	}
	switch {
	case strings.HasPrefix(line, "RCPT TO:") && script.Recipient != nil:
		return script.Recipient(ctx, recipient)
	case line == "DATA":
		return "354 Go on"
	case line == "QUIT":
		return "221 Bye"
	}
	return Accept
}
