//go:build unix && e2e

package main

import (
	"flag"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/wire"
)

var (
	promotionBuyers  = flag.Int("promotion-buyers", 240, "how many rush for a drop while a standby is promoted")
	promotionControl = flag.Bool("promotion-control", false, "also promote a standby without synchronous commit")
)

// failover is a rush through two nodes, on a primary whose standby streams over a wire.
type failover struct {
	*rush

	primary, standby *daemon
	stream           *wire.Wire
}

func newFailover(t *testing.T, buyers int, opts ...apptest.Option) *failover {
	t.Helper()
	skipWithoutCluster(t)
	f := &failover{primary: startPostgres(t)}
	f.stream = wire.To(t, f.primary.url)
	f.standby = startStandby(t, f.stream.URL)
	f.rush = newRush(t, buyers, append(opts, func(c *apptest.Config) {
		c.DatabaseURL = allHosts(t, f.primary.url, f.standby.url) + "&target_session_attrs=read-write"
		c.DatabaseReplicaURL = f.standby.url
	})...)
	return f
}

// run has everybody buy. Early in the sale the standby stops hearing from the primary. Once the primary has committed
// a batch of buyers that the standby lacks, which awaitBatch sees to, the primary dies and the standby is promoted.
func (f *failover) run(awaitBatch func()) {
	t := f.t
	must(t, f.Stop())
	var servers []*server
	for _, n := range f.nodes {
		config := f.config
		config.Data = t.TempDir()
		s, err := startServer(config.Data, environment(config))
		must(t, err)
		t.Cleanup(s.kill)
		n.address.Store(new(s.address()))
		servers = append(servers, s)
	}

	var served atomic.Int64
	stalled, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		const connections = 16
		apptest.Together(connections, func(first int) {
			for i := first; i < len(f.crowd); i += connections {
				if f.buy(i); served.Add(1) == int64(len(f.crowd)/12) {
					f.stream.Stall()
					close(stalled)
				}
			}
		})
	}()
	<-stalled
	awaitBatch()
	f.primary.stop(syscall.SIGQUIT)
	f.stream.Cut()
	before := f.orders()
	f.standby.promote()
	<-done
	t.Logf("%d orders were acknowledged before the promotion, and %d after it", before, f.orders()-before)
	apptest.Equal(t, "it came in the middle of the sale", before > 0 && f.orders() > before, true)

	f.standby.await(fmt.Sprint("(SELECT count(*) FROM pg_locks WHERE mode = 'ShareLock' AND locktype = 'advisory') = ",
		len(servers)))
	f.standby.exec("CREATE TABLE earlier_beats AS TABLE cache_users")
	f.standby.await(fmt.Sprint("(SELECT count(*) FROM (TABLE cache_users EXCEPT TABLE earlier_beats) beating) = ",
		len(servers)))
	for _, s := range servers {
		must(t, s.terminate())
		must(t, s.wait())
		for line := range strings.Lines(s.log.String()) {
			apptest.Contains(t, line, "status=500", false)
		}
	}
	f.Restart()
}

func (f *failover) orders() int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.acknowledged)
}

func TestAPromotionDuringASaleLosesNoAcknowledgedOrder(t *testing.T) {
	t.Parallel()
	f := newFailover(t, *promotionBuyers)
	f.primary.configure("synchronous_standby_names = '*'")
	f.primary.await("EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')")
	f.run(func() {
		f.primary.await(`EXISTS (SELECT FROM pg_stat_activity JOIN pg_locks USING (pid)
			WHERE wait_event = 'SyncRep' AND relation = 'drops'::regclass AND mode = 'RowExclusiveLock')`)
	})
	apptest.Are(t, "faults", f.faults())
	plazaCheck(t, f.config)
}

// The control: without synchronous commit the same failover loses orders, and the same comparison must notice.
func TestAPromotionWithoutSynchronousCommitLosesOrders(t *testing.T) {
	t.Parallel()
	if !*promotionControl {
		t.Skip("make test-standby runs this control")
	}
	f := newFailover(t, *promotionBuyers/5)
	f.run(func() {
		enough := f.orders() + 40 // more than can have been on their way
		eventually(t, "orders that the standby lacks", func() bool { return f.orders() >= enough })
	})
	apptest.Contains(t, strings.Join(f.faults(), "\n"), "that were acknowledged", true)
}
