// Package connlimit bounds the connections of an HTTP server.
package connlimit

import (
	"container/list"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
)

// Apply has a server hold at most limit connections. One too many closes that which has gone longest without a
// request, so silent clients cannot keep out those with one to make.
func Apply(srv *http.Server, limit int) {
	conns := newConnections(limit)
	srv.ConnState = conns.track
	srv.RegisterOnShutdown(conns.closeUnused)
}

type connections struct {
	limit int

	mu      sync.Mutex
	open    map[net.Conn]*connection
	silent  list.List // of *connection, the longest first
	closing bool
}

type connection struct {
	net.Conn

	used    bool
	silence *list.Element // nil during a request
}

func newConnections(limit int) *connections {
	return &connections{limit: limit, open: map[net.Conn]*connection{}}
}

func (cs *connections) track(conn net.Conn, state http.ConnState) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	c := cs.open[conn]
	switch {
	case state == http.StateNew:
		c = &connection{Conn: conn}
		c.silence, cs.open[conn] = cs.silent.PushBack(c), c
		if cs.closing { // accepted just as the listener closed
			cs.close(c)
		} else if len(cs.open) > cs.limit {
			cs.close(cs.silent.Front().Value.(*connection))
		}
	case c == nil: // it was closed here
	case state == http.StateActive:
		c.used = true
		cs.endSilence(c)
	case state == http.StateIdle:
		c.silence = cs.silent.PushBack(c)
	default:
		cs.endSilence(c)
		delete(cs.open, conn)
	}
}

// closeUnused closes those on which no request has come yet. Browsers open them
// ahead of need, and net/http would wait five seconds for each at shutdown.
func (cs *connections) closeUnused() {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.closing = true
	for _, c := range cs.open {
		if !c.used {
			cs.close(c)
		}
	}
}

func (cs *connections) endSilence(c *connection) {
	if c.silence != nil {
		cs.silent.Remove(c.silence)
		c.silence = nil
	}
}

func (cs *connections) close(c *connection) {
	cs.endSilence(c)
	delete(cs.open, c.Conn)
	socket := c.Conn
	if secure, is := socket.(*tls.Conn); is {
		socket = secure.NetConn() // its own Close would wait up to 5 s for a client that does not read, under the lock
	}
	_ = socket.Close() // it can only be closed already
}
