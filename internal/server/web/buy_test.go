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
	"plaza/internal/infra/picture/picturetest"
)

// shirts is a drop of 2 S and 5 M, up to three for each buyer, that ships within China for CN¥12.
func shirts(seller *apptest.Client, fields ...apptest.JSON) apptest.Drop {
	return seller.Sell(7, append([]apptest.JSON{apptest.Sizes(2, 5), {
		"max_per_buyer": 3, "shipping": true, "postage": []apptest.JSON{{"places": []string{"CN"}, "amount": 1200}},
	}}, fields...)...)
}

func withAddress(member *apptest.Client, fields ...apptest.JSON) *apptest.Client {
	member.Do("PUT", "/me/address", apptest.InHangzhou(fields...)).Want(http.StatusOK)
	return member.Browser()
}

// buyFields is what the form of a drop's page sends without scripts, with some fields filled in.
func buyFields(c *apptest.Client, d apptest.Drop, pairs ...string) url.Values {
	values := form(pairs...)
	hidden := regexp.MustCompile(
		`<input type="hidden" (?:form="buy" )?name="(amount|currency|postage|address\.\w+)" value="(.*?)"`)
	for _, input := range hidden.FindAllStringSubmatch(page(c, d.Path()), -1) {
		values.Set(input[1], html.UnescapeString(input[2]))
	}
	return values
}

func sendChoice(c *apptest.Client, d apptest.Drop, action string, variant int, quantity string) *apptest.Response {
	fields := buyFields(c, d, "variant_id", d.Variants[variant].ID, "quantity", quantity, "on", "1")
	return c.Do(post, d.Path()+"/"+action, fields)
}

func containsAll(t *testing.T, body string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		apptest.Contains(t, body, part, true)
	}
}

func TestAPlainFormOrdersASizeToASavedAddress(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, member := site.Seller("amy"), site.Member("bob")
	d, bob := shirts(seller), member.Browser()
	body := page(bob, d.Path())
	containsAll(t, body, "Add a shipping address", "Up to 3 per person", "CN¥12.00 postage", "2 left", "5 left")
	apptest.Are(t, "chosen sizes", captures(body, `name="variant_id" required( checked)`))
	apptest.Contains(t, body, `id="place-order"`, false)

	away := send(bob, d.Path()+"/address", "variant_id", d.Variants[1].ID, "quantity", "2")
	back := d.Path() + "?quantity=2&variant_id=" + d.Variants[1].ID
	apptest.Equal(t, "the way to the address", away, "/me/address?next="+url.QueryEscape(back))
	withAddress(member)
	body = page(bob, back)
	containsAll(t, body, `checked value="`+d.Variants[1].ID, `max="3" value="2"`, "西湖区示例路 1 号", "data-total hidden")
	apptest.Contains(t, page(site.Visitor().Browser(), d.Path()), "西湖区", false)

	order := sendChoice(bob, d, "orders", 1, "2").Want(http.StatusSeeOther).Header.Get("Location")
	containsAll(t, page(bob, order), `class="price">CN¥210.00`, "西湖区示例路 1 号")
	containsAll(t, page(bob, "/me/orders"), "M × 2", "CN¥210.00", `href="/me/address"`)
	containsAll(t, page(bob, d.Path()), "See my order", "You can order 1 more.", "CN¥111.00")
	again := sendChoice(bob, d, "orders", 1, "2").Want(http.StatusSeeOther).Header
	apptest.Equal(t, "the same choice again", again.Get("Location"), order)
	apptest.Contains(t, strings.Join(again.Values("Set-Cookie"), " "), "order_repeated", true)

	send(seller.Browser(), order+"/mark-paid")
	apptest.Contains(t, page(bob, order), "To be shipped", true)
	seller.Do("POST", order+"/ship", apptest.JSON{"carrier": "SF", "tracking": "SF123"}).Want(http.StatusOK)
	containsAll(t, page(bob, order), "has been shipped", `data-copy-text="SF123"`)
	site.Exec("UPDATE orders SET address = '', address_until = 0")
	apptest.Contains(t, page(bob, order), "The address has been erased.", true)
}

func TestAnImpossibleChoiceIsRefusedAtItsField(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, bob := shirts(site.Seller("amy")), withAddress(site.Member("bob"))
	for _, c := range []struct{ name, value, field, message string }{
		{"variant_id", "", "variant_id", "Choose one"},
		{"variant_id", "1", "variant_id", "no such variant"},
		{"variant_id", "x", "variant_id", "variant"},
		{"quantity", "0", "quantity", "between 1 and 3"},
		{"quantity", "4", "quantity", "between 1 and 3"},
		{"quantity", "two", "quantity", "between 1 and 3"},
		{"quantity", "3", "quantity", "not that many left"},
		{"address.phone", "1", "address", "phone number"},
		{"postage", "0", "", "The total is 111.00 CNY and not 99.00 CNY"},
		{"total", "100", "", "The total is 111.00 CNY and not 1.00 CNY"},
	} {
		fields := buyFields(bob, d, "variant_id", d.Variants[0].ID, "quantity", "1")
		fields.Set(c.name, c.value)
		body := bob.Do(post, d.Path()+"/orders", fields).Body
		apptest.Contains(t, strings.Join(captures(body, `data-error="`+c.field+`">([^<]+)`), ""), c.message, true)
		marked := len(captures(body, `(`+c.field+`-note" aria-invalid|data-refused)`)) > 0
		apptest.Equal(t, c.name+"="+c.value+" is marked", marked, c.field != "")
	}
	apptest.Equal(t, "orders", site.Rows("orders"), 0)

	abroad := withAddress(site.Member("cat"), apptest.JSON{"country": "DE", "region": "", "postal_code": "10115"})
	apptest.Contains(t, page(abroad, d.Path()), "does not ship to this address", true)
	apptest.Contains(t, page(abroad, d.Path()), `id="place-order"`, false)
}

func TestEachSizeHasAWaitingListToJoinAndLeave(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	wave := apptest.JSON{"at": site.Clock.Now().Add(time.Hour), "variant": "M", "stock": 40}
	d := shirts(site.Seller("amy"), apptest.JSON{"waves": []apptest.JSON{wave}})
	bob := withAddress(site.Member("bob"))
	apptest.Are(t, "the way to wait", captures(page(bob, d.Path()), `id="join"[^>]* (hidden)>`), "hidden")
	address := apptest.JSON{"address": apptest.InHangzhou()}
	for i, buyer := range site.Crowd(3) {
		buyer.Buy(d, address, []apptest.JSON{d.Choose(0, 2), d.Choose(1, 2), d.Choose(1, 3)}[i])
	}
	containsAll(t, page(bob, d.Path()), "<b>+40</b>", "waiting list first", `id="next-wave" class="centred">`)
	apptest.Are(t, "the way to wait", captures(page(bob, d.Path()), `id="join"[^>]* (hidden)>`))
	apptest.Contains(t, page(bob, "/drops"), "More comes:", true)

	sendChoice(bob, d, "waiting-list", 0, "2").Want(http.StatusSeeOther)
	sendChoice(bob, d, "waiting-list", 1, "1").Want(http.StatusSeeOther)
	places := func() []string { return captures(page(bob, d.Path()), `number 1 in line.</b> <bdi>(.*?)<`) }
	apptest.Are(t, "places", places(), "S × 2", "M × 1")
	send(bob, d.Path()+"/waiting-list", "on", "0", "variant_id", d.Variants[0].ID)
	apptest.Are(t, "places after leaving one", places(), "M × 1")
}

func TestAnEndlessSaleShowsNoEndUntilItHasOne(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, visitor := site.Seller("amy"), site.Visitor().Browser()
	d := seller.Sell(1, apptest.JSON{"ends_at": "9999-06-30T00:00:00Z"})
	hiddenEnds := func() int { return len(captures(page(visitor, d.Path()), `data-if-endless="false" (hidden)`)) }
	apptest.Equal(t, "the countdown and the date are hidden", hiddenEnds(), 2)
	for _, path := range []string{d.Path(), "/drops", "/latest", "/studio"} {
		apptest.Are(t, path, captures(page(seller.Browser(), path), `(\b9999\b)`))
	}
	send(seller.Browser(), d.Path()+"/end")
	apptest.Equal(t, "hidden once it has ended", hiddenEnds(), 0)
}

func TestADropShowsItsPicturesAndDeliversWhatItIncludes(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, bob := site.Seller("amy"), site.Member("bob")
	series := seller.StartSeries("Optics")
	seller.Do("PATCH", series.Path(), apptest.JSON{"paid": true}).Want(http.StatusOK)
	picture := func() string { return seller.Upload("image", picturetest.JPEG(t, 60, 40, 1)).ID }
	d := seller.Sell(2, apptest.JSON{
		"cover_id": picture(), "gallery": []string{picture()}, "series_id": series.ID, "max_per_buyer": 2,
		"file_id": seller.Upload("attachment", []byte("%PDF-1.4\n%%EOF\n")).ID, "codes": []string{"C-1", "C-2"},
	})
	containsAll(t, page(bob.Browser(), d.Path()), `id="picture2"`, `href="#picture2"`, "A file to download", "Optics")
	order := bob.Buy(d, apptest.JSON{"quantity": 2})
	apptest.Contains(t, page(bob.Browser(), order.Path()), "Download", false)
	seller.Act(order, "mark-paid")
	body := page(bob.Browser(), order.Path())
	containsAll(t, body, "C-1", "C-2", `href="`+series.Path()+`"`)
	file := captures(body, `href="([^"]*)">Download`)[0]
	apptest.Contains(t, page(bob.Browser(), html.UnescapeString(file)), "%PDF", true)
}

func TestALateClaimAwaitsTheSellerAndARejectedOnePromisesNothing(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, bob := site.Seller("amy"), site.Member("bob")
	order := bob.Buy(seller.Sell(1))
	bob.Act(order, "cancel")
	send(bob.Browser(), order.Path()+"/claim-paid")
	containsAll(t, page(bob.Browser(), order.Path()), "Awaiting confirmation", "your money back")
	seller.Act(order, "cancel")
	body := page(bob.Browser(), order.Path())
	containsAll(t, body, "Payment not found", `href="/messages/amy"`)
	for _, promise := range []string{"money back", "claim-paid"} {
		apptest.Contains(t, body, promise, false)
	}
}

func TestPlainFormsEnterADrawAndFindItsResult(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d := shirts(site.Seller("amy"), apptest.JSON{"mode": "draw", "ends_at": site.Clock.Now().Add(time.Minute)})
	visitor, record := site.Visitor().Browser(), d.Path()+"/draw"
	containsAll(t, page(visitor, d.Path()), d.Commitment, "Entries close in", "Sign in to enter")
	containsAll(t, page(visitor, record), d.Commitment, "has not been made yet")
	members := site.Crowd(3)
	for _, member := range members {
		sendChoice(withAddress(member), d, "entry", 1, "1").Want(http.StatusSeeOther)
	}
	ticket := members[0].Standing(d).Entry.Ticket
	for _, member := range members[:2] {
		sendChoice(member.Browser(), d, "entry", 0, "2").Want(http.StatusSeeOther)
	}
	containsAll(t, page(members[0].Browser(), d.Path()), ticket, "S × 2")
	send(members[2].Browser(), d.Path()+"/entry/delete")
	apptest.Contains(t, page(visitor, "/drops"), "2 entered", true)

	site.Clock.Advance(time.Minute)
	site.Drain()
	winner, loser := members[0], members[1]
	if winner.Standing(d).Entry.Rank != 1 {
		winner, loser = loser, winner
	}
	containsAll(t, page(winner.Browser(), d.Path()), "You won!", "See my order")
	apptest.Contains(t, page(winner.Browser(), winner.Standing(d).Order.Path()), "Won in the draw", true)
	containsAll(t, page(loser.Browser(), d.Path()), "You have not won", "number 1 in line")
	send(loser.Browser(), d.Path()+"/waiting-list", "on", "0", "variant_id", d.Variants[0].ID)
	apptest.Contains(t, page(loser.Browser(), d.Path()), "You left the waiting list", true)

	ticket = loser.Standing(d).Entry.Ticket
	containsAll(t, page(loser.Browser(), record), "--ticket "+ticket, `data-verdict="unchecked"`, `"verified" hidden`)
	apptest.Contains(t, page(visitor, record+"?ticket=+"+strings.ToUpper(ticket)), "has rank 2.", true)
	apptest.Contains(t, page(visitor, record+"?ticket=abc"), "not in the draw", true)
	visitor.Get(site.Seller("sam").Sell(1).Path() + "/draw").Want(http.StatusNotFound)
}

// worldwide adds postage of CN¥60 to everywhere outside China.
func worldwide() apptest.JSON {
	return apptest.JSON{"postage": []apptest.JSON{
		{"places": []string{"CN"}, "amount": 1200}, {"places": []string{"*"}, "amount": 6000},
	}}
}

func inBerlin() apptest.JSON {
	return apptest.JSON{"country": "DE", "region": "", "city": "Berlin", "postal_code": "10115"}
}

func TestAPlaceInLineShowsItsOwnAddressAndCanMoveToTheSavedOne(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, member, first := shirts(site.Seller("amy"), worldwide()), site.Member("bob"), site.Member("cat")
	withAddress(first)
	taken := first.Buy(d, d.Choose(0, 1))
	sendChoice(withAddress(site.Member("dan")), d, "orders", 0, "1").Want(http.StatusSeeOther)
	bob := withAddress(member, inBerlin())
	sendChoice(bob, d, "waiting-list", 0, "2").Want(http.StatusSeeOther)
	sendChoice(withAddress(site.Member("eve")), d, "waiting-list", 0, "1").Want(http.StatusSeeOther)
	apptest.Contains(t, page(bob, d.Path()), "Use my saved address", false)

	withAddress(member)
	containsAll(t, page(bob, d.Path()), "Berlin", "CN¥258.00", "Use my saved address", "would then be CN¥210.00")
	sendChoice(bob, d, "waiting-list", 0, "2").Want(http.StatusSeeOther)
	containsAll(t, page(bob, d.Path()), "number 1 in line", "CN¥210.00")
	apptest.Contains(t, page(bob, d.Path()), "Berlin", false)

	first.Act(taken, "cancel")
	containsAll(t, page(bob, member.Standing(d).Order.Path()), "CN¥111.00", "This order is for 1.")
}

func TestAnEntryAndItsPlaceAfterTheDrawShowTheirOwnAddress(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	draw := apptest.JSON{"mode": "draw", "ends_at": site.Clock.Now().Add(time.Minute)}
	d := shirts(site.Seller("amy"), worldwide(), draw)
	members := site.Crowd(2)
	for _, member := range members {
		sendChoice(withAddress(member, inBerlin()), d, "entry", 0, "3").Want(http.StatusSeeOther)
		containsAll(t, page(withAddress(member), d.Path()), "Berlin", "CN¥357.00", "your earlier address")
	}
	site.Clock.Advance(time.Minute)
	site.Drain()
	winner, loser := members[0], members[1]
	if winner.Standing(d).Entry.Rank != 1 {
		winner, loser = loser, winner
	}
	containsAll(t, page(winner.Browser(), d.Path()), "S × 2", "You asked for 3")
	body := page(loser.Browser(), d.Path())
	containsAll(t, body, "Berlin", "CN¥357.00", "keeps the address of your entry")
	apptest.Contains(t, body, "Use my saved address", false)
}

func TestDeletingAnAccountWarnsOfOrdersThatWillNotArrive(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, member := site.Seller("amy"), site.Member("bob")
	bob := withAddress(member)
	d := shirts(seller)
	order := member.Buy(d, d.Choose(0, 1))
	apptest.Contains(t, page(bob, "/settings/delete"), "not been shipped", false)
	seller.Act(order, "mark-paid")
	containsAll(t, page(bob, "/settings/delete"), "1 paid order has not been shipped", "will not arrive")
	apptest.Contains(t, page(bob, "/settings/delete"), "courses and files", false)
	seller.Do("POST", order.Path()+"/ship", apptest.JSON{"carrier": "SF"}).Want(http.StatusOK)
	apptest.Contains(t, page(bob, "/settings/delete"), "not been shipped", false)
}

func TestABuyerIsToldThatTheyHaveACourseAndWouldLoseIt(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, bob := site.Seller("amy"), site.Member("bob")
	series := seller.StartSeries("Optics")
	seller.Do("PATCH", series.Path(), apptest.JSON{"paid": true}).Want(http.StatusOK)
	terms := apptest.JSON{"series_id": series.ID, "max_per_buyer": 3}
	d, other := seller.Sell(5, terms), seller.Sell(5, terms)
	order := bob.Buy(d)
	apptest.Contains(t, page(bob.Browser(), d.Path()), "already have this course", false)
	seller.Act(order, "mark-paid")
	for _, path := range []string{d.Path(), other.Path()} {
		apptest.Contains(t, page(bob.Browser(), path), "already have this course", true)
		apptest.Contains(t, page(bob.Browser(), path), "You can order", false)
	}
	apptest.Contains(t, page(bob.Browser(), "/settings/delete"), "courses and files", true)
}

func TestABlockedBuyerIsSentToTheAdmin(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, bob := site.Seller("amy"), site.Member("bob")
	order := bob.Buy(seller.Sell(1))
	bob.Act(order, "claim-paid")
	seller.Block(bob)
	check := func() {
		body := page(bob.Browser(), order.Path())
		apptest.Contains(t, body, "tell the site&#39;s admin", true)
		apptest.Contains(t, body, `href="/messages/amy"`, false)
	}
	check()
	seller.Act(order, "cancel")
	check()
}

func TestCancellingAClaimedOrderSaysThatNoPaymentWasFound(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, bob, cat := site.Seller("amy"), site.Member("bob"), site.Member("cat")
	d := seller.Sell(2)
	claimed, unclaimed := bob.Buy(d), cat.Buy(d)
	bob.Act(claimed, "claim-paid")
	seller.Act(claimed, "cancel")
	seller.Act(unclaimed, "cancel")
	cat.Act(unclaimed, "claim-paid")
	site.Drain()
	apptest.Contains(t, page(bob.Browser(), "/notifications"), "found no payment", true)
	apptest.Contains(t, bob.Get("/notifications").Body, "cancelled_by_seller", true)
	apptest.Contains(t, page(cat.Browser(), "/notifications"), "The seller cancelled your order", true)
}

func TestSoldOutNamesTheVariant(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d := shirts(site.Seller("amy"))
	sendChoice(withAddress(site.Member("bob")), d, "orders", 0, "2").Want(http.StatusSeeOther)
	body := sendChoice(withAddress(site.Member("cat")), d, "orders", 0, "1").Want(http.StatusConflict).Body
	apptest.Contains(t, body, "“S” is sold out.", true)
}

func TestSavingAnAddressShowsNoToastOverTheBuyButton(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, bob := shirts(site.Seller("amy")), withAddress(site.Member("bob"))
	for next, toast := range map[string]bool{d.Path(): false, "/me/orders": true} {
		saved := bob.Do(post, "/me/address", buyFields(bob, d, "next", next)).Want(http.StatusSeeOther)
		apptest.Contains(t, strings.Join(saved.Header.Values("Set-Cookie"), " "), "address_saved", toast)
	}
}

func TestNewPostageRaisesTheVersionThatAPageCompares(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller := site.Seller("amy")
	d := shirts(seller, apptest.JSON{"starts_at": site.Clock.Now().Add(time.Hour)})
	version := func() string { return captures(page(seller.Browser(), d.Path()), `data-version="(\d+)"`)[0] }
	before := version()
	changed := seller.Do("PATCH", d.Path(), worldwide()).Want(http.StatusOK).Body
	apptest.Equal(t, "the version has changed", version() != before, true)
	apptest.Contains(t, changed, `"version":`+version(), true)
}
