package search_test

import (
	"fmt"
	"net/url"
	"slices"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/search"
	"plaza/internal/importer/source"
)

func dated(title, at string) source.Entry {
	entry := apptest.Entry(title, "A tent")
	entry.Post.Date, _ = time.Parse(time.RFC3339, at)
	return entry
}

func TestFiltersNarrowASearch(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Import(dated("A", "2019-12-31T23:59:59Z"), dated("B", "2020-01-01T00:00:00Z"),
		dated("C", "2020-01-01T00:30:00Z"))
	moved := bob.Publish("D", apptest.JSON{"body": "A tent", "section": "tech"})
	site.Drain()
	finds := func(filters string, want ...string) {
		t.Helper()
		for _, text := range []string{"tent", "whose tent", "tentts"} {
			apptest.Are(t, text+filters, slices.Sorted(slices.Values(amy.Titles(posts(text)+filters))), want...)
		}
	}
	finds("&author=%40AMY&limit=1", "A", "B", "C")
	finds("&author=nobody")
	finds("&kind=article&section=tech", "D")
	finds("&kind=video")
	finds("&section=tech&author=amy")
	finds("&after=2020-01-01", "B", "C", "D")
	finds("&before=2020-01-01", "A")
	finds("&after="+url.QueryEscape("2020-01-01T08:10:00+08:00")+"&before=2020-01-01T00:40:00Z", "C")
	finds("&after=0001-01-01&before=9999-12-31", "A", "B", "C", "D")
	finds("&after=2021-01-01&before=2020-01-01")

	bob.Edit(moved, apptest.JSON{"section": "life"})
	site.Drain()
	finds("&section=tech")
	finds("&section=life", "D")
	bob.Block(amy)
	finds("&author=bob")

	amy.Get(posts("tent")+"&after=yesterday").Problem(422, "invalid_search_time")
	amy.Get(posts("tent")+"&kind=song").Problem(422, "unknown_choice")
	amy.Get(posts("tent") + "&section=none").Want(422)
	cursor := apptest.Page[hit](amy, posts("tent")+"&limit=1", nil).Next
	amy.Get(posts("tent")+"&author=amy&cursor="+*cursor).Problem(422, "invalid_cursor")
}

func TestAnOldPostAboutACommonWordIsStillFound(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy, bob := site.Member("amy"), site.Member("bob")
	amy.Publish("Walrus")
	amy.Publish("At the zoo", apptest.JSON{"tags": []string{"Seal", "zoo"}})
	amy.Publish("Narwhal")
	bob.Publish("By Bob", body("seal"))
	amy.Publish("In tech", apptest.JSON{"body": "seal", "section": "tech"})
	amy.Import(dated("Long ago a seal", "2001-01-01T00:00:00Z"))
	var batch []source.Entry
	for i := range search.MaxResults + 1 {
		batch = append(batch, apptest.Entry(fmt.Sprint("Walrus note ", i), "seal tent"))
	}
	amy.Import(batch...)
	site.Drain()
	for path, want := range map[string][]string{
		posts("walrus"): {"Walrus"}, posts("seal"): {"Long ago a seal", "At the zoo"},
		posts("seal narwhal") + "&tag=zoo": {"At the zoo"}, posts("seal") + "&author=bob": {"By Bob"},
		posts("seal") + "&section=tech": {"In tech"}, posts("tent") + "&before=2002-01-01": {"Long ago a seal"},
	} {
		found := apptest.Page[hit](amy, fmt.Sprint(path, "&limit=", len(want)), nil).Items
		apptest.Are(t, path, apptest.Pluck(found, func(h hit) string { return h.Title }), want...)
	}
}

func TestSuggestionsOfferOnlyPeopleAndTagsThatTheViewerMaySee(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.Searching(t))
	amy, camper, cameron := site.Member("amy"), site.Member("camper"), site.Member("cameron")
	editProfile(amy, apptest.JSON{"bio": "cam"})
	camper.Publish("One", apptest.JSON{"tags": []string{"Camping"}})
	cameron.Publish("Two", apptest.JSON{"tags": []string{"cameras"}})
	amy.Publish("Three", apptest.JSON{"tags": []string{"camel"}, "visibility": "private"})
	site.Drain()
	offered := func(c *apptest.Client) []string {
		got := apptest.As[struct {
			Users []apptest.User
			Tags  []string
		}](c.Get("/search/suggest?q=cam").Want(200))
		names := apptest.Pluck(got.Users, func(u apptest.User) string { return "@" + u.Username })
		return append(slices.Sorted(slices.Values(names)), got.Tags...)
	}
	apptest.Are(t, "at first", offered(amy), "@cameron", "@camper", "cameras", "Camping")
	camper.Block(amy)
	apptest.Are(t, "across a block", offered(amy), "@cameron", "cameras")
	site.Admin("root").Do("PUT", "/admin"+cameron.Path()+"/ban", apptest.JSON{"reason": "Spam"}).Want(204)
	apptest.Are(t, "after a ban", offered(site.Visitor()), "@camper", "Camping")
}
