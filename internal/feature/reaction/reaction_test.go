package reaction_test

import (
	"testing"
	"time"

	"plaza/internal/apptest"
)

func TestRepeatingAReactionChangesNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers) // no worker takes the events away
	amy, bob := site.Member("amy"), site.Member("bob")
	p := amy.Publish("Title")
	amy.Put(p.Path() + "/like")

	for _, step := range []struct {
		method, kind string
		counts       apptest.PostCounts
		marks        apptest.Marks
	}{
		{"DELETE", "like", apptest.PostCounts{Likes: 1}, apptest.Marks{}},
		{"PUT", "like", apptest.PostCounts{Likes: 2}, apptest.Marks{Liked: true}},
		{"PUT", "bookmark", apptest.PostCounts{Likes: 2, Bookmarks: 1}, apptest.Marks{Liked: true, Bookmarked: true}},
		{"DELETE", "like", apptest.PostCounts{Likes: 1, Bookmarks: 1}, apptest.Marks{Bookmarked: true}},
		{"DELETE", "bookmark", apptest.PostCounts{Likes: 1}, apptest.Marks{}},
	} {
		for range 2 {
			answer := apptest.As[apptest.Post](bob.Do(step.method, p.Path()+"/"+step.kind, nil).Want(200))
			for _, got := range append(apptest.All[apptest.Post](bob, "/posts"), answer, bob.Read(p)) {
				apptest.Equal(t, "counts after "+step.method+" "+step.kind, got.Counts, step.counts)
				apptest.Equal(t, "marks after "+step.method+" "+step.kind, got.Viewer, step.marks)
			}
			apptest.Equal(t, "likes received", amy.Me().Counts.Likes, step.counts.Likes)
			apptest.Equal(t, "the author's marks", amy.Read(p).Viewer, apptest.Marks{Liked: true})
			apptest.Equal(t, "a visitor's marks", site.Visitor().Read(p).Viewer, apptest.Marks{})
		}
	}
	apptest.Equal(t, "events", site.Rows("outbox WHERE topic = 'reaction.changed'"), 5)
}

func TestMyListsRunFromTheLatestReaction(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	a, b, c := amy.Publish("a"), amy.Publish("b"), amy.Publish("c")
	for _, path := range []string{
		b.Path() + "/like", c.Path() + "/like", c.Path() + "/bookmark", a.Path() + "/like", b.Path() + "/like",
	} {
		site.Clock.Advance(time.Second)
		bob.Put(path)
	}
	apptest.Are(t, "likes", bob.Titles("/me/likes?limit=2"), "a", "c", "b")
	apptest.Are(t, "bookmarks", bob.Titles("/me/bookmarks"), "c")
	apptest.Are(t, "another's likes", amy.Titles("/me/likes"))

	site.Caches.Flush()
	marks := apptest.Pluck(apptest.All[apptest.Post](bob, "/posts"), func(p apptest.Post) apptest.Marks {
		return p.Viewer
	})
	apptest.Are(t, "marks read together", marks, apptest.Marks{Liked: true, Bookmarked: true},
		apptest.Marks{Liked: true}, apptest.Marks{Liked: true})

	bob.Delete(c.Path() + "/like")
	apptest.Are(t, "likes after an unlike", bob.Titles("/me/likes"), "a", "b")
}

func TestConcurrentLikesAreCountedExactly(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, crowd := site.Member("amy"), site.Crowd(20)
	p := amy.Publish("Title")

	apptest.Together(2*len(crowd), func(i int) {
		crowd[i/2].Put(p.Path() + "/like")
		apptest.Equal(t, "sees their own like", crowd[i/2].Read(p).Viewer.Liked, true)
	})
	apptest.Are(t, "likes", []int{amy.Read(p).Counts.Likes, amy.Me().Counts.Likes}, 20, 20)

	apptest.Together(2*len(crowd), func(i int) { crowd[i/2].Delete(p.Path() + "/like") })
	apptest.Are(t, "likes after unliking", []int{amy.Read(p).Counts.Likes, amy.Me().Counts.Likes}, 0, 0)
}

func TestConcurrentTogglesByOneMemberEndInOneState(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	p := amy.Publish("Title")
	for range 5 {
		apptest.Together(12, func(i int) {
			bob.Do([]string{"PUT", "DELETE"}[i%2], p.Path()+[]string{"/like", "/bookmark"}[i/2%2], nil).Want(200)
		})
		likes, bookmarks := len(bob.Titles("/me/likes")), len(bob.Titles("/me/bookmarks"))
		apptest.Equal(t, "counts", bob.Read(p).Counts, apptest.PostCounts{Likes: likes, Bookmarks: bookmarks})
		apptest.Equal(t, "marks", bob.Read(p).Viewer, apptest.Marks{Liked: likes == 1, Bookmarked: bookmarks == 1})
	}
}

func TestAReactionCanBeTakenBackFromAHiddenPost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	p := amy.Publish("Title")
	paths := []string{p.Path() + "/like", p.Path() + "/bookmark", amy.Comment(p, "Mine").Path() + "/like"}
	for _, path := range paths {
		amy.Put(path)
		bob.Put(path)
	}
	amy.Edit(p, apptest.JSON{"visibility": "private"})
	for _, method := range []string{"DELETE", "DELETE", "PUT"} {
		for _, path := range paths {
			bob.Do(method, path, nil).Problem(404, "not_found")
		}
	}
	amy.Edit(p, apptest.JSON{"visibility": "public"})
	apptest.Equal(t, "counts", bob.Read(p).Counts, apptest.PostCounts{Likes: 1, Bookmarks: 1, Comments: 1})
	apptest.Equal(t, "marks", bob.Read(p).Viewer, apptest.Marks{})
	apptest.Equal(t, "the author's likes", amy.Me().Counts.Likes, 1)
	c := apptest.All[apptest.Comment](bob, p.Path()+"/comments")[0]
	apptest.Equal(t, "the comment's likes", c.Counts.Likes, 1)
	apptest.Equal(t, "the comment's mark", c.Viewer, apptest.Marks{})
}
