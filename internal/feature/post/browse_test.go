package post_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/importer/source"
)

var longAgo = time.Date(2019, time.March, 4, 5, 6, 7, 0, time.UTC)

// fill gives an author n posts of one date, and returns their titles as lists order them.
func fill(author *apptest.Client, n int, date time.Time) []string {
	titles, batch := make([]string, n), make([]source.Entry, n)
	for i := range n {
		titles[i] = author.Name + strconv.Itoa(i)
		batch[i] = apptest.Entry(titles[i], "")
		batch[i].Post.Tags, batch[i].Post.Section, batch[i].Post.Date = []string{"go"}, "tech", date
	}
	author.Import(batch...)
	slices.Reverse(titles)
	return titles
}

func title(p apptest.Post) string { return p.Title }

func TestPagingShowsEachPostOnceDespiteEqualDatesAndNewPosts(t *testing.T) {
	t.Parallel()
	for _, list := range []string{
		"/posts", "/posts?tag=go", "/posts?section=tech", "/users/amy/posts", "/feed/following",
	} {
		t.Run(list, func(t *testing.T) {
			t.Parallel()
			site := apptest.Start(t)
			amy, bob := site.Member("amy"), site.Member("bob")
			bob.Follow(amy)
			want := fill(amy, 45, longAgo)

			first := apptest.Page[apptest.Post](bob, list, nil)
			amy.Publish("new", tags("go"), apptest.JSON{"section": "tech"})
			second := apptest.Page[apptest.Post](bob, list, first.Next)
			third := apptest.Page[apptest.Post](bob, list, second.Next)

			apptest.Are(t, "page sizes", []int{len(first.Items), len(second.Items), len(third.Items)}, 20, 20, 5)
			apptest.Are(t, "posts", apptest.Pluck(slices.Concat(first.Items, second.Items, third.Items), title),
				want...)
			apptest.Equal(t, "last cursor", third.Next, nil)
		})
	}
}

func TestPagingGoesOnPastTheCachedTop(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	want := fill(amy, 300, longAgo)
	for _, list := range []string{
		"/posts?limit=100", "/posts?limit=64&tag=go", "/posts?limit=32&section=tech", "/users/amy/posts?limit=43",
	} {
		apptest.Are(t, list, amy.Titles(list), want...)
	}

	oldest := apptest.All[apptest.Post](amy, "/posts?limit=100")[len(want)-1]
	amy.Put(oldest.Path() + "/pin")
	apptest.Are(t, "profile with a pin", amy.Titles("/users/amy/posts?limit=64"),
		slices.Insert(want[:299], 0, oldest.Title)...)
}

func TestCursorOutlivesItsPostAndARestart(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	want := fill(amy, 4, longAgo)
	first := apptest.Page[apptest.Post](amy, "/posts?limit=2", nil)
	amy.Delete(first.Items[1].Path())
	site.Restart()

	second := apptest.Page[apptest.Post](amy, "/posts?limit=2", first.Next)
	apptest.Are(t, "second page", apptest.Pluck(second.Items, title), want[2:]...)
	apptest.Equal(t, "cursor of a full last page", second.Next, nil)
}

func TestPageIsRefilledPastHiddenPosts(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, loud := site.Member("amy"), site.Member("bob"), site.Member("loud")
	want := fill(bob, 25, longAgo)
	fill(loud, 300, longAgo.Add(time.Hour))
	amy.Block(loud)

	apptest.Are(t, "first page", apptest.Pluck(apptest.Page[apptest.Post](amy, "/posts", nil).Items, title),
		want[:20]...)
	apptest.Are(t, "all pages", amy.Titles("/posts"), want...)
}

func TestFiltersCombine(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	amy.Publish("both", tags("go"), apptest.JSON{"section": "tech"})
	amy.Publish("tag", tags("go"))
	amy.Publish("section", apptest.JSON{"section": "tech"})
	for query, want := range map[string][]string{
		"sort=new&tag=&section=&kind=": {"section", "tag", "both"},
		"tag=go":                       {"tag", "both"},
		"section=tech":                 {"section", "both"},
		"section=food":                 nil,
		"tag=go&section=tech":          {"both"},
		"tag=go&kind=article":          {"tag", "both"},
		"kind=video":                   nil,
	} {
		apptest.Are(t, query, site.Visitor().Titles("/posts?limit=1&"+query), want...)
	}
}

func TestNewSiteHasSectionsInBothLanguages(t *testing.T) {
	t.Parallel()
	sections := apptest.All[map[string]string](apptest.Start(t).Visitor(), "/sections")
	if len(sections) < 3 {
		t.Fatalf("sections: %v", sections)
	}
	apptest.Equal(t, "first section", sections[0], map[string]string{
		"slug": "general", "name_en": "General", "name_zh": "综合",
	})
}
