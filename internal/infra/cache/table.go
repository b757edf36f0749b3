package cache

import (
	"sync"
	"time"
)

// overhead is what an entry weighs besides its value, where values are weighed.
const overhead = 128

// table is a cache's memory: a map that evicts at random when it is full. That spares each of a page's hundreds of
// reads the bookkeeping of a cleverer policy.
type table[K comparable, V any] struct {
	spec    Spec[K, V]
	watch   *watch
	created time.Time

	mu      sync.RWMutex
	entries map[K]entry[V]
	weight  uint64
	swept   time.Duration // since created
	sweeper *time.Timer   // nil unless a sweep is due; see setBrief
}

type entry[V any] struct {
	value  V
	stored time.Duration // since the table was created, plus any time for which it cannot go stale
	weight uint64
}

func newTable[K comparable, V any](spec Spec[K, V], w *watch) *table[K, V] {
	return &table[K, V]{spec: spec, watch: w, created: time.Now(), entries: map[K]entry[V]{}}
}

// oldest returns the time before which entries have expired.
func (t *table[K, V]) oldest() time.Duration {
	if t.spec.Tracked && t.watch.isCurrent() {
		return time.Since(t.created) - WatchedFor
	}
	return time.Since(t.created) - Freshness
}

func (t *table[K, V]) get(key K) (value V, known bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if e, has := t.entries[key]; has && e.stored > t.oldest() {
		return e.value, true
	}
	return value, false
}

// getMany sets the value of each key that it has, and returns the indexes of the others.
func (t *table[K, V]) getMany(keys []K, values []V) (missing []int) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	oldest := t.oldest()
	for i, key := range keys {
		if e, has := t.entries[key]; has && e.stored > oldest {
			values[i] = e.value
		} else {
			missing = append(missing, i)
		}
	}
	return missing
}

// set stores a value or, if found is false, the absence of one.
func (t *table[K, V]) set(key K, value V, found bool) {
	now := time.Since(t.created)
	e := entry[V]{value: value, stored: now, weight: 1}
	if t.spec.Immutable && found {
		e.stored += immutableFor
	}
	if t.spec.Weigh != nil {
		e.weight = overhead
		if found {
			e.weight += uint64(t.spec.Weigh(value))
		}
	}

	t.mu.Lock()
	defer t.mu.Unlock()
	t.delete(key)
	if e.weight > t.spec.Capacity {
		return
	}
	room := t.spec.Capacity - e.weight
	if t.weight > room {
		t.sweep(now, room/8*7) // an eighth more than is needed, so that many entries share the cost of a sweep
	} else if now > t.swept+Freshness {
		t.sweep(now, room)
	}
	t.entries[key] = e
	t.weight += e.weight
}

// setBrief is set for large values that are worthless within seconds. It frees them even if no others follow.
func (t *table[K, V]) setBrief(key K, value V) {
	t.set(key, value, true)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sweeper == nil {
		t.sweeper = time.AfterFunc(time.Second, t.sweepUntilEmpty)
	}
}

func (t *table[K, V]) sweepUntilEmpty() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.sweep(time.Since(t.created), t.spec.Capacity)
	if len(t.entries) == 0 {
		t.sweeper, t.entries = nil, map[K]entry[V]{} // a map keeps its size
		return
	}
	t.sweeper.Reset(time.Second)
}

// sweep deletes the entries that have expired, and then others until the rest weigh no more than limit.
func (t *table[K, V]) sweep(now time.Duration, limit uint64) {
	t.swept = now
	oldest := t.oldest()
	for key, e := range t.entries {
		if e.stored <= oldest {
			t.delete(key)
		}
	}
	for key := range t.entries {
		if t.weight <= limit {
			break
		}
		t.delete(key)
	}
}

func (t *table[K, V]) delete(key K) {
	t.weight -= t.entries[key].weight
	delete(t.entries, key)
}

func (t *table[K, V]) remove(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.delete(key)
}

func (t *table[K, V]) clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entries, t.weight = map[K]entry[V]{}, 0
}

func (t *table[K, V]) len() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.entries)
}

// Memo remembers text for a few seconds. Its keys must hold everything that the text is
// made from, so nothing invalidates it. A cached value counts by its pointer, as it never changes.
type Memo[K comparable] struct{ texts *table[K, string] }

// NewMemo returns a memo of up to so many bytes.
func NewMemo[K comparable](capacity uint64) *Memo[K] {
	return &Memo[K]{
		newTable(Spec[K, string]{Capacity: capacity, Weigh: func(text string) int { return overhead + len(text) }},
			nil),
	}
}

// Get returns a key's text, which it makes if it must.
func (m *Memo[K]) Get(key K, create func() (string, error)) (string, error) {
	if text, known := m.texts.get(key); known {
		return text, nil
	}
	text, err := create()
	if err != nil {
		return "", err
	}
	m.texts.setBrief(key, text)
	return text, nil
}
