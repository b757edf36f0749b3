package cache

import (
	"time"

	"github.com/maypok86/otter/v2"
)

// table is otter without type parameters. Were otter's types part of a Cache's,
// every package that can reach a cache would compile all of otter again for
// each key and value type, which takes half a minute a package.
type table interface {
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

func newTable(capacity uint64, immutable bool, weigh func(any) int) table {
	opts := &otter.Options[any, entry]{
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[any, entry]) time.Duration {
			if immutable && e.Value.found {
				return immutableFor
			}
			return Freshness
		}),
	}
	if weigh == nil {
		opts.MaximumSize = int(capacity)
		return otter.Must(opts)
	}
	const overhead = 128
	opts.MaximumWeight = capacity
	opts.Weigher = func(_ any, e entry) uint32 {
		if !e.found {
			return overhead
		}
		return uint32(overhead + weigh(e.value))
	}
	return otter.Must(opts)
}
