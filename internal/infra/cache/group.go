package cache

import (
	"context"
	"encoding/json"
	"sync/atomic"
	"time"

	"plaza/internal/infra/db"
	"plaza/internal/infra/redis"
)

// Group is all the caches of one process.
type Group struct {
	// Announce, if set, is called once in each transaction that invalidates a
	// cache. A command sets it to notify the server, whose memory it cannot reach.
	Announce func(ctx context.Context, tx *db.Tx) error

	redis    *redis.Client
	members  []anyCache
	derived  []func() Stats
	watch    watch
	versions versions
}

// NewGroup returns a group whose caches have a second level in Redis, and receive
// other nodes' invalidations there. With a nil client they have only this process.
func NewGroup(client *redis.Client) *Group {
	g := &Group{redis: client}
	if client != nil {
		client.Listen(channel, g.receive)
		client.OnReconnect(g.flushMutable)
		client.OnNewEpoch(g.flushMutable)
	}
	return g
}

// anyCache is a Cache, whatever its types.
type anyCache interface {
	cacheName() string
	mutable() bool
	flush()
	dropEncoded(key []byte)
	describe() Stats
}

// Stats describes one cache.
type Stats struct {
	Name         string
	Entries      int
	Reads, Loads uint64
	Shared       uint64 // the loads that Redis answered
}

func (g *Group) announce(ctx context.Context, tx *db.Tx) error {
	if g.Announce == nil || !tx.First(g) {
		return nil
	}
	return g.Announce(ctx, tx)
}

// Flush empties every cache on every node, and discards the results of the loads that are under way.
func (g *Group) Flush() {
	if g.redis != nil {
		g.redis.InvalidateAll()
	}
	for _, m := range g.members {
		m.flush()
	}
}

// flushMutable empties every cache that may have missed an invalidation.
func (g *Group) flushMutable() {
	for _, m := range g.members {
		if m.mutable() {
			m.flush()
		}
	}
}

// Stats describes each cache.
func (g *Group) Stats() []Stats {
	stats := make([]Stats, 0, len(g.members)+len(g.derived))
	for _, m := range g.members {
		stats = append(stats, m.describe())
	}
	for _, describe := range g.derived {
		stats = append(stats, describe())
	}
	return stats
}

const (
	// WatchPeriod is how often a server should call Watch.
	WatchPeriod = time.Second
	// WatchedFor is how long a tracked entry is trusted while no other process writes.
	WatchedFor = time.Minute
)

// watch is what a group knows of other processes' writes.
type watch struct {
	version int64                     // of others' writes
	until   atomic.Pointer[time.Time] // when the last check gets too old to rely on
}

// Watch empties the memory if another process has written to the database. For as long as it is
// called in time, no invalidation can be lost for more than Freshness, and so tracked entries last
// longer. Only SQLite reports such writes. Calls must not overlap.
func (g *Group) Watch(ctx context.Context, database *db.DB) error {
	if g.redis != nil {
		return nil
	}
	until := time.Now().Add(Freshness)
	version, known, err := database.OthersVersion(ctx)
	if !known || err != nil {
		return err
	}
	if version != g.watch.version {
		g.watch.version = version
		g.flushMutable()
	}
	g.watch.until.Store(&until)
	return nil
}

func (w *watch) isCurrent() bool {
	until := w.until.Load()
	return until != nil && time.Until(*until) > 0
}

const channel = "forget"

// change is what one transaction invalidates on a site with Redis.
type change struct {
	redis  *redis.Client
	shared []redis.Call
	drops  []func()
	keys   map[string][]json.RawMessage // by cache
}

// changeIn returns the transaction's change. It is applied even if the transaction
// fails, since a commit whose answer was lost may have happened.
func (g *Group) changeIn(tx *db.Tx) *change {
	return tx.Once(g.redis, func() any {
		c := &change{redis: g.redis, keys: map[string][]json.RawMessage{}}
		tx.AfterEnd(c.apply)
		return c
	}).(*change)
}

func (c *change) deleteShared(cache, key string) {
	c.shared = append(c.shared, redis.Call{Keys: []string{sharedKey(c.redis, cache, key)}})
}

// apply empties Redis first, or a node could fill its memory from there again.
func (c *change) apply() {
	ctx := context.Background()
	c.redis.Update(ctx, remove, c.shared...)
	for _, drop := range c.drops {
		drop()
	}
	message, err := json.Marshal(c.keys)
	if err != nil || c.redis.Publish(ctx, channel, string(message)) != nil {
		c.redis.InvalidateAll()
	}
}

// receive applies another node's change to this one's memory.
func (g *Group) receive(message string) {
	var keys map[string][]json.RawMessage
	if json.Unmarshal([]byte(message), &keys) != nil {
		g.flushMutable()
	}
	for _, m := range g.members {
		for _, key := range keys[m.cacheName()] {
			m.dropEncoded(key)
		}
	}
}
