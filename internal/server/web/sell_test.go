package web_test

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

// offerForm is a seller's form for next May, with some fields replaced.
func offerForm(site *apptest.Site, pairs ...string) url.Values {
	year := strconv.Itoa(site.Clock.Now().Year() + 1)
	return form(append([]string{
		"title", "Signed print", "description", "keep me", "stock", "500", "payment", "manual", "price", "1,299.50",
		"currency", "CNY",
		"pay_within_seconds", "900", "time_zone", "Asia/Shanghai", "starts_at", year + "-05-01T20:00", "ends_at",
		year + "-05-02T20:00",
	}, pairs...)...)
}

// shownOffer reads a drop's form as a browser would send it untouched.
func shownOffer(seller *apptest.Client, d apptest.Drop) url.Values {
	body, values := page(seller.Browser(), d.Path()+"/edit"), url.Values{}
	for _, name := range []string{
		"version", "title", "price", "time_zone", "starts_at", "ends_at", "min_account_age_days",
	} {
		values[name] = captures(body, `name="`+name+`"[^>]* value="(.*?)"`)
	}
	values["payment"] = captures(body, `name="payment" value="(\w+)" checked`)
	values["currency"] = captures(body, `<option selected>(\w+)`)
	values["pay_within_seconds"] = captures(body, `<option value="(\d+)" selected`)
	return values
}

// Case D4.
func TestEightInShanghaiStaysNoonInUTCHoweverOftenItIsSaved(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	path := amy.Browser().Do(post, "/drops/new", offerForm(site)).Want(http.StatusSeeOther).Header.Get("Location")
	d := apptest.Drop{ID: strings.TrimPrefix(path, "/drops/")}
	for range 2 {
		amy.Browser().Do(post, path+"/edit", shownOffer(amy, d)).Want(http.StatusSeeOther)
		apptest.Equal(t, "start", amy.Drop(d).StartsAt.Format("01-02 15:04:05Z07:00"), "05-01 12:00:00Z")
	}
	apptest.Contains(t, page(site.Visitor().Browser(), path), "20:00 (Asia/Shanghai)", true)
	apptest.Contains(t, page(site.Visitor().Browser(), path), "CN¥1,299.50", true)
}

func TestSavingAnUntouchedFormMovesNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	// The end is the second 01:30 of the night on which New York's clocks go back.
	end := sunday(site, time.November, 1).Add(6*time.Hour + 30*time.Minute + 7*time.Second)
	d := amy.Sell(1, apptest.JSON{"time_zone": "America/New_York", "ends_at": end, "pay_within_seconds": 45})
	amy.Browser().Do(post, d.Path()+"/edit", shownOffer(amy, d)).Want(http.StatusSeeOther)
	apptest.Equal(t, "start", amy.Drop(d).StartsAt, d.StartsAt)
	apptest.Equal(t, "end", amy.Drop(d).EndsAt, end)
	apptest.Contains(t, amy.Get(d.Path()).Body, `"pay_within_seconds":45`, true)
}

// sunday returns the nth Sunday of a month of next year.
func sunday(site *apptest.Site, month time.Month, nth int) time.Time {
	first := time.Date(site.Clock.Now().Year()+1, month, 1, 0, 0, 0, 0, time.UTC)
	return first.AddDate(0, 0, (7-int(first.Weekday()))%7+7*(nth-1))
}

func TestAnImpossibleDropIsRefusedBesideItsField(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy").Browser()
	for _, c := range [][]string{
		{
			"The clocks in America/New_York skip", "starts_at",
			sunday(site, time.March, 2).Format(time.DateOnly) + "T02:30", "time_zone", "America/New_York",
		},
		{"Give the start as a date", "starts_at", "2031-02-30T20:00"},
		{"The sale must end after", "ends_at", "2020-01-01T20:00"},
		{"Give the time zone", "time_zone", "Mars/Olympus"},
		{"Write the price like 12.50", "price", "9.999"},
		{"A drop that is paid for", "price", "0"},
		{"Give the quantity as a whole number", "stock", "-1"},
		{"The quantity must be between", "stock", "0"},
		{"The account age in days must be between", "min_account_age_days", "213504"},
		{"Every unit needs a code", "codes", "only one"},
		{"An admin must enable Stripe", "payment", "stripe"},
		{"The title may not be blank", "title", " "},
	} {
		body := amy.Do(post, "/drops/new", offerForm(site, c[1:]...)).Want(http.StatusUnprocessableEntity).Body
		apptest.Contains(t, body, `data-error="`+c[1]+`">`+c[0], true)
		apptest.Contains(t, body, "keep me", true)
		apptest.Contains(t, body, c[2], true)
	}
	apptest.Contains(t,
		site.Visitor().Browser().Do(post, "/drops/new", offerForm(site)).Want(http.StatusUnauthorized).Body,
		"keep me", true)
	apptest.Equal(t, "drops", site.Rows("drops"), 0)
}

func TestAStaleDropFormKeepsItsTextAndSavesTheSecondTime(t *testing.T) {
	t.Parallel()
	amy := apptest.Start(t).Seller("amy")
	d := amy.Sell(1)
	stale := shownOffer(amy, d)
	stale.Set("title", "From the laptop")
	amy.Do("PATCH", d.Path(), apptest.JSON{"title": "From the phone"}).Want(http.StatusOK)

	body := amy.Browser().Do(post, d.Path()+"/edit", stale).Want(http.StatusConflict).Body
	apptest.Contains(t, body, "From the laptop", true)
	apptest.Equal(t, "title", amy.Drop(d).Title, "From the phone")
	stale["version"] = captures(body, `name="version" value="(\d+)"`)
	amy.Browser().Do(post, d.Path()+"/edit", stale).Want(http.StatusSeeOther)
	apptest.Equal(t, "title", amy.Drop(d).Title, "From the laptop")
}
