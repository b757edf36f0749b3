package cache

import (
	"context"
	"sync/atomic"

	"plaza/internal/infra/db"
)

// Group is all the caches of one process.
type Group struct {
	// Announce, if set, is called once in each transaction that outdates a
	// cache. A command sets it to tell the server, whose memory it cannot reach.
	Announce func(ctx context.Context, tx *db.Tx) error

	epoch   atomic.Uint32
	members []member
}

type member struct {
	name    string
	entries entries
	stats   *counters
}

// entries is what a Group needs of an otter.Cache, whatever its types.
type entries interface {
	InvalidateAll()
	EstimatedSize() int
	StopAllGoroutines() bool
}

type counters struct {
	reads, loads atomic.Uint64
}

// Stats describes one cache.
type Stats struct {
	Name         string
	Entries      int
	Reads, Loads uint64
}

func (g *Group) add(name string, e entries) *counters {
	m := member{name: name, entries: e, stats: new(counters)}
	g.members = append(g.members, m)
	return m.stats
}

func (g *Group) announce(ctx context.Context, tx *db.Tx) error {
	if g.Announce == nil || !tx.First(g) {
		return nil
	}
	return g.Announce(ctx, tx)
}

// Flush empties every cache.
func (g *Group) Flush() {
	g.epoch.Add(1)
	for _, m := range g.members {
		m.entries.InvalidateAll()
	}
}

// Stats describes each cache.
func (g *Group) Stats() []Stats {
	stats := make([]Stats, len(g.members))
	for i, m := range g.members {
		stats[i] = Stats{Name: m.name, Entries: m.entries.EstimatedSize(), Reads: m.stats.reads.Load(), Loads: m.stats.loads.Load()}
	}
	return stats
}

// Close stops the caches' housekeeping.
func (g *Group) Close() {
	for _, m := range g.members {
		m.entries.StopAllGoroutines()
	}
}
