package cache

import (
	"time"

	"github.com/maypok86/otter/v2"
)

// table is a cache's memory.
type table[K comparable, V any] interface {
	Get(key K) (V, bool)
	// Find sets the value of each key that it has, and returns the places of the others.
	Find(keys []K, values []V) (missing []int)
	Set(key K, value V, found bool)
	Remove(key K)
	Clear()
	Len() int
	Stop()
}

// overhead is what an entry weighs besides its value, where values are weighed.
const overhead = 128

func newTable[K comparable, V any](spec Spec[K, V], w *watch) table[K, V] {
	weigh := func(value V, found bool) uint64 {
		switch {
		case spec.Weigh == nil:
			return 1
		case found:
			return uint64(overhead + spec.Weigh(value))
		}
		return overhead
	}
	if !spec.Immutable {
		t := newBrief[K](spec.Capacity, weigh)
		if spec.Tracked {
			t.watch = w
		}
		return t
	}
	return lasting[K, V]{newOtter(spec.Capacity, func(e entry) uint64 {
		value, _ := e.value.(V)
		return weigh(value, e.found)
	})}
}

// lasting is the table of an immutable cache, which keeps what is read most often.
type lasting[K comparable, V any] struct{ otter untyped }

// untyped is otter without type parameters. Were otter's types part of a Cache's,
// every package that can reach a cache would compile all of otter again for
// each key and value type, which takes half a minute a package.
type untyped interface {
	GetIfPresent(key any) (entry, bool)
	Set(key any, e entry) (entry, bool)
	Invalidate(key any) (entry, bool)
	InvalidateAll()
	EstimatedSize() int
	StopAllGoroutines() bool
}

type entry struct {
	value any
	found bool
}

func newOtter(capacity uint64, weigh func(entry) uint64) untyped {
	return otter.Must(&otter.Options[any, entry]{
		MaximumWeight: capacity,
		Weigher:       func(_ any, e entry) uint32 { return uint32(weigh(e)) },
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[any, entry]) time.Duration {
			if e.Value.found {
				return immutableFor
			}
			return Freshness
		}),
	})
}

func (t lasting[K, V]) Get(key K) (V, bool) {
	e, known := t.otter.GetIfPresent(key)
	value, _ := e.value.(V)
	return value, known
}

func (t lasting[K, V]) Find(keys []K, values []V) (missing []int) {
	for i, key := range keys {
		var known bool
		if values[i], known = t.Get(key); !known {
			missing = append(missing, i)
		}
	}
	return missing
}

func (t lasting[K, V]) Set(key K, value V, found bool) { t.otter.Set(key, entry{value, found}) }
func (t lasting[K, V]) Remove(key K)                   { t.otter.Invalidate(key) }
func (t lasting[K, V]) Clear()                         { t.otter.InvalidateAll() }
func (t lasting[K, V]) Len() int                       { return t.otter.EstimatedSize() }
func (t lasting[K, V]) Stop()                          { t.otter.StopAllGoroutines() }
