// Package onewrite sends a reply's header and body in one system call. net/http takes two for any reply over 4 KB:
// one for its full buffer, and one for the rest.
package onewrite

import (
	"context"
	"errors"
	"net"
	"net/http"
	"sync"
)

// bufferSize is that of net/http's buffer for a connection. If that changes, writes merely stay apart.
const bufferSize = 4 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// Listener prepares the TCP connections of a server whose ConnContext is this package's.
type Listener struct{ net.Listener }

// Accept implements net.Listener.
func (l Listener) Accept() (net.Conn, error) {
	accepted, err := l.Listener.Accept()
	if tcp, is := accepted.(*net.TCPConn); is {
		return &Conn{TCPConn: tcp}, nil
	}
	return accepted, err
}

// Conn is a connection that can join two writes.
type Conn struct {
	*net.TCPConn

	// Only the goroutine that serves a request changes these.
	joining bool
	first   *[bufferSize]byte // the write that waits for the next, or nil
}

type connKey struct{}

// ConnContext is for http.Server.
func ConnContext(ctx context.Context, c net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, c)
}

// Of returns a request's connection. That is nil over TLS, which writes a record at a time anyway.
func Of(r *http.Request) *Conn {
	c, _ := r.Context().Value(connKey{}).(*Conn)
	return c
}

func (c *Conn) Write(p []byte) (int, error) {
	switch {
	case c.first != nil:
		first := c.first
		defer buffers.Put(first)
		c.first = nil
		n, err := (&net.Buffers{first[:], p}).WriteTo(c.TCPConn)
		return max(0, int(n)-bufferSize), err
	case c.joining && len(p) == bufferSize:
		c.first = buffers.Get().(*[bufferSize]byte)
		return copy(c.first[:], p), nil
	}
	return c.TCPConn.Write(p)
}

// WriteBody is w.Write for a reply whose Content-Length is set. c may be nil.
func (c *Conn) WriteBody(w http.ResponseWriter, body []byte) (int, error) {
	const usualHeader = 1 << 10
	if c == nil || len(body) < bufferSize-usualHeader {
		return w.Write(body)
	}
	c.joining = true
	n, err := w.Write(body)
	err = errors.Join(err, http.NewResponseController(w).Flush())
	c.joining = false
	if c.first != nil { // nothing came after it
		_, last := c.Write(nil)
		err = errors.Join(err, last)
	}
	return n, err
}
