package cache

import (
	"context"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
)

// digestMemory is the number of bytes that the digests of one kind may fill.
const digestMemory = 4 << 20

// Digest keeps one value for each member that answers many narrow questions about them.
// It is too dear to load for a memory that forgets in seconds, so it is kept in the second
// level, or in a memory that is watched. Otherwise there is none, and SQL gets the narrow question.
type Digest[V any] struct {
	name   string
	group  *Group
	shared *shared[id.ID, *V]
	memory *Cache[id.ID, *V] // nil with a second level
}

// NewDigest adds a digest to the group. Every write that changes one must call Forget.
func NewDigest[V any](g *Group, name string, bytes func(*V) int, load func(ctx context.Context, member id.ID) (*V, error)) *Digest[V] {
	d := &Digest[V]{name: name, group: g, shared: newShared(g.redis, name, Each(load))}
	if d.shared == nil {
		d.memory = New(g, Spec[id.ID, *V]{Name: name, Tracked: true, Capacity: digestMemory, Weigh: bytes, Load: Each(load)})
	}
	return d
}

// Near returns a member's digest if memory can keep it, and otherwise nil.
// It is quicker than any cache of the narrow answers.
func (d *Digest[V]) Near(ctx context.Context, member id.ID) (*V, error) {
	if d.memory == nil || !d.group.watch.vouches() {
		return nil, nil
	}
	return d.memory.Get(ctx, member)
}

// Far returns a member's digest if the second level can keep it now, and otherwise nil.
func (d *Digest[V]) Far(ctx context.Context, member id.ID) (*V, error) {
	if d.shared == nil {
		return nil, nil
	}
	if _, ok := d.shared.redis.Era(); !ok {
		return nil, nil
	}
	values, err := d.shared.get(ctx, []id.ID{member})
	return values[member], err
}

// Forget drops members' digests before tx's Write returns, ahead of the caches that are filled from them.
func (d *Digest[V]) Forget(tx *db.Tx, members ...id.ID) {
	if d.shared == nil {
		tx.AfterCommit(func() { d.memory.drop(members...) })
		return
	}
	for _, member := range members {
		d.group.changeIn(tx).unshare(d.name, encodeKey(member))
	}
}
