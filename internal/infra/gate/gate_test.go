package gate_test

import (
	"context"
	"os"
	"slices"
	"testing"
	"time"

	"plaza/internal/apptest/wire"
	"plaza/internal/core/id"
	"plaza/internal/infra/gate"
	"plaza/internal/infra/redis"
	"plaza/internal/infra/redis/redistest"
)

// Ids that differ only where a Lua number cannot tell.
const (
	amy id.ID = 1<<62 + iota
	bob
	eve
)

// sale stands for a drop's rows.
type sale struct {
	stock        gate.Stock
	holders      []id.ID
	holdersReads int
	now          time.Time
}

func (s *sale) Stock(context.Context, id.ID) (gate.Stock, error) { return s.stock, nil }

func (s *sale) Holders(context.Context, id.ID) ([]id.ID, error) {
	s.holdersReads++
	return s.holders, nil
}

// sell commits an order, and returns the call that tells a gate of it.
func (s *sale) sell(buyer id.ID) func(*gate.Gate) {
	s.stock, s.holders = gate.Stock{Version: s.stock.Version + 1, Free: s.stock.Free - 1}, append(s.holders, buyer)
	stock := s.stock
	return func(g *gate.Gate) { g.Update(context.Background(), stock, []id.ID{buyer}) }
}

func (s *sale) gate(client *redis.Client) *gate.Gate {
	return gate.Factory{Redis: client, Now: func() time.Time { return s.now }}.New(1, s)
}

func newSale() *sale { return &sale{stock: gate.Stock{Free: 2}, now: time.Now()} }

func want(t *testing.T, g *gate.Gate, open bool, holders ...id.ID) {
	t.Helper()
	buyers := []id.ID{amy, bob, eve}
	answer, err := g.Ask(t.Context(), buyers...)
	if err != nil || answer.Open != open ||
		!slices.EqualFunc(answer.MayHold, buyers, func(may bool, b id.ID) bool {
			return may == slices.Contains(holders, b)
		}) {
		t.Errorf("got %+v, %v; want open %t and holders %v", answer, err, open, holders)
	}
}

func conform(t *testing.T, test func(t *testing.T, s *sale, g *gate.Gate)) {
	t.Run("memory", func(t *testing.T) { s := newSale(); test(t, s, s.gate(nil)) })
	redistest.Each(t, func(t *testing.T, site *redistest.Site) { s := newSale(); test(t, s, s.gate(site.Node(nil))) })
}

func TestCommitsMayBeLearntInAnyOrder(t *testing.T) {
	conform(t, func(t *testing.T, s *sale, g *gate.Gate) {
		want(t, g, true)
		first, second := s.sell(amy), s.sell(bob)
		second(g)
		first(g)
		want(t, g, false, amy, bob)
		s.now = s.now.Add(time.Minute)
		if want(t, g, false, amy, bob); s.holdersReads != 1 {
			t.Errorf("the holders were read %d times", s.holdersReads)
		}
	})
}

func TestAHolderWhoseCommitWasMissedIsNeverTurnedAway(t *testing.T) {
	conform(t, func(t *testing.T, s *sale, g *gate.Gate) {
		want(t, g, true)
		s.sell(amy)
		s.sell(bob)(g)
		want(t, g, false, amy, bob)
	})
}

func TestAUnitThatCameBackUnheardIsOnSaleWithinASecond(t *testing.T) {
	conform(t, func(t *testing.T, s *sale, g *gate.Gate) {
		s.sell(amy)
		s.sell(bob)
		want(t, g, false, amy, bob)
		for _, version := range []int64{3, 1} { // the second is a restored backup
			s.stock, s.now = gate.Stock{Version: version, Free: version / 3}, s.now.Add(time.Second+time.Millisecond)
			want(t, g, version == 3, amy, bob)
		}
	})
}

func TestAHugeDropIsFilledWhole(t *testing.T) {
	conform(t, func(t *testing.T, s *sale, g *gate.Gate) {
		for buyer := range id.ID(4500) {
			s.holders = append(s.holders, buyer)
		}
		s.sell(amy)
		s.sell(eve)
		want(t, g, false, amy, eve)
	})
}

func TestNodesShareAGateAndRefillItWhenItIsLostOrDamaged(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		s, client := newSale(), site.Node(nil)
		a, b := s.gate(client), s.gate(site.Node(nil))
		want(t, a, true)
		want(t, b, true)
		s.sell(amy)(a)
		s.sell(bob)(b)
		if want(t, a, false, amy, bob); s.holdersReads != 1 {
			t.Errorf("the holders were read %d times", s.holdersReads)
		}
		for _, damage := range [][]string{
			{"DEL"}, {"SET", "text"}, {"HSET", "free", "many"}, {"HSET", "version", "99"},
		} {
			redistest.Do(t, client, damage[0], "gate:1", damage[1:]...)
			want(t, b, false, amy, bob)
		}
	})
}

func TestMemoryStandsInWhileRedisIsAway(t *testing.T) {
	if os.Getenv("PLAZA_REDIS_URL") == "" {
		t.Skip("this test needs PLAZA_REDIS_URL; see scripts/services")
	}
	site := redistest.NewSite(t, os.Getenv("PLAZA_REDIS_URL"))
	s, line := newSale(), wire.To(t, site.URL)
	client := site.NodeAt(line.URL, nil)
	g := s.gate(client)
	want(t, g, true)
	s.sell(amy)
	line.Cut()
	s.sell(bob)(g)
	want(t, g, false, amy, bob)

	line.Mend()
	redistest.Await(t, "Redis", client.Up)
	s.now = s.now.Add(2 * time.Second)
	want(t, g, false, amy, bob)
}
