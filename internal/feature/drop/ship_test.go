package drop_test

import (
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/drop"
	"plaza/internal/infra/picture/picturetest"
)

var (
	shipped = JSON{"shipping": true, "postage": []JSON{
		{"places": []string{"CN"}, "amount": 800}, {"places": []string{"新疆"}, "amount": 2000},
	}}
	toHangzhou = JSON{"address": apptest.InHangzhou()}
)

func TestASavedAddressIsUsedAndItsPostageIsCharged(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	amy := s.Member("amy")
	d := s.seller.Sell(5, shipped, limit(2), JSON{"payment": "stripe", "pay_within_seconds": 24 * 3600})
	amy.Do("PUT", "/me/address", apptest.InHangzhou(JSON{"region": "新疆", "city": "乌鲁木齐"})).Want(200)
	apptest.Equal(t, "the postage that she is told", amy.Standing(d).Postage.Amount, 2000)
	cheaper := JSON{"quantity": 2, "total": apptest.Money{Amount: 20600, Currency: "CNY"}}
	apptest.Contains(t, amy.Bid(d, cheaper).Problem(409, "total_changed").Detail, "218.00", true)

	order := amy.Buy(d, JSON{"quantity": 2})
	amy.Delete("/me/address")
	apptest.Equal(t, "the order's address", s.seller.Order(order).Address["city"], "乌鲁木齐")
	checkout := amy.Checkout(order)
	apptest.Equal(t, "what Stripe charges", s.stripe.Session(checkout).Amount, "21800")
	s.stripe.Promise(checkout)
	s.stripe.Clear(checkout, true)
	s.settle()
	takings := apptest.All[struct {
		Orders int `json:"paid_orders"`
		Sold   int
		Kept   apptest.Money
	}](s.seller, s.seller.Path()+"/takings")[0]
	apptest.Are(t, "takings", []int{takings.Orders, takings.Sold, takings.Kept.Amount}, 1, 2, 21800)
}

func TestOnlyAPaidOrderShipsAndItsBuyerIsToldOnce(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy := site.Seller("sam"), site.Member("amy")
	d := seller.Sell(2, shipped, limit(2))
	order, parcel := amy.Buy(d, toHangzhou, JSON{"quantity": 2}), JSON{"carrier": "顺丰", "tracking": "SF100"}
	seller.Do("POST", order.Path()+"/ship", parcel).Problem(409, "wrong_order_state")
	seller.Act(order, "mark-paid")
	amy.Do("POST", order.Path()+"/ship", parcel).Problem(403, "not_your_drop")
	seller.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Problem(409, "open_orders")
	site.Drain()
	site.Verify(amy)

	for _, body := range []any{parcel, parcel, nil} {
		got := apptest.As[apptest.Order](seller.Do("POST", order.Path()+"/ship", body).Want(200))
		apptest.Are(t, "the order", []string{got.State, got.Shipment.Tracking}, "paid", "SF100")
	}
	mails := site.Mails("amy@example.com")
	apptest.Equal(t, "mails", len(mails), 1)
	apptest.Contains(t, mails[0].Text, "顺丰 SF100", true)
	apptest.Contains(t, mails[0].Text, "示例路", false)

	apptest.Equal(t, "units that a refund does not bring back", seller.Act(order, "refund").Withdrawn, 2)
	apptest.Equal(t, "stock", seller.Drop(d).Stock, Stock{})
}

func TestAnAddressOpensOnlyForTheBuyerTheSellerAndAdmins(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy := site.Seller("sam"), site.Member("amy")
	d := seller.Sell(1, shipped)
	order := amy.Buy(d, toHangzhou)
	amy.Bid(d, JSON{"address": apptest.InHangzhou(JSON{"phone": 1})}).Want(422)
	for viewer, sees := range map[*apptest.Client]bool{
		amy: true, seller: true, site.Admin("ada"): true,
		site.Moderator("mod"): false, site.Seller("sue"): false, site.Visitor(): false,
	} {
		paths := []string{order.Path(), d.Path(), d.Path() + "/orders", d.Path() + "/me", "/notifications"}
		all := apptest.Pluck(paths, func(path string) string { return viewer.Get(path).Body })
		apptest.Contains(t, strings.Join(all, ""), "示例路", sees)
	}
	apptest.Contains(t, amy.Exported("orders.json"), `"city":"杭州市"`, true)
	apptest.Contains(t, seller.Exported("sales.json"), "示例路", false)
	apptest.Contains(t, site.Log(), "示例路", false)
	apptest.Equal(t, "in a drop that does not ship", len(amy.Buy(seller.Sell(1), toHangzhou).Address), 0)
}

func TestAddressesAreErasedOnceTheyAreNoLongerNeeded(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(4)
	d := seller.Sell(4, shipped)
	orders := apptest.Pluck(crowd, func(c *apptest.Client) apptest.Order { return c.Buy(d, toHangzhou) })
	for _, order := range orders[:3] {
		seller.Act(order, "mark-paid")
	}
	seller.Act(orders[1], "ship")
	seller.Do("POST", orders[2].Path()+"/ship", JSON{"tracking": "SF100"}).Want(200)
	crowd[3].Act(orders[3], "cancel")
	crowd[2].Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	kept := func(after time.Duration) []bool {
		wait(site, after, seller)
		return apptest.Pluck(orders, func(o apptest.Order) bool { return len(seller.Order(o).Address) > 0 })
	}
	const which = "unshipped, shipped, of a deleted buyer, and cancelled"
	apptest.Are(t, which, kept(drop.AddressAfterEnd-2*time.Hour), true, true, false, true)
	apptest.Are(t, which, kept(3*time.Hour), true, true, false, false)
	apptest.Equal(t, "a payment with nowhere to ship to is owed", seller.Act(orders[3], "mark-paid").RefundOwed, true)
	apptest.Are(t, which, kept(drop.AddressAfterShipping-drop.AddressAfterEnd), true, false, false, false)
}

func TestAPaidOrderDeliversItsFileAndOpensItsSeriesUntilItIsRefunded(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy := site.Seller("sam"), site.Member("amy")
	series := seller.StartSeries("Course")
	lesson := seller.Publish("Lesson", JSON{"series_id": series.ID, "body": "The secret"})
	file := seller.Upload("attachment", []byte("%PDF-1.4\n%%EOF\n"))
	picture := seller.Upload("image", picturetest.JPEG(t, 60, 40, 1))
	course := JSON{"series_id": series.ID, "file_id": file.ID, "gallery": []string{picture.ID}}
	seller.Do("POST", "/drops", site.Offering(1, course)).Problem(422, "series_not_paid")
	seller.Do("PATCH", series.Path(), JSON{"paid": true}).Want(200)
	apptest.Contains(t, amy.Get(series.Path()).Body, "drop_id", false)
	d := seller.Sell(1, course)
	apptest.Contains(t, amy.Get(series.Path()).Body, d.ID, true)
	seller.Do("DELETE", series.Path(), nil).Problem(409, "series_on_sale")

	order := amy.Buy(d)
	has := func(want bool) {
		t.Helper()
		apptest.Contains(t, amy.Get(lesson.Path()).Body, "The secret", want)
		apptest.Equal(t, "has the file", amy.Order(order).File != nil, want)
	}
	has(false)
	page := site.Visitor().Get(d.Path()).Body
	apptest.Contains(t, page, picture.ID, true)
	apptest.Contains(t, page, file.ID, false)
	seller.Act(order, "mark-paid")
	has(true)
	apptest.Contains(t, amy.At("GET", amy.Order(order).File.URL, nil).Want(200).Body, "%PDF", true)
	amy.At("GET", "/media/"+file.ID, nil).Want(404)
	seller.Act(order, "refund")
	has(false)
}

func TestEachUnitGetsACodeAndTheSellerStillSeesThoseOfARefund(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy := site.Seller("sam"), site.Member("amy")
	wave := JSON{"waves": []JSON{{"at": site.Clock.Now().Add(time.Hour), "stock": 1}}}
	seller.Do("POST", "/drops", site.Offering(2, wave, JSON{"codes": []string{"A", "B"}})).Problem(422, "too_few_codes")
	d := seller.Sell(2, gift, limit(2), wave, JSON{"codes": []string{"A", "B", "C", "D"}})
	order := amy.Buy(d, JSON{"quantity": 2})
	apptest.Equal(t, "codes", order.Code, "A\nB")

	refunded := seller.Act(order, "refund")
	apptest.Are[any](t, "the seller's view", []any{refunded.Code, refunded.Withdrawn}, "A\nB", 1)
	apptest.Equal(t, "the buyer's view", amy.Order(order).Code, "")
	apptest.Equal(t, "stock, with a code kept for the wave", amy.Drop(d).Stock, Stock{Total: 1, Free: 1})
}

func TestAnOrderWhoseAddressIsErasedCanOnlyBeRefunded(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy := site.Seller("sam"), site.Member("amy")
	d, leave := seller.Sell(2, shipped), JSON{"password": apptest.Password}
	other := seller.Act(site.Member("bob").Buy(d, toHangzhou), "mark-paid")
	order := seller.Act(amy.Buy(d, toHangzhou), "mark-paid")
	amy.Do("POST", "/me/delete", leave).Want(204)
	site.Drain()

	seller.Do("POST", order.Path()+"/ship", nil).Problem(409, "address_erased")
	both := JSON{"action": "ship", "order_ids": []string{order.ID, other.ID}}
	bulk := seller.Do("POST", d.Path()+"/orders/bulk", both).Want(200).Body
	apptest.Contains(t, bulk, "address_erased", true)
	apptest.Contains(t, bulk, `"done":1,`, true)
	apptest.Contains(t, seller.Get(d.Path()+"/orders/export?state=to_ship").Body, order.ID, false)
	seller.Do("POST", "/me/delete", leave).Problem(409, "open_orders")
	apptest.Equal(t, "units withdrawn by its refund", seller.Act(order, "refund").Withdrawn, 0)
}

func TestOnlyOneBuyersOrdersShareATrackingNumberInAFile(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(3)
	d, file := seller.Sell(4, gift, limit(2)), []string{"order,tracking"}
	for i, buyer := range []*apptest.Client{crowd[0], crowd[0], crowd[1], crowd[2]} {
		file = append(file, buyer.Buy(d).ID+[]string{",SF1", ",SF2"}[i/2])
	}
	report := seller.WithHeader("Content-Type", "text/csv").Do("POST", d.Path()+"/shipments", strings.Join(file, "\n"))
	apptest.Equal(t, "rows refused", strings.Count(report.Want(200).Body, "shared_tracking_number"), 2)
	apptest.Are(t, "shipped",
		[]int{site.Rows("orders WHERE tracking = 'SF1'"), site.Rows("orders WHERE shipped_at > 0")}, 2, 2)
}
