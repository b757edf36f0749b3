// Package cache keeps bounded copies of what SQL holds: in memory and, on a site
// with Redis, behind that in a second level that all nodes share. Concurrent misses
// share one load, absence is remembered briefly, and a load whose key is invalidated meanwhile
// is not cached.
package cache

import (
	"context"
	"encoding/json"
	"hash/maphash"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"plaza/internal/infra/db"
	"plaza/internal/infra/redis"
)

const (
	// Freshness is the longest that a mutable entry, or an absence, is trusted.
	// It bounds how long a lost invalidation leaves a stale value.
	Freshness = 4 * time.Second
	// immutableFor is the expiry of immutable entries, which only serves to free their memory.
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
	// Tracked says that a value changes only in writes that call Invalidate, and never with
	// time alone. It then lasts beyond Freshness for as long as the group is watched.
	Tracked bool
	// Shared gives the cache a second level. Its values travel as JSON.
	Shared bool
	// Load fetches values; it leaves out the keys that have none.
	Load func(ctx context.Context, keys []K) (map[K]V, error)
}

// Cache maps keys to values that callers share and never modify. An absent key gives the zero value.
//
// It is an interface for the sake of build times: Go compiles a generic struct's methods again in every package that
// can reach the struct, even through private fields.
type Cache[K comparable, V any] interface {
	// Get returns the value of one key.
	Get(ctx context.Context, key K) (V, error)
	// Peek returns a key's value only if that needs no load.
	Peek(key K) (value V, known bool)
	// GetMany returns one value per key, loading all that are missing at once.
	GetMany(ctx context.Context, keys []K) ([]V, error)
	// Lasts reports whether values outlive Freshness at present, in Redis or in a watched memory. Only then is it worth
	// loading one large value that answers many small questions, such as all of a member's follows.
	Lasts() bool
	// Invalidate drops keys on every node once tx has committed, and before its Write returns.
	Invalidate(ctx context.Context, tx *db.Tx, keys ...K) error
	// InvalidateLocal makes this node's next read of a key come from SQL.
	InvalidateLocal(key K)
}

type cache[K comparable, V any] struct {
	name    string
	group   *Group
	seed    maphash.Seed
	load    func(ctx context.Context, keys []K) (map[K]V, error)
	entries *table[K, V]
	shared  *shared[K, V] // nil without a second level
	// keyErr says why the keys cannot be named to other nodes.
	keyErr error
	stats  struct{ reads, loads atomic.Uint64 }

	mu      sync.Mutex // locked to change entries or flights, and never for a hit
	flights map[K]*flight[K, V]
}

// New adds a cache to the group.
func New[K comparable, V any](g *Group, spec Spec[K, V]) Cache[K, V] {
	c := &cache[K, V]{
		name: spec.Name, group: g, seed: maphash.MakeSeed(), load: spec.Load, flights: map[K]*flight[K, V]{},
	}
	_, c.keyErr = layoutOf(reflect.TypeFor[K]())
	if spec.Shared {
		c.shared = newShared(g.redis, spec.Name, spec.Load)
		if c.shared != nil {
			c.load = c.shared.get
		}
	}
	c.entries = newTable(spec, &g.watch)
	g.members = append(g.members, c)
	return c
}

// Each adapts a function that loads one key to Spec.Load.
func Each[K comparable, V any](
	load func(ctx context.Context, key K) (V, error),
) func(context.Context, []K) (map[K]V, error) {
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

func (c *cache[K, V]) Get(ctx context.Context, key K) (V, error) {
	c.trace(ctx, key)
	if value, known := c.Peek(key); known {
		return value, nil
	}
	c.stats.reads.Add(1)
	values := make([]V, 1)
	err := c.fill(ctx, []K{key}, values, []int{0})
	return values[0], err
}

func (c *cache[K, V]) Peek(key K) (value V, known bool) {
	value, known = c.entries.get(key)
	if known {
		c.stats.reads.Add(1)
	}
	return value, known
}

func (c *cache[K, V]) GetMany(ctx context.Context, keys []K) ([]V, error) {
	c.trace(ctx, keys...)
	c.stats.reads.Add(uint64(len(keys)))
	values := make([]V, len(keys))
	if missing := c.entries.getMany(keys, values); len(missing) > 0 {
		if err := c.fill(ctx, keys, values, missing); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// trace notes keys as sources of the Derived value that is being made, if one is. It must come before their reading.
func (c *cache[K, V]) trace(ctx context.Context, keys ...K) {
	if !c.mutable() {
		return
	}
	if t := traceIn(ctx); t != nil {
		for _, key := range keys {
			t.add(&c.group.versions, c.versionIndex(key))
		}
	}
}

func (c *cache[K, V]) versionIndex(key K) uint32 {
	return uint32(maphash.Comparable(c.seed, key) % versionCount)
}

func (c *cache[K, V]) Lasts() bool {
	if c.shared == nil {
		return c.entries.spec.Tracked && c.group.watch.isCurrent()
	}
	_, trusted := c.group.redis.Epoch()
	return trusted
}

func (c *cache[K, V]) Invalidate(ctx context.Context, tx *db.Tx, keys ...K) error {
	if c.keyErr != nil {
		return c.keyErr
	}
	if c.group.redis == nil {
		tx.AfterCommit(func() { c.drop(keys...) })
		return c.group.announce(ctx, tx)
	}
	change := c.group.changeIn(tx)
	change.drops = append(change.drops, func() { c.drop(keys...) })
	for _, key := range keys {
		encoded := encodeKey(key)
		change.keys[c.name] = append(change.keys[c.name], json.RawMessage(encoded))
		if c.shared != nil {
			change.deleteShared(c.name, encoded)
		}
	}
	return nil
}

func (c *cache[K, V]) InvalidateLocal(key K) {
	if c.shared != nil {
		c.group.redis.Update(context.Background(), remove, redis.Call{
			Keys: []string{sharedKey(c.group.redis, c.name, encodeKey(key))},
		})
	}
	c.drop(key)
}

func (c *cache[K, V]) dropEncoded(encoded []byte) {
	var key K
	if json.Unmarshal(encoded, &key) != nil { // it comes from another version
		c.flush()
	}
	c.drop(key)
}

func (c *cache[K, V]) drop(keys ...K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range keys {
		delete(c.flights, key)
		c.entries.remove(key)
		c.group.versions.keys[c.versionIndex(key)].Add(1) // last, so that nobody finds the old value under it
	}
}

func (c *cache[K, V]) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.flights)
	c.entries.clear()
	c.group.versions.flushes.Add(1)
}

func (c *cache[K, V]) describe() Stats {
	stats := Stats{Name: c.name, Entries: c.entries.len(), Reads: c.stats.reads.Load(), Loads: c.stats.loads.Load()}
	if c.shared != nil {
		stats.Shared = c.shared.hits.Load()
	}
	return stats
}

func (c *cache[K, V]) cacheName() string { return c.name }

func (c *cache[K, V]) mutable() bool { return !c.entries.spec.Immutable }
