package main

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// headroom is the garbage that a heap may gather between collections, unless half
// of what is live is more. Go's default lets full caches cost twice their size, though
// they are mostly text, which a collection need not read.
const headroom = 24 << 20

func gcPercent(live uint64) int { return int(min(100, max(50, 100*headroom/max(live, 1)))) }

// softLimit keeps garbage from taking the process past 400 MB. The program's file and SQLite's caches come on top.
const softLimit = 280 << 20

// memoryLimit gives way to a site that really holds more, where a fixed limit would keep the collector busy.
func memoryLimit(live uint64) int64 {
	beyond := max(live, softLimit) - softLimit
	return int64(max(softLimit, live+headroom+beyond/2))
}

// tuneCollector keeps to headroom and softLimit until ctx ends, unless the operator has set GOGC or GOMEMLIMIT.
func tuneCollector(ctx context.Context) {
	ownPercent, ownLimit := os.Getenv("GOGC") == "", os.Getenv("GOMEMLIMIT") == ""
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	var limit int64
	for tick, percent := time.Tick(time.Second/4), 100; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		metrics.Read(live)
		if wanted := gcPercent(live[0].Value.Uint64()); ownPercent && wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
		// Stacks count toward the limit too.
		wanted := memoryLimit(live[0].Value.Uint64() + live[1].Value.Uint64())
		if ownLimit && wanted != limit {
			limit = wanted
			debug.SetMemoryLimit(limit)
		}
	}
}
