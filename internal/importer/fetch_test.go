package importer_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/importer"
	"plaza/internal/importer/source"
)

func dataAddress(t *testing.T, width int) string {
	return "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte(pngOf(t, width)))
}

// pictureHost serves the old site's files on loopback, and counts the requests.
func pictureHost(t *testing.T) (from *source.Source, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch r.URL.Path {
		case "/a.png", "/cover":
			fmt.Fprint(w, pngOf(t, 10+len(r.URL.Path)))
		case "/moved.png":
			http.Redirect(w, r, "/a.png", http.StatusFound)
		case "/loop.png":
			http.Redirect(w, r, "/loop.png", http.StatusFound)
		case "/huge.png":
			fmt.Fprint(w, strings.Repeat("x", 20_000))
		case "/page.png":
			fmt.Fprint(w, "<html>Parked</html>")
		case "/paper.pdf":
			fmt.Fprintf(w, "%s", "%PDF-1.4\n%%EOF\n")
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(host.Close)
	from = apptest.SourceOf(withText(file("a", ""), source.Text{Cover: host.URL + "/cover", Body: strings.ReplaceAll(
		"![](HOST/a.png)\n![](/moved.png)\n![](HOST/loop.png)\n![](HOST/huge.png)\n![](HOST/page.png)\n"+
			"![](HOST/gone.png)\n[paper](HOST/paper.pdf#page=2)\n![]("+dataAddress(t, 11)+")", "HOST", host.URL)}))
	from.URL = &url.URL{Scheme: "http", Host: host.Listener.Addr().String()}
	return from, requests
}

func TestPicturesOnOtherHostsAreFetchedOnlyWhenAskedForAndOnlyOnce(t *testing.T) {
	t.Parallel()
	from, requests := pictureHost(t)
	site := apptest.Start(t, func(c *apptest.Config) { c.FetchAllow, c.MaxImageSize = []string{"127.0.0.1"}, "10KB" })
	site.Member("amy")
	run(t, site.App, from, importer.Request{FetchImages: true, DryRun: true})
	got := run(t, site.App, from, importer.Request{})
	apptest.Are(t, "requests and losses", []int{int(requests.Load()), got.Losses}, 0, 8)
	apptest.Contains(t, onlyPost(t, site).Body, "![]("+from.URL.String()+"/moved.png)", true)

	got = run(t, site.App, from, importer.Request{FetchImages: true})
	apptest.Are(t, "updated, files and losses", []int{got.Updated, got.Files, got.Losses}, 1, 2, 4)
	for i, reason := range []string{"redirects more than 5 times", "larger than 10 KB", "is left out", "answered 404"} {
		apptest.Contains(t, got.lines[i+1], fmt.Sprintf("a.md:%d lost", i+3), true)
		apptest.Contains(t, got.lines[i+1], reason, true)
	}
	p := onlyPost(t, site)
	apptest.Are(t, "widths", widthsIn(site, p), "16", "16", "11")
	apptest.Contains(t, p.CoverURL, "-16.", true)
	apptest.Contains(t, p.HTML, `.pdf#page=2"`, true)

	requests.Store(0)
	got = run(t, site.App, from, importer.Request{})
	apptest.Are(t, "later, without fetching", []int{int(requests.Load()), got.Updated}, 0, 0)
}

func TestAnImportFetchesNothingFromAPrivateAddressByDefault(t *testing.T) {
	t.Parallel()
	from, requests := pictureHost(t)
	site := apptest.Start(t)
	site.Member("amy")
	got := run(t, site.App, from, importer.Request{FetchImages: true})
	apptest.Equal(t, "requests", requests.Load(), 0)
	apptest.Equal(t, "refusals", strings.Count(got.said(), "PLAZA_FETCH_ALLOW"), 8)
}
