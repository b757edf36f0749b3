package web_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/apptest/testenv"
	posts "plaza/internal/feature/post"
	imported "plaza/internal/importer/source"
)

func publishHidden(author *apptest.Client) (hidden []apptest.Post) {
	for _, fields := range []apptest.JSON{
		{"visibility": "unlisted"}, {"visibility": "followers"}, {"visibility": "private"}, {"draft": true},
	} {
		hidden = append(hidden, author.Publish("hidden", fields, apptest.JSON{"tags": []string{"CI/CD"}}))
	}
	return hidden
}

type parsedFeed struct {
	Version, Problem, Title string
	Entries                 []struct{ Title, Link, Author, Content, Tag, Published string }
}

// parseFeed reads a feed with Python's feedparser, which many feed readers use.
func parseFeed(t *testing.T, document string) (feed parsedFeed) {
	t.Helper()
	pythons := []string{"python3", "/usr/bin/python3"}
	i := slices.IndexFunc(pythons, func(python string) bool {
		return exec.Command(python, "-c", "import feedparser").Run() == nil
	})
	testenv.Need(t, i >= 0, "Python's feedparser (on Debian: python3-feedparser)")
	parser := exec.Command(pythons[i], "-c", `
import feedparser, io, json, sys, time
f = feedparser.parse(io.BytesIO(sys.stdin.buffer.read()))
json.dump({"version": f.version, "problem": str(f.get("bozo_exception", "")), "title": f.feed.title, "entries": [
    {"title": e.title, "link": e.link, "author": e.author, "content": e.content[0].value, "tag": e.tags[0].term,
     "published": time.strftime("%Y-%m-%d %H:%M:%S", e.published_parsed)} for e in f.entries]}, sys.stdout)`)
	parser.Stdin = strings.NewReader(document)
	out, err := parser.Output()
	if err == nil {
		err = json.Unmarshal(out, &feed)
	}
	if err != nil || feed.Version != "atom10" || feed.Problem != "" {
		t.Fatalf("not Atom: %v, %+v\n%s", err, feed, document)
	}
	return feed
}

func TestAtomFeedsHoldThePublicPostsWhoeverAsks(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	lin := site.Member("小林")
	apptest.Equal(t, "entries of an empty site", len(parseFeed(t, page(lin.Browser(), "/feed.atom")).Entries), 0)
	tag := apptest.JSON{"tags": []string{"CI/CD"}}
	lin.Put(lin.Publish("pinned", tag).Path() + "/pin")
	site.Clock.Advance(time.Second)
	p := lin.Publish(`Q&A: "1 < 2" ]]>`, tag, apptest.JSON{"body": "**Hi** @小林 \x1b `href=\"/x`"})
	publishHidden(lin)

	for path, title := range map[string]string{"/": "Plaza", "/u/小林": "小林 · Plaza", "/tags/CI%2FCD": "#CI/CD · Plaza"} {
		link := captures(page(site.Visitor().Browser(), path),
			`type="application/atom\+xml" title="[^"]*" href="([^"]+)"`)[0]
		r := lin.Browser().Get(strings.TrimPrefix(link, site.URL)).Want(http.StatusOK)
		feed := parseFeed(t, r.Body)
		apptest.Equal(t, "title", strings.ToLower(feed.Title), strings.ToLower(title))
		apptest.Equal(t, "entries", len(feed.Entries), 2)
		e := feed.Entries[0]
		apptest.Are(t, "entry", []string{e.Title, e.Link, e.Author, e.Tag, e.Published}, p.Title, p.URL, "小林", "CI/CD",
			p.CreatedAt.Format(time.DateTime))
		apptest.Contains(t, e.Content, "<strong>Hi</strong>", true)
		apptest.Contains(t, e.Content, `href="`+site.URL+"/u/", true)
		apptest.Contains(t, e.Content, site.URL+"/x", false)
		lin.Browser().WithHeader("If-None-Match", r.Header.Get("ETag")).Get(strings.TrimPrefix(link, site.URL)).
			Want(http.StatusNotModified)
	}
	lin.Edit(p, apptest.JSON{"visibility": "unlisted"})
	apptest.Contains(t, page(lin.Browser(), "/feed.atom"), p.ID, false)
	lin.Browser().Get("/u/nobody/feed.atom").Want(http.StatusNotFound)
}

func TestTheSitemapListsEachPublicPostOnceAcrossItsPages(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, crawler := site.Member("amy"), site.Visitor().Browser()
	hidden := publishHidden(amy)
	var batch []imported.Entry
	for i := range posts.CatalogPage + 1 {
		batch = append(batch, apptest.Entry(fmt.Sprint(i), ""))
	}
	amy.Import(batch...)

	locations := func(url string) []string {
		var document struct {
			Sitemaps []string `xml:"sitemap>loc"`
			URLs     []string `xml:"url>loc"`
		}
		if err := xml.Unmarshal([]byte(page(crawler, strings.TrimPrefix(url, site.URL))), &document); err != nil {
			t.Fatal(err)
		}
		return append(document.Sitemaps, document.URLs...)
	}
	sitemaps := locations(captures(page(crawler, "/robots.txt"), `(?m)^Sitemap: (.*)`)[0])
	apptest.Equal(t, "sitemaps", len(sitemaps), 3)
	for _, url := range locations(sitemaps[0]) {
		apptest.Contains(t, page(crawler, strings.TrimPrefix(url, site.URL)),
			`<link rel="canonical" href="`+url+`">`, true)
	}
	listed := append(locations(sitemaps[1]), locations(sitemaps[2])...)
	apptest.Equal(t, "posts", len(listed), len(batch))
	apptest.Equal(t, "distinct posts", len(slices.Compact(slices.Sorted(slices.Values(listed)))), len(batch))
	for _, p := range hidden {
		apptest.Equal(t, "listed", slices.Contains(listed, p.URL), false)
	}
	for _, number := range []string{"0", "3", "-1", "x", "99999999999999999999"} {
		crawler.Get("/sitemap-posts.xml?page=" + number).Want(http.StatusNotFound)
	}
}

func TestPagesDescribeThemselvesAndOnlyPublicOnesAreIndexed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	p := amy.Publish(`Tea & "cake"`, apptest.JSON{"body": "A *short* recipe."})
	body := page(site.Visitor().Browser(), "/p/"+p.ID+"?sort=new&utm_source=x")
	apptest.Are(t, "Open Graph", captures(body, `property="og:(?:type|url|title|description)" content="([^"]*)"`),
		"article", p.URL, p.Title, "A short recipe.")
	apptest.Are(t, "canonical", captures(body, `rel="canonical" href="([^"]*)"`), p.URL)
	apptest.Contains(t, body, "noindex", false)
	apptest.Are(t, "canonical", captures(page(site.Visitor().Browser(), "/u/AMY"), `rel="canonical" href="([^"]*)"`),
		site.URL+"/u/amy")

	for _, hidden := range publishHidden(amy) {
		apptest.Contains(t, page(amy.Browser(), "/p/"+hidden.ID), `content="noindex"`, true)
	}
	apptest.Contains(t, page(amy.Browser(), "/settings"), `content="noindex"`, true)
}
