package feed_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/feed"
)

const hot = "/posts?sort=hot"

type hotTag struct {
	Name  string  `json:"name"`
	Posts int     `json:"posts"`
	Score float64 `json:"score"`
}

func hotTags(c *apptest.Client) []string {
	return apptest.Pluck(apptest.All[hotTag](c, "/tags/hot?limit=2"), func(t hotTag) string {
		return fmt.Sprintf("%s %d %.1f", t.Name, t.Posts, math.Round(t.Score*10)/10)
	})
}

func TestTheScoreWeighsReactionsAndHalvesEachDay(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	yesterday := amy.Publish("yesterday", tagged("e"))
	bob.Put(yesterday.Path() + "/like")
	bob.Put(yesterday.Path() + "/bookmark")
	site.Clock.Advance(feed.HalfLife)
	amy, bob = amy.SignIn(), bob.SignIn()
	bob.Put(amy.Publish("bookmarked", tagged("d")).Path() + "/bookmark")
	commented := amy.Publish("commented", tagged("c"), apptest.JSON{"section": "tech"})
	for range 5 {
		bob.Comment(commented, "Saying it again makes it no hotter")
	}
	liked := amy.Publish("liked", tagged("b"), apptest.JSON{"section": "tech"})
	bob.Put(liked.Path() + "/like")
	amy.Publish("plain", tagged("a"))
	settle(site)

	visitor := site.Visitor()
	apptest.Are(t, "posts", visitor.Titles(hot+"&limit=2"), "bookmarked", "commented", "yesterday", "liked", "plain")
	apptest.Are(t, "tags", hotTags(visitor), "d 1 4.0", "c 1 3.0", "e 1 2.5", "b 1 2.0", "a 1 1.0")
	apptest.Are(t, "a section", visitor.Titles(hot+"&section=tech"), "commented", "liked")
	apptest.Are(t, "a tag", visitor.Titles(hot+"&tag=B"), "liked")
	apptest.Are(t, "videos", visitor.Titles(hot+"&kind=video"))

	bob.Delete(liked.Path() + "/like")
	amy.Edit(liked, apptest.JSON{"section": "life"})
	settle(site)
	apptest.Are(t, "after an unlike", visitor.Titles(hot)[3:], "plain", "liked")
	apptest.Are(t, "its new section", visitor.Titles(hot+"&section=life"), "liked")
}

func TestHotTagsMatchExactlyAndCountOnlyPublicPosts(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	apptest.Are(t, "tags of an empty site", hotTags(amy))
	amy.Publish("1", tagged("Go", "算法"))
	second := amy.Publish("2", tagged("go", "算法"))
	amy.Publish("3", tagged("ＧＯ", "算法总结"))
	for _, hidden := range []apptest.JSON{
		{"visibility": "unlisted"}, {"visibility": "followers"}, {"visibility": "private"}, {"draft": true},
	} {
		amy.Publish("hidden", tagged("Go", "secret"), hidden)
	}
	settle(site)
	apptest.Are(t, "tags", hotTags(amy), "Go 3 3.0", "算法 2 2.0", "算法总结 1 1.0")

	amy.Edit(second, apptest.JSON{"visibility": "private"})
	amy.Delete(apptest.All[apptest.Post](amy, "/posts?tag=算法总结")[0].Path())
	settle(site)
	apptest.Are(t, "tags", hotTags(amy), "Go 1 1.0", "算法 1 1.0")

	site.Clock.Advance(10 * 365 * day)
	amy.SignIn().Publish("ten years on", tagged("new"))
	settle(site)
	apptest.Are(t, "tags", hotTags(site.Visitor()), "new 1 1.0", "Go 1 0.0", "算法 1 0.0")
}

func TestRankingTouchesOnlyWhatChangedAndForgetsOldRanks(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	var p apptest.Post
	for range 5 {
		p = amy.Publish("post")
	}
	settle(site)
	before := site.Clock.Now().UnixMilli()
	site.Clock.Advance(time.Minute)
	settle(site)
	apptest.Equal(t, "ranks changed by time alone", site.Rows("hot_posts WHERE since > $1", before), 0)
	amy.Put(p.Path() + "/like")
	settle(site)
	apptest.Equal(t, "ranks changed by a like", site.Rows("hot_posts WHERE since > $1", before), 1)
	apptest.Equal(t, "old ranks", site.Rows("hot_history"), 1)

	site.Clock.Advance(feed.ListingLife + time.Minute)
	site.Drain()
	apptest.Equal(t, "old ranks", site.Rows("hot_history"), 0)
}
