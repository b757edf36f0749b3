package cache

import (
	"context"
	"fmt"
	"runtime/debug"
)

// flight is one load, which every reader who misses its keys waits for.
//
// Dropping a key takes it out of the cache's flights, so that nobody joins the
// load any more and its result is not cached. Those already waiting still get that
// result, since they asked before the write was acknowledged. Loading again
// instead would never end while the key changes faster than it loads.
type flight[K comparable, V any] struct {
	keys   []K
	done   chan struct{}
	values map[K]V
	err    error
}

// fill sets values[i] for each i in missing.
func (c *cache[K, V]) fill(ctx context.Context, keys []K, values []V, missing []int) error {
	own := &flight[K, V]{done: make(chan struct{})}
	awaited := make([]*flight[K, V], len(keys))

	c.mu.Lock()
	for _, i := range missing {
		key := keys[i]
		if f := c.flights[key]; f != nil {
			awaited[i] = f
		} else if value, cached := c.entries.get(key); cached {
			values[i] = value
		} else {
			awaited[i], c.flights[key], own.keys = own, own, append(own.keys, key)
		}
	}
	c.mu.Unlock()

	// Loading before waiting keeps two readers from waiting for each other.
	if len(own.keys) > 0 {
		own.values, own.err = c.fetch(ctx, own.keys)
		c.store(own)
	}
	for i, f := range awaited {
		if f == nil {
			continue
		}
		if f != own {
			select {
			case <-f.done:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if f.err != nil {
			return f.err
		}
		values[i] = f.values[keys[i]]
	}
	return nil
}

// fetch outlives the caller that started it, and returns even after a panic,
// since others may be waiting.
func (c *cache[K, V]) fetch(ctx context.Context, keys []K) (values map[K]V, err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic loading the %s cache: %v\n%s", c.name, v, debug.Stack())
		}
	}()
	c.stats.loads.Add(uint64(len(keys)))
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), loadTimeout)
	defer cancel()
	return c.load(ctx, keys)
}

// store caches the keys that were not invalidated during the load, and wakes the readers.
func (c *cache[K, V]) store(f *flight[K, V]) {
	defer close(f.done)
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range f.keys {
		if c.flights[key] != f {
			continue
		}
		delete(c.flights, key)
		if f.err == nil {
			value, found := f.values[key]
			c.entries.set(key, value, found)
		}
	}
}
