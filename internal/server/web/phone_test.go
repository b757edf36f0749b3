package web_test

import (
	"encoding/json"
	"fmt"
	"image/png"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

func TestTheManifestHasTheSitesNameAndIconsOfItsLogo(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Admin("amy"), site.Visitor().Browser()
	seen := map[string]bool{}
	logo := amy.Upload("image", picturetest.JPEG(t, 90, 60, 1))
	changes := []apptest.JSON{{"name": "Lake"}, {"name": "山间"}, {"name": "山间", "logo_id": logo.ID}}
	for _, change := range changes {
		amy.Do("PATCH", "/admin/site", change).Want(http.StatusOK)
		var manifest struct {
			Name  string `json:"name"`
			Icons []struct {
				Src   string `json:"src"`
				Sizes string `json:"sizes"`
			} `json:"icons"`
		}
		apptest.Equal(t, "reading", json.Unmarshal([]byte(page(visitor, "/manifest.webmanifest")), &manifest), nil)
		apptest.Equal(t, "name", any(manifest.Name), change["name"])
		apptest.Equal(t, "icons", len(manifest.Icons), 3)
		for _, icon := range manifest.Icons {
			body := page(visitor, icon.Src)
			config, err := png.DecodeConfig(strings.NewReader(body))
			apptest.Equal(t, "decoding", err, nil)
			apptest.Equal(t, "size", fmt.Sprintf("%dx%d", config.Width, config.Height), icon.Sizes)
			apptest.Equal(t, "the address is new", seen[icon.Src], false)
			seen[icon.Src] = true
			if icon.Sizes == "192x192" {
				apptest.Equal(t, "the picture is new", seen[body], false)
				seen[body] = true
			}
		}
	}
	touchIcon := captures(page(visitor, "/"), `rel="apple-touch-icon" href="(.+?)"`)[0]
	apptest.Equal(t, "type", visitor.Get(touchIcon).Header.Get("Content-Type"), "image/png")
}

func TestTheNavigationHasSevenEntriesAtMostAndHidesNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	admin, member := site.Admin("amy"), site.Member("bob")
	p := admin.Publish("Light")
	links := func(html string) []string {
		return slices.Compact(slices.Sorted(slices.Values(captures(html, `<a [^>]*href="([^"?]+)`))))
	}
	bars := `(?s)(<header class="top-bar.*?</header>|<nav class="(?:side-nav|tab-bar)".*?</nav>)`
	notEntries := regexp.MustCompile(`(?s)<div class="(account-menu|imprint)">.*?</div>`)
	for name, reader := range map[string]*apptest.Client{"visitor": site.Visitor(), "bob": member, "amy": admin} {
		for _, path := range []string{"/", "/videos", "/p/" + p.ID} {
			html := strings.Join(captures(page(reader.Browser(), path), bars), "")
			if entries := links(notEntries.ReplaceAllString(html, "")); len(entries) < 5 || len(entries) > 7 {
				t.Errorf("%s has these entries at %s: %q", name, path, entries)
			}
		}
	}
	own := links(page(admin.Browser(), "/u/amy"))
	for _, path := range []string{
		"/drops", "/studio", "/links", "/settings", "/admin", "/me/bookmarks", "/me/likes", "/me/drafts", "/me/orders",
		"/me/subscriptions",
	} {
		apptest.Equal(t, "the profile leads to "+path, slices.Contains(own, path), true)
	}
	apptest.Contains(t, page(member.Browser(), "/u/amy"), `class="shortcuts"`, false)
}

func TestExploreShowsOnlyWhatItsReaderMaySee(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	open := amy.Publish("Open", apptest.JSON{"body": "<b>Words</b> & more", "tags": []string{"lake"}})
	for _, visibility := range []string{"unlisted", "followers", "private"} {
		amy.Publish("Closed", apptest.JSON{"visibility": visibility})
	}
	bob.Do("PUT", "/users/amy/block", nil).Want(http.StatusNoContent)
	site.Drain()
	site.Clock.Advance(time.Minute)
	site.Drain()
	const covers = `class="cover-card" id="p(\d+)"`
	html := page(site.Visitor().Browser(), "/explore")
	apptest.Are(t, "covers", captures(html, covers), open.ID)
	for _, part := range []string{"Words &amp; more", `href="/tags/lake"`, `href="/sections/`, `id="people"`} {
		apptest.Contains(t, html, part, true)
	}
	apptest.Are(t, "covers after a block", captures(page(bob.Browser(), "/explore"), covers))
}
