package cache

import (
	"context"

	"plaza/internal/core/id"
	"plaza/internal/infra/db"
)

// Digest keeps, in the second level alone, one value for each member that answers
// many narrow questions about them. It is too dear to load for a memory that forgets
// in seconds, so without a second level there is none, and SQL gets the narrow question.
type Digest[V any] struct {
	name   string
	group  *Group
	shared *shared[id.ID, *V]
}

// NewDigest adds a digest to the group.
func NewDigest[V any](g *Group, name string, load func(ctx context.Context, member id.ID) (*V, error)) *Digest[V] {
	return &Digest[V]{name: name, group: g, shared: newShared(g.redis, name, Each(load))}
}

// Get returns a member's digest, or nil if none can be kept now.
func (d *Digest[V]) Get(ctx context.Context, member id.ID) (*V, error) {
	if d.shared == nil {
		return nil, nil
	}
	if _, ok := d.shared.redis.Era(); !ok {
		return nil, nil
	}
	values, err := d.shared.get(ctx, []id.ID{member})
	return values[member], err
}

// Forget drops members' digests once tx has ended, ahead of the caches that are filled from them.
func (d *Digest[V]) Forget(tx *db.Tx, members ...id.ID) {
	if d.shared != nil {
		for _, member := range members {
			d.group.changeIn(tx).unshare(d.name, encodeKey(member))
		}
	}
}
