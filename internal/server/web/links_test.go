package web_test

import (
	"context"
	"fmt"
	"image/png"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/link"
)

func linkAt(c *apptest.Client, path string) apptest.Link {
	return apptest.As[apptest.Link](c.Get(path).Want(http.StatusOK))
}

func TestALinkIsManagedWithPlainForms(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	api := site.Member("amy")
	amy, year := api.Browser(), strconv.Itoa(site.Clock.Now().Year()+1)
	apptest.Contains(t, page(amy, "/links"), "No links yet", true)

	path := send(amy, "/links", "url", " example.com/露营 ", "code", "春游", "title", "Spring", "tags", "trips，露营",
		"expires_at", year+"-05-01T20:00", "time_zone", "Asia/Shanghai", "max_clicks", "50", "password", "sesame",
		"forward_query", "1")
	apptest.Equal(t, "its page", path, "/links/"+url.PathEscape("春游"))
	l := linkAt(api, path)
	apptest.Equal(t, "settings",
		fmt.Sprint(l.URL, l.Tags, l.ExpiresAt.Format("15:04Z07"), " ", l.MaxClicks, l.HasPassword, l.ForwardQuery),
		"https://example.com/%E9%9C%B2%E8%90%A5[trips 露营]12:00Z 50 true true")
	body := page(amy, path)
	apptest.Contains(t, body, "/s/春游</p>", true)
	apptest.Equal(t, "the QR code",
		amy.Get(captures(body, `<figure><img src="(.*?)"`)[0]).Want(http.StatusOK).Header.Get("Content-Type"),
		"image/svg+xml")

	api.Shorten("https://example.org/", apptest.JSON{"title": "Autumn"})
	for query, want := range map[string][]string{
		"": {"Autumn", "Spring"}, "?q=autu": {"Autumn"}, "?tag=trips": {"Spring"}, "?tag=trips&q=autu": nil,
	} {
		apptest.Are(t, "/links"+query, captures(page(amy, "/links"+query), `<h2><a href="/links/.*?"><bdi>(.*?)<`),
			want...)
	}

	apptest.Contains(t, page(amy, path+"/edit"), year+"-05-01T12:00", true)
	send(amy, path+"/edit", "version", "1", "url", "https://example.com/new")
	l = linkAt(api, path)
	apptest.Equal(t, "after an edit", fmt.Sprint(l.URL, " ", l.ExpiresAt.IsZero(), l.MaxClicks, l.HasPassword),
		"https://example.com/new true 0 true")
	stale := amy.Do(post, path+"/edit", form("version", "1", "url", "https://example.com/late")).
		Want(http.StatusConflict).Body
	apptest.Contains(t, stale, "https://example.com/late", true)
	send(amy, path+"/edit", "version", captures(stale, `name="version" value="(\d+)"`)[0], "url",
		"https://example.com/late", "no_password", "1")
	apptest.Equal(t, "target", site.Click(l).Want(http.StatusFound).Header.Get("Location"), "https://example.com/late")

	send(amy, path+"/disable", "on", "1")
	site.Click(l).Want(http.StatusGone)
	apptest.Contains(t, page(amy, path), "qr.svg", false)
	send(amy, path+"/disable", "on", "0")
	site.Click(l).Want(http.StatusFound)

	bob := site.Member("bob").Browser()
	for _, part := range []string{"", "/edit", "/delete"} {
		page(amy, path+part)
		bob.Get(path + part).Want(http.StatusNotFound)
	}
	bob.Do(post, path+"/delete", form()).Want(http.StatusNotFound)
	send(amy, path+"/delete")
	amy.Get(path).Want(http.StatusNotFound)
}

func TestOnlyABareDomainIsGivenAScheme(t *testing.T) {
	t.Parallel()
	api := apptest.Start(t).Member("amy")
	amy := api.Browser()
	for typed, want := range map[string]string{
		"example.com": "https://example.com/", "example.com:8080/x?a=b:c": "https://example.com:8080/x?a=b:c",
		"http://example.com/y": "http://example.com/y",
	} {
		apptest.Equal(t, typed, linkAt(api, send(amy, "/links", "url", typed)).URL, want)
	}
	for _, typed := range []string{
		"javascript:alert(1)", "mailto:a@example.com", "a@example.com", "tel:12345", "just words",
	} {
		body := amy.Do(post, "/links", form("url", typed, "password", "sesame")).
			Want(http.StatusUnprocessableEntity).Body
		apptest.Equal(t, "errors beside "+typed, len(captures(body, `data-error="url">(\w+)`)), 1)
		apptest.Contains(t, body, `value="sesame"`, true) // or the next try would make an open link
		apptest.Contains(t, body, `<details class="fold" open>`, true)
	}
}

func TestALinksTextStaysText(t *testing.T) {
	t.Parallel()
	const markup = `"><img src=x>`
	api := apptest.Start(t).Member("amy")
	l, p := api.Shorten("https://example.com/?q="+markup, apptest.JSON{"title": markup}), api.Publish(markup)
	own := send(api.Browser(), "/p/"+p.ID+"/link")
	for _, path := range []string{
		"/links", "/links?tag=" + url.QueryEscape(markup), l.Path(), l.Path() + "/edit", own, "/p/" + p.ID + "/share",
		"/p/" + p.ID + "/shares",
	} {
		body := page(api.Browser(), path)
		apptest.Contains(t, body, "<img src=x", false)
		apptest.Contains(t, body, "&lt;img src=x", true)
	}
}

func TestTheChartHasEveryDayAndMonth(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	site.Clock.Advance(time.Until(time.Date(time.Now().Year()+1, 5, 30, 12, 0, 0, 0, time.UTC)))
	amy := site.Member("amy").Browser()
	l := apptest.Link{Code: "days"}
	send(amy, "/links", "url", "example.com", "code", l.Code)
	for _, clicks := range []int{3, 0, 1, 2} {
		for range clicks {
			site.Click(l)
		}
		for range 2 {
			apptest.Equal(t, "saving", site.Links.SaveClicks(context.Background()), nil)
		}
		site.Clock.Advance(24 * time.Hour)
	}
	rows := func(span string) []string {
		return captures(page(amy, l.Path()+"?span="+span), `<th scope="row">[^<]*</th><td>(\d+)`)
	}
	apptest.Are(t, "a week, from today back", rows("7"), "0", "2", "1", "0", "3", "0", "0")
	apptest.Are(t, "the last months", rows("months")[:3], "3", "3", "0")
	for span, want := range map[string]int{"": 30, "90": 90, "months": 12, "9999999": 30} {
		apptest.Equal(t, "rows for "+span, len(rows(span)), want)
	}
	apptest.Are(t, "bars", captures(page(amy, l.Path()), `class="bar"[^>]* height="(.*?)"`), "75.00%",
		"25.00%", "50.00%")
}

func TestSharingGivesEachMemberTheirOwnLink(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, visitor := site.Seller("amy"), site.Member("bob"), site.Visitor().Browser()
	for i, path := range []string{"/p/" + amy.Publish("Camping").ID, amy.Sell(1).Path()} {
		apptest.Contains(t, page(bob.Browser(), path+"/share"), "The author can see", true)
		apptest.Contains(t, page(visitor, path+"/share"), `data-copy-text="`+site.URL+path+`"`, true)
		apptest.Equal(t, "links before asking", len(apptest.All[apptest.Link](bob, "/links")), i)

		own := send(bob.Browser(), path+"/link")
		apptest.Equal(t, "asking again", send(bob.Browser(), path+"/link"), own)
		apptest.Equal(t, "the author gets the same", send(amy.Browser(), path+"/link") == own, false)
		l := linkAt(bob, own)
		apptest.Equal(t, "target", site.Click(l).Header.Get("Location"), site.URL+path)
		bob.Stats(l)
		apptest.Are(t, "sharers", captures(page(amy.Browser(), path+"/shares"), `(?s)<bdi>@(bob)</bdi>.*?<b>1</b>`),
			"bob")
		bob.Browser().Get(path + "/shares").Want(http.StatusNotFound)
	}
	secret := "/p/" + amy.Publish("Secret", apptest.JSON{"visibility": "private"}).ID
	bob.Browser().Do(post, secret+"/link", form()).Want(http.StatusNotFound)
	visitor.Get(secret + "/share").Want(http.StatusNotFound)
}

func TestBothQRCodesHaveTheSameQuietZone(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	l, visitor := site.Member("amy").Shorten("https://example.com/"), site.Visitor().Browser()
	picture, err := png.DecodeConfig(strings.NewReader(page(visitor, l.Short()+"/qr.png")))
	if err != nil {
		t.Fatal(err)
	}
	drawing := page(visitor, l.Short()+"/qr.svg")
	apptest.Are(t, "the SVG's width", captures(drawing, `viewBox="0 0 (\d+)`), strconv.Itoa(picture.Width))
	apptest.Are(t, "its first corner, four modules in", captures(drawing, ` d="M(\d+)`), "64")
}

func TestEveryStateOfALinkHasItsWords(t *testing.T) {
	t.Parallel()
	catalog := loadStrings(t, ".")
	dead := []string{link.Disabled, link.Expired, link.UsedUp, link.Blocked}
	for prefix, keys := range map[string][]string{
		"link_state.": append(dead, link.Active), "link_state_hint.": dead, "click_span.": {"7", "30", "90", "months"},
		"click_source.named_": {traffic.Direct, traffic.Other, "mobile", "tablet", "desktop"},
	} {
		for _, l := range catalog.All {
			for _, key := range keys {
				apptest.Equal(t, l.Code+" has "+prefix+key, l.Translates(prefix+key), true)
			}
		}
	}
}
