package drop_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
)

func TestAnOrderIsRefusedAtAPriceThatTheBuyerDidNotSee(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	seller, bob := site.Seller("amy"), site.Member("bob")
	d := seller.Sell(1, apptest.JSON{"starts_at": site.Clock.Now().Add(time.Minute)})
	seller.Do("PATCH", d.Path(), apptest.JSON{"price": apptest.Money{Amount: 19900, Currency: "CNY"}}).Want(200)
	site.Clock.Advance(time.Minute)
	order := func(price apptest.Money) *apptest.Response {
		return bob.Do("POST", d.Path()+"/orders", apptest.JSON{"pass": bob.Pass(d), "price": price})
	}
	refusal := order(apptest.Money{Amount: 9900, Currency: "CNY"}).Problem(409, "price_changed")
	apptest.Contains(t, refusal.Detail, "199.00", true)
	order(apptest.Money{Amount: 19900, Currency: "USD"}).Problem(409, "price_changed")
	page := bob.Browser().Do("POST", d.Path()+"/orders", url.Values{"amount": {"9900"}, "currency": {"CNY"}}).
		Want(409).Body
	apptest.Contains(t, page, `name="amount" value="19900"`, true)
	apptest.Equal(t, "orders", site.Rows("orders"), 0)
	order(apptest.Money{Amount: 19900, Currency: "CNY"}).Want(201)
}

func TestASellerSettlesOpenOrdersBeforeLeaving(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, bob, cat := site.Seller("amy"), site.Member("bob"), site.Member("cat")
	d := seller.Sell(1)
	leave := func() *apptest.Response {
		return seller.Do("POST", "/me/delete", apptest.JSON{"password": apptest.Password})
	}
	late := bob.Buy(d)
	leave().Problem(409, "open_orders")
	apptest.Equal(t, "the sale goes on", bob.Drop(d).State, "sold_out")

	seller.Act(late, "cancel")
	seller.Act(cat.Buy(d), "mark-paid")
	apptest.Equal(t, "a late payment is owed", seller.Act(late, "mark-paid").RefundOwed, true)
	leave().Problem(409, "open_orders")
	seller.Act(late, "refund")
	leave().Want(204)
}

// waitInLine puts n new members on a sold-out drop's waiting list, in the order of their ids from 100.
func waitInLine(site *apptest.Site, d apptest.Drop, n int) {
	site.Exec(`WITH RECURSIVE n (i) AS (SELECT 100 UNION ALL SELECT i + 1 FROM n WHERE i < CAST($1 AS BIGINT))
		INSERT INTO members (id, username, username_key, role, display_name, created_at)
		SELECT i, 'w' || CAST(i AS TEXT), 'w' || CAST(i AS TEXT), 'member', 'Waiter', 1 FROM n`, 99+n)
	site.Exec("INSERT INTO drop_waiters (id, drop_id, variant_id, member_id, position, quantity, address) "+
		"SELECT id, CAST($1 AS BIGINT), (SELECT id FROM drop_variants), id, id, 1, '' FROM members "+
		"WHERE created_at = 1", d.ID)
	site.Exec("UPDATE drop_variants SET waiting = $1", n)
}

func TestALargeRestockIsHandedOutInShortWritesThatNobodyCanOvertake(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.WithoutWorkers)
	seller, bob, passer := site.Seller("amy"), site.Member("bob"), site.Member("passer")
	d := seller.Sell(1)
	bob.Buy(d)
	waitInLine(site, d, 350)

	seller.Do("POST", d.Path()+"/stock", apptest.JSON{"stock": 320}).Want(200)
	apptest.Equal(t, "orders after the first write", site.Rows("orders"), 101)
	apptest.Equal(t, "state meanwhile", passer.Drop(d).State, "sold_out")
	passer.Bid(d).Problem(409, "sold_out")
	passer.Put(d.Path() + "/waiting-list")
	site.Drain()
	apptest.Are(t, "holders from the front of the line, and others",
		[]int{site.Rows("orders WHERE buyer_id < 420"), site.Rows("orders WHERE buyer_id >= 420")}, 320, 1)
	apptest.Equal(t, "still waiting", passer.Drop(d).Waiting, 31)

	seller.Do("POST", d.Path()+"/stock", apptest.JSON{"stock": 200}).Want(200)
	apptest.Equal(t, "stock", passer.Drop(d).Stock, apptest.Stock{Total: 521, Free: 169, Held: 352})
	site.Member("late").Buy(d)
}

func TestARemovedDropKeepsReturnedUnitsForItsLineUntilItIsRestored(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	mod, seller, bob, cat := site.Moderator("mod"), site.Seller("amy"), site.Member("bob"), site.Member("cat")
	d := seller.Sell(1)
	order := bob.Buy(d)
	cat.Put(d.Path() + "/waiting-list")
	decide := func(action string) {
		mod.Do("POST", "/admin/content/"+d.ID+"/decision", apptest.JSON{"action": action, "reason": "Scam"}).Want(204)
	}
	decide("remove")
	bob.Act(order, "cancel")
	site.Clock.Advance(2 * time.Minute)
	site.Drain()
	apptest.Equal(t, "orders while it is removed", len(apptest.All[apptest.Order](cat, "/me/orders")), 0)
	decide("restore")
	apptest.Equal(t, "orders once it is restored", len(apptest.All[apptest.Order](cat, "/me/orders")), 1)
}

func TestUnpaidBuyersAreWarnedWhenADropIsRemovedOrItsSellerBanned(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, seller, bob, cat := site.Admin("root"), site.Seller("amy"), site.Member("bob"), site.Member("cat")
	removed, other := seller.Sell(2), seller.Sell(1)
	first, second := bob.Buy(removed), bob.Buy(other)
	seller.Act(cat.Buy(removed), "mark-paid")
	warnings := func(buyer *apptest.Client) int {
		site.Drain()
		return strings.Count(buyer.Browser().Get("/notifications").Want(200).Body, "Do not pay")
	}
	decision := apptest.JSON{"action": "remove", "reason": "Scam"}
	root.Do("POST", "/admin/content/"+removed.ID+"/decision", decision).Want(204)
	apptest.Equal(t, "warnings after the removal", warnings(bob), 1)
	apptest.Contains(t, bob.Browser().Get(first.Path()).Body, "Do not pay", true)
	apptest.Contains(t, bob.Browser().Get(second.Path()).Body, "Do not pay", false)
	apptest.Contains(t, root.Browser().Get(removed.Path()+"/dashboard").Body, "Suspended", true)

	root.Do("PUT", "/admin/users/amy/ban", apptest.JSON{"reason": "Fraud"}).Want(204)
	apptest.Equal(t, "warnings after the ban", warnings(bob), 2)
	apptest.Equal(t, "marks in the list", strings.Count(bob.Browser().Get("/me/orders").Body, ">Suspended<"), 2)
	apptest.Equal(t, "warnings for who has paid", warnings(cat), 0)
}

func TestUnpaidBuyersAreWarnedWhenTheirSellerIsClearedAsASpammer(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	root, seller, bob := site.Admin("root"), site.Seller("amy"), site.Member("bob")
	bob.Buy(seller.Sell(1))
	root.Do("POST", "/admin/users/amy/clear", apptest.JSON{"reason": "Spam"}).Want(204)
	site.Drain()
	apptest.Equal(t, "warnings", strings.Count(bob.Browser().Get("/notifications").Want(200).Body, "Do not pay"), 1)
}
