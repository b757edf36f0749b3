package cache

import (
	"context"

	"plaza/internal/infra/db"
)

// Group is all the caches of one process.
type Group struct {
	// Announce, if set, is called once in each transaction that outdates a
	// cache. A command sets it to tell the server, whose memory it cannot reach.
	Announce func(ctx context.Context, tx *db.Tx) error

	members []member
}

// member is a Cache, whatever its types.
type member interface {
	flush()
	describe() Stats
	stop()
}

// Stats describes one cache.
type Stats struct {
	Name         string
	Entries      int
	Reads, Loads uint64
}

func (g *Group) announce(ctx context.Context, tx *db.Tx) error {
	if g.Announce == nil || !tx.First(g) {
		return nil
	}
	return g.Announce(ctx, tx)
}

// Flush empties every cache, and disowns the loads that are under way.
func (g *Group) Flush() {
	for _, m := range g.members {
		m.flush()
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

// Close stops the caches' housekeeping.
func (g *Group) Close() {
	for _, m := range g.members {
		m.stop()
	}
}
