// Package wire puts a connection that a test can break between a node and a server,
// so that one node can lose a server which the others still have.
package wire

import (
	"net"
	"net/url"
	"sync"
	"testing"
)

// Wire passes TCP connections on, over loopback.
type Wire struct {
	// URL is the server's address, with the wire in place of its host.
	URL string

	mu      sync.Mutex
	changed *sync.Cond
	cut     bool
	stalled bool
	conns   map[net.Conn]bool
	copying sync.WaitGroup
}

// To lays a wire to the server that a URL names, until the test ends.
func To(t testing.TB, address string) *Wire {
	t.Helper()
	u, err := url.Parse(address)
	if err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := u.Host
	u.Host = listener.Addr().String()
	w := &Wire{URL: u.String(), conns: map[net.Conn]bool{}}
	w.changed = sync.NewCond(&w.mu)
	w.copying.Go(func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			w.connect(near, server)
		}
	})
	t.Cleanup(func() {
		if err := listener.Close(); err != nil {
			t.Error(err)
		}
		w.Cut()
		w.copying.Wait()
	})
	return w
}

// Cut closes every connection, and each new one at once.
func (w *Wire) Cut() { w.set(true, false) }

// Stall keeps connections open, and lets nothing through.
func (w *Wire) Stall() { w.set(false, true) }

// Mend ends a cut or a stall. What was held up arrives late.
func (w *Wire) Mend() { w.set(false, false) }

func (w *Wire) set(cut, stalled bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.cut, w.stalled = cut, stalled
	if cut {
		for conn := range w.conns {
			_ = conn.Close() // its peer may have done so already
		}
		clear(w.conns)
	}
	w.changed.Broadcast()
}

func (w *Wire) connect(near net.Conn, server string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.cut {
		if far, err := net.Dial("tcp", server); err == nil {
			w.conns[near], w.conns[far] = true, true
			w.copying.Go(func() { w.pass(near, far) })
			w.copying.Go(func() { w.pass(far, near) })
			return
		}
	}
	_ = near.Close()
}

func (w *Wire) pass(from, to net.Conn) {
	defer from.Close()
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		w.mu.Lock()
		for w.stalled {
			w.changed.Wait()
		}
		w.mu.Unlock()
		if _, failed := to.Write(buffer[:n]); failed != nil || err != nil {
			return
		}
	}
}
