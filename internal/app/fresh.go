package app

import (
	"net"
	"net/http"
	"sync"
)

// freshConnections are those on which no request has come yet. Browsers open
// them ahead of need, and net/http would wait five seconds for each at shutdown.
type freshConnections struct {
	mu     sync.Mutex
	conns  map[net.Conn]bool
	closed bool
}

func (f *freshConnections) track(conn net.Conn, state http.ConnState) {
	if state == http.StateIdle {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case state != http.StateNew:
		delete(f.conns, conn)
	case f.closed:
		_ = conn.Close() // accepted just as the listener closed; nothing was sent on it
	default:
		f.conns[conn] = true
	}
}

func (f *freshConnections) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	for conn := range f.conns {
		_ = conn.Close() // it can only be closed already
	}
}
