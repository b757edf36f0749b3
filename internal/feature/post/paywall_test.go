package post_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/picture/picturetest"
)

type JSON = apptest.JSON

const paidBody = "Free start.\n\n<!--paywall-->\n\nPaid end."

func TestAPaidPostNeedsATierOfItsAuthors(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, others := site.Seller("amy"), site.Seller("bob").AddTier("Bob's")
	try := func(fields JSON) *apptest.Response {
		fields["title"], fields["body"] = "Title", paidBody
		return amy.Do("POST", "/posts", fields)
	}
	try(JSON{"visibility": "paid"}).Problem(422, "no_tier")
	own := amy.AddTier("Amy's")
	try(JSON{"visibility": "paid", "tier_id": others.ID}).Problem(422, "unknown_tier")
	try(JSON{"tier_id": own.ID}).Problem(422, "tier_without_paid")

	p := amy.Publish("Title", JSON{"visibility": "paid", "tier_id": own.ID, "body": paidBody})
	apptest.Equal(t, "tier after another edit", amy.Edit(p, JSON{"title": "New"}).TierID, own.ID)
	apptest.Equal(t, "posts", amy.Me().Counts.Posts, 1)
	apptest.Equal(t, "tier of a public post", amy.Edit(p, JSON{"visibility": "public"}).TierID, "")
	apptest.Contains(t, site.Visitor().Read(p).HTML, "Paid end", true)
}

func TestAPaidPostWithoutAPaywallShowsNoneOfItsText(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Seller("amy"), site.Member("bob")
	site.Entitle(bob, amy.AddTier("Any"), time.Hour)
	p := amy.Publish("Title", JSON{"visibility": "paid", "body": "All paid."})
	got := site.Visitor().Read(p)
	apptest.Equal(t, "text", got.Body+got.HTML+got.Excerpt, "")
	apptest.Equal(t, "for a payer of any tier", bob.Read(p).Body, "All paid.")
}

func TestChargingForAPostEndsTheAddressesOfItsPaidUploads(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, visitor := site.Seller("amy"), site.Member("bob"), site.Visitor()
	gold, silver := amy.AddTier("Gold"), amy.AddTier("Silver")
	picture := amy.Upload("image", picturetest.PNG(t, picturetest.Quarters(40, 30)))
	bob.Follow(amy)
	site.Entitle(bob, silver, time.Hour)
	for _, from := range []JSON{
		{"visibility": "public"}, {"visibility": "followers"}, {"visibility": "paid", "tier_id": silver.ID},
	} {
		p := amy.Publish("Title", JSON{"media_ids": []string{picture.ID}, "visibility": "private"})
		amy.Edit(p, from)
		address := bob.Read(p).Media[0].URL
		visitor.At("GET", address, nil).Want(200)
		amy.Edit(p, JSON{"visibility": "paid", "tier_id": gold.ID})
		visitor.At("GET", address, nil).Want(404)
		apptest.Equal(t, "cover", bob.Read(p).CoverURL, "")
		amy.Edit(p, JSON{"media_ids": []string{}})
	}
}

func TestATeasersPictureIsPublicOnlyWhileItsPostIsListed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, mod := site.Seller("amy"), site.Moderator("mod")
	amy.AddTier("Gold")
	cover := amy.Upload("image", picturetest.PNG(t, picturetest.Quarters(40, 30)))
	wantCover := func(status int) { t.Helper(); site.Visitor().At("GET", "/media/"+cover.ID, nil).Want(status) }
	p := amy.Publish("Title", JSON{
		"visibility": "paid", "cover_id": cover.ID, "publish_at": site.Clock.Now().Add(time.Minute),
	})
	wantCover(404)
	site.Clock.Advance(2 * time.Minute)
	site.Drain()
	wantCover(200)
	for _, step := range []struct {
		action string
		status int
	}{{"remove", 404}, {"restore", 200}} {
		mod.Do("POST", "/admin/content/"+p.ID+"/decision", JSON{"action": step.action, "reason": "Rules"}).Want(204)
		wantCover(step.status)
	}
	amy.Edit(p, JSON{"visibility": "private"})
	wantCover(404)
	amy.Edit(p, JSON{"visibility": "paid"})
	wantCover(200)
	amy.Delete(p.Path())
	wantCover(404)
}

func TestRenderingAgainKeepsThePaidPartOutOfTheExcerpt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	amy.AddTier("Gold")
	p := amy.Publish("Title", JSON{"visibility": "paid", "body": paidBody})
	site.Drain() // or the job's first run could be under way, and set its next by the later clock
	site.Exec("UPDATE post_texts SET renderer = 0, excerpt = 'old', teaser_html = 'old'")
	wait(site, 2*time.Minute)
	got := site.Visitor().Read(p)
	apptest.Equal(t, "excerpt", got.Excerpt, "Free start.")
	apptest.Equal(t, "HTML", strings.TrimSpace(got.HTML), "<p>Free start.</p>")
}

func TestAPaidSeriesChargesForEachOfItsListedPosts(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Seller("amy"), site.Member("bob")
	series, gold := amy.StartSeries("Course"), amy.AddTier("Gold")
	add := func(visibility string) apptest.Post {
		return amy.Publish("Part", JSON{"series_id": series.ID, "body": paidBody, "visibility": visibility})
	}
	earlier, private := add("public"), add("private")
	bob.Do("PATCH", series.Path(), JSON{"paid": true}).Problem(403, "not_series_author")
	amy.Do("PATCH", series.Path(), JSON{"tier_id": gold.ID}).Problem(422, "tier_without_paid")
	amy.Do("PATCH", series.Path(), JSON{"paid": true, "tier_id": gold.ID}).Want(200)
	later := add("public")
	amy.Edit(later, JSON{"visibility": "public"})
	wantLocked := func() {
		t.Helper()
		for _, p := range []apptest.Post{earlier, later} {
			got := bob.Read(p)
			apptest.Equal(t, "part", got.Visibility+" "+got.TierID+" "+got.Body+got.Excerpt,
				"paid "+gold.ID+" Free start.Free start.")
		}
		bob.Get(private.Path()).Want(404)
	}
	wantLocked()
	amy.Do("PATCH", series.Path(), JSON{"paid": false}).Want(200)
	wantLocked()
	apptest.Equal(t, "a post added afterwards is locked", bob.Read(add("public")).Locked, false)
}

func TestASeriesNeverOpensAPostToACheaperTierThanItsOwn(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Seller("amy")
	series, gold, silver := amy.StartSeries("Course"), amy.AddTier("Gold"), amy.AddTier("Silver")
	own := amy.Publish("Own", JSON{"series_id": series.ID, "visibility": "paid", "tier_id": gold.ID})
	follower := amy.Publish("Follows", JSON{"series_id": series.ID})
	for _, tier := range []string{"", silver.ID, ""} {
		amy.Do("PATCH", series.Path(), JSON{"paid": true, "tier_id": tier}).Want(200)
		apptest.Are(t, "tiers", []string{amy.Read(own).TierID, amy.Read(follower).TierID}, gold.ID, tier)
	}
}

func TestTheEditorDoesNotPublishAPaywallInAPublicPost(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Seller("amy")
	amy.AddTier("Gold")
	form := url.Values{"action": {"publish"}, "title": {"Title"}, "body": {paidBody}, "visibility": {"public"}}
	refused := amy.Browser().Do("POST", "/write", form).Want(422).Body
	apptest.Contains(t, refused, "The text has a paywall", true)
	apptest.Contains(t, refused, "Paid end.", true)
	apptest.Are(t, "posts", amy.Titles("/posts"))

	form.Set("action", "preview")
	apptest.Contains(t, amy.Browser().Do("POST", "/write", form).Want(200).Body, `<hr class="paywall"`, true)
	series := amy.StartSeries("Course")
	amy.Do("PATCH", series.Path(), JSON{"paid": true}).Want(200)
	form.Set("action", "publish")
	form.Set("series_id", series.ID)
	browser := amy.Browser()
	address := browser.Do("POST", "/write", form).Want(303).Header.Get("Location")
	page := browser.Get(address).Body
	apptest.Contains(t, page, "because its series is", true)
	apptest.Contains(t, page, `<hr class="paywall"`, false)
}

func TestConcurrentPostsCannotSlipIntoAPaidSeries(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	amy.AddTier("Gold")
	series := amy.StartSeries("Course")
	apptest.Together(12, func(i int) {
		if i == 6 {
			amy.Do("PATCH", series.Path(), JSON{"paid": true}).Want(200)
		} else {
			amy.Do("POST", "/posts", JSON{"title": "Part", "body": paidBody, "series_id": series.ID})
		}
	})
	for _, p := range apptest.All[apptest.Post](site.Visitor(), "/users/amy/posts") {
		apptest.Equal(t, "locked", p.Locked, true)
	}
}

func TestAStaleEditorCannotOpenAPaidPost(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	gold, browser := amy.AddTier("Gold"), amy.Anonymous().Browser()
	browser.Do("POST", "/signin", url.Values{"login": {"amy"}, "password": {apptest.Password}})
	for _, stale := range []string{"public", "paid"} {
		p := amy.Publish("Title", JSON{"visibility": stale})
		amy.Edit(p, JSON{"visibility": "paid", "tier_id": gold.ID})
		browser.Do("POST", "/write", url.Values{
			"id": {p.ID}, "version": {"1"}, "overwrite": {"2"}, "published": {"1"}, "action": {"publish"},
			"title": {"Mine"}, "body": {paidBody}, "visibility": {stale},
		}).Want(303)
		got := amy.Read(p)
		apptest.Equal(t, "saved", got.Title+" "+got.Visibility+" "+got.TierID, "Mine paid "+gold.ID)
	}
}
