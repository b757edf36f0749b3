package cache_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"plaza/internal/apptest/wire"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/redis"
	"plaza/internal/infra/redis/redistest"
)

// fact stands for the one row behind a cluster's caches.
type fact struct {
	*redistest.Site

	value, loads atomic.Int64
	during       atomic.Pointer[func()] // called once, after the next load has read the value
}

type node struct {
	cache.Cache[string, int64]

	fact  *fact
	redis *redis.Client
	group *cache.Group
}

func (f *fact) load(_ context.Context, key string) (int64, error) {
	value := f.value.Load()
	f.loads.Add(1)
	if during := f.during.Swap(nil); during != nil {
		(*during)()
	}
	return value, nil
}

func (f *fact) node(address string) *node {
	n := &node{fact: f}
	n.redis = f.NodeAt(address, func(client *redis.Client) {
		n.group = cache.NewGroup(client)
		n.Cache = cache.New(n.group, cache.Spec[string, int64]{
			Name: "facts", Capacity: 10, Shared: true, Load: cache.Each(f.load),
		})
	})
	return n
}

func twoNodes(t *testing.T, site *redistest.Site) (f *fact, a, b *node) {
	f = &fact{Site: site}
	f.value.Store(1<<62 + 1) // which a Lua number would round
	a, b = f.node(site.URL), f.node(site.URL)
	redistest.Agree(t, a.redis, b.redis)
	return f, a, b
}

func (n *node) read(t *testing.T) int64 {
	t.Helper()
	value, err := n.Get(t.Context(), "k")
	if err != nil {
		t.Error(err)
	}
	return value
}

// change commits a new value, and then reports outcome as the write's.
func (n *node) change(t *testing.T, outcome error) {
	t.Helper()
	err := n.fact.DB.Write(t.Context(), func(tx *db.Tx) error {
		n.fact.value.Add(1)
		return errors.Join(n.Invalidate(t.Context(), tx, "k"), outcome)
	})
	if !errors.Is(err, outcome) {
		t.Error(err)
	}
}

// awaitForgetting tells an invalidation from an expiry by a key that is as old, and stays.
func (n *node) awaitForgetting(t *testing.T, change func()) {
	t.Helper()
	if _, err := n.Get(t.Context(), "witness"); err != nil {
		t.Fatal(err)
	}
	n.read(t)
	change()
	redistest.Await(t, "the key to go", func() bool { _, known := n.Peek("k"); return !known })
	if _, known := n.Peek("witness"); !known {
		t.Error("the key went only with all the others")
	}
}

func TestASecondNodeLoadsFromRedisAndHearsOfChanges(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		f, a, b := twoNodes(t, site)
		if first, second := a.read(t), b.read(t); first != f.value.Load() || second != first || f.loads.Load() != 1 {
			t.Errorf("read %d and %d with %d loads", first, second, f.loads.Load())
		}
		for _, outcome := range []error{nil, errors.New("the answer to the commit was lost")} {
			b.awaitForgetting(t, func() { a.change(t, outcome) })
			if want := f.value.Load(); a.read(t) != want || b.read(t) != want {
				t.Errorf("after %v: read %d and %d, want %d", outcome, a.read(t), b.read(t), want)
			}
		}
	})
}

func TestALateLoadCannotOverwriteAChangeInRedis(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		f, a, b := twoNodes(t, site)
		f.during.Store(new(func() { b.change(t, nil) }))
		if late := a.read(t); late == f.value.Load() {
			t.Fatal("the load was not overtaken")
		}
		if got := b.read(t); got != f.value.Load() {
			t.Errorf("read %d, want %d", got, f.value.Load())
		}
	})
}

func TestConcurrentMissesOnTwoNodesShareOneLoad(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		f, a, b := twoNodes(t, site)
		var reading sync.WaitGroup
		f.during.Store(new(func() {
			reading.Go(func() { b.read(t) })
			redistest.Await(t, "the other node to miss", func() bool { return b.group.Stats()[0].Loads == 1 })
		}))
		a.read(t)
		if reading.Wait(); f.loads.Load() != 1 || b.group.Stats()[0].Shared != 1 {
			t.Errorf("%d loads, and %+v", f.loads.Load(), b.group.Stats())
		}
	})
}

func TestANodeThatDiedLoadingHoldsUpNobody(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		f, a, _ := twoNodes(t, site)
		redistest.Do(t, a.redis, "SET", `cache:facts:"k"`, "?"+strings.Repeat("A", 26), "EX", "60")
		if got := a.read(t); got != f.value.Load() {
			t.Errorf("read %d", got)
		}
	})
}

func TestADamagedValueIsRebuilt(t *testing.T) {
	const key = `cache:facts:"k"`
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		f, a, b := twoNodes(t, site)
		a.read(t)
		good := redistest.Do(t, a.redis, "GET", key)
		for _, damage := range [][]string{
			{"SET", good[:len(good)-1]}, {"SET", "rubbish"}, {"SET", ""}, {"LPUSH", "of another type"},
		} {
			b.InvalidateLocal("k")
			redistest.Do(t, a.redis, damage[0], key, damage[1])
			if got, now := b.read(t), redistest.Do(t, a.redis, "GET", key); got != f.value.Load() || now != good {
				t.Errorf("after %q: read %d, and Redis has %q", damage, got, now)
			}
		}
	})
}

func TestALostInvalidationHealsAlthoughRedisKeepsTheOldValue(t *testing.T) {
	if os.Getenv("PLAZA_REDIS_URL") == "" {
		t.Skip("this test needs PLAZA_REDIS_URL; see scripts/services")
	}
	f := &fact{Site: redistest.NewSite(t, os.Getenv("PLAZA_REDIS_URL"))}
	line := wire.To(t, f.URL)
	a, b := f.node(line.URL), f.node(f.URL)
	redistest.Agree(t, a.redis, b.redis)
	b.read(t)
	line.Cut()
	a.change(t, nil)
	if got := a.read(t); got != f.value.Load() {
		t.Errorf("the writer read %d", got)
	}
	redistest.Await(t, "the other node to see the change", func() bool { return b.read(t) == f.value.Load() })
}

func TestATypeThatWouldLoseAFieldCannotBeShared(t *testing.T) {
	type leaky struct{ Shown, hidden int }
	defer func() {
		if v, _ := recover().(string); !strings.Contains(v, "hidden is not exported") {
			t.Errorf("got %q", v)
		}
	}()
	cache.New(new(cache.Group), cache.Spec[int, []*leaky]{Capacity: uint64(leaky{hidden: 1}.hidden), Shared: true})
}

func TestASharedValueLastsOnlyWithASecondLevel(t *testing.T) {
	if cache.New(cache.NewGroup(nil), cache.Spec[string, int64]{Shared: true}).Lasts() {
		t.Error("it lasts without Redis")
	}
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		_, a, b := twoNodes(t, site)
		if !a.Lasts() || !b.Lasts() {
			t.Error("it does not last with Redis")
		}
	})
}
