package post_test

import (
	"strconv"
	"testing"

	"plaza/internal/apptest"
)

func TestPinnedPostLeadsOnlyTheProfile(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	a, b, _ := amy.Publish("a"), amy.Publish("b"), amy.Publish("c")
	const profile = "/users/amy/posts?limit=1"

	amy.Put(a.Path() + "/pin")
	amy.Put(a.Path() + "/pin")
	apptest.Are(t, "profile", visitor.Titles(profile), "a", "c", "b")
	apptest.Are(t, "latest", visitor.Titles("/posts"), "c", "b", "a")

	amy.Put(b.Path() + "/pin")
	amy.Delete(a.Path() + "/pin")
	apptest.Are(t, "after pinning another", visitor.Titles(profile), "b", "c", "a")
	apptest.Are(t, "pinned", []bool{visitor.Read(a).Pinned, visitor.Read(b).Pinned}, false, true)

	amy.Edit(b, apptest.JSON{"visibility": "private"})
	apptest.Are(t, "with a private pin", visitor.Titles(profile), "c", "a")
	amy.Delete(b.Path() + "/pin")
	apptest.Are(t, "after unpinning", amy.Titles(profile), "c", "b", "a")
}

func TestConcurrentPinsAllSucceedAndLeaveOne(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	posts := make([]apptest.Post, 6)
	for i := range posts {
		posts[i] = amy.Publish(strconv.Itoa(i))
	}
	for range 3 {
		apptest.Together(len(posts), func(i int) { amy.Put(posts[i].Path() + "/pin") })
		pinned := apptest.Pluck(apptest.All[apptest.Post](amy, "/users/amy/posts"), func(p apptest.Post) bool {
			return p.Pinned
		})
		apptest.Are(t, "pinned", pinned, true, false, false, false, false, false)
	}
}

func TestDeleteErasesTheTextAtOnceAndTheRestInTheBackground(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers) // the background waits for Drain
	amy, bob := site.Member("amy"), site.Member("bob")
	kept, gone := amy.Publish("kept"), amy.Publish("gone", apptest.JSON{"tags": []string{"go"}})
	for _, p := range []apptest.Post{kept, gone} {
		bob.Put(p.Path() + "/like")
		bob.Put(p.Path() + "/bookmark")
		amy.Put(bob.Comment(p, "Nice").Path() + "/like")
		amy.Put(p.Path() + "/pin")
	}
	// More than one batch of the erasure.
	site.Exec(`
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
		INSERT INTO comments (id, post_id, parent_id, author_id, depth, created_at, body, html)
		SELECT n.i, p.id, 0, p.author_id, 0, 1, 'x', 'x' FROM n, posts p WHERE p.pinned`)
	rows := func() []int {
		return apptest.Pluck([]string{"post_texts", "post_tags", "reactions", "comments", "comment_likes"},
			func(table string) int { return site.Rows(table) })
	}

	amy.Delete(gone.Path())
	amy.Do("DELETE", gone.Path(), nil).Problem(404, "not_found")
	apptest.Equal(t, "counts", amy.Me().Counts, apptest.UserCounts{Posts: 1, Likes: 1})
	apptest.Are(t, "profile", amy.Titles("/users/amy/posts"), "kept")
	apptest.Are(t, "rows at once", rows(), 1, 0, 4, 1202, 2)

	site.Restart()
	site.Drain()
	apptest.Are(t, "rows later", rows(), 1, 0, 2, 1, 1)
}

func TestConcurrentActionsOnAPostBeingDeletedLeaveNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, crowd := site.Member("amy"), site.Crowd(12)
	for range 5 {
		p := amy.Publish("Title", apptest.JSON{"tags": []string{"go"}})
		tally := apptest.Race(len(crowd), func(i int) *apptest.Response {
			switch {
			case i == 4 || i == 5:
				return amy.Do("DELETE", p.Path(), nil)
			case i == 6:
				return amy.Do("PATCH", p.Path(), apptest.JSON{"title": "Edited"})
			case i%2 == 0:
				return crowd[i].Do("PUT", p.Path()+"/like", nil)
			}
			return crowd[i].Do("POST", p.Path()+"/comments", apptest.JSON{"body": "Nice"})
		})
		if tally[204] != 1 || tally[200]+tally[201]+tally[404] != len(crowd)-1 {
			t.Errorf("answers: %v, want one deletion, and otherwise success or 404", tally)
		}
	}
	site.Drain()
	apptest.Equal(t, "counts", amy.Me().Counts, apptest.UserCounts{})
	for _, table := range []string{"post_texts", "post_tags", "reactions", "comments"} {
		apptest.Equal(t, table, site.Rows(table), 0)
	}
}
