//go:build e2e

package browser_test

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/infra/picture/picturetest"
)

// cdn passes requests below a path on to a site, without their cookies, and remembers them.
type cdn struct {
	url   string
	mu    sync.Mutex
	asked []string
}

func behindCDN(t *testing.T) (*apptest.Site, *cdn) {
	t.Helper()
	edge := httptest.NewUnstartedServer(nil)
	c := &cdn{url: "http://" + edge.Listener.Addr().String() + "/edge"}
	site := apptest.Start(t, func(config *apptest.Config) { config.AssetURL = c.url + "/" })
	edge.Config.Handler = http.StripPrefix("/edge", &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.asked = append(c.asked, r.In.URL.RequestURI())
		r.SetURL(&url.URL{Scheme: "http", Host: site.Address})
		r.Out.Header.Del("Cookie")
	}})
	edge.Start()
	t.Cleanup(edge.Close)
	return site, c
}

func (c *cdn) wasAsked(part string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.asked, func(address string) bool { return strings.Contains(address, part) })
}

func illustrated(t *testing.T, c *apptest.Client, visibility string) (apptest.Post, string) {
	t.Helper()
	picture := c.Upload("image", picturetest.JPEG(t, 1000, 600, 1))
	return c.Publish("Hills", apptest.JSON{
		"body": "![](" + picture.URL + ")", "cover_id": picture.ID, "visibility": visibility,
	}), picture.ID
}

func TestBrowserLoadsThePagesThroughACDN(t *testing.T) {
	site, edge := behindCDN(t)
	amy := site.Member("amy")
	public, shown := illustrated(t, amy, "public")
	private, hidden := illustrated(t, amy, "private")
	locked := amy.Shorten("https://example.com/", apptest.JSON{"password": "open sesame"})

	tab := browser.Open(t, site) // which fails the test on whatever a policy blocks
	tab.SignIn("amy")
	for _, path := range []string{locked.Short(), "/u/amy", "/p/" + private.ID, "/p/" + public.ID} {
		tab.Go(path)
		tab.Until(`[...document.querySelectorAll("img[src]")]
			.every((i) => (i.loading = "eager") && i.naturalWidth > 0)`)
	}
	tab.Until(`[...document.querySelectorAll("use")].some((icon) => icon.getBBox().width > 0)`)
	for _, part := range []string{
		"/site.css", "/js/main.js", "/js/live.js", "/avatars/", "/banners/", "/media/" + shown,
	} {
		tab.Eventually("the CDN serves "+part, func() bool { return edge.wasAsked(part) })
	}
	apptest.Are(t, "the CDN saw the private file, or a pass",
		[]bool{edge.wasAsked(hidden), edge.wasAsked("pass=")}, false, false)
}
