//go:build e2e

package drop_test

import (
	"flag"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"plaza/internal/apptest"
	"plaza/internal/infra/payment/paymenttest"
)

// TestMain makes the random walk short and repeatable. -rapid.seed=0 -rapid.checks=1000 explores further.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"rapid.seed": "1", "rapid.checks": "25", "rapid.steps": "80", "rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestOrdersFollowAModelAfterAnyActions(t *testing.T) {
	t.Parallel()
	s, reached := newShop(t), map[string]bool{}
	rapid.Check(t, func(t *rapid.T) {
		s.seller = s.seller.SignIn()
		m := &model{shop: s, buyers: s.Crowd(4), total: 2, reached: reached}
		m.drop = s.seller.Sell(m.total, JSON{"payment": "stripe", "pay_within_seconds": 3600})
		t.Repeat(map[string]func(*rapid.T){
			"order": m.order, "order again": m.order, "promise": m.promise, "promise again": m.promise,
			"clear": m.clear, "cancel": m.cancel,
			"expire": m.expire, "refund": m.refund, "wait": m.join, "replay webhooks": m.replay, "": m.compare,
		})
	})
	for _, step := range []string{
		"paid", "paid late", "refunded late", "declined", "offered", "refunded", "expired", "lapsed out",
	} {
		apptest.Equal(t, "the walk reached "+step, reached[step], true)
	}
}

// model restates the rules as plainly as possible, and keeps no count.
type model struct {
	shop

	drop    apptest.Drop
	total   int
	buyers  []*apptest.Client
	orders  []*modelOrder
	line    []*apptest.Client
	events  []paymenttest.Event
	reached map[string]bool
}

type modelOrder struct {
	buyer    *apptest.Client
	state    string
	promise  string // the address of a checkout whose money is on its way
	checkout string
	apptest.Order
}

func (m *model) count(buyer *apptest.Client, states ...string) (n int) {
	for _, o := range m.orders {
		if slices.Contains(states, o.state) && (buyer == nil || o.buyer == buyer) {
			n++
		}
	}
	return n
}

func (m *model) free() int { return m.total - m.count(nil, "held", "paid") }

func (m *model) buyer(t *rapid.T) (buyer *apptest.Client, holds, lapsedOut bool) {
	buyer = m.buyers[rapid.IntRange(0, len(m.buyers)-1).Draw(t, "buyer")]
	return buyer, m.count(buyer, "held", "paid") > 0, m.count(buyer, "expired", "cancelled") >= 2
}

func (m *model) pick(t *rapid.T, fits func(*modelOrder) bool) *modelOrder {
	fitting := slices.DeleteFunc(slices.Clone(m.orders), func(o *modelOrder) bool { return !fits(o) })
	if len(fitting) == 0 {
		t.Skip("no such order")
	}
	return fitting[rapid.IntRange(0, len(fitting)-1).Draw(t, "order")]
}

// release takes an order's unit away, and holds it for the first in line.
func (m *model) release(o *modelOrder, state string) {
	o.state, m.reached[state] = state, true
	if len(m.line) > 0 {
		m.orders = append(m.orders, &modelOrder{buyer: m.line[0], state: "held"})
		m.line, m.reached["offered"] = m.line[1:], true
	}
}

func (m *model) order(t *rapid.T) {
	switch buyer, holds, lapsedOut := m.buyer(t); {
	case holds:
		buyer.Bid(m.drop).Want(200)
	case m.free() == 0:
		buyer.Bid(m.drop).Problem(409, "sold_out")
	case lapsedOut:
		buyer.Bid(m.drop).Problem(409, "waiting_list_only")
		m.reached["lapsed out"] = true
	default:
		buyer.Buy(m.drop)
		m.orders = append(m.orders, &modelOrder{buyer: buyer, state: "held"})
	}
}

func (m *model) join(t *rapid.T) {
	buyer, holds, lapsedOut := m.buyer(t)
	answer := buyer.Do("PUT", m.drop.Path()+"/waiting-list", nil)
	if holds || m.free() > 0 && !lapsedOut {
		answer.Want(409)
	} else if answer.Want(204); !slices.Contains(m.line, buyer) {
		m.line = append(m.line, buyer)
	}
}

func (m *model) promise(t *rapid.T) {
	o := m.pick(t, func(o *modelOrder) bool { return o.state == "held" && o.checkout == "" })
	o.checkout = o.buyer.Checkout(o.Order)
	o.promise = o.checkout
	m.stripe.Promise(o.promise)
}

func (m *model) clear(t *rapid.T) {
	o, paid := m.pick(t, func(o *modelOrder) bool { return o.promise != "" }), rapid.IntRange(0, 3).Draw(t, "bank") < 3
	m.stripe.Clear(o.promise, paid)
	o.promise = ""
	switch {
	case o.state == "held" && paid:
		o.state, m.reached["paid"] = "paid", true
	case o.state == "held":
		m.release(o, "cancelled")
		m.reached["declined"] = true
	case !paid:
	case m.free() > 0 && m.count(o.buyer, "held", "paid") == 0:
		o.state, m.reached["paid late"] = "paid", true
		m.line = slices.DeleteFunc(m.line, func(waiter *apptest.Client) bool { return waiter == o.buyer })
	default:
		o.state, m.reached["refunded late"] = "refunded", true
	}
}

func (m *model) cancel(t *rapid.T) {
	o := m.pick(t, func(o *modelOrder) bool { return o.state == "held" })
	o.buyer.Act(o.Order, "cancel")
	m.release(o, "cancelled")
}

func (m *model) expire(t *rapid.T) {
	o := m.pick(t, func(o *modelOrder) bool { return o.state == "held" })
	m.Exec("UPDATE orders SET expires_at = 1 WHERE id = $1", o.ID)
	m.Exec("UPDATE outbox SET run_at = 1 WHERE topic = 'schedule.expire-orders'")
	m.release(o, "expired")
}

func (m *model) refund(t *rapid.T) {
	o := m.pick(t, func(o *modelOrder) bool { return o.state == "paid" })
	m.seller.Act(o.Order, "refund")
	m.release(o, "refunded")
}

// replay sends old webhooks again, in any order.
func (m *model) replay(t *rapid.T) {
	events := rapid.Permutation(m.events).Draw(t, "events")
	for _, event := range events[:min(len(events), 5)] {
		m.Hook(event).Want(200)
	}
}

func (m *model) compare(t *rapid.T) {
	for _, event := range slices.Backward(m.stripe.Events()) {
		m.Hook(event).Want(200)
		m.events = append(m.events, event)
	}
	m.Reconcile()
	orders := apptest.All[apptest.Order](m.seller, m.drop.Path()+"/orders")
	slices.Reverse(orders)
	got := apptest.Pluck(orders, func(o apptest.Order) string { return o.Buyer.Username + " " + o.State })
	if want := apptest.Pluck(m.orders, func(o *modelOrder) string {
		return o.buyer.Name + " " + o.state
	}); !slices.Equal(got, want) {
		t.Fatalf("orders are %q, want %q", got, want)
	}
	for i, o := range m.orders {
		o.Order = orders[i]
		if o.checkout == "" {
			continue
		}
		refunds := len(m.stripe.Session(o.checkout).Refunds)
		if refunds > 1 || (refunds == 1) != (o.state == "refunded") {
			t.Fatalf("an order that is %s has %d refunds", o.state, refunds)
		}
	}
	want := Stock{Total: m.total, Free: m.free(), Held: m.count(nil, "held"), Sold: m.count(nil, "paid")}
	if d := m.seller.Drop(m.drop); d.Stock != want || d.Waiting != len(m.line) {
		t.Fatalf("the drop is %+v, want %+v with %d waiting", d, want, len(m.line))
	}
}
