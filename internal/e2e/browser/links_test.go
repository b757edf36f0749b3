//go:build e2e

package browser_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
)

func TestBrowserShortensFollowsAndCounts(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<h1>Another origin</h1>")
	}))
	defer elsewhere.Close()
	site := apptest.Start(t)
	amy, l := site.Member("amy"), apptest.Link{Code: "春游"}
	tab := browser.Open(t, site)
	tab.CallsItself(apptest.Person)
	tab.InZone("Asia/Shanghai")
	tab.SignIn("amy")

	evening := fmt.Sprint(site.Clock.Now().Year()+1, "-05-01T20:00")
	tab.Click(".side-nav .me summary")
	tab.Follow(".side-nav [href='/studio']")
	tab.Follow(".tabs [href='/links']")
	tab.Type("#url", elsewhere.URL)
	tab.Click(".fold summary")
	tab.Until(`time_zone.value === "Asia/Shanghai"`)
	tab.Type("#code", l.Code)
	tab.Type("#password", "sesame")
	tab.Run(fmt.Sprintf("expires_at.value = %q", evening))
	tab.Follow(".fold .primary")
	tab.Shows(".short-url", "/s/春游")
	tab.Until(`document.querySelector(".handout img").naturalWidth > 0`)

	tab.Go(l.Path() + "/edit")
	tab.Until(fmt.Sprintf("expires_at.value === %q", evening))
	tab.Follow(".link-form .primary")
	saved := apptest.As[apptest.Link](amy.Get(l.Path()).Want(http.StatusOK))
	apptest.Equal(t, "expiry", saved.ExpiresAt.Format(time.TimeOnly+"Z07"), "12:00:00Z")

	tab.Go(l.Short())
	tab.Type("#password", "sesame"+kb.Enter)
	tab.Shows("h1", "Another origin")

	amy.Stats(l)
	tab.Go(l.Path())
	tab.Shows("#visits .tally > :first-child dd", "1")
	tab.Counts(".chart .bar", 1)
	tab.Shows(".portions", "Chrome")

	long := strings.Repeat("w", 64)
	wide := amy.Shorten("https://example.com/"+long+long, apptest.JSON{
		"code": long, "title": long + long, "tags": []string{long},
	})
	tab.Resize(360, 740)
	for _, path := range []string{
		"/links", "/links?tag=" + long, "/links/import", wide.Path(), wide.Path() + "/edit", wide.Path() + "/delete",
	} {
		tab.Go(path)
		tab.Until("document.documentElement.scrollWidth <= innerWidth /* " + path + " */")
	}
}

func TestBrowserSharesAPostInPlace(t *testing.T) {
	site := apptest.Start(t)
	p, bob := site.Member("amy").Publish("Camping"), site.Member("bob")
	tab := browser.Open(t, site)
	tab.SignIn("bob")
	tab.Go("/p/" + p.ID)
	tab.Follow(".post [href$='/share']")
	tab.Run(`navigator.share = async (data) => { window.shared = data.title + " " + data.url }`)
	tab.Click("[data-own-link] button")
	tab.Counts(".sharing [data-copy-text]:focus", 1)
	tab.Until(`document.querySelector(".sharing figure img").naturalWidth > 0`)
	tab.Click("[data-system-share]")
	tab.Until(fmt.Sprintf("window.shared === %q", "Camping "+apptest.All[apptest.Link](bob, "/links")[0].ShortURL))
}
