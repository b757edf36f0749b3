package cache

import (
	"context"

	"plaza/internal/infra/db"
	"plaza/internal/infra/redis"
)

// Group is all the caches of one process.
type Group struct {
	// Announce, if set, is called once in each transaction that outdates a
	// cache. A command sets it to tell the server, whose memory it cannot reach.
	Announce func(ctx context.Context, tx *db.Tx) error

	redis   *redis.Client
	members []anyCache
	watch   watch
}

// NewGroup returns a group whose caches have a second level in Redis, and hear
// there of other nodes' writes. With a nil client they have only this process.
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

// Flush empties every cache on every node, and disowns the loads that are under way.
func (g *Group) Flush() {
	if g.redis != nil {
		g.redis.InvalidateAll()
	}
	for _, m := range g.members {
		m.flush()
	}
}

// flushMutable empties the memory of what may have changed unheard.
func (g *Group) flushMutable() {
	for _, m := range g.members {
		if m.mutable() {
			m.flush()
		}
	}
}

// Stats describes each cache.
func (g *Group) Stats() []Stats {
	stats := make([]Stats, len(g.members))
	for i, m := range g.members {
		stats[i] = m.describe()
	}
	return stats
}
