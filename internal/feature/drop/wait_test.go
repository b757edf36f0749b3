package drop_test

import (
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/drop"
)

func TestReturnedUnitsGoDownTheirOwnVariantsLine(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(5)
	d := seller.Sell(4, apptest.Sizes(3, 1), limit(3))
	held := crowd[0].Buy(d, d.Choose(0, 3))
	queue(crowd[2], d, d.Choose(1, 1)).Problem(409, "not_sold_out")
	crowd[1].Buy(d, d.Choose(1, 1))
	queue(crowd[2], d, JSON{}).Want(422)
	queue(crowd[4], d, d.Choose(1, 1)).Want(204)
	queue(crowd[2], d, d.Choose(0, 1)).Want(204)
	queue(crowd[3], d, d.Choose(0, 3)).Want(204)
	queue(crowd[2], d, d.Choose(0, 2)).Want(204) // a new quantity, in the old place

	crowd[0].Act(held, "cancel")
	apptest.Are(t, "what the first two in line got",
		[]int{crowd[2].Standing(d).Order.Quantity, crowd[3].Standing(d).Order.Quantity}, 2, 1)
	apptest.Equal(t, "the place in the other line", crowd[4].Standing(d).Place, 1)

	seller.Do("POST", d.Path()+"/stock", JSON{"stock": 1}).Problem(422, "variant_required")
	seller.Do("POST", d.Path()+"/stock", JSON{"stock": 1, "variant_id": d.Variants[1].ID}).Want(200)
	apptest.Equal(t, "after a restock", crowd[4].Standing(d).Order.Variant.Name, "M")
}

func TestThoseWhoWaitAreToldWhenTheSaleEnds(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*apptest.Site, *apptest.Client, apptest.Drop){
		"by the clock": func(site *apptest.Site, _ *apptest.Client, _ apptest.Drop) { wait(site, 2*time.Minute) },
		"by its seller": func(_ *apptest.Site, s *apptest.Client, d apptest.Drop) {
			s.Do("POST", d.Path()+"/end", nil).Want(200)
		},
		"with no job, as after an upgrade": func(site *apptest.Site, _ *apptest.Client, _ apptest.Drop) {
			site.Exec("DELETE FROM outbox WHERE topic = 'drop.closed'")
			wait(site, time.Hour)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			site := apptest.Start(t)
			seller, amy := site.Seller("sam"), site.Member("amy")
			d := seller.Sell(1, gift, JSON{"ends_at": site.Clock.Now().Add(time.Minute)})
			seller.Buy(d)
			queue(amy, d, JSON{}).Want(204)
			apptest.Are(t, "before", kinds(site, amy))
			end(site, seller, d)
			apptest.Are(t, "after", kinds(site, amy.SignIn()), "drop_ended")
			apptest.Equal(t, "waiting", site.Visitor().Drop(d).Waiting, 0)
		})
	}
}

func TestAWaveComesOnceAtItsTimeAndServesTheLineFirst(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy, bob, now := site.Seller("sam"), site.Member("amy"), site.Member("bob"), site.Clock.Now()
	d := seller.Sell(2, apptest.Sizes(1, 1), gift, JSON{"waves": []JSON{
		{"at": now.Add(2 * time.Hour), "stock": 7, "variant": "M"},
		{"at": now.Add(time.Hour), "stock": 2, "variant": "s"},
	}})
	apptest.Equal(t, "the first that is announced", site.Visitor().Drop(d).Waves[0].Stock, 2)
	amy.Buy(d, d.Choose(0, 1))
	queue(bob, d, d.Choose(0, 1)).Want(204)
	seller.Do("PATCH", d.Path(), JSON{"title": "Renamed"}).Want(200)
	wait(site, 59*time.Minute)
	apptest.Equal(t, "early", site.Visitor().Drop(d).Stock.Total, 2)

	site.Restart()
	wait(site, time.Minute, seller, bob)
	apptest.Are(t, "stocks", stocks(bob.Drop(d)), Stock{Total: 3, Free: 1, Sold: 2}, Stock{Total: 1, Free: 1})
	apptest.Equal(t, "the waiter's order", bob.Standing(d).Order.State, "paid")
	seller.Do("PATCH", d.Path(), JSON{"ends_at": now.Add(90 * time.Minute)}).Problem(422, "wave_time")
	seller.Do("POST", d.Path()+"/end", nil).Want(200)
	wait(site, 2*time.Hour)
	d = site.Visitor().Drop(d)
	apptest.Are(t, "the total and the waves after the end", []int{d.Stock.Total, len(d.Waves)}, 4, 0)
}

func TestASellersCancellationsDoNotCountAgainstTheBuyer(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy := site.Seller("sam"), site.Member("amy")
	d := seller.Sell(1)
	for range drop.MaxLapses {
		order := amy.Act(amy.Buy(d), "claim-paid")
		apptest.Equal(t, "still claimed", seller.Act(order, "cancel").Claimed, false)
		amy.Do("POST", order.Path()+"/claim-paid", nil).Problem(409, "claim_rejected")
	}
	amy.Buy(d)
}

func TestNobodyWaitsBesideFreeStockForLong(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	d, amy := site.Seller("sam").Sell(1), site.Member("amy")
	for range drop.MaxLapses {
		amy.Act(amy.Buy(d), "cancel")
	}
	queue(amy, d, JSON{}).Want(204)
	wait(site, drop.SecondChance-time.Minute, amy)
	apptest.Equal(t, "others can go first", amy.Drop(d).Stock.Free, 1)
	wait(site, time.Minute, amy)
	apptest.Equal(t, "her order", amy.Standing(d).Order.State, "held")
}
