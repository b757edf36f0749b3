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

// Accept is the reply that takes a recipient.
const Accept = "250 OK"

// Server takes mail and throws it away.
type Server struct {
	URL string

	listener net.Listener
	stop     context.CancelFunc
	running  sync.WaitGroup
}

// Start listens on a free port. reply gives the answer to each recipient. It may block until ctx ends, which it does
// when the server is closed.
func Start(reply func(ctx context.Context, recipient string) string) (*Server, error) {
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
				_ = converse(ctx, textproto.NewConn(conn), reply) // a client may hang up at any point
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

func converse(ctx context.Context, conn *textproto.Conn, reply func(context.Context, string) string) error {
	answer := "220 localhost"
	for {
		err := conn.PrintfLine("%s", answer)
		if err != nil {
			return err
		}
		if strings.HasPrefix(answer, "354") {
			_, err = conn.ReadDotBytes()
			if err != nil {
				return err
			}
			answer = Accept
			continue
		}
		line, err := conn.ReadLine()
		if err != nil {
			return err
		}
		switch recipient, named := strings.CutPrefix(line, "RCPT TO:"); {
		case named:
			answer = reply(ctx, strings.Trim(recipient, "<>"))
		case line == "DATA":
			answer = "354 Go on"
		case line == "QUIT":
			return conn.PrintfLine("221 Bye")
		default:
			answer = Accept
		}
	}
}
