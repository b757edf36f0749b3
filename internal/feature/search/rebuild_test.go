package search_test

import (
	"fmt"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/search"
	"plaza/internal/importer/source"
	"plaza/internal/infra/db"
	"plaza/internal/infra/index"
)

// indexed counts the posts under a term in the index itself, where no later check can hide a stale one.
func indexed(t *testing.T, site *apptest.Site, term string) int {
	t.Helper()
	counted, err := site.Index.Count(t.Context(), index.Posts, []string{term}, 10_000)
	if err != nil {
		t.Fatal(err)
	}
	return counted[0].Docs
}

func TestOnlyPublicPostsAreIndexedWhateverEventsAreReplayed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	all := []apptest.Post{amy.Publish("tent", apptest.JSON{"draft": true}), amy.Publish("tent")}
	for _, visibility := range []string{"public", "unlisted", "followers", "private"} {
		all = append(all, amy.Publish("tent", apptest.JSON{"visibility": visibility}))
	}
	site.Drain()
	apptest.Equal(t, "at first", indexed(t, site, "tent"), 2)
	amy.Delete(all[1].Path())
	site.Drain()

	err := site.DB.Write(t.Context(), func(tx *db.Tx) error {
		for _, p := range all {
			if err := site.Outbox.Emit(t.Context(), tx, event.PostPublished{Post: id.OrNone(p.ID)}); err != nil {
				return err
			}
		}
		return nil
	})
	apptest.Equal(t, "replay", err, nil)
	site.Drain()
	apptest.Equal(t, "after the replay", indexed(t, site, "tent"), 1)

	amy.Edit(all[0], apptest.JSON{"draft": false})
	amy.Edit(all[5], apptest.JSON{"visibility": "public"})
	site.Drain()
	apptest.Equal(t, "once published", len(amy.Titles(posts("tent"))), 3)
}

func TestConcurrentEditsAndRebuildsLeaveTheIndexCurrent(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	const editors, rebuilders, edits = 4, 2, 8
	amy.Publish("untouched")
	site.Drain()
	apptest.Together(editors+rebuilders, func(i int) {
		if i < rebuilders {
			for range edits {
				apptest.Equal(t, "rebuild", site.Search.Rebuild(t.Context(), func(int) {}), nil)
			}
			return
		}
		p := amy.Publish("stale")
		for n := range edits {
			amy.Edit(p, apptest.JSON{"title": fmt.Sprint("stale ", n)})
			apptest.Are(t, "meanwhile", amy.Titles(posts("untouched")), "untouched")
		}
		amy.Edit(p, apptest.JSON{"title": "final"})
	})
	site.Drain()
	apptest.Equal(t, "stale", indexed(t, site, "stale"), 0)
	apptest.Equal(t, "final", indexed(t, site, "final"), editors)
}

func TestRebuildFindsWhatTheIndexNeverHeardOf(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t), apptest.WithoutWorkers)
	amy := site.Member("amy")
	amy.Publish("tent")
	site.Exec("DELETE FROM outbox")
	apptest.Are(t, "before", amy.Titles(posts("tent")))

	done := 0
	apptest.Equal(t, "rebuild", site.Search.Rebuild(t.Context(), func(n int) { done += n }), nil)
	total, err := site.Search.Total(t.Context())
	if done != 2 || total != 2 || err != nil {
		t.Errorf("progress reached %d of %d, %v", done, total, err)
	}
	apptest.Are(t, "posts", amy.Titles(posts("tent")), "tent")
	apptest.Are(t, "people", amy.Usernames(people("am")), "amy")
}

func TestAnOldPostIsFoundAmongMoreMatchesThanAreRanked(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy := site.Member("amy")
	amy.Publish("All about tents", body("the zeppelin"))
	var batch []source.Entry
	for i := range search.MaxResults + 100 {
		batch = append(batch, apptest.Entry(fmt.Sprint(i), "the tent"))
	}
	amy.Import(batch...)
	site.Drain()

	found := amy.Titles(posts("tent") + "&limit=100")
	apptest.Equal(t, "results", len(found), search.MaxResults)
	apptest.Are(t, "by its title", found[:min(1, len(found))], "All about tents")
	apptest.Are(t, "by a question's rare word", amy.Titles(posts("where is the zeppelin")), "All about tents")
}
