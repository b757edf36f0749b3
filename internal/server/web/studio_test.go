package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func TestATierIsMadeInTheStudioAndOfferedAtThePaywall(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, visitor := site.Seller("amy"), site.Visitor().Browser()
	add := func(name, price string) *apptest.Response {
		return amy.Browser().Do(post, "/studio/tiers/new", form(
			"tier_name", name, "description", "Kept <b>text</b>", "price", price, "currency", "USD", "period", "year",
			"payment", "manual", "instructions", "Account 123",
		))
	}
	for refused, message := range map[*apptest.Response]string{
		add(" ", "50"): "The name may not be blank", add("Gold", "5.999"): "Write the price like 12.50",
	} {
		apptest.Contains(t, refused.Want(http.StatusUnprocessableEntity).Body, message, true)
		apptest.Contains(t, refused.Body, "Kept &lt;b&gt;text", true)
	}
	add("Gold", "1,250").Want(http.StatusSeeOther)
	gold := apptest.All[apptest.Tier](amy, "/users/amy/tiers")[0]
	amy.AddTier("Silver")
	p := amy.Publish("Title", apptest.JSON{"visibility": "paid", "tier_id": gold.ID, "body": "Free<!--paywall-->Dear"})

	for _, body := range []string{page(visitor, "/p/"+p.ID), page(amy.Browser(), "/p/"+p.ID+"?as=teaser")} {
		for part, want := range map[string]bool{
			"$1,250.00": true, "a year": true, "Kept &lt;b&gt;": true, "Silver": false,
			"Account 123": false, "Dear": false,
		} {
			apptest.Contains(t, body, part, want)
		}
	}
	apptest.Contains(t, page(visitor, "/p/"+p.ID), "/signup?next=%2Ftiers%2F"+gold.ID+"%2Fsubscribe%3Fnext", true)
	apptest.Contains(t, page(visitor, "/u/amy/tiers"), "Silver", true)
}

func TestAStaleTierFormShowsWhatItWouldReplace(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Seller("amy")
	gold := amy.AddTier("Gold")
	amy.Do("PATCH", gold.Path(), apptest.JSON{"instructions": "Elsewhere"}).Want(http.StatusOK)
	save := func(version string) *apptest.Response {
		return amy.Browser().Do(post, "/studio"+gold.Path(), form("version", version, "tier_name", "Mine"))
	}
	body := save("1").Want(http.StatusConflict).Body
	apptest.Contains(t, body, "Elsewhere", true)
	apptest.Contains(t, body, `value="Mine"`, true)
	save(captures(body, `name="version" value="(\d+)"`)[0]).Want(http.StatusSeeOther)
	apptest.Equal(t, "name", apptest.As[apptest.Tier](amy.Get(gold.Path())).Name, "Mine")
}

func TestAnAuthorIsToldThatAPublicPostsPaywallHidesNothing(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Seller("amy")
	for body, told := range map[string]bool{
		"A\n\n<!--paywall-->\n\nB": true, "Type `<!--paywall-->`. <!-- -->": false,
	} {
		p := amy.Publish("Title", apptest.JSON{"body": body})
		apptest.Contains(t, page(amy.Browser(), "/p/"+p.ID), "everyone sees all of it", told)
	}
}

func TestTheStudioCountsOnlyItsOwnersViews(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Member("amy"), site.Member("bob")
	view := func(p apptest.Post, times int) {
		for range times {
			page(site.Visitor().Browser().WithHeader("User-Agent", apptest.Person), "/p/"+p.ID)
		}
		apptest.Equal(t, "saving", site.Readership.SaveViews(t.Context()), nil)
	}
	old := amy.Publish("=1+1")
	view(old, 4)
	site.Clock.Advance(31 * 24 * time.Hour)
	amy, bob = amy.SignIn(), bob.SignIn()
	view(old, 1)
	view(amy.Publish("Recent"), 2)
	view(bob.Publish("Bob's"), 7)

	overview := page(amy.Browser(), "/studio")
	apptest.Are(t, "views", captures(overview, `<span>Views</span> ?<b>(\d+)`), "3")
	apptest.Are(t, "most read", captures(overview, `/stats" dir="auto">(.*?)</a>`), "Recent", "=1+1")
	apptest.Are(t, "views of each", captures(page(amy.Browser(), "/studio/posts"), `Views</dt> ?<dd>(\d+)`), "2", "5")
	rows := strings.Split(strings.TrimSpace(page(amy.Browser(), "/studio/posts/export")), "\n")
	apptest.Equal(t, "rows", len(rows), 3)
	apptest.Contains(t, rows[2], ",'=1+1,", true)
	apptest.Contains(t, rows[2], ",public,5,0,0,0", true)
	site.Visitor().Browser().Get("/studio").Want(http.StatusSeeOther)
}
