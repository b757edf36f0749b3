package connlimit

import (
	"net"
	"net/http"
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
