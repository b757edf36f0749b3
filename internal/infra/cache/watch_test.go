package cache_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/db/dbtest"
)

// bubbleSite describes a database that a server and a command can both open.
func bubbleSite(t *testing.T) db.Options {
	clock := new(dbtest.Clock)
	clock.Advance(30 * 365 * 24 * time.Hour) // a bubble begins in 2000, before the first id
	return dbtest.Options(t, clock)
}

// watchFor watches for a while, by the bubble's clock.
func watchFor(t *testing.T, group *cache.Group, database *db.DB, d time.Duration) {
	t.Helper()
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(cache.WatchPeriod) {
		if err := group.Watch(t.Context(), database); err != nil {
			t.Fatal(err)
		}
	}
}

func TestATrackedValueLastsOnlyWhileNoChangeCanGoUnheard(t *testing.T) {
	if dbtest.OnPostgres() {
		t.Skip("only SQLite is watched")
	}
	const change = "INSERT INTO sections (slug, name_en, name_zh, position) VALUES ('new', 'New', '新', 99)"
	for name, c := range map[string]struct {
		untracked bool
		then      func(t *testing.T, g *cache.Group, ours *db.DB, site db.Options)
		want      int
	}{
		"its own process writes": {want: 1, then: func(t *testing.T, g *cache.Group, ours *db.DB, _ db.Options) {
			dbtest.Exec(t, ours, change)
			watchFor(t, g, ours, cache.WatchPeriod)
		}},
		"another process writes": {want: 10, then: func(t *testing.T, g *cache.Group, ours *db.DB, site db.Options) {
			dbtest.Exec(t, dbtest.Open(t, site), change)
			watchFor(t, g, ours, cache.WatchPeriod)
		}},
		"the watch stalls": {want: 10, then: func(*testing.T, *cache.Group, *db.DB, db.Options) { time.Sleep(cache.Freshness) }},
		"a minute passes": {want: 10, then: func(t *testing.T, g *cache.Group, ours *db.DB, _ db.Options) {
			watchFor(t, g, ours, cache.WatchedFor)
		}},
		"it is not tracked": {untracked: true, want: 10, then: func(*testing.T, *cache.Group, *db.DB, db.Options) {}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				site := bubbleSite(t)
				ours := dbtest.Open(t, site)
				s := newSource(t, cache.Spec[string, int]{Tracked: !c.untracked})
				watchFor(t, s.group, ours, cache.WatchPeriod)
				s.want(t, "a", 1)
				s.set("a", 10)
				watchFor(t, s.group, ours, cache.Freshness+cache.WatchPeriod)
				c.then(t, s.group, ours, site)
				s.want(t, "a", c.want)
			})
		})
	}
}

func TestAWatchedMemoryKeepsADigestUntilItIsForgotten(t *testing.T) {
	database, group, loads := dbtest.Open(t, dbtest.Options(t, new(dbtest.Clock))), cache.NewGroup(nil), 0
	digest := cache.NewDigest(group, "digests", func(*int) int { return 8 }, func(context.Context, id.ID) (*int, error) {
		loads++
		return new(loads), nil
	})
	want := func(when string, load int) {
		t.Helper()
		if got, err := digest.Near(t.Context(), 7); err != nil || (got == nil) != (load == 0) || got != nil && *got != load {
			t.Fatalf("%s: got %v, %v after %d loads; want load %d", when, got, err, loads, load)
		}
	}
	want("unwatched", 0)
	if err := group.Watch(t.Context(), database); err != nil {
		t.Fatal(err)
	}
	if dbtest.OnPostgres() {
		want("on PostgreSQL", 0)
		return
	}
	want("at first", 1)
	for i, outcome := range []error{errors.New("rolled back"), nil} {
		if err := database.Write(t.Context(), func(tx *db.Tx) error { digest.Forget(tx, 7); return outcome }); !errors.Is(err, outcome) {
			t.Fatal(err)
		}
		want("after a write", 1+i)
	}
}
