package server

import (
	"errors"
	"io"
	"net/http"
	"os"
	"sync/atomic"
	"time"
)

const (
	// idleTimeout is how long a stream may make no progress. As a whole it has no deadline, since a gigabyte takes a
	// phone an hour.
	idleTimeout = time.Minute

	// When the streams' slots run out, cut off a client that takes over 5 s for 32 KiB.
	progressBytes   = 32 << 10
	progressTimeout = 5 * time.Second
)

// withDeadlines wraps the handler of a Stream route.
func (s *Server) withDeadlines(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		d := &deadlineWriter{ResponseWriter: w, ReadCloser: r.Body, list: &s.streaming}
		r.Body = d
		d.list.add(&d.waiter, func(past time.Time) error {
			d.cutOff.Store(true)
			return d.setDeadlines(past, past)
		}, 0)
		defer func() {
			if !d.list.remove(&d.waiter) {
				panic(http.ErrAbortHandler) // or its connection could be used again
			}
		}()
		handler(d, r)
	}
}

// deadlineWriter is a stream's response and body. It extends the connection's deadlines as bytes flow.
type deadlineWriter struct {
	http.ResponseWriter
	io.ReadCloser

	list     *waitList
	waiter   waiter
	deadline time.Time
	bytes    int // since its wait last restarted
	cutOff   atomic.Bool
}

func (d *deadlineWriter) Write(b []byte) (int, error) { return d.transfer(d.ResponseWriter.Write, b) }

func (d *deadlineWriter) Read(b []byte) (int, error) {
	n, err := d.transfer(d.ReadCloser.Read, b)
	if errors.Is(err, io.EOF) { // the handler's work may take a while, and is not the client's delay
		d.deadline = time.Time{}
		if err := d.setDeadlines(d.deadline, d.deadline); err != nil {
			return n, err
		}
	}
	return n, err
}

func (d *deadlineWriter) transfer(readOrWrite func([]byte) (int, error), b []byte) (int, error) {
	if time.Until(d.deadline) <= idleTimeout/2 {
		d.deadline = time.Now().Add(idleTimeout)
		if err := d.setDeadlines(d.deadline, d.deadline.Add(idleTimeout)); err != nil {
			return 0, err
		}
	}
	n, err := readOrWrite(b)
	d.bytes += n
	if d.bytes >= progressBytes {
		d.bytes = 0
		d.list.restart(&d.waiter)
	}
	return n, err
}

func (d *deadlineWriter) setDeadlines(read, write time.Time) error {
	control := http.NewResponseController(d.ResponseWriter)
	err := errors.Join(control.SetReadDeadline(read), control.SetWriteDeadline(write))
	if d.cutOff.Load() { // these may have replaced the deadlines that cut it off
		return os.ErrDeadlineExceeded
	}
	return err
}
