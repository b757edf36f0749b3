package cache

import (
	"context"
	"sync/atomic"
	"time"

	"plaza/internal/infra/db"
)

const (
	// WatchPeriod is how often a server should call Watch.
	WatchPeriod = time.Second
	// WatchedFor is how long a tracked entry is trusted while no other process writes.
	WatchedFor = time.Minute
)

// watch is what a group knows of the writes that it cannot hear.
type watch struct {
	version int64                     // of others' writes
	until   atomic.Pointer[time.Time] // when the last check gets too old to rely on
}

// Watch empties the memory if another process has written to the database. For as long as it is
// called in time, no invalidation can be lost for more than Freshness, and so tracked entries last
// longer. Only SQLite tells of others' writes. Calls must not overlap.
func (g *Group) Watch(ctx context.Context, database *db.DB) error {
	if g.redis != nil {
		return nil
	}
	until := time.Now().Add(Freshness)
	version, known, err := database.OthersVersion(ctx)
	if !known || err != nil {
		return err
	}
	if version != g.watch.version {
		g.watch.version = version
		g.flushMutable()
	}
	g.watch.until.Store(&until)
	return nil
}

func (w *watch) isCurrent() bool {
	until := w.until.Load()
	return until != nil && time.Until(*until) > 0
}
