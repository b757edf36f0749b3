package app

import (
	"context"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"syscall"
	"time"

	"plaza/internal/infra/connlimit"
	"plaza/internal/infra/onewrite"
)

// maxConnections leaves out WebSockets, which have a bound of their own.
const maxConnections = 8192

func (s *Site) listen(ctx context.Context, setting, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w%s", setting, err, listenAdvice(err))
	}
	s.stops = append(s.stops, func() error {
		if err := listener.Close(); !errors.Is(err, net.ErrClosed) {
			return err
		}
		return nil
	})
	return listener, nil
}

func (s *Site) serve(listener net.Listener, handler http.Handler) {
	srv := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       time.Minute,
		WriteTimeout:      90 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ConnContext:       onewrite.ConnContext,
		ErrorLog:          log.New(serverLog{s.env.Log}, "", 0),
	}
	connlimit.Apply(srv, maxConnections)
	go func() {
		if err := srv.Serve(onewrite.Listener{Listener: listener}); !errors.Is(err, http.ErrServerClosed) {
			s.failures <- err
		}
	}()
	s.stops = append(s.stops, func() error {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
		defer cancel()
		if err := srv.Shutdown(ctx); err != nil {
			s.env.Log.Warn("cutting off requests that did not finish in time", "error", err)
			return srv.Close()
		}
		return nil
	})
}

func listenAdvice(err error) string {
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return "; another program has this port (`ss -ltnp` names it). Stop it, or choose another port. " +
			"If it is a web server that you want to keep, run Plaza behind it, without PLAZA_DOMAIN"
	case errors.Is(err, os.ErrPermission):
		return "; a port below 1024 needs a permission, which the Debian package's service has. Grant it with " +
			"`setcap cap_net_bind_service=+ep` on the program, or listen on a higher port and forward to it"
	}
	return ""
}

// serverLog takes what net/http has to say. Scanners fail handshakes all day, which is no news.
type serverLog struct{ log *slog.Logger }

func (l serverLog) Write(line []byte) (int, error) {
	message := strings.TrimSpace(string(line))
	if strings.HasPrefix(message, "http: TLS handshake error") {
		l.log.Debug(message)
	} else {
		l.log.Warn(message)
	}
	return len(line), nil
}
