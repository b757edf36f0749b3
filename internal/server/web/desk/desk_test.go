package desk_test

import (
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

type JSON = apptest.JSON

func page(c *apptest.Client, path string) string {
	path, _, _ = strings.Cut(path, "#")
	return c.Get(path).Want(http.StatusOK).Body
}

func submit(c *apptest.Client, path string, fields ...string) *apptest.Response {
	form := url.Values{}
	for i := 0; i < len(fields); i += 2 {
		form.Add(fields[i], fields[i+1])
	}
	return c.Do("POST", path, form)
}

// send submits a form that works, and returns where it leads.
func send(c *apptest.Client, path string, fields ...string) string {
	return submit(c, path, fields...).Want(http.StatusSeeOther).Header.Get("Location")
}

func capture(t *testing.T, body, pattern string) string {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(body)
	if match == nil {
		t.Fatalf("the page has no %s", pattern)
	}
	return html.UnescapeString(match[1])
}

func shows(t *testing.T, body string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		apptest.Contains(t, body, part, true)
	}
}

func TestASearchReachesNoURLAndNoLog(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, func(c *apptest.Config) { c.AccessLog = true })
	seller := site.Seller("amy")
	d := seller.Sell(5, JSON{"shipping": true})
	wanted := site.Member("bob").Buy(d, JSON{"address": apptest.InHangzhou(JSON{"name": "Zolanda"})})
	other := site.Member("cat").Buy(d, JSON{"address": apptest.InHangzhou()})
	amy := seller.Browser()

	found := send(amy, d.Path()+"/dashboard/search?state=held", "q", "zoland")
	body := page(amy, found)
	shows(t, body, wanted.ID, `value="zoland"`, "All that match (1)")
	export := page(amy, capture(t, body, `href="([^"]*orders.csv[^"]*)"`))
	shows(t, export, wanted.ID)
	apptest.Contains(t, body+export, other.ID, false)
	apptest.Equal(t, "times on the page", strings.Count(body, "zoland"), 1)
	seller.Get(d.Path() + "/orders?q=zoland").Want(http.StatusOK)
	shows(t, site.Log(), "/dashboard/search")
	apptest.Contains(t, found+site.Log(), "zoland", false)
	site.Admin("root").Browser().Get(found).Want(http.StatusUnprocessableEntity)
}

func TestWithoutScriptsAnActionLeadsBackToItsRowOnALaterPage(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller := site.Seller("amy")
	d := seller.Sell(60)
	oldest := site.Member("bob").Buy(d)
	for _, buyer := range site.Crowd(51) {
		buyer.Buy(d)
	}
	amy := seller.Browser()
	first := page(amy, d.Path()+"/dashboard?state=held")
	apptest.Contains(t, first, oldest.ID, false)
	second := page(amy, capture(t, first, `class="more" href="(.*?)"`))
	next := capture(t, second, oldest.ID+`/mark-paid".*?name="next" value="(.*?)"`)
	back := send(amy, oldest.Path()+"/mark-paid", "next", next)
	shows(t, back, "cursor=", "state=held", "#o"+oldest.ID)
	body := page(amy, back)
	apptest.Equal(t, "rows", strings.Count(body, `class="desk-row"`), 2)
	shows(t, capture(t, body, `id="o`+oldest.ID+`"(.*?)</article>`), ">Paid<")
}

func TestNewOrdersAndNewClaimsAreOfferedUnderTheirFilters(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, bob := site.Seller("amy"), site.Member("bob")
	d, amy := seller.Sell(5), seller.Browser()
	old := bob.Buy(d)
	all := capture(t, page(amy, d.Path()+"/dashboard"), `data-counts="(.*?)"`)
	claimed := capture(t, page(amy, d.Path()+"/dashboard?state=claimed"), `data-counts="(.*?)"`)
	arrivals := func(path string) []string { return apptest.As[struct{ Arrivals []string }](amy.Get(path)).Arrivals }
	apptest.Are(t, "at first", arrivals(all))
	bob.Act(old, "claim-paid")
	fresh := site.Member("cat").Buy(d)
	apptest.Are(t, "among all", arrivals(all), fresh.ID)
	apptest.Are(t, "awaiting confirmation", arrivals(claimed), old.ID)
}

func TestABulkRefundAsksFirstAndDoesNoMoreThanItSaid(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller := site.Seller("amy")
	d, amy := seller.Sell(4, JSON{"max_per_buyer": 2, "codes": []string{"A", "B", "C", "D", "E"}}), seller.Browser()
	paid := seller.Act(site.Member("bob").Buy(d, JSON{"quantity": 2}), "mark-paid")
	held := site.Member("cat").Buy(d)
	path, fields := d.Path()+"/dashboard/bulk", []string{"do", "refund", "order", paid.ID, "order", held.ID}

	shows(t, submit(amy, path, "do", "refund").Want(http.StatusUnprocessableEntity).Body, "Choose at least one order")
	question := submit(amy, path, fields...).Want(http.StatusOK).Body
	shows(t, question, "<dd>1</dd>", "CN¥198.00", "no spare one is left: 1.", "since you looked: 1.")
	apptest.Equal(t, "before the answer", seller.Order(paid).State, "paid")
	seller.Act(held, "mark-paid")
	fields = append(fields, "confirmed", "1", "as_of", capture(t, question, `name="as_of" value="(\d+)"`))
	shows(t, submit(amy, path, fields...).Want(http.StatusOK).Body, held.ID, "has changed since you looked")
	apptest.Are(t, "states", []string{seller.Order(paid).State, seller.Order(held).State}, "refunded", "paid")
}

func TestARefundSaysWhatItWithdrawsAndKeepsTheCodesInSight(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller := site.Seller("amy")
	d := seller.Sell(3, JSON{"max_per_buyer": 2, "shipping": true, "codes": []string{"KEY-1", "KEY-2", "KEY-3"}})
	address, amy := JSON{"address": apptest.InHangzhou()}, seller.Browser()
	coded := seller.Act(site.Member("bob").Buy(d, address, JSON{"quantity": 2}), "mark-paid")
	sent := seller.Act(seller.Act(site.Member("cat").Buy(d, address), "mark-paid"), "ship")
	shows(t, page(amy, coded.Path()+"/refund"), "CN¥198.00", "no spare one is left: 2.")
	shows(t, page(amy, sent.Path()+"/refund"), "will not go back on sale, as they were shipped: 1.")
	send(amy, coded.Path()+"/refund")
	send(amy, sent.Path()+"/refund")
	dashboard := page(amy, d.Path()+"/dashboard")
	for _, body := range []string{dashboard, page(amy, coded.Path()), page(amy, d.Path()+"/orders.csv")} {
		shows(t, body, "KEY-1\nKEY-2")
	}
	for _, reason := range []string{"there was no spare code: 2.", "they were shipped: 1."} {
		apptest.Equal(t, "on the row and in the counts: "+reason, strings.Count(dashboard, reason), 2)
	}
}

func TestALateClaimCanBeConfirmedOrAnswered(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, bob := site.Seller("amy"), site.Member("bob")
	d, amy := seller.Sell(1), seller.Browser()
	o := bob.Act(bob.Act(bob.Buy(d), "cancel"), "claim-paid")
	for _, path := range []string{d.Path() + "/dashboard?state=claimed", o.Path()} {
		shows(t, page(amy, path), o.Path()+"/mark-paid", "No payment found")
	}
	send(amy, o.Path()+"/cancel")
	apptest.Contains(t, page(amy, d.Path()+"/dashboard?state=claimed"), o.ID, false)
}

func TestPlainFormsShipOrdersAndCorrectThem(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, buyer := site.Seller("amy"), site.Member("bob")
	d, address := seller.Sell(5, JSON{"shipping": true}), JSON{"address": apptest.InHangzhou()}
	first := seller.Act(site.Member("cat").Buy(d, address), "mark-paid")
	second := seller.Act(buyer.Buy(d, address), "mark-paid")
	amy, bob := seller.Browser(), buyer.Browser()
	send(amy, first.Path()+"/ship", "carrier", "顺丰", "tracking", "SF1")
	shows(t, page(amy, send(amy, first.Path()+"/ship", "carrier", "顺丰", "tracking", "SF2")), `value="SF2"`)
	for _, path := range []string{second.Path(), d.Path() + "/dashboard?state=to_ship"} {
		shows(t, page(amy, path), `name="carrier" value="顺丰"`)
	}

	path := second.Path() + "/address"
	shows(t, page(bob, second.Path()), path)
	shows(t, page(bob, path), `value="西湖区示例路 1 号"`)
	fields := []string{"address.country", "CN", "address.name", "李四", "address.region", "上海", "address.line1", "新路 2 号"}
	shows(t, submit(bob, path, fields...).Want(http.StatusUnprocessableEntity).Body, `value="新路 2 号"`)
	corrected := send(bob, path, append(fields, "address.phone", "13900000000")...)
	shows(t, page(bob, corrected), "新路 2 号", "Address corrected by the buyer")

	shows(t, page(amy, d.Path()+"/shipments"), `action="`+d.Path()+`/shipments"`)
	file := "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"a.csv\"\r\n\r\n" +
		"订单号,运单号\n" + second.ID + ",YT9\n1.3E+17,YT10\n\r\n--edge--\r\n"
	report := amy.WithHeader("Content-Type", "multipart/form-data; boundary=edge").
		Do("POST", d.Path()+"/shipments", file)
	shows(t, report.Want(http.StatusOK).Body, "a spreadsheet had rounded")
	shows(t, page(bob, second.Path()), "YT9")
	bob.Get(path).Want(http.StatusConflict)
}

func TestTheDeskOfADrawRestocksAVariantUntilItsListsClose(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller := site.Seller("amy")
	d := seller.Sell(2, apptest.Sizes(1, 1), JSON{
		"mode": "draw", "waves": []JSON{{"at": site.Clock.Now().Add(time.Hour), "variant": "M", "stock": 7}},
	})
	amy, dashboard := seller.Browser(), d.Path()+"/dashboard"
	shows(t, page(amy, dashboard), d.Path()+"/delete", "Stock still to come", "+7")
	site.Member("bob").Enter(d, d.Choose(0, 1))
	body := page(amy, dashboard)
	shows(t, body, "Entries in the draw: 1", d.Path()+"/draw", "Close entries and draw now")
	apptest.Contains(t, body, d.Path()+"/delete", false)
	shows(t, page(amy, d.Path()+"/end"), "Close the entries and draw now?")
	shows(t, page(amy, send(amy, d.Path()+"/end")), "the draw has begun", d.Path()+"/stock")
	site.Drain()
	body = page(amy, send(amy, d.Path()+"/stock", "variant_id", d.Variants[1].ID, "stock", "4"))
	shows(t, body, "<bdi>M</bdi></th><td>0</td><td>0</td><td>5</td><td>5</td>")

	rush := seller.Sell(1)
	apptest.Contains(t, page(amy, send(amy, rush.Path()+"/end")), rush.Path()+"/stock", false)
}
