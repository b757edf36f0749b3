//go:build e2e

package browser_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/server"
)

// TestBrowserFindsNoSeriousFaultOnAnyPage takes its pages from the route table, so a new one is not forgotten.
func TestBrowserFindsNoSeriousFaultOnAnyPage(t *testing.T) {
	if os.Getenv("PLAZA_TEST_AXE") == "" {
		t.Skip("this test needs PLAZA_TEST_AXE, which `make test-pages` sets")
	}
	axe := string(apptest.File(t, os.Getenv("PLAZA_TEST_AXE")))
	inbox := apptest.NewInbox(t)
	site := apptest.Start(t, inbox.Receive, func(c *apptest.Config) {
		c.Demo, c.FetchAllow = true, []string{"127.0.0.1"}
	})
	amy, bob := site.Admin("amy"), site.Member("bob")
	series := amy.StartSeries("Optics")
	p := amy.Publish("Notes on light", apptest.JSON{
		"tags": []string{"light"}, "series_id": series.ID,
		"body": "## Why\n\nA [link](https://example.com/).[^1]\n\n```go\n// Adds.\nx := 1 + 2\n```\n\n## How\n\n" +
			"$$c = \\frac{1}{\\sqrt{\\mu_0 \\varepsilon_0}}$$\n\n## When\n\n> [!TIP]\n> At dusk.\n\n[^1]: A note.",
	})
	amy.Edit(p, apptest.JSON{"summary": "What a prism does"})
	amy.Publish("Notes on shade", apptest.JSON{"series_id": series.ID})
	amy.Do("PATCH", "/me", apptest.JSON{"links": []string{"example.com/amy"}}).Want(http.StatusOK)
	comment, d, link := bob.Comment(p, "Lovely"), amy.Sell(5), amy.Shorten("https://example.com/")
	order := bob.Buy(d)
	amy.Act(order, "mark-paid")
	draw := amy.Sell(1, apptest.JSON{"mode": "draw"})
	bob.Enter(draw)
	amy.Do("POST", draw.Path()+"/end", nil).Want(http.StatusOK)
	bob.Follow(amy)
	bob.Say(amy, "Hello")
	bob.Do("POST", "/reports", apptest.JSON{"target_type": "post", "target_id": p.ID, "reason": "Too bright"}).
		Want(http.StatusCreated)
	site.Click(link)
	amy.Stats(link)
	gold := amy.AddTier("Gold")
	paying := amy.Change(bob.Subscribe(gold), "mark-paid")
	bob.Change(paying, "claim-paid", apptest.JSON{"note": "For next month"})
	amy.AddSubscribers("li@example.com")
	amy.MailPost(p)
	site.Visitor().Do("POST", "/users/amy/subscribers", apptest.JSON{"email": "wei@example.com"})
	site.Drain()
	admin := access.Viewer{ID: id.OrNone(amy.ID), Role: access.Admin}
	upload, err := site.Imports.Upload(t.Context(), admin, "blog.xml", strings.NewReader(wordPressExport))
	apptest.Equal(t, "uploading", err, nil)
	own := amy.AddPage("Contact", "Write to **us**.", apptest.JSON{"add_to_menu": true})
	amy.SetSite(apptest.JSON{"kind": "publication", "tagline": "Light and shade", "accent": "#ffd400"})
	endpoint := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(endpoint.Close)
	hook := apptest.As[struct{ ID string }](amy.Do("POST", "/admin/webhooks",
		apptest.JSON{"url": endpoint.URL, "events": []string{"report.closed"}}).Want(http.StatusCreated))
	delivery := apptest.As[struct{ ID string }](amy.Do("POST", "/admin/webhooks/"+hook.ID+"/test", nil))
	amy.Do("POST", "/me/api-keys", apptest.JSON{"name": "Backup", "scopes": []string{"read"}}).Want(http.StatusCreated)
	site.Drain()
	fill := strings.NewReplacer("{$}", "", "/imports/{id}", "/imports/"+upload.String(),
		"/drops/{id}/draw", draw.Path()+"/draw",
		"/webhooks/{id}", "/webhooks/"+hook.ID, "{delivery}", delivery.ID, "{subject}", "posts", "{type}", "Post",
		"/series/{id}", series.Path(), "/p/{id}/{slug}", "/p/"+p.ID+"/"+p.Slug,
		"/topics/{id}", "/topics/"+p.ID, "/p/{id}", "/p/"+p.ID, "/c/{id}", "/c/"+comment.ID, "/content/{id}",
		"/content/"+p.ID, "/tiers/{id}", gold.Path(), "/drops/{id}", d.Path(),
		"/orders/{id}", order.Path(), "{code}", link.Code, "/u/{name}", "/u/amy", "/messages/{name}", "/messages/bob",
		"/subscriptions/{id}", paying.Path(), "/payments/{id}", paying.Payments[0].Path(),
		"/pages/{id}", own.Path(), "/pages/{slug}", "/pages/"+own.Slug, "/members/{name}", "/members/bob",
		"/tags/{name...}", "/tags/light",
		"{slug}", apptest.All[struct{ Slug string }](amy, "/sections")[0].Slug, "/search", "/search?q=light", "/report",
		"/report?type=comment&id="+comment.ID,
		"/subscribe/confirm", inbox.One("wei@example.com").Link(), "/unsubscribe", inbox.One("li@example.com").Link())

	pages := map[bool]map[string]string{false: {}, true: {}} // by whether they need a login
	for _, route := range site.Routes {
		method, pattern, _ := strings.Cut(route.Pattern, " ")
		if method != "GET" || route.Who == server.Static || strings.HasPrefix(pattern, "/api/") {
			continue
		}
		for signedIn, asker := range map[bool]*apptest.Client{false: site.Visitor().Browser(), true: amy.Browser()} {
			r := asker.Get(fill.Replace(pattern))
			if r.Status == http.StatusOK && strings.HasPrefix(r.Header.Get("Content-Type"), "text/html") {
				pages[signedIn][pattern] = fill.Replace(pattern)
			}
		}
		if pages[false][pattern]+pages[true][pattern] == "" {
			t.Log("no page at", pattern)
		}
	}
	apptest.Equal(t, "pages were found", len(pages[true]) > 50 && len(pages[false]) > 15, true)

	tab := browser.Open(t, site)
	tab.Go("/about")
	tab.Run(`document.querySelector("main").append(document.createElement("button"))`)
	apptest.Equal(t, "faults of a page with a nameless button", len(tab.Audit("control", axe)), 1)
	for _, who := range []string{"visitor", "admin"} {
		if who == "admin" {
			tab.SignIn("amy")
		}
		for _, look := range []struct {
			name, theme   string
			width, height int64
		}{{"desktop", "light", 1280, 900}, {"phone", "dark", 390, 844}} {
			tab.Resize(look.width, look.height)
			tab.Go("/about")
			tab.Run(`document.cookie = "plaza_theme=` + look.theme + `; path=/"`)
			for pattern, address := range pages[who == "admin"] {
				tab.Go(address)
				tab.Until(`document.documentElement.dataset.theme === "` + look.theme + `"`)
				what := look.name + " " + who + " " + pattern
				apptest.Are(t, what, tab.Audit(what, axe))
			}
		}
	}
}
