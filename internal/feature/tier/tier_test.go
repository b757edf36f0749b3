package tier_test

import (
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/picture/picturetest"
)

type JSON = apptest.JSON

func TestAPeriodEndsOnTheSameDayOrTheMonthsLast(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		period   tier.Period
		n        int
		from, to string
	}{
		{tier.Month, 1, "2027-01-15", "2027-02-15"},
		{tier.Month, 1, "2027-01-31", "2027-02-28"},
		{tier.Month, 2, "2027-01-31", "2027-03-31"},
		{tier.Month, 1, "2027-12-31", "2028-01-31"},
		{tier.Year, 1, "2028-02-29", "2029-02-28"},
	} {
		from, err := time.Parse(time.DateOnly, c.from)
		apptest.Equal(t, "parsing", err, nil)
		apptest.Equal(t, "from "+c.from, c.period.After(from, c.n).Format(time.DateOnly), c.to)
	}
}

func TestATierIsRefusedWithItsCause(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, others := site.Seller("amy"), site.Seller("cat").AddTier("Cat's")
	try := func(c *apptest.Client, field string, value any) *apptest.Response {
		body := JSON{
			"name": "Gold", "price": apptest.Money{Amount: 500, Currency: "USD"}, "period": "month",
			"payment": "manual",
		}
		body[field] = value
		return c.Do("POST", "/tiers", body)
	}
	try(site.Member("bob"), "name", "Gold").Problem(403, "tiers_for_sellers")
	for field, c := range map[string]struct {
		value any
		code  string
	}{
		"name":        {" ", "blank"},
		"description": {strings.Repeat("长", tier.MaxDescription+1), "too_long"},
		"price":       {apptest.Money{Currency: "USD"}, "tier_price_missing"},
		"period":      {"week", "unknown_choice"},
		"payment":     {"stripe", "stripe_not_enabled"},
		"includes":    {[]string{others.ID}, "unknown_tier"},
	} {
		apptest.Equal(t, "field", try(amy, field, c.value).Problem(422, c.code).Field, field)
	}
	apptest.Equal(t, "tiers", len(apptest.All[apptest.Tier](amy, "/users/amy/tiers")), 0)
}

func TestOthersSeeTheOpenTiersWithoutHowToPay(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob, admin := site.Seller("amy"), site.Member("bob"), site.Admin("admin")
	gold := amy.AddTier("Gold", JSON{"instructions": "Account 123"})
	closed := amy.AddTier("Old")
	bob.Do("PATCH", closed.Path(), JSON{"closed": true}).Problem(403, "not_your_tier")
	amy.Do("PATCH", closed.Path(), JSON{"closed": true, "version": closed.Version}).Want(200)
	amy.Do("PATCH", closed.Path(), JSON{"name": "Stale", "version": closed.Version}).Problem(409, "stale_version")
	names := func(c *apptest.Client) []string {
		return apptest.Pluck(apptest.All[apptest.Tier](c, "/users/amy/tiers"),
			func(t apptest.Tier) string { return t.Name + t.Instructions })
	}
	apptest.Are(t, "for the creator", names(amy), "GoldAccount 123", "Old")
	apptest.Are(t, "for others", names(bob), "Gold")

	amy.Block(bob)
	apptest.Are(t, "across a block", names(bob))
	bob.Get(gold.Path()).Want(404)
	admin.Do("PUT", "/admin/users/amy/mute", JSON{"reason": "Rules"}).Want(204)
	amy.Do("PATCH", gold.Path(), JSON{"name": "New"}).Want(403)
	amy.Do("PATCH", gold.Path(), JSON{"closed": true}).Want(200)
	admin.Do("PUT", "/admin/users/amy/ban", JSON{"reason": "Rules"}).Want(204)
	site.Visitor().Get(gold.Path()).Want(404)
}

func TestLeavingEmptiesACreatorsTiersAndEndsAPayersKeys(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Seller("amy"), site.Member("bob")
	code := amy.Upload("image", picturetest.PNG(t, picturetest.Quarters(40, 40)))
	gold := amy.AddTier("Gold", JSON{"instructions": "Account 123", "payment_qr_id": code.ID})
	site.Entitle(bob, gold, time.Hour)
	bob.Get("/users/amy/private-feed").Want(200)
	apptest.Contains(t, amy.Exported("tiers.json"), "Account 123", true)
	for _, member := range []*apptest.Client{bob, amy} {
		member.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	}
	site.Drain()
	apptest.Equal(t, "rows", site.Rows("entitlements")+site.Rows("feed_tokens")+site.Rows("media_uses"), 0)
	apptest.Equal(t, "emptied", site.Rows("tiers WHERE closed AND name = '' AND instructions = ''"), 1)
}
