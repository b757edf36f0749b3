package feed_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/feed"
)

const (
	forYou = "/feed/for-you"
	day    = 24 * time.Hour
)

type item struct {
	apptest.Post

	Reason struct {
		Kind string        `json:"kind"`
		User *apptest.User `json:"user"`
		Tag  string        `json:"tag"`
	} `json:"reason"`
}

func (i item) String() string            { return i.Reason.Kind + " " + i.Title }
func idOf(p apptest.Post) string         { return p.ID }
func tagged(tags ...string) apptest.JSON { return apptest.JSON{"tags": tags} }

// settle lets the events be handled, and then the ranking run.
func settle(site *apptest.Site) {
	site.Drain()
	site.Clock.Advance(feed.RankingPeriod)
	site.Drain()
}

func whole(c *apptest.Client) []string {
	return apptest.Pluck(apptest.All[item](c, forYou), item.String)
}

// personal returns the part of a feed that is not there for being hot.
func personal(c *apptest.Client) []string {
	items := apptest.All[item](c, forYou+"?limit=100")
	return apptest.Pluck(slices.DeleteFunc(items, func(i item) bool { return i.Reason.Kind == "hot" }), item.String)
}

func TestForYouComesInTheOrderOfItsReasons(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, others := site.Member("amy"), site.Member("bob"), site.Crowd(6)
	amy.Follow(bob)
	own := bob.Publish("bob's", tagged("Go"))
	liked, both, discussed := others[0].Publish("liked", tagged("Go")), others[1].Publish(
		"both"), others[2].Publish("discussed")
	read := others[3].Publish("read", tagged("go", "摄影"))
	popular := others[4].Publish("popular")
	others[5].Publish("quiet")
	for _, p := range []apptest.Post{own, liked, both} {
		site.Clock.Advance(time.Second)
		bob.Put(p.Path() + "/like")
	}
	bob.Comment(both, "!")
	bob.Comment(discussed, "?")
	others[0].Put(popular.Path() + "/like")
	amy.Read(read)
	settle(site)

	apptest.Are(t, "feed", whole(amy),
		"followed_author bob's", "followed_liked both", "followed_liked liked", "followed_commented discussed",
		"tag read", "hot popular", "hot quiet")
	items := apptest.All[item](amy, forYou+"?limit=1")
	apptest.Equal(t, "who liked", items[1].Reason.User.Username, "bob")
	apptest.Equal(t, "who commented", items[3].Reason.User.Username, "bob")
	apptest.Equal(t, "which tag", items[4].Reason.Tag, "Go")

	site.Clock.Advance(feed.Recent + time.Minute)
	amy = amy.SignIn()
	apptest.Are(t, "personal posts, two weeks on", personal(amy))
	apptest.Equal(t, "posts, two weeks on", len(whole(amy)), 7)
}

func TestANewcomerGetsHotPostsAndPeopleToFollow(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, cat, dan := site.Member("amy"), site.Member("bob"), site.Member("cat"), site.Member("dan")
	apptest.Are(t, "feed of an empty site", whole(amy))
	cat.Put(bob.Publish("liked").Path() + "/like")
	cat.Publish("plain")
	dan.Publish("secret", apptest.JSON{"visibility": "private"})
	settle(site)
	apptest.Are(t, "feed", whole(amy), "hot liked", "hot plain")
	apptest.Are(t, "people", amy.Usernames("/feed/people"), "bob", "cat")
	apptest.Are(t, "people for bob", bob.Usernames("/feed/people"), "cat")
	apptest.Contains(t, amy.Browser().Get("/").Body, "Make this page yours", true)

	amy.Follow(bob)
	cat.Block(amy)
	apptest.Are(t, "people", amy.Usernames("/feed/people"))
}

func TestNoAuthorFloodsAPageWhileOthersHavePosts(t *testing.T) {
	t.Parallel()
	for _, followed := range []bool{true, false} {
		site := apptest.Start(t)
		amy, loud := site.Member("amy"), site.Member("loud")
		for _, quiet := range site.Crowd(20) {
			quiet.Publish("quiet")
			quiet.Publish("quiet")
		}
		for range 260 {
			loud.Publish("loud")
		}
		if followed {
			amy.Follow(loud)
		}
		settle(site)

		first := apptest.Page[item](amy, forYou, nil)
		for _, page := range []apptest.List[item]{first, apptest.Page[item](amy, forYou, first.Next)} {
			apptest.Equal(t, "posts on the page", len(page.Items), 20)
			apptest.Equal(t, "loud ones",
				len(slices.DeleteFunc(page.Items, func(i item) bool { return i.Title != "loud" })), 3)
		}
		all := apptest.Pluck(apptest.All[apptest.Post](amy, forYou), idOf)
		apptest.Equal(t, "posts in all", len(all), 300)
		apptest.Equal(t, "distinct posts", len(slices.Compact(slices.Sorted(slices.Values(all)))), 300)
	}
}

func TestAProlificFriendCrowdsOutNoOtherAndTheLongestCursorWorks(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, loud, quiet, stranger := site.Member("amy"), site.Member("loud"), site.Member("quiet"), site.Member("stranger")
	amy.Follow(loud)
	amy.Follow(quiet)
	quiet.Publish("quiet")
	for i := range 230 {
		if i == 120 {
			site.Clock.Advance(time.Minute)
		}
		p := stranger.Publish("stranger's", tagged("tag"))
		switch {
		case i < 120:
			loud.Publish("loud")
		case i < 150:
			loud.Put(p.Path() + "/like")
		case i < 180:
			loud.Comment(p, "!")
			amy.Read(p)
		}
	}
	settle(site)

	items := apptest.All[item](amy, forYou)
	reasons := map[string]int{}
	for _, i := range items {
		reasons[i.Reason.Kind]++
	}
	apptest.Equal(t, "reasons", reasons, map[string]int{
		"followed_author": 100, "followed_liked": 30, "followed_commented": 30, "tag": 40, "hot": 151,
	})
	apptest.Equal(t, "the quiet friend is on page 1",
		slices.Contains(apptest.Pluck(items[:20], item.String), "followed_author quiet"), true)
}

func TestHiddenPostsTakeNoPlaceFromShownOnes(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Follow(bob)
	bob.Publish("open")
	for range feed.MaxFollowed + 1 {
		bob.Publish("diary", apptest.JSON{"visibility": "private"})
	}
	settle(site)
	apptest.Are(t, "feed", whole(amy), "followed_author open")
}

// Authors of very different output, at page sizes that put them off in many ways.
func TestEveryPostComesOnceWhateverThePageSize(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, crowd, random := site.Member("amy"), site.Crowd(9), rand.New(rand.NewPCG(3, 3))
	amy.Follow(crowd[1])
	amy.Block(crowd[2])
	var want []string
	for range 150 {
		author := crowd[random.IntN(1+random.IntN(len(crowd)))]
		if p := author.Publish("post"); author != crowd[2] {
			want = append(want, p.ID)
		}
	}
	settle(site)
	for _, size := range []int{1, 2, 3, 5, 7, 13, 20, 50, 100} {
		got := apptest.Pluck(apptest.All[apptest.Post](amy, fmt.Sprint(forYou, "?limit=", size)), idOf)
		apptest.Are(t, fmt.Sprint("pages of ", size), slices.Sorted(slices.Values(got)), want...)
	}
}

// Two tabs page through the feed while everything that shapes it changes.
func TestPagingHasNoRepeatAndNoGapWhateverHappensMeanwhile(t *testing.T) {
	t.Parallel()
	for _, path := range []string{forYou, "/posts?sort=hot", "/posts?sort=hot&tag=all"} {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			site := apptest.Start(t)
			amy, crowd, random := site.Member("amy"), site.Crowd(6), rand.New(rand.NewPCG(7, 7))
			var posts []apptest.Post
			publish := func() {
				posts = append(posts,
					crowd[random.IntN(len(crowd))].Publish("post", tagged("all", "t"+strconv.Itoa(random.IntN(30)))))
			}
			stir := func() {
				for range 6 {
					someone, p := crowd[random.IntN(len(crowd))], posts[random.IntN(len(posts))]
					someone.Do([]string{http.MethodPut, http.MethodPut, http.MethodDelete}[random.IntN(3)],
						p.Path()+"/like", nil).Want(200)
				}
				amy.Read(posts[random.IntN(len(posts))])
				amy.Do([]string{http.MethodPut, http.MethodDelete}[random.IntN(2)],
					crowd[random.IntN(3)].Path()+"/follow", nil).Want(204)
				crowd[0].Comment(posts[random.IntN(len(posts))], "!")
				publish()
				settle(site)
			}
			for range 50 {
				publish()
			}

			var tabs [2]struct {
				want, got []string
				page      apptest.List[apptest.Post]
			}
			path += map[bool]string{true: "?", false: "&"}[path == forYou] + "limit=7"
			for i := range tabs {
				stir()
				tabs[i].want = apptest.Pluck(apptest.All[apptest.Post](amy, path), idOf)
				tabs[i].page = apptest.Page[apptest.Post](amy, path, nil)
				tabs[i].got = apptest.Pluck(tabs[i].page.Items, idOf)
				apptest.Equal(t, "posts", len(tabs[i].want), len(posts))
			}
			for turn := 0; tabs[0].page.Next != nil || tabs[1].page.Next != nil; turn++ {
				if stir(); turn == 5 {
					site.Restart()
				}
				if tab := &tabs[turn%2]; tab.page.Next != nil {
					tab.page = apptest.Page[apptest.Post](amy, path, tab.page.Next)
					tab.got = append(tab.got, apptest.Pluck(tab.page.Items, idOf)...)
				}
			}
			for i, tab := range tabs {
				apptest.Are(t, fmt.Sprint("tab ", i), tab.got, tab.want...)
			}
			if slices.Equal(tabs[0].want[:20], apptest.Pluck(apptest.All[apptest.Post](amy, path), idOf)[:20]) {
				t.Error("nothing changed meanwhile, so this proved nothing")
			}
		})
	}
}

func TestALaterPageDropsWhatWasHiddenAndTakesNoOtherCursor(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Follow(bob)
	older := bob.Publish("older")
	bob.Publish("newer")
	settle(site)
	next := apptest.Page[item](amy, forYou+"?limit=1", nil).Next
	bob.Edit(older, apptest.JSON{"visibility": "private"})
	apptest.Equal(t, "second page", apptest.Page[item](amy, forYou, next), apptest.List[item]{Items: []item{}})
	bob.Get(forYou+"?cursor="+*next).Problem(422, "invalid_cursor")
	amy.Get(forYou+"?cursor=forged").Problem(422, "invalid_cursor")
}

func TestReadingHistoryShapesTheFeedUntilClearedOrSwitchedOff(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	camping, own := bob.Publish("camping", tagged("露营")), amy.Publish("own", tagged("mine"))
	settle(site)
	amy.Read(own)
	apptest.Are(t, "after reading her own", personal(amy))

	amy.Browser().Get("/p/" + camping.ID).Want(200)
	apptest.Are(t, "at once", personal(amy), "tag camping")
	apptest.Are(t, "someone else's", personal(bob))
	site.Restart()
	apptest.Are(t, "after a restart", personal(amy), "tag camping")
	apptest.Contains(t, amy.Exported("feed-settings.json"), `[{"read_at":"20`, true)

	amy.Read(camping)
	amy.Delete("/me/history")
	site.Restart()
	apptest.Are(t, "after clearing", personal(amy))

	keep := func(on bool) {
		amy.Do(http.MethodPatch, "/me/feed-settings", apptest.JSON{"keep_history": on}).Want(200)
	}
	amy.Read(camping)
	keep(false)
	amy.Read(camping)
	apptest.Are(t, "while off", personal(amy))
	site.Restart()
	apptest.Equal(t, "stored histories", site.Rows("readers WHERE interests LIKE '%露营%'"), 0)
	amy.Read(camping)
	keep(true)
	apptest.Are(t, "after switching it on again", personal(amy))
	amy.Read(camping)
	apptest.Contains(t, amy.Get("/me/history").Body, "露营", true)
}

func TestConcurrentSavesDoNotBringBackAClearedHistory(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := site.Member("bob").Publish("post", tagged("secret"))
	for range 20 {
		amy.Read(p)
		apptest.Together(2, func(i int) {
			if i == 0 {
				amy.Delete("/me/history")
			} else if err := site.Feeds.SaveHistory(t.Context()); err != nil {
				t.Error(err)
			}
		})
		apptest.Contains(t, amy.Get("/me/history").Body, "secret", false)
	}
}

func TestALateSaveDoesNotBringBackADeletedMembersHistory(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, published := site.Member("amy"), site.Member("bob").Publish("post", tagged("secret"))
	viewer := access.Viewer{ID: id.OrNone(amy.ID)}
	p, err := site.Posts.Get(t.Context(), viewer, id.OrNone(published.ID))
	if err != nil {
		t.Fatal(err)
	}
	amy.Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password}).Want(204)
	site.Drain()
	site.Feeds.Opened(viewer, p) // as another node would still have it
	apptest.Equal(t, "saving", site.Feeds.SaveHistory(t.Context()), nil)
	apptest.Equal(t, "a change that was under way", errors.Is(site.Feeds.ClearHistory(t.Context(), viewer),
		fault.ErrSignIn), true)
	apptest.Equal(t, "histories", site.Rows("readers WHERE member_id = $1", viewer.ID), 0)
}

func TestLikesCanBeKeptOutOfOthersFeeds(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Follow(bob)
	bob.Put(site.Member("cat").Publish("cat's").Path() + "/like")
	settle(site)
	apptest.Are(t, "feed", whole(amy), "followed_liked cat's")

	bob.Browser().Do(http.MethodPost, "/settings/feed", "keep_history=1").Want(http.StatusSeeOther)
	apptest.Are(t, "feed", whole(amy), "hot cat's")
	apptest.Equal(t, "settings", apptest.As[map[string]bool](bob.Get("/me/feed-settings")), map[string]bool{
		"share_likes": false, "keep_history": true,
	})
}
