package cache

import (
	"sync"
	"time"
)

// brief is the table of a mutable cache. Its entries live a minute at most, too short for
// it to matter which are evicted, so it spares a page's hundreds of reads otter's bookkeeping.
type brief[K comparable, V any] struct {
	capacity uint64
	weigh    func(value V, found bool) uint64
	made     time.Time
	watch    *watch // of a tracked cache

	mu      sync.RWMutex
	entries map[K]briefEntry[V]
	weight  uint64
	swept   time.Duration // since made
}

type briefEntry[V any] struct {
	value  V
	born   time.Duration // since made
	weight uint64
}

func newBrief[K comparable, V any](capacity uint64, weigh func(value V, found bool) uint64) *brief[K, V] {
	return &brief[K, V]{capacity: capacity, weigh: weigh, made: time.Now(), entries: map[K]briefEntry[V]{}}
}

// oldest returns the time of birth from which entries are trusted.
func (t *brief[K, V]) oldest() time.Duration {
	if t.watch != nil && t.watch.vouches() {
		return time.Since(t.made) - WatchedFor
	}
	return time.Since(t.made) - Freshness
}

func (t *brief[K, V]) Get(key K) (value V, known bool) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	if e, has := t.entries[key]; has && e.born > t.oldest() {
		return e.value, true
	}
	return value, false
}

func (t *brief[K, V]) Find(keys []K, values []V) (missing []int) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	oldest := t.oldest()
	for i, key := range keys {
		if e, has := t.entries[key]; has && e.born > oldest {
			values[i] = e.value
		} else {
			missing = append(missing, i)
		}
	}
	return missing
}

func (t *brief[K, V]) Set(key K, value V, found bool) {
	weight := t.weigh(value, found)
	t.mu.Lock()
	defer t.mu.Unlock()
	now := time.Since(t.made)
	if t.delete(key); weight > t.capacity {
		return
	}
	if full := t.weight+weight > t.capacity; full || now > t.swept+Freshness {
		t.sweep(now)
		// An eighth more than is needed goes, so that many entries share the cost of a sweep.
		for victim := range t.entries {
			if !full || t.weight <= (t.capacity-weight)/8*7 {
				break
			}
			t.delete(victim)
		}
	}
	t.entries[key] = briefEntry[V]{value: value, born: now, weight: weight}
	t.weight += weight
}

func (t *brief[K, V]) sweep(now time.Duration) {
	t.swept = now
	oldest := t.oldest()
	for key, e := range t.entries {
		if e.born <= oldest {
			t.delete(key)
		}
	}
}

func (t *brief[K, V]) delete(key K) {
	t.weight -= t.entries[key].weight
	delete(t.entries, key)
}

func (t *brief[K, V]) Remove(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.delete(key)
}

func (t *brief[K, V]) Clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.entries, t.weight = map[K]briefEntry[V]{}, 0
}

func (t *brief[K, V]) Len() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.entries)
}

func (*brief[K, V]) Stop() {}
