//go:build unix && e2e

package main

import (
	"net/http"
	"slices"
	"syscall"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/wire"
	"plaza/internal/infra/broker/brokertest"
	"plaza/internal/infra/index/opensearch/opensearchtest"
)

// busy launches a cluster with traffic through both web nodes.
func (c *cluster) busy(seed uint64) *traffic {
	c.t.Helper()
	tr := newTraffic(c.t, c.Site, seed, 30)
	c.launch()
	tr.aim(c.a.address(), c.b.address())
	tr.start()
	tr.pass(50)
	return tr
}

// calm ends the traffic, and checks that nothing of it was lost.
func (c *cluster) calm(tr *traffic) {
	c.t.Helper()
	tr.stop()
	c.settle()
	tr.verify(c.b.address())
}

func TestClusterGoesOnWhileRedisIsFlushedKilledOrHanging(t *testing.T) {
	t.Parallel()
	valkey := startValkey(t)
	c := newCluster(t, func(c *apptest.Config) { c.RedisURL = valkey.url })
	tr := c.busy(1)
	for range 3 {
		apptest.Equal(t, "flush", valkey.ask("flushall"), "OK")
		tr.pass(40)
	}
	apptest.Equal(t, "snapshot", valkey.ask("save"), "OK")
	tr.pass(80)
	valkey.stop(syscall.SIGKILL)
	tr.pass(120)
	valkey.start() // with the counts and the stock of the snapshot
	tr.pass(120)
	c.awaitRedis("1")
	valkey.signal(syscall.SIGSTOP)
	tr.pass(120)
	valkey.signal(syscall.SIGCONT) // and runs what it was sent meanwhile
	tr.pass(120)
	c.calm(tr)
	apptest.Equal(t, "failed requests", tr.failed.Load(), 0)
	c.awaitRedis("1")
}

func TestClusterKeepsSignInLimitsWithoutRedis(t *testing.T) {
	t.Parallel()
	const allowed = 5
	valkey := startValkey(t)
	c := newCluster(t, apptest.RateLimits, func(c *apptest.Config) { c.RedisURL = valkey.url })
	victims := c.Crowd(4)
	c.launch()
	guesses := func(victim *apptest.Client, nodes ...*node) (checked int) {
		for i := range 3 * allowed {
			r := nodes[i%len(nodes)].serving(c.Visitor()).Do("POST", "/auth/login", apptest.JSON{
				"login": victim.Name, "password": "a wrong guess",
			})
			if r.Status != http.StatusTooManyRequests {
				r.Want(http.StatusUnauthorized)
				checked++
			}
		}
		return checked
	}
	apptest.Equal(t, "guesses through both nodes", guesses(victims[0], c.a, c.b), allowed)
	for i, mishap := range []func(){
		func() { apptest.Equal(t, "flush", valkey.ask("flushall"), "OK") },
		func() { valkey.signal(syscall.SIGSTOP) },
		func() { valkey.stop(syscall.SIGKILL) },
	} {
		apptest.Equal(t, "guesses", guesses(victims[i+1], c.a), allowed)
		mishap()
		apptest.Equal(t, "further guesses", guesses(victims[i+1], c.a), 0)
		apptest.Equal(t, "guesses at a node that has not seen those", guesses(victims[i+1], c.b), allowed)
	}
}

func TestClusterCatchesUpAfterNATSAndOpenSearchAreDownOrWiped(t *testing.T) {
	t.Parallel()
	nats := brokertest.Start(t)
	var indexes string
	var search *wire.Wire
	c := newCluster(t, func(c *apptest.Config) {
		indexes = c.OpenSearchURL
		if indexes == "" {
			t.Skip("this test needs PLAZA_OPENSEARCH_URL; see scripts/services")
		}
		search = wire.To(t, indexes)
		c.NATSURL, c.OpenSearchURL = nats.URL, search.URL
	})
	tr := c.busy(2)
	reader := c.b.serving(tr.creator)
	finds := func(title string) {
		t.Helper()
		c.a.serving(tr.creator).Publish(title)
		eventually(t, title+" in search", func() bool {
			return slices.Equal(reader.Titles("/search?q="+title), []string{title})
		})
	}
	inUse := func() bool {
		return c.worker.metric(t, "plaza_nats_up") == "1" && len(opensearchtest.Indexes(t, indexes)) == 1
	}
	eventually(t, "NATS and OpenSearch to be used", inUse)
	nats.Kill()
	search.Cut()
	tr.pass(100)
	finds("Aardvark")
	nats.Restart()
	search.Mend()
	eventually(t, "NATS and OpenSearch to be used again", inUse)
	nats.Wipe()
	opensearchtest.Wipe(t, indexes)
	tr.pass(100)
	finds("Badger")
	eventually(t, "a new stream and a new index", inUse)
	c.calm(tr)
	apptest.Equal(t, "failed requests", tr.failed.Load(), 0)
}

func TestClusterLosesNothingWithAKilledNode(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	tr := c.busy(3)
	c.a.crash()
	tr.pass(100)
	c.a = c.start("web")
	tr.aim(c.a.address(), c.b.address())

	const taken = "outbox WHERE id > 0 AND attempts > 0"
	eventually(t, "the worker to die with jobs in hand", func() bool {
		if c.rows(taken) > 0 {
			if c.worker.crash(); c.rows(taken) > 0 {
				return true
			}
			c.worker = c.start("worker")
		}
		return false
	})
	tr.pass(100)
	c.worker = c.start("worker")
	c.calm(tr)
}

func TestClusterRecoversFromARestartOfPostgreSQL(t *testing.T) {
	t.Parallel()
	postgres := startPostgres(t)
	c := newCluster(t, func(c *apptest.Config) { c.DatabaseURL = postgres.url })
	c.alarm = "status=500" // an outage is an error, but never Plaza's own
	tr := c.busy(4)
	const fast, immediate = syscall.SIGINT, syscall.SIGQUIT
	for _, shutdown := range []syscall.Signal{fast, immediate} {
		postgres.stop(shutdown)
		for _, n := range []*node{c.a, c.b} {
			creator := n.serving(tr.creator)
			refusal := creator.Do("POST", "/posts", apptest.JSON{"title": "Too early", "body": "Some words."})
			refusal.Problem(http.StatusServiceUnavailable, "busy")
			apptest.Equal(t, "says when to retry", refusal.Header.Get("Retry-After") != "", true)
			creator.At("GET", "/readyz", nil).Want(http.StatusServiceUnavailable)
			creator.At("GET", "/healthz", nil).Want(http.StatusOK)
		}
		postgres.start()
		tr.pass(100)
	}
	c.calm(tr)
}
