package post_test

import (
	"net/url"
	"slices"
	"strconv"
	"testing"

	"plaza/internal/apptest"
)

func tags(names ...string) apptest.JSON { return apptest.JSON{"tags": names} }

func tagged(name string) string { return "/posts?tag=" + url.QueryEscape(name) }

func TestTagOfAnyScriptIsOneTagThatListsItsPosts(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	names := []string{"摄影", "CI/CD", "ハリー・ポッター", "算法", "算法总结", "C", "C++", "C#", "100%", "a_c", "abc", "two words"}
	for _, name := range names {
		apptest.Are(t, "tags", amy.Publish(name, tags(name)).Tags, name)
	}
	for _, name := range names {
		apptest.Are(t, "tagged "+name, amy.Titles(tagged(name)), name)
	}
	for _, name := range []string{"unused", "%", "#", " "} {
		apptest.Are(t, "tagged "+name, amy.Titles(tagged(name)))
	}
}

func TestTagsThatDifferInCaseOrWidthAreOne(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	amy.Publish("private", tags("GO"), apptest.JSON{"visibility": "private"}) // what nobody may see sets no spelling
	apptest.Are(t, "first", amy.Publish("a", tags("Go")).Tags, "Go")
	apptest.Are(t, "later", amy.Publish("b", tags("go", "ＧＯ", " #Go ")).Tags, "Go")
	for _, name := range []string{"Go", "go", "ｇｏ"} {
		apptest.Are(t, "tagged "+name, amy.Titles(tagged(name)), "b", "a")
	}
}

func TestCommasPartTagsAndHashesAreDropped(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	apptest.Are(t, "tags", amy.Publish("Title", tags("a, b，c、d", "", "#", "# # # ＃e", "f \t g")).Tags, "a", "b", "c",
		"d", "e", "f g")
}

func TestEditMovesAPostBetweenTagsAndSections(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	p := amy.Publish("Title", tags("old", "both"), apptest.JSON{"section": "tech"})
	sizes := func() []int {
		lists := []string{tagged("old"), tagged("both"), tagged("new"), "/posts?section=tech", "/posts?section=food"}
		return apptest.Pluck(lists, func(list string) int { return len(amy.Titles(list)) })
	}
	apptest.Are(t, "before", sizes(), 1, 1, 0, 1, 0)
	amy.Edit(p, apptest.JSON{"tags": []string{"both", "new"}, "section": "food"})
	apptest.Are(t, "after", sizes(), 0, 1, 1, 0, 1)
}

func TestConcurrentPostsWithTheSameNewTagShareIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	crowd := site.Crowd(10)
	apptest.Together(len(crowd), func(i int) {
		names := []string{"新标签", []string{"Fresh", "fresh"}[i%2]}
		if i%3 == 0 {
			slices.Reverse(names)
		}
		crowd[i].Publish(strconv.Itoa(i), tags(names...))
	})
	apptest.Equal(t, "tags", site.Rows("tags"), 2)
	apptest.Equal(t, "posts under one", len(site.Visitor().Titles(tagged("新标签"))), 10)
	apptest.Equal(t, "posts under the other", len(site.Visitor().Titles(tagged("fresh"))), 10)
}

func TestHashMarksPartTags(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Member("amy")
	typed := []string{"#户外 #周末", "＃露营＃徒步＃", "C# #machine learning"}
	apptest.Are(t, "tags", amy.Publish("Title", apptest.JSON{"tags": typed}).Tags,
		"户外", "周末", "露营", "徒步", "C#", "machine learning")
}
