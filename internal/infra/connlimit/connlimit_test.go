package connlimit

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
)

type closable struct {
	net.Conn

	name   string
	closed *[]string
}

func (c *closable) Close() error {
	*c.closed = append(*c.closed, c.name)
	return nil
}

func TestOneConnectionTooManyClosesTheLongestSilent(t *testing.T) {
	t.Parallel()
	var closed []string
	cs := newConnections(3)
	connect := func(name string, states ...http.ConnState) net.Conn {
		conn := &closable{name: name, closed: &closed}
		for _, state := range append([]http.ConnState{http.StateNew}, states...) {
			cs.track(conn, state)
		}
		return conn
	}
	connect("socket", http.StateActive, http.StateHijacked)
	busy := connect("busy", http.StateActive)
	idle := connect("idle", http.StateActive, http.StateIdle)
	connect("mute")
	connect("fourth", http.StateActive)
	cs.track(idle, http.StateClosed)
	connect("fifth", http.StateActive)
	connect("sixth")
	cs.track(busy, http.StateClosed)
	connect("seventh")
	if want := []string{"idle", "mute", "sixth"}; !slices.Equal(closed, want) {
		t.Errorf("closed %v, want %v", closed, want)
	}
}

func TestATLSConnectionIsClosedBelowItsEncryption(t *testing.T) {
	t.Parallel()
	issuer := httptest.NewTLSServer(http.NotFoundHandler())
	defer issuer.Close()
	near, far := net.Pipe()
	defer far.Close()
	socket := &watchedConn{Conn: near}
	conn := tls.Server(socket, &tls.Config{Certificates: issuer.TLS.Certificates, SessionTicketsDisabled: true})
	go tls.Client(far, &tls.Config{InsecureSkipVerify: true}).Handshake() //nolint:errcheck // the server's is checked
	if err := conn.Handshake(); err != nil {
		t.Fatal(err)
	}
	cs, before := newConnections(1), socket.writes
	cs.track(conn, http.StateNew)
	cs.closeUnused()
	if _, err := far.Read(make([]byte, 1)); !errors.Is(err, io.EOF) || socket.writes != before {
		t.Errorf("it ended with %v, after %d writes to a client that does not read", err, socket.writes-before)
	}
}

type watchedConn struct {
	net.Conn

	writes int
}

func (c *watchedConn) Write(p []byte) (int, error) {
	c.writes++
	return c.Conn.Write(p)
}
