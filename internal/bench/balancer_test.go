package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestBalancerGivesConnectionsToEachNodeInTurn(t *testing.T) {
	var addrs []string
	for i := range 2 {
		node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, i) }))
		defer node.Close()
		addrs = append(addrs, node.Listener.Addr().String())
	}
	b, err := startBalancer(t.Context(), addrs)
	if err != nil {
		t.Fatal(err)
	}
	defer b.stop()

	var got []byte
	for range 4 {
		reply, err := newClient(b.addr).send(t.Context(), get("/"))
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, reply...)
	}
	if string(got) != "0101" {
		t.Errorf("the nodes answered in the order %s", got)
	}
}
