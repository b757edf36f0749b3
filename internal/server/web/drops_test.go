package web_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/desk"
	"plaza/internal/infra/payment/paymenttest"
)

func TestABuyerAndASellerNeedOnlyPlainForms(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller := site.Seller("amy")
	amy, bob, cat := seller.Browser(), site.Member("bob").Browser(), site.Member("cat").Browser()
	d := seller.Sell(1, apptest.JSON{
		"starts_at": site.Clock.Now().Add(10 * time.Minute), "followers_only": true, "instructions": "Send it to 12-34",
		"codes": []string{"CODE-1"},
	})
	for _, path := range []string{"/drops", "/u/amy/drops", "/latest"} {
		apptest.Contains(t, page(bob, path), `href="`+d.Path()+`"`, true)
	}
	apptest.Contains(t, page(bob, d.Path()), "Follow the seller", true)
	send(bob, "/u/amy/follow", "on", "1")
	send(cat, "/u/amy/follow", "on", "1")
	send(bob, d.Path()+"/reminder", "on", "1")
	early := bob.Do(post, d.Path()+"/orders", form("note", "keep me")).Want(http.StatusConflict).Body
	apptest.Contains(t, early, "has not started", true)
	apptest.Contains(t, early, "keep me", true)

	site.Clock.Advance(10 * time.Minute)
	site.Drain()
	apptest.Contains(t, page(bob, "/notifications"), "is starting", true)
	order := send(bob, d.Path()+"/orders", "note", "For Ben")
	apptest.Equal(t, "a second press", send(bob, d.Path()+"/orders"), order)
	apptest.Contains(t, page(bob, order), "Send it to 12-34", true)
	apptest.Contains(t, page(bob, order), "CODE-1", false)
	apptest.Contains(t, page(bob, "/me/orders"), order, true)
	cat.Get(order).Want(http.StatusNotFound)
	cat.Do(post, d.Path()+"/orders", form()).Want(http.StatusConflict)
	apptest.Contains(t, page(cat, send(cat, d.Path()+"/waiting-list", "on", "1")), "number 1 in line", true)

	send(bob, order+"/claim-paid")
	site.Drain()
	apptest.Contains(t, page(amy, "/notifications"), "says that they have paid", true)
	apptest.Contains(t, page(bob, "/notifications"), "The seller has been told", true)
	dashboard := d.Path() + "/dashboard"
	apptest.Contains(t, page(amy, dashboard+"?state=claimed"), "For Ben", true)
	apptest.Contains(t, page(amy, dashboard+"?state=paid"), "For Ben", false)
	bob.Do(post, order+"/mark-paid", form()).Want(http.StatusForbidden)
	apptest.Equal(t, "after marking", send(amy, order+"/mark-paid", "next", dashboard), dashboard)
	apptest.Contains(t, page(bob, order), "CODE-1", true)
	apptest.Contains(t, page(amy, "/u/amy/takings"), "CN¥99.00", true)
	apptest.Contains(t, page(amy, d.Path()+"/orders.csv"), "99.00,CNY,false,CODE-1,For Ben", true)
	for _, path := range []string{
		dashboard, d.Path() + "/orders.csv", d.Path() + "/edit", d.Path() + "/end", "/u/amy/takings", order + "/refund",
		"/drops/new",
	} {
		bob.Get(path).Want(http.StatusForbidden)
	}

	short := amy.Do(post, d.Path()+"/stock", form("stock", "2", "codes", "CODE-2")).
		Want(http.StatusUnprocessableEntity).Body
	apptest.Contains(t, short, `data-error="codes">Every unit needs a code`, true)
	apptest.Contains(t, short, "CODE-2</textarea>", true)
	send(amy, d.Path()+"/stock", "stock", "1", "codes", "CODE-2")
	apptest.Contains(t, page(cat, d.Path()), "See my order", true)

	apptest.Contains(t, page(amy, order+"/refund"), "Have you sent CN¥99.00 back to @bob?", true)
	apptest.Equal(t, "with another site as next", send(amy, order+"/refund", "next", "//example.com"), order)
	apptest.Contains(t, page(bob, order), "CODE-1", false)
	send(amy, d.Path()+"/end")
	apptest.Equal(t, "state", seller.Drop(d).State, "ended")
	apptest.Contains(t, amy.Do(post, d.Path()+"/delete", form()).Want(http.StatusConflict).Body,
		"cannot be deleted", true)

	unwanted := seller.Sell(1)
	send(amy, unwanted.Path()+"/delete")
	bob.Get(unwanted.Path()).Want(http.StatusNotFound)
}

func TestOnlyAVisitorsDropPageMayBeShared(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Seller("amy")
	d, visitor := amy.Sell(5, apptest.JSON{
		"description": "**Hand** made", "instructions": "secret", "delivery": "secret",
	}), site.Visitor().Browser()

	r := visitor.Get(d.Path()).Want(http.StatusOK)
	apptest.Equal(t, "caching", r.Header.Get("Cache-Control"), "public, max-age=0, s-maxage=5")
	apptest.Equal(t, "vary", r.Header.Values("Vary"), []string{"Cookie, Accept-Language", "Accept-Encoding"})
	apptest.Equal(t, "cookie", r.Header.Get("Set-Cookie"), "")
	apptest.Contains(t, r.Body, "secret", false)
	apptest.Are(t, "title", captures(r.Body, `"og:title" content="(.*?)"`), d.Title)
	apptest.Are(t, "description", captures(r.Body, `"og:description" content="CN¥99.00 · .* · (Hand.*?)"`), "Hand made")

	apptest.Equal(t, "a member's", amy.Browser().Get(d.Path()).Header.Get("Cache-Control"), "private, no-store")
	for what, r := range map[string]*apptest.Response{
		"with a notice": visitor.WithHeader("Cookie", "plaza_notice=signed_out").Get(d.Path()),
		"a missing one": visitor.Get("/drops/1"),
	} {
		apptest.Equal(t, what, r.Header.Get("Cache-Control"), "private, no-cache")
	}
}

func TestTextInDropsAndOrdersStaysText(t *testing.T) {
	t.Parallel()
	const markup = `"><img src=x onerror=alert(1)>`
	site := apptest.Start(t)
	seller := site.Seller("amy")
	amy, bob := seller.Browser(), site.Member("bob").Browser()
	d := seller.Sell(1, apptest.JSON{
		"title": markup, "description": markup, "instructions": markup, "delivery": markup, "codes": []string{markup},
	})
	order := send(bob, d.Path()+"/orders", "note", markup)
	check := func(c *apptest.Client, paths ...string) {
		for _, path := range paths {
			body := page(c, path)
			apptest.Contains(t, body, "&lt;img src=x", true)
			apptest.Contains(t, body, "<img src=x", false)
		}
	}
	check(bob, order)
	send(amy, order+"/mark-paid")
	site.Drain()
	check(bob, "/drops", d.Path(), order, "/me/orders", "/notifications", "/latest")
	check(amy, order, d.Path()+"/dashboard", d.Path()+"/edit", d.Path()+"/end", "/u/amy/takings", "/u/amy/drops")
}

func TestStripeIsOfferedOnceAnAdminAllowsIt(t *testing.T) {
	t.Parallel()
	stripe := paymenttest.Start(t)
	site := apptest.Start(t, apptest.WithStripe(stripe))
	seller, root, bob := site.Seller("amy"), site.Admin("root").Browser(), site.Member("bob").Browser()
	amy := seller.Browser()
	apptest.Contains(t, page(amy, "/drops/new"), `value="stripe"`, false)
	apptest.Contains(t, page(amy, "/u/amy/drops"), "/stripe", false)
	amy.Do(post, "/u/amy/stripe", form("on", "1")).Want(http.StatusForbidden)
	apptest.Contains(t, page(root, send(root, "/u/amy/stripe", "on", "1")), `aria-checked="true"`, true)
	apptest.Contains(t, page(amy, "/drops/new"), `value="stripe"`, true)

	order := send(bob, seller.Sell(1, apptest.JSON{"payment": "stripe"}).Path()+"/orders")
	stripe.SetDown(true)
	apptest.Contains(t, bob.Do(post, order+"/checkout", form()).Want(http.StatusServiceUnavailable).Body,
		"Nothing was charged", true)
	stripe.SetDown(false)
	// A redirect would be blocked by form-action if Checkout were on a domain of the operator's own.
	leaving := bob.Do(post, order+"/checkout", form()).Want(http.StatusOK)
	apptest.Equal(t, "leads to Stripe", strings.HasPrefix(leaving.Header.Get("Refresh"), "0; url="+stripe.URL), true)
	apptest.Contains(t, leaving.Body, `href="`+stripe.URL, true)
	apptest.Contains(t, leaving.Header.Get("Content-Security-Policy"), "form-action 'self';", true)
}

func TestSavingTheContactSettingsKeepsOrderNotifications(t *testing.T) {
	t.Parallel()
	bob := apptest.Start(t).Member("bob").Browser()
	var checked []string
	for _, name := range captures(page(bob, "/settings"), `name="(\w+)" value="1" checked`) {
		checked = append(checked, name, "1")
	}
	send(bob, "/settings/contact", append(checked, "allow", "anyone")...)
	apptest.Contains(t, page(bob, "/settings"), `name="order" value="1" checked`, true)
}

func TestEveryStateAndCauseHasItsWords(t *testing.T) {
	t.Parallel()
	catalog := loadStrings(t, ".", "../../feature")
	causes := append(drop.PaymentCauses(),
		drop.Placed, drop.Placed+"_free", drop.Offered, drop.Offered+"_free", drop.Claimed, drop.PaidFor,
		drop.Lapsed, drop.ByBuyer, drop.BySeller, drop.TooLate, drop.RefundStarted, drop.RefundDone, drop.TakenBack,
		drop.Drawn, drop.Drawn+"_free", drop.Shipped, drop.ClaimRejected,
	)
	states := append(desk.PaymentFilters(),
		"confirmed", "revoked", "processing", "disputed", "rejected", "to_ship", "shipped")
	payments := []string{drop.Free, drop.Manual, drop.Stripe}
	for table, keys := range map[string][]string{
		"history": causes, "order_news": causes, "order_state": states, "order_lead": states,
		"drop_state": {drop.Upcoming, drop.OnSale, drop.SoldOut, drop.Ended}, "payment": payments,
		"payment_hint": payments, "refund_action": payments, "refund_lead": payments, "refund_yes": payments,
	} {
		for _, l := range catalog.All {
			for _, key := range keys {
				apptest.Equal(t, l.Code+" has "+table+"."+key, l.Translates(table+"."+key), true)
			}
		}
	}
}

func TestTakingBackAFreeOrderSpeaksOfNoRefund(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy, bob := site.Seller("amy"), site.Member("bob")
	order := bob.Buy(amy.Sell(1, apptest.JSON{
		"payment": "free", "price": apptest.JSON{"amount": 0, "currency": "USD"},
	}))
	send(amy.Browser(), order.Path()+"/refund")
	site.Drain()
	for path, want := range map[string]string{
		order.Path(): "Taken back by the seller", "/notifications": "has taken your order back",
	} {
		body := page(bob.Browser(), path)
		apptest.Contains(t, body, want, true)
		apptest.Contains(t, body, "efunded", false)
	}
}
