package redis_test

import (
	"errors"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest/wire"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
	"plaza/internal/infra/redis"
	"plaza/internal/infra/redis/redistest"
)

var echo = redis.NewScript(`return {KEYS[1], ARGV[1]}`)

func single(t *testing.T) *redistest.Site {
	t.Helper()
	if os.Getenv("PLAZA_REDIS_URL") == "" {
		t.Skip("this test needs PLAZA_REDIS_URL; see scripts/services")
	}
	t.Parallel()
	return redistest.NewSite(t, os.Getenv("PLAZA_REDIS_URL"))
}

func awaitNewEra(t *testing.T, node *redis.Client, old string) {
	t.Helper()
	redistest.Await(t, "a new era", func() bool { era, ok := node.Epoch(); return ok && era != old })
}

func TestABadAddressIsRefusedWithoutItsPassword(t *testing.T) {
	for _, address := range []string{
		"http://:hunter2@host", "redis://:hunter2@host/first", "redis://:hunter2@host:port",
		"redis://:hunter2@host?prefix={a}",
	} {
		if _, err := redis.New(address, nil, nil); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAWrongPasswordStopsTheStart(t *testing.T) {
	site := single(t)
	client, err := redis.New(strings.Replace(site.URL, "//", "//nobody:hunter2@", 1), site.DB,
		slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	if err := client.Start(t.Context()); err == nil || !strings.Contains(err.Error(), "WRONGPASS") {
		t.Errorf("got %v", err)
	}
}

func TestCallsToManyServersAreAnsweredInOrder(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		node := site.Node(nil)
		unseen := redis.NewScript(`return {KEYS[1], ARGV[1]} -- ` + node.Key(""))
		var calls []redis.Call
		for i := range 50 {
			calls = append(calls, redis.Call{
				Keys: []string{node.Key(strconv.Itoa(i))}, Args: []string{strconv.Itoa(1<<62 + i)},
			})
		}
		for range 2 {
			replies, err := node.Run(t.Context(), unseen, calls...)
			if err != nil || !slices.EqualFunc(replies, calls, func(r []string, c redis.Call) bool {
				return r[0] == c.Keys[0] && r[1] == c.Args[0]
			}) {
				t.Fatalf("got %v, %v", replies, err)
			}
		}
	})
}

func TestAMessageReachesTheOtherNodesInOrder(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		heard := [2]chan string{make(chan string, 10), make(chan string, 10)}
		a := site.Node(func(c *redis.Client) { c.Listen("news", func(m string) { heard[0] <- m }) })
		b := site.Node(func(c *redis.Client) { c.Listen("news", func(m string) { heard[1] <- m }) })
		err := errors.Join(a.Publish(t.Context(), "news", "one"), a.Publish(t.Context(), "news", "two"),
			b.Publish(t.Context(), "news", "back"))
		if err != nil {
			t.Fatal(err)
		}
		if got := []string{<-heard[1], <-heard[1], <-heard[0]}; !slices.Equal(got, []string{"one", "two", "back"}) {
			t.Errorf("heard %q", got)
		}
	})
}

func TestANodeStartsWithoutRedisAndFindsItLater(t *testing.T) {
	site := single(t)
	line := wire.To(t, site.URL)
	line.Cut()
	var reconnects atomic.Int32
	node := site.NodeAt(line.URL, func(c *redis.Client) { c.OnReconnect(func() { reconnects.Add(1) }) })
	if _, trusted := node.Epoch(); trusted || node.Up() {
		t.Error("the node trusts a server that it cannot reach")
	}
	line.Mend()
	redistest.Await(t, "the hook", func() bool { return reconnects.Load() == 1 })
	redistest.Agree(t, node)
}

func TestOnlyTheFirstCallWaitsForAHangingServer(t *testing.T) {
	site := single(t)
	line := wire.To(t, site.URL)
	node := site.NodeAt(line.URL, nil)
	call := redis.Call{Keys: []string{node.Key("k")}, Args: []string{"v"}}
	line.Stall()
	if _, err := node.Run(t.Context(), echo, call); err == nil {
		t.Fatal("a stalled call succeeded")
	}
	if _, err := node.Run(t.Context(), echo, call); !errors.Is(err, redis.ErrUnavailable) {
		t.Errorf("the next call was sent: %v", err)
	}
	line.Mend()
	redistest.Await(t, "an answer", func() bool { _, err := node.Run(t.Context(), echo, call); return err == nil })
}

func TestANodeThatCannotReachRedisEndsTheEraOfTheOthers(t *testing.T) {
	site := single(t)
	line := wire.To(t, site.URL)
	a, b := site.NodeAt(line.URL, nil), site.Node(nil)
	era := redistest.Agree(t, a, b)
	line.Cut()
	a.Update(t.Context(), echo, redis.Call{Keys: []string{a.Key("k")}, Args: []string{"v"}})
	awaitNewEra(t, b, era)
}

func TestANodeThatDiesEndsTheEra(t *testing.T) {
	site := single(t)
	node := site.Node(nil)
	era := redistest.Agree(t, node)
	dbtest.Exec(t, site.DB, "INSERT INTO cache_users (id, beat) VALUES (1, 7)")
	awaitNewEra(t, node, era)
	if n := dbtest.Count(t, site.DB, "SELECT count(*) FROM cache_users"); n != 1 {
		t.Errorf("%d nodes are listed", n)
	}
}

// A node that was taken for dead counts its beats from 0 again, which may be the very beat that it was last seen with.
func TestANodeThatComesBackIsNotTakenForDeadAtOnce(t *testing.T) {
	site := single(t)
	redistest.Agree(t, site.Node(nil))
	for range 2 {
		came := time.Now()
		dbtest.Exec(t, site.DB, "INSERT INTO cache_users (id, beat) VALUES (1, 0)")
		redistest.Await(t, "the silent node to be removed", func() bool {
			return dbtest.Count(t, site.DB, "SELECT count(*) FROM cache_users WHERE id = 1") == 0
		})
		if lived := time.Since(came); lived < 2*time.Second {
			t.Errorf("it was removed after %v", lived)
		}
	}
}

func TestANodeThatLeavesInGoodOrderEndsNoEra(t *testing.T) {
	site := single(t)
	a, b := site.Node(nil), site.Node(nil)
	era := redistest.Agree(t, a, b)
	if err := a.Close(); err != nil {
		t.Fatal(err)
	}
	beat := func() int { return dbtest.Count(t, site.DB, "SELECT sum(beat) FROM cache_users") }
	from := beat()
	redistest.Await(t, "as many beats as a dead node is given", func() bool { return beat() > from+5 })
	if now := redistest.Agree(t, b); now != era {
		t.Error("the era has ended")
	}
}

func TestACommandEndsTheEraWithItsCommit(t *testing.T) {
	site := single(t)
	var ended atomic.Int32
	node := site.Node(func(c *redis.Client) { c.OnNewEpoch(func() { ended.Add(1) }) })
	era, before := redistest.Agree(t, node), ended.Load()
	if err := site.DB.Write(t.Context(), func(tx *db.Tx) error { return redis.EndEpoch(t.Context(), tx) }); err != nil {
		t.Fatal(err)
	}
	awaitNewEra(t, node, era)
	redistest.Await(t, "the hook", func() bool { return ended.Load() > before })
}

func TestLongMessagesArriveWhole(t *testing.T) {
	redistest.Each(t, func(t *testing.T, site *redistest.Site) {
		const messages = 20
		long := strings.Repeat("x", 200_000)
		var whole atomic.Int64
		listen := func(c *redis.Client) {
			c.Listen("news", func(message string) {
				if message == long {
					whole.Add(1)
				}
			})
		}
		sender := site.Node(listen)
		site.Node(listen)
		for range messages {
			if err := sender.Publish(t.Context(), "news", long); err != nil {
				t.Fatal(err)
			}
		}
		redistest.Await(t, "every message", func() bool { return whole.Load() == messages })
	})
}
