package post_test

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/picture/picturetest"
)

// course is a paid series with one lesson, by a seller who has no tier.
type course struct {
	*apptest.Site

	amy, bob *apptest.Client
	series   apptest.Series
	lesson   apptest.Post
}

func newCourse(t *testing.T) course {
	site := apptest.Start(t)
	c := course{Site: site, amy: site.Seller("amy"), bob: site.Member("bob")}
	c.series = c.amy.StartSeries("Pottery")
	c.lesson = c.addLesson()
	c.amy.Do("PATCH", c.series.Path(), JSON{"paid": true}).Want(200)
	return c
}

func (c course) addLesson() apptest.Post {
	return c.amy.Publish("Lesson", JSON{"series_id": c.series.ID, "body": paidBody})
}

func (c course) grant(t *testing.T, purchase id.ID) {
	t.Helper()
	err := c.DB.Write(t.Context(), func(tx *db.Tx) error {
		return c.Posts.GrantSeries(t.Context(), tx, purchase, id.OrNone(c.bob.ID), id.OrNone(c.series.ID))
	})
	apptest.Equal(t, "granting", err, nil)
}

func TestABuyerKeepsASeriesUntilEveryPurchaseIsRevoked(t *testing.T) {
	t.Parallel()
	c := newCourse(t)
	apptest.Equal(t, "locked at first", c.bob.Read(c.lesson).Locked, true)
	first, second := c.GrantSeries(c.bob, c.series), c.GrantSeries(c.bob, c.series)
	c.grant(t, second)
	for range 2 {
		c.RevokeSeries(c.bob, first)
		apptest.Contains(t, c.bob.Read(c.lesson).Body, "Paid end.", true)
	}
	c.bob.Comment(c.lesson, "Thanks")

	c.RevokeSeries(c.bob, second)
	apptest.Equal(t, "locked with none left", c.bob.Read(c.lesson).Locked, true)
	c.bob.Do("POST", c.lesson.Path()+"/comments", JSON{"body": "Hi"}).Problem(403, "post_locked")
}

func TestAGrantOpensThePaidPostsThatAreInItsSeriesNow(t *testing.T) {
	t.Parallel()
	c := newCourse(t)
	c.GrantSeries(c.bob, c.series)
	gold := c.amy.AddTier("Gold")
	picture := c.amy.Upload("image", picturetest.PNG(t, picturetest.Quarters(40, 30)))
	p := c.amy.Publish("Extra", JSON{"visibility": "paid", "tier_id": gold.ID, "media_ids": []string{picture.ID}})
	wantLocked := func() {
		t.Helper()
		apptest.Equal(t, "locked outside the series", c.bob.Read(p).Locked, true)
		c.bob.Do("POST", p.Path()+"/comments", JSON{"body": "Hi"}).Problem(403, "post_locked")
	}
	wantLocked()

	c.amy.Edit(p, JSON{"series_id": c.series.ID})
	address := c.bob.Read(p).Media[0].URL
	c.bob.At("GET", address, nil).Want(200)
	c.amy.Edit(p, JSON{"series_id": nil})
	c.bob.At("GET", address, nil).Want(404)
	wantLocked()

	for _, audience := range []string{"followers", "private"} {
		c.bob.Get(c.amy.Publish("Notes", JSON{"series_id": c.series.ID, "visibility": audience}).Path()).Want(404)
	}
	pays, err := c.Tiers.Pays(t.Context(), id.OrNone(c.bob.ID), id.OrNone(c.amy.ID), 0)
	apptest.Equal(t, "error", err, nil)
	apptest.Equal(t, "a buyer is a payer", pays, false)

	c.amy.Do("PATCH", c.series.Path(), JSON{"paid": false}).Want(200)
	apptest.Contains(t, c.bob.Read(c.lesson).Body, "Paid end.", true)
	c.amy.Block(c.bob)
	c.bob.Get(c.lesson.Path()).Want(404)
}

func TestAMentionBelowThePaywallReachesABuyer(t *testing.T) {
	t.Parallel()
	c := newCourse(t)
	cat := c.Member("cat")
	c.GrantSeries(c.bob, c.series)
	c.amy.Publish("Marks", JSON{"series_id": c.series.ID, "body": paidBody + " @bob @cat"})
	c.Drain()
	apptest.Equal(t, "the buyer's", len(apptest.All[apptest.Notification](c.bob, "/notifications")), 1)
	apptest.Equal(t, "another member's", len(apptest.All[apptest.Notification](cat, "/notifications")), 0)
}

func TestABuyersPrivateFeedHasOnlyTheirSeries(t *testing.T) {
	t.Parallel()
	c := newCourse(t)
	c.amy.AddTier("Gold")
	c.amy.Publish("Other", JSON{"visibility": "paid", "body": "For subscribers."})
	c.bob.Get("/users/amy/private-feed").Problem(403, "not_a_payer")
	purchase := c.GrantSeries(c.bob, c.series)
	address := apptest.As[struct{ URL string }](c.bob.Get("/users/amy/private-feed").Want(200)).URL
	apptest.Contains(t, c.bob.Browser().Get("/u/amy/tiers").Body, address, true)
	feed := c.Visitor().At("GET", address, nil).Want(200).Body
	apptest.Contains(t, feed, "Paid end.", true)
	apptest.Contains(t, feed, "For subscribers.", false)
	c.RevokeSeries(c.bob, purchase)
	apptest.Contains(t, c.Visitor().At("GET", address, nil).Want(200).Body, "Paid end.", false)
}

func TestASellerNeedsNoTierForAPaidSeries(t *testing.T) {
	t.Parallel()
	c := newCourse(t)
	browser, series := c.amy.Browser(), c.amy.StartSeries("Glazes")
	apptest.Contains(t, browser.Get(series.Path()+"/edit").Body, "Buyers, and payers of any tier", true)
	browser.Do("POST", series.Path()+"/charge", url.Values{"readers": {"paid"}}).Want(303)
	editor := browser.Get("/write").Body
	apptest.Contains(t, editor, `<option value="paid"`, true)
	apptest.Contains(t, editor, `data-format="paywall"`, true)
	browser.Do("POST", "/write", url.Values{
		"action": {"publish"}, "title": {"Celadon"}, "body": {paidBody}, "visibility": {"paid"},
		"series_id": {series.ID},
	}).Want(303)
	c.amy.Edit(c.addLesson(), JSON{"title": "Renamed"})
	posts := apptest.All[apptest.Post](c.bob, "/users/amy/posts")
	apptest.Are(t, "locked", apptest.Pluck(posts, func(p apptest.Post) bool { return p.Locked }), true, true, true)

	free := c.amy.StartSeries("Free")
	c.amy.Do("POST", "/posts", JSON{"title": "Title", "body": paidBody, "visibility": "paid", "series_id": free.ID}).
		Problem(422, "no_tier")
	c.bob.Do("PATCH", c.bob.StartSeries("No seller's").Path(), JSON{"paid": true}).Problem(422, "no_tier")
}

func TestThePaywallAndTheSeriesOfferOnlyWhatIsOnSale(t *testing.T) {
	t.Parallel()
	c := newCourse(t)
	browser := c.bob.Browser()
	wantOffers := func(offers ...string) {
		t.Helper()
		for _, path := range []string{"/p/" + c.lesson.ID, c.series.Path()} {
			page := browser.Get(path).Want(200).Body
			var found []string
			for _, each := range [][]string{
				{"nothing", "not on sale now"}, {"course", `href="/drops/77"`},
				{"tier", "Subscribe and pay", `href="/u/amy/tiers"`},
			} {
				if strings.Contains(page, each[1]) || strings.Contains(page, each[len(each)-1]) {
					found = append(found, each[0])
				}
			}
			apptest.Are(t, "offers on "+path, found, offers...)
		}
	}
	wantOffers("nothing")
	apptest.Contains(t, c.bob.Get(c.series.Path()).Body, "drop_id", false)

	c.Posts.OnSeriesOffer(func(context.Context, access.Viewer, id.ID) (id.ID, error) { return 77, nil })
	wantOffers("course")
	for _, path := range []string{c.series.Path(), "/users/amy/series"} {
		apptest.Contains(t, c.bob.Get(path).Body, `"drop_id":"77"`, true)
	}
	gold := c.amy.AddTier("Gold")
	wantOffers("course", "tier")
	c.amy.Do("PATCH", gold.Path(), JSON{"closed": true}).Want(200)
	wantOffers("course")

	c.GrantSeries(c.bob, c.series)
	wantOffers()
	apptest.Contains(t, browser.Get(c.series.Path()).Body, "You have bought this series.", true)
}

func TestOnlyItsAuthorsPaidSeriesIsForSale(t *testing.T) {
	t.Parallel()
	c := newCourse(t)
	amy, paid := id.OrNone(c.amy.ID), id.OrNone(c.series.ID)
	series, err := c.Posts.SeriesForSale(t.Context(), amy, paid)
	apptest.Equal(t, "error", err, nil)
	apptest.Equal(t, "title", series.Title, "Pottery")

	_, err = c.Posts.SeriesForSale(t.Context(), id.OrNone(c.bob.ID), paid)
	apptest.Equal(t, "another's is unknown", errors.Is(err, post.ErrUnknownSeries), true)
	_, err = c.Posts.SeriesForSale(t.Context(), amy, 77)
	apptest.Equal(t, "a missing one is unknown", errors.Is(err, post.ErrUnknownSeries), true)
	_, err = c.Posts.SeriesForSale(t.Context(), amy, id.OrNone(c.amy.StartSeries("Free").ID))
	apptest.Contains(t, err.Error(), "make it paid", true)
}

func TestASeriesIsNotDeletedWhileItIsBoughtOrNeeded(t *testing.T) {
	t.Parallel()
	c := newCourse(t)
	purchase := c.GrantSeries(c.bob, c.series)
	c.amy.Do("DELETE", c.series.Path(), nil).Problem(409, "series_has_buyers")
	c.RevokeSeries(c.bob, purchase)

	needed := c.amy.StartSeries("Needed")
	c.Posts.BeforeSeriesDeletion(func(_ context.Context, _ *db.Tx, series id.ID) error {
		if series.String() == needed.ID {
			return fault.ErrStale
		}
		return nil
	})
	c.amy.Do("DELETE", needed.Path(), nil).Want(409)
	c.amy.Delete(c.series.Path())

	c.grant(t, purchase) // a late payment
	apptest.Equal(t, "locked", c.bob.Read(c.lesson).Locked, true)
	title, err := c.Posts.SeriesTitle(t.Context(), id.OrNone(c.series.ID))
	apptest.Equal(t, "error", err, nil)
	apptest.Equal(t, "title", title, "")
}

func TestGrantsAreExportedAndGoWithEitherAccount(t *testing.T) {
	t.Parallel()
	c := newCourse(t)
	purchase := c.GrantSeries(c.bob, c.series)
	c.GrantSeries(c.Member("cat"), c.series)
	apptest.Contains(t, c.bob.Exported("bought_series.json"), "Pottery", true)

	c.bob.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	wait(c.Site, time.Minute)
	c.grant(t, purchase) // a late payment
	apptest.Equal(t, "grants without the buyer", c.Rows("series_grants"), 1)
	c.amy.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	wait(c.Site, time.Minute)
	apptest.Equal(t, "series without their author", c.Rows("series"), 0)
}
