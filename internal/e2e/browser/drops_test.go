//go:build e2e

package browser_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/apptest/browser"
	"plaza/internal/infra/payment/paymenttest"
	"plaza/internal/infra/picture/picturetest"
)

func openAs(t *testing.T, site *apptest.Site, username, path string) *browser.Tab {
	t.Helper()
	tab := browser.Open(t, site)
	tab.SignIn(username)
	tab.Go(path)
	tab.Counts("body[data-live=open]", 1)
	return tab
}

func TestBrowserBuysFromTheCountdownToDelivery(t *testing.T) {
	site := apptest.Start(t)
	site.Clock.Advance(72 * time.Hour) // so a page that trusts the browser's clock is days off
	seller := site.Seller("amy")
	site.Member("bob")
	site.Member("cat")
	d := seller.Sell(1, apptest.JSON{
		"starts_at": site.Clock.Now().Add(90 * time.Minute), "instructions": "Send it to 12-34",
		"delivery": "See you on Friday", "codes": []string{"CODE-1"},
	})
	bob, cat := openAs(t, site, "bob", d.Path()), openAs(t, site, "cat", d.Path())
	bob.Until(`/^Starts in 01 h (2\d|30) min/.test(document.querySelector("[data-countdown]").` +
		`innerText.replace(/\s+/g, " "))`)
	bob.Counts("#buy button:disabled", 1)
	bob.Click("[action$=reminder] button")
	bob.Eventually("a reminder", func() bool { return site.Rows("drop_reminders") == 1 })

	const top = `document.querySelector("#buy button").getBoundingClientRect().top + scrollY`
	bob.Run("window.before = " + top)
	seller.Do("PATCH", d.Path(), apptest.JSON{"starts_at": site.Clock.Now().Add(2 * time.Second)}).Want(http.StatusOK)
	bob.Shows("#buy button:enabled", "Buy now")
	bob.Until("window.before === " + top) // the same page, and the button has not moved
	bob.Leave(`{ const b = document.querySelector("#buy button"); b.click(); sessionStorage.disabled = b.disabled; ` +
		`b.click() }`)
	bob.Shows("#order-step", "Send it to 12-34")
	bob.Until(`sessionStorage.disabled === "true"`)

	cat.Shows(".ticket .pill", "Sold out")
	cat.Follow("#join-line")
	cat.Shows("#buyer-status", "number 1 in line")

	amy := openAs(t, site, "amy", d.Path()+"/dashboard")
	amy.Shows("[data-stock=waiting]", "1")
	bob.Follow("#claim")
	amy.Shows(".desk-row", "Awaiting confirmation")
	amy.Run("window.confirm = () => true")
	amy.Click("[action$=mark-paid] button")
	amy.Shows("[data-stock=sold]", "1")
	bob.Shows("#code", "CODE-1")
	bob.Shows("#delivery", "See you on Friday")

	amy.Click(".restock summary")
	amy.Type("#stock", "1")
	amy.Type("#codes", "CODE-2")
	amy.Follow(".restock button")
	cat.Shows("#buyer-status", "See my order")
}

func TestBrowserPaysThroughStripe(t *testing.T) {
	site := apptest.Start(t, apptest.WithStripe(paymenttest.Start(t)))
	amy := site.Seller("amy")
	site.Member("bob")
	site.Admin("root").Do("PUT", "/admin/users/amy/stripe", nil).Want(http.StatusNoContent)
	d := amy.Sell(3, apptest.JSON{"payment": "stripe", "delivery": "The password is otter"})
	bob := openAs(t, site, "bob", d.Path())
	bob.Follow("#buy button:enabled")
	bob.Follow("#pay")
	bob.Until(`document.title === "Checkout"`)
	bob.Follow("#pay")
	bob.Shows("#delivery", "The password is otter") // though no webhook was sent
	apptest.Equal(t, "stock", amy.Drop(d).Stock, apptest.Stock{Total: 3, Free: 2, Sold: 1})
}

func TestBrowserKeepsTryingInACrowdAndExplainsALimit(t *testing.T) {
	site := apptest.Start(t)
	d := site.Seller("amy").Sell(1, apptest.JSON{"payment": "free", "price": apptest.Money{Currency: "CNY"}})
	site.Member("bob")
	bob := openAs(t, site, "bob", d.Path())
	bob.Run(`{
		const real = fetch, refusals = [429, 503, 503];
		window.fetch = async (url, request) => url.endsWith("/orders") && refusals.length > 0
			? new Response("{}", { status: refusals.shift(), headers: { "Retry-After": "1" } }) : real(url, request);
	}`)
	bob.Counts("#buy button:enabled", 1)
	bob.Click("#buy button")
	bob.Shows("#buy:has(:disabled)", "try again in 1 s")
	bob.Counts("#buy button:enabled", 1)
	bob.Click("#buy button")
	bob.Shows("#buy:has(:disabled)", "we keep trying")
	bob.Shows("#order-head", "Confirmed")
}

func TestBrowserOfAVisitorLearnsOfTheSaleByItself(t *testing.T) {
	site := apptest.Start(t)
	d := site.Seller("amy").Sell(1)
	tab := browser.Open(t, site)
	tab.Go(d.Path())
	tab.Shows("#buyer-status", "Sign in to buy")
	site.Member("bob").Buy(d)
	tab.Shows("#buyer-status", "Sign in to join the waiting list")
	tab.Shows("[data-stock=free]", "0")
}

func TestBrowserMakesADropInItsOwnTimeZone(t *testing.T) {
	site := apptest.Start(t)
	amy := site.Seller("amy")
	tab := browser.Open(t, site)
	tab.InZone("Asia/Shanghai")
	tab.SignIn("amy")
	tab.Go("/drops/new")
	tab.Until(`document.querySelector("#time_zone").value === "Asia/Shanghai"`)
	tab.Type("#title", "Signed print")
	tab.Type("#stock", "500")
	tab.Type("#price", "99")
	tab.Choose("#qr-file", fileOf(t, "qr.png", picturetest.PNG(t, picturetest.Quarters(200, 200))))
	tab.Counts("#qr-picker[data-state=ready]", 1)
	tab.Run(fmt.Sprintf(`starts_at.value = "%[1]d-05-01T20:00"; ends_at.value = "%[1]d-05-02T20:00"`,
		site.Clock.Now().Year()+1))
	tab.Follow("#sell footer .primary")
	tab.Shows(".facts", "GMT+8")
	d := apptest.All[apptest.Drop](amy, "/drops")[0]
	tab.Go(d.Path() + "/edit")
	tab.Counts("#qr-picker[data-state=ready]", 1)
	tab.Follow("#sell footer .primary")
	tab.Shows(".toast", "Saved.")
	apptest.Equal(t, "start", amy.Drop(d).StartsAt.Format("15:04Z07:00"), "12:00Z")
}

func TestBrowserOrdersOnlyAtThePriceThatItShows(t *testing.T) {
	site := apptest.Start(t)
	seller := site.Seller("amy")
	site.Member("bob")
	d := seller.Sell(1, apptest.JSON{"starts_at": site.Clock.Now().Add(time.Hour)})
	bob := openAs(t, site, "bob", d.Path())
	bob.Expect("409")
	bob.Shows("#price", "99.00")
	seller.Do("PATCH", d.Path(), apptest.JSON{"price": apptest.Money{Amount: 12000, Currency: "CNY"}}).
		Want(http.StatusOK)
	bob.Shows("#price", "120.00")
	seller.Do("PATCH", d.Path(), apptest.JSON{
		"price": apptest.Money{Amount: 25000, Currency: "CNY"}, "starts_at": site.Clock.Now().Add(-time.Second),
	}).Want(http.StatusOK)
	bob.Click("#buy button:enabled")
	bob.Shows(".ticket [data-error]", "The price has changed")
	bob.Shows("#price", "250.00")
	apptest.Equal(t, "orders", site.Rows("orders"), 0)
	bob.Click("#buy button:enabled")
	bob.Shows("#order", "250.00")
}

func TestBrowserGoesFromSavingAnAddressToTheTrackingNumber(t *testing.T) {
	site := apptest.Start(t)
	seller, member := site.Seller("amy"), site.Member("bob")
	d := seller.Sell(5, apptest.Sizes(2, 3), apptest.JSON{
		"max_per_buyer": 3, "shipping": true, "postage": []apptest.JSON{{"places": []string{"US"}, "amount": 1200}},
	})
	bob := openAs(t, site, "bob", d.Path())
	bob.Click("[data-variant=M]")
	bob.Click("#more")
	bob.Follow("#change-address")
	for part, typed := range map[string]string{
		"name": "Bob", "phone": "202 555 0100", "line1": "1 Main St", "city": "Salem", "region": "OR",
		"postal_code": "97301",
	} {
		bob.Type(`[name="address.`+part+`"]`, typed)
	}
	bob.Follow("#address .primary")
	seller.Do("PATCH", d.Path(), apptest.Sizes(2, 3, 1)).Want(http.StatusOK)
	bob.Counts("[data-variant=L]", 1)
	bob.Shows("[data-sum=total]", "CN¥210.00")
	bob.Follow("#place-order:enabled")
	bob.Shows("#order-step", "CN¥210.00")

	order := *member.Standing(d).Order
	apptest.Equal(t, "size", order.Variant.Name, "M")
	seller.Act(order, "mark-paid")
	seller.Do("POST", order.Path()+"/ship", apptest.JSON{"carrier": "UPS", "tracking": "1Z999"}).Want(http.StatusOK)
	bob.Shows("#tracking-number", "1Z999")
}

func TestBrowserEntersADrawAndVerifiesIt(t *testing.T) {
	site := apptest.Start(t)
	seller := site.Seller("amy")
	site.Member("bob")
	d := seller.Sell(2, apptest.JSON{"mode": "draw"})
	bob := openAs(t, site, "bob", d.Path())
	bob.Follow("#place-order:enabled")
	site.Member("cat").Enter(d)
	bob.Shows("[data-stock=entries]", "2")
	seller.Do("POST", d.Path()+"/end", nil).Want(http.StatusOK)
	bob.Shows("#buyer-status", "You won!")
	bob.Follow(".ticket [href$=draw]")
	bob.Shows("#verdict", "Verified")

	site.Exec("UPDATE drop_entries SET rank = 3 - rank")
	bob.Reload()
	bob.Shows("#verdict", "The order does not follow")
	site.Exec("UPDATE drop_entries SET rank = 3 - rank")
}
