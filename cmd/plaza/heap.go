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

// paceCollections keeps to headroom until ctx ends, unless the operator has set GOGC.
func paceCollections(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	for tick, percent := time.Tick(time.Second/4), 100; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		metrics.Read(live)
		if wanted := gcPercent(live[0].Value.Uint64()); wanted != percent {
			percent = wanted
			debug.SetGCPercent(percent)
		}
	}
}
