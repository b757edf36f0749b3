// Package feature_test holds the promises that span every feature.
package feature_test

import (
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/core/audit"
)

func TestCheckFindsAndRepairsEveryCount(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	p := amy.Publish("Title")
	c := bob.Comment(p, "Nice")
	amy.Reply(c, "Thanks")
	amy.Follow(bob)
	for _, path := range []string{p.Path() + "/like", p.Path() + "/bookmark", c.Path() + "/like", "/users/amy/follow"} {
		bob.Put(path)
	}
	shown := func() string { return bob.Get(p.Path()).Body + bob.Get(c.Path()).Body }
	right := shown()

	for _, count := range []struct {
		table, column, id, name string
		actual                  int64
	}{
		{"members", "post_count", amy.ID, "posts of member", 1},
		{"members", "follower_count", amy.ID, "followers of member", 1},
		{"members", "following_count", amy.ID, "follows by member", 1},
		{"members", "like_count", amy.ID, "likes received by member", 1},
		{"posts", "like_count", p.ID, "likes of post", 1},
		{"posts", "bookmark_count", p.ID, "bookmarks of post", 1},
		{"posts", "comment_count", p.ID, "comments of post", 2},
		{"comments", "reply_count", c.ID, "replies to comment", 1},
		{"comments", "like_count", c.ID, "likes of comment", 1},
	} {
		for _, stored := range []int64{-3, 40} {
			site.Exec("UPDATE "+count.table+" SET "+count.column+" = $1 WHERE id = "+count.id, stored)
			if shown() == right {
				t.Errorf("%s: the damage does not show", count.name)
			}
			m := onlyMismatch(t, site)
			if m.Count != count.name || m.ID.String() != count.id || m.Stored != stored || m.Actual != count.actual {
				t.Errorf("%s: found %v", count.name, m)
			}
			if err := m.Repair(t.Context()); err != nil {
				t.Fatal(err)
			}
			apptest.Equal(t, "after repairing "+count.name, shown(), right)
		}
	}
}

func TestRepairKeepsWhatHappenedSinceTheCheck(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	liked, deleted := amy.Publish("Liked meanwhile"), amy.Publish("Deleted meanwhile")

	site.Exec("UPDATE posts SET like_count = 7 WHERE id = " + liked.ID)
	m := onlyMismatch(t, site)
	amy.Put(liked.Path() + "/like")
	apptest.Equal(t, "error", m.Repair(t.Context()), nil)
	apptest.Equal(t, "likes", amy.Read(liked).Counts.Likes, 1)

	site.Exec("UPDATE posts SET comment_count = 7 WHERE id = " + deleted.ID)
	m = onlyMismatch(t, site)
	amy.Delete(deleted.Path())
	apptest.Equal(t, "error for a post that is gone", m.Repair(t.Context()), nil)
}

func TestCheckRepairsTheTotalsOfClicksAndViews(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	l, p := amy.Shorten("https://example.com/"), amy.Publish("Title")
	site.Click(l)
	site.Visitor().WithHeader("User-Agent", apptest.Person).At("GET", p.URL, nil)
	shown := func() []int { return []int{amy.Stats(l).Clicks, amy.PostStats(p).Views} }
	apptest.Are(t, "clicks and views", shown(), 1, 1)

	damages := []string{
		"UPDATE links SET clicks = 9", "UPDATE link_totals SET clicks = 0", "UPDATE post_totals SET views = 0",
		"DELETE FROM link_totals", "DELETE FROM post_totals",
	}
	if !site.DB.Partitioned() { // there, the excess could be an archived quarter
		damages = append(damages, "UPDATE link_totals SET clicks = 9", "UPDATE post_totals SET views = 9")
	}
	for _, damage := range damages {
		site.Exec(damage)
		apptest.Equal(t, "error", onlyMismatch(t, site).Repair(t.Context()), nil)
		apptest.Are(t, "after "+damage, shown(), 1, 1)
	}
}

func onlyMismatch(t *testing.T, site *apptest.Site) audit.Mismatch {
	t.Helper()
	found, err := site.Checks.Run(t.Context())
	if len(found) != 1 || err != nil {
		t.Fatalf("found %v, %v, want one mismatch", found, err)
	}
	return found[0]
}
