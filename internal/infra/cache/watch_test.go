package cache_test

import (
	"testing"
	"testing/synctest"
	"time"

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
		"the watch stalls": {
			want: 10, then: func(*testing.T, *cache.Group, *db.DB, db.Options) { time.Sleep(cache.Freshness) },
		},
		"a minute passes": {want: 10, then: func(t *testing.T, g *cache.Group, ours *db.DB, _ db.Options) {
			watchFor(t, g, ours, cache.WatchedFor)
		}},
		"it is not tracked": {untracked: true, want: 10, then: func(*testing.T, *cache.Group, *db.DB, db.Options) {}},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				site := bubbleSite(t)
				ours := dbtest.Open(t, site)
				s := newSource(cache.Spec[string, int]{Tracked: !c.untracked})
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

func TestATrackedValueLastsOnceSQLiteIsWatched(t *testing.T) {
	database, group := dbtest.Open(t, dbtest.Options(t, new(dbtest.Clock))), cache.NewGroup(nil)
	tracked, other := cache.New(group, cache.Spec[int, int]{Tracked: true}), cache.New(group, cache.Spec[int, int]{})
	if tracked.Lasts() {
		t.Error("it lasts unwatched")
	}
	if err := group.Watch(t.Context(), database); err != nil {
		t.Fatal(err)
	}
	if tracked.Lasts() == dbtest.OnPostgres() || other.Lasts() {
		t.Errorf("once watched, the tracked one lasts: %t; the other: %t", tracked.Lasts(), other.Lasts())
	}
}
