// Package cache keeps bounded copies of what SQL holds. Concurrent misses share
// one load, absence is remembered briefly, and a load that a write overtakes is
// thrown away.
package cache

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"plaza/internal/infra/db"
)

const (
	// Freshness is the longest that a mutable entry, or an absence, is trusted.
	// It is what heals a lost invalidation.
	Freshness = 4 * time.Second
	// immutableFor only returns the memory of entries that nobody reads.
	immutableFor = 10 * time.Minute
	loadTimeout  = 10 * time.Second
)

// Spec describes a cache.
type Spec[K comparable, V any] struct {
	Name string
	// Capacity is in entries or, with Weigh, in its units.
	Capacity uint64
	Weigh    func(V) int
	// Immutable says that a key's value never changes once it exists.
	Immutable bool
	// Load fetches values; it leaves out the keys that have none.
	Load func(ctx context.Context, keys []K) (map[K]V, error)
}

// Cache maps keys to values that callers share and never modify. An absent
// key gives the zero value.
type Cache[K comparable, V any] struct {
	group   *Group
	load    func(ctx context.Context, keys []K) (map[K]V, error)
	entries *otter.Cache[slot[K], entry[V]]
	stats   *counters
}

// slot ties a key to the group's epoch, so that a flush also disowns the loads
// that are under way.
type slot[K comparable] struct {
	key   K
	epoch uint32
}

type entry[V any] struct {
	value V
	found bool
}

// New adds a cache to the group.
func New[K comparable, V any](g *Group, spec Spec[K, V]) *Cache[K, V] {
	opts := &otter.Options[slot[K], entry[V]]{
		Logger: &otter.NoopLogger{}, // callers get the errors
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[slot[K], entry[V]]) time.Duration {
			if spec.Immutable && e.Value.found {
				return immutableFor
			}
			return Freshness
		}),
	}
	if spec.Weigh == nil {
		opts.MaximumSize = int(spec.Capacity)
	} else {
		const overhead = 128
		opts.MaximumWeight = spec.Capacity
		opts.Weigher = func(_ slot[K], e entry[V]) uint32 {
			if !e.found {
				return overhead
			}
			return uint32(overhead + spec.Weigh(e.value))
		}
	}
	c := &Cache[K, V]{group: g, load: spec.Load, entries: otter.Must(opts)}
	c.stats = g.add(spec.Name, c.entries)
	return c
}

// Each adapts a function that loads one key to Spec.Load.
func Each[K comparable, V any](load func(ctx context.Context, key K) (V, error)) func(context.Context, []K) (map[K]V, error) {
	return func(ctx context.Context, keys []K) (map[K]V, error) {
		values := make(map[K]V, len(keys))
		for _, key := range keys {
			value, err := load(ctx, key)
			if db.IsAbsent(err) {
				continue
			}
			if err != nil {
				return nil, err
			}
			values[key] = value
		}
		return values, nil
	}
}

// Get returns the value of one key.
func (c *Cache[K, V]) Get(ctx context.Context, key K) (V, error) {
	s := slot[K]{key, c.group.epoch.Load()}
	c.stats.reads.Add(1)
	if e, ok := c.entries.GetIfPresent(s); ok {
		return e.value, nil
	}
	e, err := c.entries.Get(ctx, s, otter.LoaderFunc[slot[K], entry[V]](func(ctx context.Context, s slot[K]) (entry[V], error) {
		loaded, err := c.fetch(ctx, []K{s.key})
		value, found := loaded[s.key]
		return entry[V]{value, found}, err
	}))
	return e.value, err
}

// GetMany returns one value per key, loading all that are missing at once.
func (c *Cache[K, V]) GetMany(ctx context.Context, keys []K) ([]V, error) {
	if len(keys) == 1 {
		value, err := c.Get(ctx, keys[0])
		return []V{value}, err
	}
	epoch := c.group.epoch.Load()
	c.stats.reads.Add(uint64(len(keys)))
	values := make([]V, len(keys))
	var missing []slot[K]
	var places []int
	for i, key := range keys {
		s := slot[K]{key, epoch}
		if e, ok := c.entries.GetIfPresent(s); ok {
			values[i] = e.value
		} else {
			missing, places = append(missing, s), append(places, i)
		}
	}
	if len(missing) == 0 {
		return values, nil
	}
	loaded, err := c.entries.BulkGet(ctx, missing, otter.BulkLoaderFunc[slot[K], entry[V]](c.fetchSlots))
	if err != nil {
		return nil, err
	}
	for i, s := range missing {
		values[places[i]] = loaded[s].value
	}
	return values, nil
}

func (c *Cache[K, V]) fetchSlots(ctx context.Context, slots []slot[K]) (map[slot[K]]entry[V], error) {
	keys := make([]K, len(slots))
	for i, s := range slots {
		keys[i] = s.key
	}
	loaded, err := c.fetch(ctx, keys)
	if err != nil {
		return nil, err
	}
	entries := make(map[slot[K]]entry[V], len(slots))
	for _, s := range slots {
		value, found := loaded[s.key]
		entries[s] = entry[V]{value, found}
	}
	return entries, nil
}

// fetch outlives the caller that started it, since others may be waiting.
func (c *Cache[K, V]) fetch(ctx context.Context, keys []K) (map[K]V, error) {
	c.stats.loads.Add(uint64(len(keys)))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
	defer cancel()
	return c.load(ctx, keys)
}

// Forget drops keys once tx has committed, and before its Write returns.
func (c *Cache[K, V]) Forget(ctx context.Context, tx *db.Tx, keys ...K) error {
	tx.AfterCommit(func() { c.Drop(keys...) })
	return c.group.announce(ctx, tx)
}

// Drop removes keys from this process at once.
func (c *Cache[K, V]) Drop(keys ...K) {
	epoch := c.group.epoch.Load()
	for _, key := range keys {
		c.entries.Invalidate(slot[K]{key, epoch})
	}
}
