package feed_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/feed"
	"plaza/internal/infra/timeline"
)

// pushing keeps timelines on either engine.
func pushing(c *apptest.Config) { c.Feeds = feed.DefaultTuning() }

// tiny makes a handful of members and posts cross every limit of the timelines.
func tiny(c *apptest.Config) {
	c.Feeds = feed.Tuning{Limits: timeline.Limits{Length: 4, Capacity: 90, Idle: 5 * day}, Fame: 2}
}

// world is a model of who follows whom and what is posted, beside a real site.
type world struct {
	site    *apptest.Site
	rand    *rand.Rand
	members []*apptest.Client
	posts   []*modelPost // oldest first
	follows map[[2]int]bool
	blocks  map[[2]int]bool
	written []apptest.Comment
}

type modelPost struct {
	apptest.Post

	author int
	listed bool
}

func (w *world) step() {
	i, j := w.rand.IntN(len(w.members)), w.rand.IntN(len(w.members))
	me, other, roll := w.members[i], w.members[j], w.rand.IntN(100)
	switch {
	case roll < 25:
		w.site.Clock.Advance(time.Millisecond)
		w.posts = append(w.posts, &modelPost{Post: me.Publish(strconv.Itoa(len(w.posts))), author: i, listed: true})
	case roll < 45 && i != j:
		if !w.blocks[[2]int{i, j}] && !w.blocks[[2]int{j, i}] {
			me.Follow(other)
			other.Approve(me)
			w.follows[[2]int{i, j}] = true
		}
	case roll < 50 && i != j:
		me.Delete(other.Path() + "/follow")
		delete(w.follows, [2]int{i, j})
	case roll < 52 && i != j:
		me.Block(other)
		w.blocks[[2]int{i, j}], w.follows[[2]int{i, j}], w.follows[[2]int{j, i}] = true, false, false
	case roll < 58 && i != j:
		me.Delete(other.Path() + "/block")
		delete(w.blocks, [2]int{i, j})
	case roll < 60:
		w.site.Feeds.WipeTimelines()
	case roll < 62:
		w.site.Caches.Flush()
	case len(w.posts) > 0:
		w.touch(me, w.rand.IntN(len(w.posts)))
	}
}

// touch ignores the answers to likes and comments, which a hidden post refuses.
func (w *world) touch(me *apptest.Client, index int) {
	p := w.posts[index]
	switch roll := w.rand.IntN(10); {
	case roll < 2:
		visibility := []string{"public", "followers", "unlisted", "private"}[w.rand.IntN(4)]
		w.members[p.author].Edit(p.Post, apptest.JSON{"visibility": visibility})
		p.listed = visibility == "public" || visibility == "followers"
	case roll < 3:
		w.members[p.author].Delete(p.Path())
		w.posts = slices.Delete(w.posts, index, index+1)
	case roll < 6:
		me.Do("PUT", p.Path()+"/like", nil)
	case roll < 7:
		me.Do("DELETE", p.Path()+"/like", nil)
	case roll < 9:
		if r := me.Do("POST", p.Path()+"/comments", apptest.JSON{"body": "hm"}); r.Status == 201 {
			w.written = append(w.written, apptest.As[apptest.Comment](r))
		}
	case len(w.written) > 0:
		c := w.written[w.rand.IntN(len(w.written))]
		w.members[slices.IndexFunc(w.members, func(m *apptest.Client) bool { return m.ID == c.Author.ID })].Do("DELETE",
			c.Path(), nil)
	}
}

func (w *world) feedOf(i int) (titles []string) {
	for _, p := range slices.Backward(w.posts) {
		if p.listed && w.follows[[2]int{i, p.author}] {
			titles = append(titles, p.Title)
		}
	}
	return titles
}

func TestPushedTimelinesEqualPulledOnesAfterAnySequence(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			site := apptest.Start(t, tiny)
			w := &world{
				site: site, rand: rand.New(rand.NewPCG(seed, 1)), members: site.Crowd(5), follows: map[[2]int]bool{},
				blocks: map[[2]int]bool{},
			}
			seen := 0
			for round := 0; round < 6 && !t.Failed(); round++ {
				for range 40 {
					w.step()
					// Without waiting for any worker, the very next read is right.
					reader := w.rand.IntN(len(w.members))
					apptest.Are(t, "following feed", w.members[reader].Titles(following+"?limit=3"),
						w.feedOf(reader)...)
					seen += len(w.feedOf(reader))
				}
				settle(site)
				pushed := apptest.Pluck(w.members, personal)
				site.Feeds.WipeTimelines()
				for i, pulled := range apptest.Pluck(w.members, personal) {
					apptest.Are(t, "for you", pushed[i], pulled...)
				}
			}
			if seen < 200 {
				t.Errorf("the feeds held only %d posts in all", seen)
			}
		})
	}
}

// Long timelines never fall back to SQL, so this fails unless acts are pushed.
func TestActsArePushedAndRetracted(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, pushing)
	amy, bob, cat := site.Member("amy"), site.Member("bob"), site.Member("cat")
	amy.Follow(bob)
	p := cat.Publish("cat's")
	expect := func(want ...string) {
		t.Helper()
		settle(site)
		apptest.Are(t, "for you", personal(amy), want...)
	}
	expect()
	first, second := bob.Comment(p, "one"), bob.Comment(p, "two")
	expect("followed_commented cat's")
	bob.Put(p.Path() + "/bookmark")
	expect("followed_commented cat's")
	bob.Put(p.Path() + "/like")
	expect("followed_liked cat's")
	bob.Delete(p.Path() + "/like")
	bob.Delete(second.Path())
	expect("followed_commented cat's")
	bob.Delete(first.Path())
	expect()
}

func TestTimelinesServeActiveReadersAndOnlyTheFamousArePulled(t *testing.T) {
	t.Parallel()
	// whose timelines would go with Exec, and by its own clock
	site := apptest.Start(t, tiny, func(c *apptest.Config) { c.RedisURL = "" })
	amy, bob, star := site.Member("amy"), site.Member("bob"), site.Member("star")
	for _, fan := range append(site.Crowd(2), amy) {
		fan.Follow(star)
	}
	amy.Follow(bob)
	bob.Publish("bob's", apptest.JSON{"draft": true})
	star.Publish("star's", apptest.JSON{"draft": true})
	apptest.Are(t, "feed", amy.Titles(following))

	// Without an event nothing is pushed, so only what is read from SQL shows.
	site.Exec("UPDATE posts SET state = 'published', visibility = 'followers', published_at = id / 1000000")
	apptest.Are(t, "feed of an active reader", amy.Titles(following), "star's")
	site.Clock.Advance(4 * day)
	apptest.Are(t, "feed after four days", amy.SignIn().Titles(following), "star's")
	site.Clock.Advance(5*day + time.Minute)
	apptest.Are(t, "feed after five days away", amy.SignIn().Titles(following), "star's", "bob's")
}

func TestConcurrentPostsAndRebuildsLoseNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, pushing)
	amy, authors := site.Member("amy"), site.Crowd(6)
	for _, author := range authors {
		amy.Follow(author)
	}
	apptest.Together(len(authors), func(i int) {
		for range 8 {
			site.Feeds.WipeTimelines()
			amy.Get(following).Want(200)
			p := authors[i].Publish("news")
			if ids := apptest.Pluck(apptest.All[apptest.Post](amy, following), idOf); !slices.Contains(ids, p.ID) {
				t.Errorf("post %s is not in the feed", p.ID)
			}
		}
	})
}

func TestTheFollowingFeedNeedsNoWorkerForANewPost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Follow(bob)
	apptest.Are(t, "feed", amy.Titles(following))
	bob.Publish("just now")
	apptest.Are(t, "feed", amy.Titles(following), "just now")
}
