package drop_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"plaza/internal/apptest"
)

type (
	JSON  = apptest.JSON
	Stock = apptest.Stock
)

var gift = JSON{"payment": "free", "price": apptest.Money{Currency: "CNY"}}

// wait moves the clock, runs what has fallen due, and renews the members' tokens.
func wait(site *apptest.Site, d time.Duration, members ...*apptest.Client) {
	site.Drain()
	site.Clock.Advance(d)
	site.Drain()
	for _, member := range members {
		*member = *member.SignIn()
	}
}

// told returns what a member was notified of about drops, the oldest first.
func told(site *apptest.Site, member *apptest.Client) (causes []string) {
	site.Drain()
	for _, n := range slices.Backward(apptest.All[struct {
		Kind string
		Drop struct {
			Cause string `json:"order_cause"`
		}
	}](member, "/notifications")) {
		if n.Kind == "order" || n.Kind == "drop" {
			causes = append(causes, n.Kind+" "+n.Drop.Cause)
		}
	}
	return causes
}

func TestASaleRunsFromItsStartToItsEnd(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy, bob, cat := site.Seller("sam"), site.Member("amy"), site.Member("bob"), site.Member("cat")
	now := site.Clock.Now()
	d := seller.Sell(1, JSON{
		"starts_at": now.Add(time.Hour), "ends_at": now.Add(2 * time.Hour), "pay_within_seconds": 86400,
	})
	apptest.Equal(t, "state", site.Visitor().Drop(d).State, "upcoming")
	amy.Do("POST", d.Path()+"/pass", nil).Problem(409, "not_started")
	amy.Do("POST", d.Path()+"/orders", JSON{"pass": "guess"}).Problem(409, "not_started")
	amy.Put(d.Path() + "/reminder")
	bob.Put(d.Path() + "/reminder")
	bob.Delete(d.Path() + "/reminder")
	wait(site, 54*time.Minute, amy)
	apptest.Are(t, "told early", told(site, amy))
	wait(site, 2*time.Minute, cat)
	cat.Put(d.Path() + "/reminder")
	wait(site, 5*time.Minute, seller, amy, bob, cat)
	apptest.Are(t, "reminded once", slices.Concat(told(site, amy), told(site, bob), told(site, cat)), "drop ", "drop ")

	pass := amy.Pass(d)
	bob.Do("POST", d.Path()+"/orders", JSON{"pass": pass}).Problem(403, "invalid_pass")
	amy.Do("POST", seller.Sell(1).Path()+"/orders", JSON{"pass": pass}).Problem(403, "invalid_pass")
	order := amy.Buy(d)
	apptest.Are[any](t, "order", []any{order.State, order.Price, order.Buyer.Username}, "held",
		apptest.Money{Amount: 9900, Currency: "CNY"}, "amy")
	apptest.Equal(t, "retry", apptest.As[apptest.Order](amy.Bid(d).Want(200)), order)
	bob.Bid(d).Problem(409, "sold_out")
	apptest.Are[any](t, "drop", []any{bob.Drop(d).State, bob.Drop(d).Stock}, "sold_out", Stock{Total: 1, Held: 1})

	late := bob.Pass(d)
	wait(site, time.Hour, amy, bob)
	bob.Do("POST", d.Path()+"/pass", nil).Problem(409, "ended")
	amy.Do("POST", d.Path()+"/orders", JSON{"pass": pass}).Want(200)
	amy.Act(order, "cancel")
	bob.Do("POST", d.Path()+"/orders", JSON{"pass": late}).Problem(409, "ended")
}

func TestAnUnpaidHoldReturnsAtItsDeadlineAlsoAcrossARestart(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, amy, bob := site.Seller("sam").Sell(1, JSON{"pay_within_seconds": 30}), site.Member("amy"), site.Member("bob")
	order := amy.Buy(d)
	wait(site, 20*time.Second)
	bob.Bid(d).Problem(409, "sold_out")
	site.Restart()
	wait(site, 10*time.Second, amy, bob)
	apptest.Equal(t, "state", amy.Order(order).State, "expired")
	bob.Buy(d)
	apptest.Are(t, "told", told(site, amy), "order placed", "order lapsed")
}

func TestAReturnedUnitIsHeldForTheFirstInLine(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(6)
	d, line := seller.Sell(1), crowd[1:5]
	line[0].Do("PUT", d.Path()+"/waiting-list", nil).Problem(409, "not_sold_out")
	order := crowd[0].Buy(d)
	crowd[0].Do("PUT", d.Path()+"/waiting-list", nil).Problem(409, "already_ordered")
	for _, member := range append(slices.Clone(line), line[0]) {
		member.Put(d.Path() + "/waiting-list")
	}
	apptest.Equal(t, "place", apptest.As[struct{ Place int }](line[2].Get(d.Path()+"/me")).Place, 3)
	line[0].Delete(d.Path() + "/waiting-list")
	seller.Block(line[2])
	socket := line[1].Listen()

	crowd[0].Act(order, "cancel")
	crowd[5].Bid(d).Problem(409, "sold_out")
	apptest.Equal(t, "pushed", apptest.Next[apptest.Order](socket, "order").State, "held")
	apptest.Are(t, "told", told(site, line[1]), "order offered")
	seller.Do("POST", d.Path()+"/stock", JSON{"stock": 2}).Want(200)
	line[3].Bid(d).Want(200)
	apptest.Are[any](t, "drop", []any{seller.Drop(d).Stock, seller.Drop(d).Waiting},
		Stock{Total: 3, Free: 1, Held: 2}, 0)
}

func TestTwoLapsesLeaveOnlyTheWaitingList(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, amy, bob := site.Seller("sam").Sell(2, JSON{"pay_within_seconds": 60}), site.Member("amy"), site.Member("bob")
	amy.Act(amy.Buy(d), "cancel")
	amy.Buy(d)
	wait(site, time.Minute)
	amy.Bid(d).Problem(409, "waiting_list_only")
	amy.Put(d.Path() + "/waiting-list")
	amy.Bid(d).Problem(409, "waiting_list_only")
	bob.Act(bob.Buy(d), "cancel")
	amy.Bid(d).Want(200)
}

func TestASellersConditionsHoldForPassAndOrder(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy := site.Seller("sam"), site.Member("amy")
	d := seller.Sell(5, JSON{"followers_only": true, "min_account_age_days": 2})
	amy.Do("POST", d.Path()+"/pass", nil).Problem(403, "followers_only")
	amy.Follow(seller)
	amy.Do("POST", d.Path()+"/pass", nil).Problem(403, "account_too_new")
	wait(site, 48*time.Hour, amy, seller)
	pass := amy.Pass(d)
	amy.Delete(seller.Path() + "/follow")
	amy.Do("POST", d.Path()+"/orders", JSON{"pass": pass}).Problem(403, "followers_only")
	amy.Follow(seller)
	order := amy.Buy(d)

	seller.Block(amy)
	amy.Get(d.Path()).Want(404)
	apptest.Are(t, "drops", amy.Titles("/drops"))
	seller.Act(order, "mark-paid")
	apptest.Equal(t, "her order", amy.Order(order).State, "paid")
	apptest.Are(t, "told", told(site, amy), "order placed", "order paid")
}

func TestOneAttemptEveryFiveSeconds(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t, apptest.RateLimits)
	d, amy, bob := site.Seller("sam").Sell(1), site.Member("amy"), site.Member("bob")
	order := amy.Buy(d)
	for range 3 {
		amy.Bid(d).Want(200)
	}
	bob.Bid(d).Problem(409, "sold_out")
	if seconds, err := strconv.Atoi(bob.Bid(d).Want(429).Header.Get("Retry-After")); seconds < 1 || seconds > 5 {
		t.Errorf("Retry-After is %d, %v", seconds, err)
	}
	amy.Act(order, "cancel")
	site.Clock.Advance(5 * time.Second)
	bob.Buy(d)
}

func TestManyHammeringBuyersAreBlockedAndTheirNeighboursAreNot(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	crowd, holder, seller := site.Crowd(100), site.Member("amy"), site.Seller("sam")
	none, plenty := seller.Sell(1), seller.Sell(100)
	site.Restart(apptest.RateLimits, func(c *apptest.Config) { c.Listen = site.Address })
	holder.Buy(none)
	hammer := func(member *apptest.Client, times int) {
		pass := member.Pass(none)
		for range times {
			member.Do("POST", none.Path()+"/orders", JSON{"pass": pass})
		}
	}
	hammer(crowd[0], 300)
	for _, member := range crowd[20:] {
		hammer(member, 4)
	}
	site.Clock.Advance(5 * time.Second)
	crowd[0].Buy(plenty)

	for _, member := range crowd[3:20] {
		hammer(member, 25)
	}
	crowd[2].Buy(plenty)
	holder.Bid(none).Want(200)
	site.Clock.Advance(time.Minute)
	crowd[19].Bid(plenty).Problem(429, "rate_limited")
	site.Clock.Advance(time.Minute)
	crowd[19].Buy(plenty)
}

func TestWatchersHearOfStockAndOfTheEnd(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller := site.Seller("sam")
	d, socket := seller.Sell(1), site.Member("amy").Listen()
	socket.Say(JSON{"type": "watch", "drop_id": d.ID})
	await := func(state string) {
		for apptest.Next[apptest.Drop](socket, "stock").State != state && !t.Failed() {
			continue
		}
	}
	await("on_sale")
	site.Member("bob").Buy(d)
	await("sold_out")
	seller.Do("POST", d.Path()+"/end", nil).Want(200)
	await("ended")
}

func TestAHistoryKeepsItsOrderWhenANodesClockIsBehind(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	amy := site.Member("amy")
	order := amy.Buy(site.Seller("sam").Sell(1))
	amy.Act(order, "cancel")
	site.Drain()
	site.Exec("UPDATE order_changes SET id = 1, at = 1 WHERE state = 'cancelled'")
	type step struct{ State string }
	apptest.Are(t, "history", apptest.As[struct{ History []step }](amy.Get(order.Path())).History, step{"held"},
		step{"cancelled"})
}

func TestADropForPayersSellsOnlyToThoseWhoPayNow(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy, bob, cat := site.Seller("seller"), site.Member("amy"), site.Member("bob"), site.Member("cat")
	seller.Do("POST", "/drops", site.Offering(1, JSON{"payers_only": true})).Problem(422, "no_tier")
	gold := seller.AddTier("Gold")
	d := seller.Sell(1, JSON{"payers_only": true})
	amy.Do("POST", d.Path()+"/pass", nil).Problem(403, "payers_only")
	apptest.Contains(t, amy.Browser().Get(d.Path()).Body, `href="/u/seller/tiers"`, true)
	for _, payer := range []*apptest.Client{amy, bob, cat} {
		site.Entitle(payer, gold, time.Hour)
	}
	order := amy.Buy(d)
	bob.Put(d.Path() + "/waiting-list")
	cat.Put(d.Path() + "/waiting-list")
	site.Entitle(bob, gold, 0)
	amy.Act(order, "cancel")
	site.Drain()
	apptest.Equal(t, "orders of the one who stopped paying", len(apptest.All[apptest.Order](bob, "/me/orders")), 0)
	apptest.Equal(t, "orders of the next", len(apptest.All[apptest.Order](cat, "/me/orders")), 1)
}
