package cache

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// versionCount counters stand for all keys of all caches. Keys that share one only cost each other a miss.
const versionCount = 1 << 16

// versions count invalidations: those of single keys by their hashes, and those of whole caches together.
type versions struct {
	keys    [versionCount]atomic.Uint32
	flushes atomic.Uint32
}

// source is a key's counter as it stood just before the key was read.
type source struct{ index, version uint32 }

// trace collects the sources of a value while it is being made.
type trace struct {
	mu      sync.Mutex
	sources []source
}

type traceKey struct{}

func traceIn(ctx context.Context) *trace {
	t, _ := ctx.Value(traceKey{}).(*trace)
	return t
}

func (t *trace) add(v *versions, index uint32) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sources = append(t.sources, source{index, v.keys[index].Load()})
}

func (t *trace) distinct() []source {
	t.mu.Lock()
	defer t.mu.Unlock()
	slices.SortFunc(t.sources, func(a, b source) int {
		return cmp.Or(cmp.Compare(a.index, b.index), cmp.Compare(a.version, b.version))
	})
	return slices.Clone(slices.Compact(t.sources))
}

// Derived keeps values that are made from the group's other caches, such as whole pages. Nobody invalidates
// them by name: a value lasts until any entry that was read to make it is invalidated, and at most for Freshness.
// Only that time covers what was read straight from SQL.
type Derived[K comparable, V any] struct {
	group  *Group
	name   string
	now    func() time.Time
	values *table[K, *derived[V]]
	stats  struct{ reads, loads atomic.Uint64 }
}

type derived[V any] struct {
	value   V
	made    time.Time
	flushes uint32
	sources []source
}

// NewDerived adds a cache of up to so many bytes to the group. now is the clock by which its values age.
func NewDerived[K comparable, V any](
	g *Group, name string, capacity uint64, weigh func(V) int, now func() time.Time,
) *Derived[K, V] {
	const sourceBytes = 8
	d := &Derived[K, V]{group: g, name: name, now: now, values: newTable(Spec[K, *derived[V]]{
		Capacity: capacity,
		Weigh:    func(d *derived[V]) int { return overhead + weigh(d.value) + sourceBytes*len(d.sources) },
	}, nil)}
	g.derived = append(g.derived, d.describe)
	return d
}

// Get returns a key's value. If it must, it calls create, which reads the other caches with the context that it is
// given, and says whether its value may be kept.
func (d *Derived[K, V]) Get(
	ctx context.Context, key K, create func(context.Context) (value V, keep bool, err error),
) (V, error) {
	d.stats.reads.Add(1)
	kept, found := d.values.get(key)
	if found && d.isCurrent(kept) {
		if outer := traceIn(ctx); outer != nil {
			outer.inherit(kept.sources)
		}
		return kept.value, nil
	}

	d.stats.loads.Add(1)
	made := &derived[V]{made: d.now(), flushes: d.group.versions.flushes.Load()}
	t := new(trace)
	value, keep, err := create(context.WithValue(ctx, traceKey{}, t))
	made.value, made.sources = value, t.distinct()
	if outer := traceIn(ctx); outer != nil {
		outer.inherit(made.sources)
	}
	if keep && err == nil && d.isCurrent(made) {
		d.values.setBrief(key, made)
	}
	return value, err
}

func (t *trace) inherit(sources []source) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sources = append(t.sources, sources...)
}

func (d *Derived[K, V]) isCurrent(kept *derived[V]) bool {
	v := &d.group.versions
	if d.now().Sub(kept.made) >= Freshness || v.flushes.Load() != kept.flushes || !d.group.hearsOthers() {
		return false
	}
	return !slices.ContainsFunc(kept.sources, func(s source) bool { return v.keys[s.index].Load() != s.version })
}

// hearsOthers is false while other nodes' invalidations may be lost. Entries are then up to Freshness old, and a
// value that was made from them must not add its own age to that.
func (g *Group) hearsOthers() bool {
	if g.redis == nil {
		return true
	}
	_, trusted := g.redis.Epoch()
	return trusted
}

func (d *Derived[K, V]) describe() Stats {
	return Stats{Name: d.name, Entries: d.values.len(), Reads: d.stats.reads.Load(), Loads: d.stats.loads.Load()}
}
