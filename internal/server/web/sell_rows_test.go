package web_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/payment/paymenttest"
)

// shownRows adds to shownOffer the lists of a drop's form, and its shipping.
func shownRows(seller *apptest.Client, d apptest.Drop) url.Values {
	values := shownOffer(seller, d)
	inputs := regexp.MustCompile(`<input[^>]* name="(\w+_\d+_\w+|max_per_buyer)" value="(.*?)"([^>]*)>`)
	for _, m := range inputs.FindAllStringSubmatch(page(seller.Browser(), d.Path()+"/edit"), -1) {
		if !strings.Contains(m[3], "disabled") {
			values.Set(m[1], html.UnescapeString(m[2]))
		}
	}
	values.Set("shipping", "1")
	return values
}

func TestTheFormMakesAShirtInSizesAndSavesItUnchanged(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	shirt := offerForm(site, "stock", "", "ends_at", "", "max_per_buyer", "３", "shipping", "1",
		"variants_0_name", "Black, M", "variants_0_stock", "10", "variants_2_name", "L", "variants_2_stock", "5",
		"postage_0_places", "中国", "postage_0_amount", "8", "postage_1_places", "新疆、Tibet, kr,",
		"postage_1_amount", "20.5", "postage_2_places", "*", "postage_2_amount", "50",
		"waves_0_at", offerForm(site).Get("ends_at"), "waves_0_variant", "l", "waves_0_stock", "7")
	path := amy.Browser().Do(post, "/drops/new", shirt).Want(http.StatusSeeOther).Header.Get("Location")
	d := apptest.Drop{ID: strings.TrimPrefix(path, "/drops/")}
	for range 2 {
		body := amy.Get(path).Body
		for _, part := range []string{
			`"endless":true`, `"name":"Black, M","stock":{"total":10,`, `"name":"L","stock":{"total":5,`,
			`-05-02T12:00:00Z","stock":7,"variant":"L"`, `"max_per_buyer":3`,
			`[{"places":["CN"],"amount":800},{"places":["CN-XJ","CN-XZ","KR"],"amount":2050},{"places":["*"],`,
		} {
			apptest.Contains(t, body, part, true)
		}
		amy.Browser().Do(post, path+"/edit", shownRows(amy, d)).Want(http.StatusSeeOther)
	}

	shirt.Set("postage_2_places", "Atlantis")
	refused := amy.Browser().Do(post, "/drops/new", shirt).Want(http.StatusUnprocessableEntity).Body
	apptest.Contains(t, refused, "Atlantis is not a country", true)
	apptest.Contains(t, refused, `name="variants_1_name" value="L"`, true)
}

func TestAnotherZoneMovesNoTimeOfARunningSale(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	d := amy.Sell(3, apptest.Sizes(1, 2), apptest.JSON{
		"shipping": true, "waves": []apptest.JSON{{"at": site.Clock.Now().Add(time.Hour), "stock": 1, "variant": "S"}},
	})
	edited := shownRows(amy, d)
	edited.Set("time_zone", "Asia/Shanghai")
	amy.Do("POST", d.Path()+"/stock", apptest.JSON{"stock": 4, "variant_id": d.Variants[0].ID}).Want(http.StatusOK)
	amy.Browser().Do(post, d.Path()+"/edit", edited).Want(http.StatusSeeOther)

	now := amy.Drop(d)
	apptest.Are(t, "times", []time.Time{now.StartsAt, now.EndsAt, now.Waves[0].At}, d.StartsAt, d.EndsAt, d.Waves[0].At)
	apptest.Equal(t, "the stock, with what was added meanwhile", now.Stock.Total, 7)
	apptest.Contains(t, amy.Get(d.Path()).Body, "Asia/Shanghai", true)
}

func TestStripeTakesADayToPayAndSaysSoOfMore(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithStripe(paymenttest.Start(t)))
	amy := site.Admin("amy")
	amy.Put("/admin/users/amy/stripe")
	offer := func(seconds string) *apptest.Response {
		return amy.Browser().Do(post, "/drops/new", offerForm(site, "payment", "stripe", "pay_within_seconds", seconds))
	}
	offer("86400").Want(http.StatusSeeOther)
	apptest.Contains(t, offer("259200").Want(http.StatusUnprocessableEntity).Body, "one day at most", true)
}

func TestAWaveThatComesWhileTheFormIsOpenIsNotPlannedAgain(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	d := amy.Sell(1, apptest.JSON{
		"shipping": true, "waves": []apptest.JSON{{"at": site.Clock.Now().Add(time.Minute), "stock": 5}},
	})
	untouched, moved := shownRows(amy, d), shownRows(amy, d)
	moved.Set("waves_0_at", site.Clock.Now().UTC().Add(time.Hour).Format("2006-01-02T15:04"))
	site.Clock.Advance(time.Minute)
	site.Drain()

	refused := amy.Browser().Do(post, d.Path()+"/edit", moved).Want(http.StatusConflict)
	apptest.Contains(t, refused.Body, "Wave 1 has come", true)
	amy.Browser().Do(post, d.Path()+"/edit", untouched).Want(http.StatusSeeOther)
	site.Drain()
	apptest.Are(t, "the total, and waves to come", []int{amy.Drop(d).Stock.Total, len(amy.Drop(d).Waves)}, 6, 0)
}
