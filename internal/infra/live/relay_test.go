package live_test

import (
	"os"
	"testing"

	"plaza/internal/apptest/wire"
	"plaza/internal/core/id"
	"plaza/internal/infra/live"
	"plaza/internal/infra/redis"
	"plaza/internal/infra/redis/redistest"
)

// tab is member 1's connection on a node of its own.
type tab struct {
	*live.Hub

	hints chan live.Hint
	ended chan live.CloseReason
}

func openTab(t *testing.T, site *redistest.Site, address string, login id.ID) *tab {
	o := &tab{hints: make(chan live.Hint, 10), ended: make(chan live.CloseReason, 1)}
	site.NodeAt(address, func(client *redis.Client) { o.Hub = live.NewHub(client) })
	t.Cleanup(o.Close)
	c := &live.Connection{Member: 1, Login: login, End: func(why live.CloseReason) { o.ended <- why },
		Deliver: func(hints []live.Hint) {
			for _, hint := range hints {
				o.hints <- hint
			}
		}}
	if err := o.Join(c); err != nil {
		t.Fatal(err)
	}
	o.Watch(c, 9)
	return o
}

func TestHintsAndEndingsReachOtherNodesOnce(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		a, b := openTab(t, site, site.URL, 10), openTab(t, site, site.URL, 11)
		message, stock := live.Hint{Topic: live.Message, ID: 1<<62 + 1}, live.Hint{Topic: live.Stock, ID: 9}
		a.Send(2, live.Hint{Topic: live.Badges})
		a.Send(1, message)
		a.Broadcast(live.Hint{Topic: live.Stock, ID: 8})
		a.Broadcast(stock)
		for _, o := range []*tab{a, b} {
			if first, second := <-o.hints, <-o.hints; first != message || second != stock {
				t.Errorf("got %v and %v", first, second)
			}
		}
		a.EndLogins(1, 11)
		if why := <-b.ended; why != live.LoginEnded || a.Len() != 1 || len(a.hints)+len(b.hints) > 0 {
			t.Errorf("ended for %v, with %d connections left and %d hints", why, a.Len(), len(a.hints)+len(b.hints))
		}
	})
}

func TestClientsAreSentToCatchUpWhenRedisIsBack(t *testing.T) {
	if os.Getenv("PLAZA_REDIS_URL") == "" {
		t.Skip("this test needs PLAZA_REDIS_URL; see scripts/services")
	}
	site := redistest.NewSite(t, os.Getenv("PLAZA_REDIS_URL"))
	line := wire.To(t, site.URL)
	o := openTab(t, site, line.URL, 10)
	line.Cut()
	o.Send(1, live.Hint{Topic: live.Badges})
	<-o.hints // its own node needs no Redis
	line.Mend()
	if why := <-o.ended; why != live.Missed {
		t.Errorf("ended for %v", why)
	}
}
