package drop_test

import (
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/drop"
)

func limit(n int) JSON { return JSON{"max_per_buyer": n} }

func stocks(d apptest.Drop) []Stock {
	return apptest.Pluck(d.Variants, func(v apptest.Variant) Stock { return v.Stock })
}

func queue(member *apptest.Client, d apptest.Drop, choice JSON) *apptest.Response {
	return member.Do("PUT", d.Path()+"/waiting-list", choice)
}

func kinds(site *apptest.Site, member *apptest.Client) []string {
	site.Drain()
	return apptest.Pluck(apptest.All[apptest.Notification](member, "/notifications"),
		func(n apptest.Notification) string { return n.Kind })
}

func TestEachVariantHasItsOwnStockAndTheLimitHoldsAcrossOrders(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy, bob := site.Seller("sam"), site.Member("amy"), site.Member("bob")
	d := seller.Sell(8, apptest.Sizes(3, 5), limit(3))

	first := amy.Buy(d, d.Choose(0, 2))
	apptest.Are[any](t, "the order", []any{first.Variant.Name, first.Quantity, first.Total.Amount}, "S", 2, 19800)
	apptest.Equal(t, "a repeat", apptest.As[apptest.Order](amy.Bid(d, d.Choose(0, 2)).Want(200)).ID, first.ID)
	apptest.Equal(t, "field", amy.Bid(d, d.Choose(1, 2)).Problem(409, "limit_reached").Field, "quantity")
	seller.Act(first, "mark-paid")
	amy.Buy(d, d.Choose(1, 1))
	amy.Bid(d, d.Choose(0, 1)).Problem(409, "limit_reached")
	apptest.Equal(t, "room", amy.Standing(d).Room, 0)

	apptest.Equal(t, "field", bob.Bid(d, d.Choose(0, 2)).Problem(409, "too_few_left").Field, "quantity")
	bob.Buy(d, d.Choose(0, 1))
	site.Member("cat").Bid(d, d.Choose(0, 1)).Problem(409, "sold_out")
	d = bob.Drop(d)
	apptest.Are(t, "stocks", stocks(d), Stock{Total: 3, Held: 1, Sold: 2}, Stock{Total: 5, Free: 4, Held: 1})
	apptest.Are[any](t, "the drop", []any{d.State, d.Stock}, "on_sale", Stock{Total: 8, Free: 4, Held: 2, Sold: 2})
}

func TestConcurrentOrdersOfOneBuyerStayWithinTheLimit(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, amy := site.Seller("sam").Sell(80, apptest.Sizes(20, 20, 20, 20), limit(3), gift), site.Member("amy")
	tally := apptest.Race(24, func(i int) *apptest.Response { return amy.Bid(d, d.Choose(i%4, 1)) })
	apptest.Are(t, "new orders, and units", []int{tally[201], amy.Drop(d).Stock.Sold}, 3, 3)
}

func TestAFreeOrderIsRepeatedByItsPassAndANewPassOrdersMore(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, amy := site.Seller("sam").Sell(5, gift, limit(3)), site.Member("amy")
	request := JSON{"pass": amy.Pass(d)}
	first := amy.Buy(d, request)
	apptest.Equal(t, "a repeat", apptest.As[apptest.Order](amy.Bid(d, request).Want(200)).ID, first.ID)
	amy.Buy(d)
	apptest.Equal(t, "sold", amy.Drop(d).Stock.Sold, 2)
}

func TestAnImpossibleChoiceIsRefusedWithItsFieldAndCostsNoTry(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	seller, amy := site.Seller("sam"), site.Member("amy")
	terms := JSON{"shipping": true, "postage": []JSON{{"places": []string{"CN"}, "amount": 800}}, "max_per_buyer": 2}
	d, other := seller.Sell(4, apptest.Sizes(2, 2), terms), seller.Sell(1)
	at := func(fields JSON) JSON { return JSON{"address": apptest.InHangzhou(fields)} }
	for _, c := range []struct {
		change JSON
		field  string
	}{
		{JSON{"variant_id": ""}, "variant_id"}, {JSON{"variant_id": "S"}, "variant_id"},
		{JSON{"variant_id": other.Variants[0].ID}, "variant_id"},
		{JSON{"quantity": 0}, "quantity"}, {JSON{"quantity": -1}, "quantity"}, {JSON{"quantity": 3}, "quantity"},
		{JSON{"quantity": 1.5}, "quantity"}, {JSON{"quantity": int64(1) << 62}, "quantity"},
		{at(JSON{"name": " "}), "address.name"}, {at(JSON{"phone": "none"}), "address.phone"},
		{at(JSON{"country": "ZZ"}), "address.country"}, {at(JSON{"postal_code": "31"}), "address.postal_code"},
		{at(JSON{"country": "HK", "postal_code": ""}), "address.country"},
		{at(JSON{"line1": strings.Repeat("路", 5000)}), "address.line1"},
	} {
		refusal := apptest.As[apptest.Problem](amy.Bid(d, d.Choose(0, 1), at(nil), c.change).Want(422))
		apptest.Equal(t, "field", refusal.Field, c.field)
	}
	apptest.Equal(t, "field", amy.Bid(d, d.Choose(0, 1)).Problem(422, "address_required").Field, "address")
	amy.Buy(d, d.Choose(0, 1), at(nil))
}

func TestAskingForTooManyCanBeCorrectedAtOnceButNotForEver(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	d, amy := site.Seller("sam").Sell(1, limit(2)), site.Member("amy")
	for range 6 {
		amy.Bid(d, JSON{"quantity": 2}).Problem(409, "too_few_left")
	}
	amy.Bid(d, JSON{"quantity": 2}).Want(429)
}

func TestImpossibleVariantsWavesAndPostageAreRefusedWithTheFieldNamed(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, soon := site.Seller("sam"), site.Clock.Now().Add(time.Hour)
	variants := func(all ...JSON) JSON { return JSON{"variants": all} }
	wave := func(at time.Time, stock int, variant string) JSON {
		return JSON{"waves": []JSON{{"at": at, "stock": stock, "variant": variant}}}
	}
	postage := []JSON{{"places": []string{"CN"}, "amount": 800}}
	for _, c := range []struct {
		fields      JSON
		code, field string
	}{
		{apptest.Sizes(1, 2), "stock_not_sum", "stock"},
		{apptest.Sizes(3, -1), "variant_stock", "variants"},
		{variants(JSON{"name": "m", "stock": 1}, JSON{"name": " M", "stock": 1}), "duplicate_variant", "variants"},
		{variants(JSON{"name": "M", "stock": 1}, JSON{"name": " ", "stock": 1}), "variant_unnamed", "variants"},
		{wave(soon.Add(-2*time.Hour), 1, ""), "wave_time", "waves"},
		{wave(soon.AddDate(2, 0, 0), 1, ""), "wave_time", "waves"},
		{wave(soon, 0, ""), "wave_stock", "waves"}, {wave(soon, 1, "XL"), "wave_variant", "waves"},
		{wave(soon, drop.MaxStock, ""), "stock_too_large", "stock"},
		{JSON{"postage": postage}, "postage_without_shipping", "postage"},
		{
			JSON{"postage": postage, "shipping": true, "payment": "free", "price": gift["price"]},
			"postage_not_free", "postage",
		},
		{
			JSON{"max_per_buyer": 2, "price": apptest.Money{Amount: 5e7, Currency: "CNY"}},
			"total_too_large", "max_per_buyer",
		},
		{JSON{"mode": "raffle"}, "unknown_choice", "mode"},
		{JSON{"mode": "draw", "ends_at": drop.Never()}, "draw_without_end", "ends_at"},
		{JSON{"gallery": []string{"1"}}, "unknown_media", "gallery"},
		{JSON{"file_id": "1"}, "unknown_media", "file_id"},
	} {
		refusal := seller.Do("POST", "/drops", site.Offering(2, c.fields)).Problem(422, c.code)
		apptest.Equal(t, "field", refusal.Field, c.field)
	}
	apptest.Equal(t, "drops", site.Rows("drops"), 0)
}

func TestWhatBuyersAgreedToIsFixedAtTheStart(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller := site.Seller("sam")
	rate := func(place string, amount int) JSON { return JSON{"places": []string{place}, "amount": amount} }
	d := seller.Sell(6, apptest.Sizes(1, 2, 3), limit(2), JSON{
		"starts_at": site.Clock.Now().Add(time.Minute), "shipping": true, "postage": []JSON{rate("CN", 800)},
		"waves": []JSON{{"at": site.Clock.Now().Add(time.Hour), "stock": 1, "variant": "S"}},
	})
	edit := func(fields JSON) *apptest.Response { return seller.Do("PATCH", d.Path(), fields) }
	small, medium := JSON{"id": d.Variants[0].ID, "name": "Small"}, JSON{"name": "M", "stock": 5}
	d = apptest.As[apptest.Drop](edit(JSON{"variants": []JSON{medium, small}}).Want(200))
	apptest.Are(t, "stocks", stocks(d), Stock{Total: 5, Free: 5}, Stock{Total: 1, Free: 1})
	apptest.Contains(t, seller.Get(d.Path()).Body, `"variant":"Small"`, true) // the wave follows

	site.Clock.Advance(time.Minute)
	for code, changes := range map[string][]JSON{
		"variant_fixed": {
			{"variants": []JSON{small}}, {"variants": []JSON{{"name": "M", "stock": 4}, small}},
			{"variants": []JSON{medium, {"id": small["id"], "name": "Tiny"}}},
		},
		"limit_lowered": {limit(1)}, "postage_fixed": {{"postage": []JSON{rate("CN", 900)}}},
		"sale_started": {{"mode": "draw"}, {"shipping": false, "postage": []JSON{}}},
	} {
		for _, change := range changes {
			edit(change).Problem(409, code)
		}
	}
	d = apptest.As[apptest.Drop](edit(JSON{
		"variants": []JSON{medium, small, {"name": "XL", "stock": 2}}, "max_per_buyer": 3,
		"postage": []JSON{rate("CN", 800), rate("*", 5000)}, "time_zone": "Asia/Shanghai",
	}).Want(200))
	apptest.Equal(t, "total", d.Stock.Total, 8)
}

func TestASaleWithoutAnEndGoesOnUntilItIsEnded(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy, offer := site.Seller("sam"), site.Member("amy"), site.Offering(2)
	delete(offer, "ends_at")
	d := apptest.As[apptest.Drop](seller.Do("POST", "/drops", offer).Want(201))
	wait(site, 400*24*time.Hour, seller, amy)
	amy.Buy(d)
	ended := apptest.As[apptest.Drop](seller.Do("POST", d.Path()+"/end", nil).Want(200))
	apptest.Are[any](t, "endless, before and after", []any{d.Endless, ended.Endless, ended.State}, true, false, "ended")
}
