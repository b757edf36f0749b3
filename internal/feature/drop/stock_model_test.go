//go:build e2e

package drop_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"plaza/internal/apptest"
)

const modelLimit = 3

// Each walk is a rush or a draw with two variants, in which quantities are ordered, waited for and given back.
func TestVariantsWavesAndDrawsFollowAModel(t *testing.T) {
	t.Parallel()
	site, reached := apptest.Start(t), map[string]bool{}
	seller, buyers := site.Seller("sam"), site.Crowd(4)
	rapid.Check(t, func(t *rapid.T) {
		wait(site, 0, append(buyers, seller)...)
		m := &stockModel{Site: site, seller: seller, buyers: buyers, totals: [2]int{2, 3}, reached: reached}
		m.draw = rapid.Bool().Draw(t, "draw")
		terms := JSON{"mode": map[bool]string{false: "rush", true: "draw"}[m.draw], "pay_within_seconds": 30 * 86400}
		m.drop = seller.Sell(5, apptest.Sizes(2, 3), limit(modelLimit), terms)
		t.Repeat(map[string]func(*rapid.T){
			"ask": m.ask, "ask again": m.ask, "and again": m.ask, "leave": m.leave, "close": m.close,
			"pay": m.pay, "cancel": m.cancel, "refund": m.refund, "wave": m.wave, "": m.compare,
		})
	})
	for _, step := range []string{
		"ordered", "repeated", "too_few_left", "limit_reached", "served", "served in part", "served after a draw",
		"wave", "drawn", "paid late", "paid too late",
	} {
		apptest.Equal(t, "the walk reached "+step, reached[step], true)
	}
}

// stockModel restates the rules as plainly as possible, and keeps no count. Only the seller cancels, so no hold lapses.
type stockModel struct {
	*apptest.Site

	seller      *apptest.Client
	buyers      []*apptest.Client
	drop        apptest.Drop
	draw, drawn bool
	totals      [2]int
	orders      []*stockOrder
	entries     []want
	line        []want // of both variants
	reached     map[string]bool
}

type want struct {
	buyer             *apptest.Client
	variant, quantity int
}

type stockOrder struct {
	want
	apptest.Order

	state string
}

func (m *stockModel) units(fits func(want) bool, states ...string) (n int) {
	for _, o := range m.orders {
		if fits(o.want) && slices.Contains(states, o.state) {
			n += o.quantity
		}
	}
	return n
}

func of(variant int) func(want) bool           { return func(w want) bool { return w.variant == variant } }
func by(buyer *apptest.Client) func(want) bool { return func(w want) bool { return w.buyer == buyer } }

func (m *stockModel) free(variant int) int {
	return m.totals[variant] - m.units(of(variant), "held", "paid")
}

func (m *stockModel) room(buyer *apptest.Client) int {
	return modelLimit - m.units(by(buyer), "held", "paid")
}

func (m *stockModel) hold(w want) {
	m.orders = append(m.orders, &stockOrder{want: w, state: "held"})
	m.leaveIfFull(w.buyer)
}

func (m *stockModel) leaveIfFull(buyer *apptest.Client) {
	if m.room(buyer) == 0 {
		m.line = slices.DeleteFunc(m.line, by(buyer))
	}
}

func (m *stockModel) serve() {
	for variant := range m.totals {
		for m.free(variant) > 0 && slices.ContainsFunc(m.line, of(variant)) {
			i := slices.IndexFunc(m.line, of(variant))
			w := m.line[i]
			m.line = slices.Delete(m.line, i, i+1)
			given := min(w.quantity, m.free(variant), m.room(w.buyer))
			m.hold(want{w.buyer, variant, given})
			m.reached[map[bool]string{true: "served", false: "served in part"}[given == w.quantity]] = true
		}
	}
}

// ask enters the draw, or orders and joins the line if that is sold out.
func (m *stockModel) ask(t *rapid.T) {
	w := want{
		buyer:   m.buyers[rapid.IntRange(0, len(m.buyers)-1).Draw(t, "buyer")],
		variant: rapid.IntRange(0, 1).Draw(t, "variant"), quantity: rapid.IntRange(1, modelLimit).Draw(t, "quantity"),
	}
	choice, free, room := m.drop.Choose(w.variant, w.quantity), m.free(w.variant), m.room(w.buyer)
	repeats := slices.ContainsFunc(m.orders, func(o *stockOrder) bool {
		return o.want == w && (o.state == "held" || o.state == "paid" && room == 0)
	})
	refused := func(code string) {
		w.buyer.Bid(m.drop, choice).Problem(409, code)
		m.reached[code] = true
	}
	switch {
	case m.drawn:
		w.buyer.Do("PUT", m.drop.Path()+"/entry", choice).Problem(409, "ended")
	case m.draw:
		w.buyer.Enter(m.drop, choice)
		m.entries = append(slices.DeleteFunc(m.entries, by(w.buyer)), w)
	case repeats:
		w.buyer.Bid(m.drop, choice).Want(200)
		m.reached["repeated"] = true
	case free == 0:
		refused("sold_out")
		m.join(w, room)
	case w.quantity > room:
		refused("limit_reached")
	case w.quantity > free:
		refused("too_few_left")
	default:
		w.buyer.Buy(m.drop, choice)
		m.hold(w)
		m.reached["ordered"] = true
	}
}

func (m *stockModel) join(w want, room int) {
	answer := queue(w.buyer, m.drop, m.drop.Choose(w.variant, w.quantity))
	if w.quantity > room {
		answer.Want(409)
		return
	}
	answer.Want(204)
	i := slices.IndexFunc(m.line, func(o want) bool { return o.buyer == w.buyer && o.variant == w.variant })
	if i >= 0 {
		m.line[i] = w
	} else {
		m.line = append(m.line, w)
	}
}

func (m *stockModel) leave(t *rapid.T) {
	buyer := m.buyers[rapid.IntRange(0, len(m.buyers)-1).Draw(t, "buyer")]
	if m.draw && !m.drawn {
		buyer.Delete(m.drop.Path() + "/entry")
		m.entries = slices.DeleteFunc(m.entries, by(buyer))
		return
	}
	buyer.Delete(m.drop.Path() + "/waiting-list")
	m.line = slices.DeleteFunc(m.line, by(buyer))
}

// close makes the draw. The model takes its order from the public record, once that has been checked.
func (m *stockModel) close(t *rapid.T) {
	if !m.draw || m.drawn || len(m.entries) < 3 {
		t.Skip("there is no draw to make")
	}
	// A walk can only be repeated if it chooses the seed and the tickets.
	m.Exec("UPDATE drops SET seed = $1 WHERE id = $2", fmt.Sprint(rapid.Uint16().Draw(t, "seed")), m.drop.ID)
	m.Exec("UPDATE drop_entries SET ticket = (SELECT username FROM members m WHERE m.id = member_id) "+
		"WHERE drop_id = $1", m.drop.ID)
	m.seller.Do("POST", m.drop.Path()+"/end", nil).Want(200)
	m.Drain()
	if record := recordOf(m.Site, m.drop); record.Verify() != nil || len(record.Order) != len(m.entries) {
		t.Fatalf("the record of %d entries is %+v", len(m.entries), record)
	}
	entrants := apptest.Pluck(m.entries, func(w want) *apptest.Client { return w.buyer })
	for _, buyer := range asDrawn(m.Site, m.drop, entrants) {
		m.line = append(m.line, m.entries[slices.IndexFunc(m.entries, by(buyer))])
	}
	m.drawn, m.reached["drawn"] = true, true
	m.serve()
}

func (m *stockModel) pick(t *rapid.T, states ...string) *stockOrder {
	fitting := slices.DeleteFunc(slices.Clone(m.orders), func(o *stockOrder) bool {
		return !slices.Contains(states, o.state)
	})
	if len(fitting) == 0 {
		t.Skip("no such order")
	}
	return fitting[rapid.IntRange(0, len(fitting)-1).Draw(t, "order")]
}

func (m *stockModel) pay(t *rapid.T) {
	o := m.pick(t, "held", "cancelled")
	m.seller.Act(o.Order, "mark-paid")
	switch {
	case o.state == "held":
		o.state = "paid"
	case o.quantity <= min(m.free(o.variant), m.room(o.buyer)):
		o.state, m.reached["paid late"] = "paid", true
		m.leaveIfFull(o.buyer)
	default:
		m.seller.Act(o.Order, "refund")
		o.state, m.reached["paid too late"] = "refunded", true
	}
}

func (m *stockModel) cancel(t *rapid.T) { m.release(m.pick(t, "held"), "cancel", "cancelled") }
func (m *stockModel) refund(t *rapid.T) { m.release(m.pick(t, "paid"), "refund", "refunded") }

func (m *stockModel) release(o *stockOrder, action, state string) {
	m.seller.Act(o.Order, action)
	o.state = state
	before := len(m.orders)
	m.serve()
	if m.drawn && len(m.orders) > before {
		m.reached["served after a draw"] = true
	}
}

func (m *stockModel) wave(t *rapid.T) {
	variant := rapid.IntRange(0, 1).Draw(t, "variant")
	if m.totals[variant] > 3 || m.draw && !m.drawn && variant == 1 {
		t.Skip("stock is to stay scarce")
	}
	wave := JSON{"at": m.Clock.Now().Add(5 * time.Second), "stock": 1, "variant": m.drop.Variants[variant].Name}
	m.seller.Do("PATCH", m.drop.Path(), JSON{"waves": []JSON{wave}}).Want(200)
	wait(m.Site, 5*time.Second)
	m.totals[variant]++
	m.reached["wave"] = true
	m.serve()
}

func (m *stockModel) compare(t *rapid.T) {
	orders := apptest.All[apptest.Order](m.seller, m.drop.Path()+"/orders")
	slices.Reverse(orders)
	got := apptest.Pluck(orders, func(o apptest.Order) string {
		return fmt.Sprintln(o.Buyer.Username, o.Variant.Name, o.Quantity, o.Total.Amount, o.State)
	})
	if want := apptest.Pluck(m.orders, func(o *stockOrder) string {
		return fmt.Sprintln(o.buyer.Name, m.drop.Variants[o.variant].Name, o.quantity, 9900*o.quantity, o.state)
	}); !slices.Equal(got, want) {
		t.Fatalf("orders are %q, want %q", got, want)
	}
	for i, o := range m.orders {
		o.Order = orders[i]
	}
	for i, v := range m.seller.Drop(m.drop).Variants {
		stock := Stock{Total: m.totals[i], Free: m.free(i), Held: m.units(of(i), "held"), Sold: m.units(of(i), "paid")}
		waiting := len(m.line) - len(slices.DeleteFunc(slices.Clone(m.line), of(i)))
		if v.Stock != stock || v.Waiting != waiting {
			t.Fatalf("the variant is %+v, want %+v with %d waiting", v, stock, waiting)
		}
	}
}
