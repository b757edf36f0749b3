package post_test

import (
	"testing"
	"time"

	"plaza/internal/apptest"
)

// A digest holds a member's latest 500 marks of each kind, and SQL answers for older posts.
func TestMarksBeyondTheLatestFiveHundredStillShow(t *testing.T) {
	t.Parallel()
	for kind, marked := range map[string]func(apptest.Post) bool{
		"like":     func(p apptest.Post) bool { return p.Viewer.Liked },
		"bookmark": func(p apptest.Post) bool { return p.Viewer.Bookmarked },
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			site := apptest.Start(t)
			amy, bob := site.Member("amy"), site.Member("bob")
			old, passed := amy.Publish("Old"), amy.Publish("Passed over")
			bob.Put(old.Path() + "/" + kind)
			site.Exec(`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 500)
				INSERT INTO posts (id, author_id, kind, state, visibility, section, comments_closed, published_at,
					updated_at)
				SELECT n.i, p.author_id, p.kind, 'deleted', p.visibility, p.section, FALSE, 0, 0 FROM n,
					posts p WHERE p.id = CAST($1 AS BIGINT)`, old.ID)
			site.Exec(`INSERT INTO reactions (post_id, member_id, kind, created_at)
				SELECT p.id, r.member_id, r.kind, r.created_at + p.id FROM posts p, reactions r WHERE p.id <= 500`)
			site.Clock.Advance(11 * time.Minute)
			fresh, unmarked := amy.Publish("Fresh"), amy.Publish("Unmarked")
			bob.Put(fresh.Path() + "/" + kind)

			site.AwaitEpoch()
			apptest.Are(t, "a list", apptest.Pluck(apptest.All[apptest.Post](bob, "/posts"), marked), false,
				true, false, true)
			site.Caches.Flush()
			site.AwaitEpoch()
			singly := apptest.Pluck([]apptest.Post{unmarked, fresh, passed, old}, func(p apptest.Post) bool {
				return marked(bob.Read(p))
			})
			apptest.Are(t, "single posts", singly, false, true, false, true)
			site.Exec(`DELETE FROM reactions WHERE post_id <= 500`)
		})
	}
}
