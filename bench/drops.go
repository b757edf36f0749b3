package bench

import (
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// A drop is paid by hand, so each order has a deadline and a notification.
type drop struct {
	id     string
	passes []string // by member
}

func (d drop) path() string { return "/api/v1/drops/" + d.id }

type order struct {
	ID, State, Instructions string
	Buyer                   user
	DropID                  string    `json:"drop_id"`
	ExpiresAt               time.Time `json:"expires_at"`
}

func (s *site) addSeller() member {
	m := member{username: "seller" + rand.Text()[:8], password: rand.Text()}
	s.command(m.password+"\n",
		"user", "add", m.username, "--email", m.username+"@example.com", "--role", "seller", "--password-stdin")
	return s.signIn(m)
}

func (s *site) openDrop(seller member, stock int, payWithin time.Duration) drop {
	offer := object{
		"title": "Signed print", "stock": stock, "price": object{"amount": 9900, "currency": "CNY"},
		"payment": "manual", "instructions": "Pay by bank transfer, and quote the order.",
		"pay_within_seconds": payWithin.Seconds(),
		"starts_at":          time.Now().Add(-time.Minute), "ends_at": time.Now().Add(24 * time.Hour),
	}
	return drop{id: decode[created](s.do(seller, "POST /api/v1/drops", offer, http.StatusCreated)).ID}
}

func (s *site) pass(d drop, m member) string {
	return decode[struct{ Pass string }](s.do(m, "POST "+d.path()+"/pass", nil, http.StatusOK)).Pass
}

func (s *site) order(d drop, buyer member) order {
	return decode[order](s.do(buyer, "POST "+d.path()+"/orders", object{"pass": s.pass(d, buyer)}, http.StatusCreated))
}

// openDrops replaces the site's drops with those of a new seller, and fetches every member's passes.
func (s *site) openDrops(n, stock int) (seller member) {
	seller = s.addSeller()
	s.drops = make([]drop, n)
	s.parallel(n, parallelism, func(i int) {
		s.drops[i] = s.openDrop(seller, stock, 24*time.Hour)
		for _, m := range s.members {
			s.drops[i].passes = append(s.drops[i].passes, s.pass(s.drops[i], m))
		}
	})
	return seller
}

// stockDrops opens enough drops for some number of orders, each with a unit for every member.
func stockDrops(s *site, orders int) { s.openDrops(orders/len(s.members)+2, len(s.members)) }

// sellOut opens one drop, whose seller takes its only unit.
func sellOut(s *site, _ int) {
	seller := s.openDrops(1, 1)
	s.order(s.drops[0], seller)
}

func planRush[T any](s *site, status int, accept func(int, member, T) bool) plan {
	var paths []string
	for _, d := range s.drops {
		paths = append(paths, d.path()+"/orders")
	}
	p := jsonPlan(s, http.MethodPost, paths, status, accept)
	p.crowded, p.body = true, func(path, member int) any { return object{"pass": s.drops[path].passes[member]} }
	return p
}

func planOrder(s *site) plan {
	return planRush(s, http.StatusCreated, func(i int, m member, got order) bool {
		return got.ID != "" && got.DropID == s.drops[i].id && got.State == "held" &&
			got.Buyer.Username == m.username && got.Instructions != ""
	})
}

func planSoldOut(s *site) plan {
	return planRush(s, http.StatusConflict, func(_ int, _ member, got struct{ Code string }) bool {
		return got.Code == "sold_out"
	})
}

func heldUnits(s *site) (held int) {
	for _, d := range s.drops {
		held += decode[struct{ Stock struct{ Held int } }](s.get(visitor, d.path())).Stock.Held
	}
	return held
}

// refusals asks the server, since wrk cannot tell a 409 from any other error.
func refusals(s *site) int { return s.replies("POST /api/v1/drops/{id}/orders", http.StatusConflict) }

func (s *site) dropIDs() (ids []string) {
	for _, d := range s.drops {
		ids = append(ids, d.id)
	}
	return ids
}

// checkOrderNotifications fails unless buyers were told once of each order in the present drops.
func checkOrderNotifications(s *site) {
	var told atomic.Int64
	present := s.dropIDs()
	s.parallel(len(s.members), parallelism, func(i int) {
		for _, n := range listAll[notification](s, s.members[i], "/api/v1/notifications") {
			if n.Kind == "order" && slices.Contains(present, n.Drop.ID) {
				told.Add(1)
			}
		}
	})
	if held := heldUnits(s); int(told.Load()) != held {
		fatalf("%d units are held, but buyers were told of %d orders", held, told.Load())
	}
}

// ordersPerCommit tells commits apart by the transaction that PostgreSQL records in each row.
// Nothing updates an order while it is held.
func (s *site) ordersPerCommit() (orders float64) {
	s.query("SELECT count(*)::float / count(DISTINCT xmin::text) FROM orders WHERE drop_id IN ("+
		strings.Join(s.dropIDs(), ",")+")", &orders)
	return orders
}
