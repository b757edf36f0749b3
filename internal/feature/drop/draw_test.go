package drop_test

import (
	"slices"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/lottery"
	"plaza/internal/feature/drop"
)

// asDraw makes a drop a draw that closes in a minute.
func asDraw(site *apptest.Site) JSON {
	return JSON{"mode": "draw", "ends_at": site.Clock.Now().Add(time.Minute)}
}

func recordOf(site *apptest.Site, d apptest.Drop) lottery.Record {
	return apptest.As[lottery.Record](site.Visitor().Get(d.Path() + "/draw").Want(200))
}

// asDrawn returns entrants in the order of the public record.
func asDrawn(site *apptest.Site, d apptest.Drop, entrants []*apptest.Client) []*apptest.Client {
	order, places := recordOf(site, d).Order, map[*apptest.Client]int{}
	for _, member := range entrants {
		places[member] = slices.Index(order, member.Standing(d).Entry.Ticket)
	}
	return slices.SortedFunc(slices.Values(entrants), func(a, b *apptest.Client) int { return places[a] - places[b] })
}

func TestADrawGivesHoldsAndPlacesInTheOrderOfItsRecord(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(7)
	d := seller.Sell(3, asDraw(site), limit(2))
	apptest.Equal(t, "the record before the first entry", recordOf(site, d),
		lottery.Record{Commitment: d.Commitment, Entries: []string{}, Order: []string{}})
	for _, member := range crowd {
		member.Do("PUT", d.Path()+"/entry", nil).Want(204)
	}
	ticket := crowd[0].Standing(d).Entry.Ticket
	for _, member := range crowd {
		member.Enter(d, JSON{"quantity": 2})
	}
	apptest.Equal(t, "the ticket of a changed entry", crowd[0].Standing(d).Entry.Ticket, ticket)
	crowd[6].Delete(d.Path() + "/entry")
	crowd[0].Bid(d).Problem(409, "draw_only")
	queue(crowd[0], d, JSON{}).Problem(409, "draw_only")
	seller.Do("DELETE", d.Path(), nil).Problem(409, "draw_has_entries")
	seenBefore := seller.Get(d.Path()).Body + seller.Get(d.Path()+"/draw").Body + seller.Exported("drops.json")

	wait(site, time.Minute)
	crowd[6].Do("PUT", d.Path()+"/entry", nil).Problem(409, "ended")
	crowd[0].Do("DELETE", d.Path()+"/entry", nil).Problem(409, "entries_closed")
	record := recordOf(site, d)
	apptest.Are[any](t, "the record", []any{record.Verify(), record.Commitment, len(record.Order)},
		nil, d.Commitment, 6)
	apptest.Contains(t, seenBefore, record.Seed, false)

	line := asDrawn(site, d, crowd[:6])
	for i, member := range line {
		mine := member.Standing(d)
		apptest.Are(t, "rank and place", []int{mine.Entry.Rank, mine.Place}, i+1, max(i-1, 0))
		if i < 2 {
			apptest.Are[any](t, "a winner's order", []any{mine.Order.State, mine.Order.Quantity}, "held", 2-i)
			apptest.Are(t, "a winner's notifications", kinds(site, member), "order")
		} else {
			apptest.Are(t, "the others' notifications", kinds(site, member), "not_drawn")
		}
	}
	line[0].Act(*line[0].Standing(d).Order, "cancel")
	apptest.Equal(t, "the next in the order gets", line[2].Standing(d).Order.Quantity, 2)

	seller.Act(*line[2].Standing(d).Order, "mark-paid")
	line[3].Delete(d.Path() + "/waiting-list")
	seller.Do("POST", d.Path()+"/stock", JSON{"stock": 1}).Want(200)
	apptest.Equal(t, "a restock reaches", line[4].Standing(d).Order.Quantity, 1)
	apptest.Equal(t, "the record afterwards", recordOf(site, d), record)
}

func TestADrawKeepsTheDropsRulesOnWhoMayBuy(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(5)
	d := seller.Sell(5, asDraw(site), JSON{"followers_only": true, "shipping": true})
	crowd[0].Do("PUT", d.Path()+"/entry", nil).Problem(403, "followers_only")
	for _, member := range crowd {
		member.Follow(seller)
		member.Do("PUT", d.Path()+"/entry", nil).Problem(422, "address_required")
		member.Enter(d, JSON{"address": apptest.InHangzhou()})
	}
	seller.Block(crowd[1])
	crowd[2].Delete(seller.Path() + "/follow")
	site.Admin("ada").Do("PUT", "/admin/users/"+crowd[3].Name+"/ban", JSON{"reason": "Spam"})
	crowd[4].Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)

	wait(site, time.Minute)
	orders := apptest.All[apptest.Order](seller, d.Path()+"/orders")
	apptest.Are(t, "winners", apptest.Pluck(orders, func(o apptest.Order) string {
		return o.Buyer.Username + " " + o.Address["city"]
	}), crowd[0].Name+" 杭州市")
	apptest.Equal(t, "entries in the record", len(recordOf(site, d).Entries), 4)
	apptest.Equal(t, "addresses left with entries", site.Rows("drop_entries WHERE address <> ''"), 0)

	captcha := seller.Sell(1, asDraw(site), JSON{"captcha": true})
	refusal := apptest.As[apptest.Problem](crowd[0].Do("PUT", captcha.Path()+"/entry", nil))
	apptest.Equal(t, "field", refusal.Field, "captcha")
	crowd[0].Do("PUT", seller.Sell(1).Path()+"/entry", nil).Problem(409, "not_a_draw")
}

func TestARecordOutlivesItsEntrantsAndItsLineCloses(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(4)
	d := seller.Sell(1, asDraw(site), gift)
	for _, member := range crowd {
		member.Enter(d)
	}
	for range 2 { // closing it early makes the draw, and a second press does not close its line
		seller.Do("POST", d.Path()+"/end", nil).Want(200)
		site.Drain()
	}
	seller.Do("PATCH", d.Path(), JSON{"ends_at": site.Clock.Now().Add(time.Hour)}).Problem(409, "ended")
	record, line := recordOf(site, d), asDrawn(site, d, crowd)
	apptest.Contains(t, line[1].Exported("draw-entries.json"), record.Order[1], true)
	line[1].Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	site.Restart()
	site.Drain()
	apptest.Equal(t, "the record", recordOf(site, d), record)
	apptest.Equal(t, "the next one's place", line[2].Standing(d).Place, 1)

	wait(site, drop.DrawLinesOpen, seller, line[0], line[2])
	seller.Act(*line[0].Standing(d).Order, "refund")
	apptest.Are[any](t, "after 30 days", []any{seller.Drop(d).Waiting, seller.Drop(d).Stock.Free}, 0, 1)
	apptest.Are(t, "notifications", kinds(site, line[2]), "not_drawn")
}

func TestEntrantsAreToldWhenADrawsSellerLeaves(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, amy := site.Seller("sam"), site.Member("amy")
	amy.Enter(seller.Sell(1, asDraw(site), JSON{"shipping": true}), JSON{"address": apptest.InHangzhou()})
	seller.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	site.Drain()
	apptest.Are(t, "orders, waiters, notices and addresses", apptest.Pluck([]string{
		"orders", "drop_waiters", "notifications WHERE kind = 'drop_ended'", "drop_entries WHERE address <> ''",
	}, func(from string) int { return site.Rows(from) }), 0, 0, 1, 0)
	apptest.Are(t, "what she is shown", kinds(site, amy), "drop_ended")
}

func TestConcurrentEntriesAtTheCloseAreInTheRecordOrRefused(t *testing.T) {
	t.Parallel()
	site := apptest.Start(t)
	seller, crowd := site.Seller("sam"), site.Crowd(40)
	d := seller.Sell(3, asDraw(site))
	tally := apptest.Race(len(crowd), func(i int) *apptest.Response {
		if i == len(crowd)/2 {
			return seller.Do("POST", d.Path()+"/end", nil)
		}
		return crowd[i].Do("PUT", d.Path()+"/entry", nil)
	})
	site.Drain()
	record := recordOf(site, d)
	apptest.Equal(t, "the check", record.Verify(), nil)
	apptest.Are(t, "accepted and refused", []int{tally[204], tally[409]}, len(record.Order), 39-len(record.Order))
}
