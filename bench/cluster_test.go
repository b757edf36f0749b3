package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestTheGivenPrefixIsNeverUsed(t *testing.T) {
	for i, c := range [][2]string{
		{"redis://a:1?addr=b:2&prefix=town", "redis://a:1?prefix=OWN&addr=b:2"},
		{"nats://a:1,b:2?prefix=town&replicas=3", "nats://a:1,b:2?prefix=OWN&replicas=3"},
		{"http://a:1", "http://a:1?prefix=OWN"},
		{"http://key:secret@a:1/bucket/?region=eu", "http://key:secret@a:1/bucket/OWN?region=eu"},
	} {
		if got := services[i].withPrefix(c[0], "OWN"); got != c[1] {
			t.Errorf("%s is %q", services[i].variable, got)
		}
	}
}

func TestBalancerGivesConnectionsToEachNodeInTurn(t *testing.T) {
	var addrs []string
	for i := range 2 {
		node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, i) }))
		defer node.Close()
		addrs = append(addrs, node.Listener.Addr().String())
	}
	s := connected(t, &site{})
	s.addr = s.startBalancer(addrs...)

	var got []byte
	for range 4 {
		got = append(got, s.get(visitor, "/")...)
		s.client.CloseIdleConnections()
	}
	if string(got) != "0101" {
		t.Errorf("the nodes answered in the order %s", got)
	}
}
