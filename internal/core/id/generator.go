package id

import (
	"sync"
	"time"
)

const (
	sequenceBits = 12
	sequenceMask = 1<<sequenceBits - 1
	nodeBits     = 10

	// MaxNode is the highest node number.
	MaxNode = 1<<nodeBits - 1

	// epoch is 2026-01-01 UTC in Unix milliseconds; ids last until 2095.
	epoch = 1_767_225_600_000

	// reserve is the end of a lease that the clock alone never enters. A node
	// that cannot renew in time still has these 40 million ids to count through.
	reserve = 10 * time.Second
)

// Epoch returns the earliest time that an id can hold.
func Epoch() time.Time { return time.UnixMilli(epoch).UTC() }

// FirstAt returns an id that is below all those made since a time.
func FirstAt(t time.Time) ID { return ID(max(t.UnixMilli()-epoch, 0) << (sequenceBits + nodeBits)) }

// Lease grants one node number for the timestamps in [From, Until).
type Lease struct {
	Node        int64
	From, Until time.Time
}

// Generator makes ids that no other lease can make, whatever the clock does:
// it counts on from its last id when the clock steps back, and never leaves
// its lease when the clock leaps ahead.
type Generator struct {
	now func() time.Time

	mu    sync.Mutex
	lease Lease
	last  int64 // milliseconds and sequence of the last id, as one counter
}

// NewGenerator returns a generator that works within the lease.
func NewGenerator(now func() time.Time, lease Lease) *Generator {
	g := &Generator{now: now}
	g.Use(lease)
	return g
}

// Use switches to a renewed or a different lease.
func (g *Generator) Use(lease Lease) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if lease.Node != g.lease.Node {
		g.last |= sequenceMask // within this millisecond, a lower number would give lower ids
	}
	g.lease = lease
	g.last = max(g.last, counter(lease.From))
}

// Next returns a new id. It panics rather than repeat one if even the lease's
// reserve is spent.
func (g *Generator) Next() ID {
	now := counter(g.now())
	g.mu.Lock()
	defer g.mu.Unlock()
	next := max(g.last+1, min(now, counter(g.lease.Until.Add(-reserve))))
	if next >= counter(g.lease.Until) {
		panic("id: the lease of this node's number is used up")
	}
	g.last = next
	return ID((next&^sequenceMask)<<nodeBits | g.lease.Node<<sequenceBits | next&sequenceMask)
}

// Unused returns the first millisecond in which no id has been made.
func (g *Generator) Unused() time.Time {
	g.mu.Lock()
	defer g.mu.Unlock()
	return time.UnixMilli(g.last>>sequenceBits + epoch + 1)
}

func counter(t time.Time) int64 {
	return max(t.UnixMilli()-epoch, 0) << sequenceBits
}
