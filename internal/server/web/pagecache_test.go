package web_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/infra/cache"
)

func pagesMade(site *apptest.Site) uint64 {
	for _, stats := range site.Caches.Stats() {
		if stats.Name == "pages" {
			return stats.Loads
		}
	}
	return 0
}

// openCached opens a page until it comes from the cache, which background work may have emptied.
func openCached(t *testing.T, site *apptest.Site, c *apptest.Client, path string) *apptest.Response {
	t.Helper()
	site.AwaitEpoch()
	for range 20 {
		before := pagesMade(site)
		page := c.At("GET", path, nil).Want(http.StatusOK)
		if pagesMade(site) == before {
			return page
		}
	}
	t.Fatalf("%s never came from the cache", path)
	return nil
}

// blog is an article with all that its page shows of others.
type blog struct {
	root, amy, bob, cat *apptest.Client
	post, other         apptest.Post
	comment             apptest.Comment
	series              apptest.Series
}

func TestEveryChangeHoldsOnAVisitorsNextPage(t *testing.T) {
	t.Parallel()
	type J = apptest.JSON
	edit := func(fields J) func(blog) { return func(b blog) { b.amy.Edit(b.post, fields) } }
	ban := func(b blog, c *apptest.Client) {
		b.root.Do("PUT", "/admin"+c.Path()+"/ban", J{"reason": "Spam"}).Want(http.StatusNoContent)
	}
	changes := []struct {
		name, gone string
		make       func(blog)
	}{
		{"an edit", "Secret", edit(J{"body": "Other words"})},
		{"a private post", "Secret", edit(J{"visibility": "private"})},
		{"a post for followers", "Secret", edit(J{"visibility": "followers"})},
		{"an unlisted post", "Secret", edit(J{"visibility": "unlisted"})},
		{"a paid post", "Secret", func(b blog) {
			b.amy.Edit(b.post, J{"visibility": "paid", "tier_id": b.amy.AddTier("Gold").ID})
		}},
		{"a deleted post", "Secret", func(b blog) { b.amy.Delete(b.post.Path()) }},
		{"a banned author", "Secret", func(b blog) { ban(b, b.amy) }},
		{"a related post made private", "Neighbour", func(b blog) { b.cat.Edit(b.other, J{"visibility": "private"}) }},
		{"a related post's author banned", "Neighbour", func(b blog) { ban(b, b.cat) }},
		{"an edited comment", "Remark", func(b blog) {
			b.bob.Do("PATCH", b.comment.Path(), J{"body": "Second thoughts"}).Want(http.StatusOK)
		}},
		{"a deleted comment", "Remark", func(b blog) { b.bob.Delete(b.comment.Path()) }},
		{"a banned commenter", "Remark", func(b blog) { ban(b, b.bob) }},
		{"a comment's like taken back", "<span data-count>2</span>", func(b blog) {
			b.cat.Delete(b.comment.Path() + "/like")
		}},
		{"a renamed series", "Saga", func(b blog) {
			b.amy.Do("PATCH", b.series.Path(), J{"title": "Tales"}).Want(http.StatusOK)
		}},
		{"a site for members", "Secret", func(b blog) { b.root.SetSite(J{"members_only": true}) }},
	}
	site := apptest.Start(t)
	root, visitor := site.Admin("root"), site.Visitor()
	for i, change := range changes {
		n := strconv.Itoa(i)
		b := blog{root: root, amy: site.Seller("amy" + n), bob: site.Member("bob" + n), cat: site.Member("cat" + n)}
		b.series = b.amy.StartSeries("Saga")
		b.other = b.cat.Publish("Neighbour"+n, J{"tags": []string{"tag" + n}})
		b.post = b.amy.Publish("Title", J{
			"body": "Free.\n\n<!--paywall-->\n\nSecret", "tags": []string{"tag" + n}, "series_id": b.series.ID,
		})
		b.comment = b.bob.Comment(b.post, "Remark")
		b.amy.Put(b.comment.Path() + "/like")
		b.cat.Put(b.comment.Path() + "/like")
		site.Drain()
		if change.gone == "Neighbour" {
			change.gone += n + "<"
		}

		path := "/p/" + b.post.ID
		apptest.Contains(t, openCached(t, site, visitor, path).Body, change.gone, true)
		change.make(b)
		if strings.Contains(visitor.At("GET", path, nil).Body, change.gone) {
			t.Errorf("after %s, the page still has %q", change.name, change.gone)
		}
	}
}

func TestTheCachedFrontPageLosesAPostAtOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	p := amy.Publish("Second thoughts")
	site.Drain()
	apptest.Contains(t, openCached(t, site, visitor, "/").Body, "Second thoughts", true)
	amy.Edit(p, apptest.JSON{"visibility": "private"})
	apptest.Contains(t, visitor.At("GET", "/", nil).Body, "Second thoughts", false)
}

func TestACachedPageIsOnlyForVisitorsWithItsLanguageAndTheme(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Member("amy"), site.Visitor()
	path := "/p/" + amy.Publish("Title").ID
	site.Drain()
	apptest.Contains(t, amy.Browser().Get(path).Body, "data-member", true)
	first := openCached(t, site, visitor, path)
	apptest.Contains(t, first.Body, "data-member", false)
	apptest.Contains(t, amy.Browser().Get(path).Body, "data-member", true)

	for header, want := range map[[2]string]string{
		{"Accept-Language", "zh-CN"}:      `<html lang="zh-Hans"`,
		{"Cookie", "plaza_language=zh"}:   `<html lang="zh-Hans"`,
		{"Cookie", "plaza_theme=dark"}:    `data-theme="dark"`,
		{"Cookie", "plaza_notice=copied"}: `data-notice="copied"`,
		{"Accept-Encoding", "identity"}:   "</html>",
	} {
		apptest.Contains(t, visitor.WithHeader(header[0], header[1]).At("GET", path, nil).Body, want, true)
	}
	again := openCached(t, site, visitor, path)
	apptest.Equal(t, "the page after those", again.Body, first.Body)
	if id := again.Header.Get("X-Request-Id"); id == first.Header.Get("X-Request-Id") {
		t.Errorf("two replies have the request id %q", id)
	}
}

func TestAnUnchangedPageAnswers304AndEveryViewCounts(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish("Title")
	site.Drain()
	visitor := site.Visitor().WithHeader("User-Agent", "Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/140.0")
	etag := visitor.At("GET", p.URL, nil).Want(http.StatusOK).Header.Get("ETag")
	returning := visitor.WithHeader("If-None-Match", etag)

	returning.At("GET", p.URL, nil).Want(http.StatusNotModified)
	site.Clock.Advance(cache.Freshness) // the page is made again, and is the same
	returning.At("GET", p.URL, nil).Want(http.StatusNotModified)
	amy.Edit(p, apptest.JSON{"body": "New words"})
	apptest.Contains(t, returning.At("GET", p.URL, nil).Want(http.StatusOK).Body, "New words", true)
	apptest.Equal(t, "views", amy.PostStats(p).Views, 4)
}
