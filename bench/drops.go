package bench

import (
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// A drop is paid by hand, so each order has a deadline and a notification.
type drop struct {
	id       string
	variants []string // their ids, if it has sizes
	passes   []string // by member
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

// shirts is the quantity that each buyer of a drop with sizes asks for.
const shirts = 2

// inSizes gives a drop three variants with some stock each, and ships it.
func inSizes(stock int) object {
	return object{
		"variants": []object{
			{"name": "S", "stock": stock}, {"name": "M", "stock": stock}, {"name": "L", "stock": stock},
		},
		"stock":         3 * stock,
		"max_per_buyer": 3 * shirts, "shipping": true,
		"postage": []object{{"places": []string{"CN"}, "amount": 800}, {"places": []string{"CN-XJ"}, "amount": 2000}},
	}
}

// request is what the i-th member sends to order.
func (d drop) request(pass string, i int) object {
	if d.variants == nil {
		return object{"pass": pass}
	}
	return object{"pass": pass, "variant_id": d.variants[i%len(d.variants)], "quantity": shirts}
}

// saveAddress is what a buyer does before a sale that ships.
func (s *site) saveAddress(m member) {
	s.do(m, "PUT /api/v1/me/address", object{
		"name": "收件人", "phone": "13800000000", "country": "CN", "region": "浙江省", "city": "杭州市",
		"line1": "西湖区示例路 1 号", "postal_code": "",
	}, http.StatusOK)
}

func (s *site) openDrop(seller member, stock int, payWithin time.Duration, fields ...object) drop {
	offer := object{
		"title": "Signed print", "stock": stock, "price": object{"amount": 9900, "currency": "CNY"},
		"payment": "manual", "instructions": "Pay by bank transfer, and quote the order.",
		"pay_within_seconds": payWithin.Seconds(),
		"starts_at":          time.Now().Add(-time.Minute), "ends_at": time.Now().Add(24 * time.Hour),
	}
	for _, more := range fields {
		maps.Copy(offer, more)
	}
	made := decode[struct {
		ID       string
		Variants []created
	}](s.do(seller, "POST /api/v1/drops", offer, http.StatusCreated))
	d := drop{id: made.ID}
	if len(made.Variants) > 1 {
		for _, v := range made.Variants {
			d.variants = append(d.variants, v.ID)
		}
	}
	return d
}

func (s *site) pass(d drop, m member) string {
	return decode[struct{ Pass string }](s.do(m, "POST "+d.path()+"/pass", nil, http.StatusOK)).Pass
}

func (s *site) order(d drop, buyer member) order {
	return decode[order](s.do(buyer, "POST "+d.path()+"/orders", object{"pass": s.pass(d, buyer)}, http.StatusCreated))
}

// openDrops replaces the site's drops with those of a new seller, and fetches every member's passes.
func (s *site) openDrops(n, stock int, fields ...object) (seller member) {
	seller = s.addSeller()
	s.drops = make([]drop, n)
	s.parallel(n, parallelism, func(i int) {
		s.drops[i] = s.openDrop(seller, stock, 24*time.Hour, fields...)
		for _, m := range s.members {
			s.drops[i].passes = append(s.drops[i].passes, s.pass(s.drops[i], m))
		}
	})
	return seller
}

// stockDrops opens enough drops for some number of orders, each with a unit for every member.
func stockDrops(s *site, orders int) { s.openDrops(orders/len(s.members)+2, len(s.members)) }

func stockShirts(s *site, orders int) {
	s.parallel(len(s.members), parallelism, func(i int) { s.saveAddress(s.members[i]) })
	s.openDrops(orders/len(s.members)+2, 0, inSizes(shirts*(len(s.members)/3+1)))
}

// sellOutShirts opens one drop, whose seller takes all of each size.
func sellOutShirts(s *site, _ int) {
	seller := s.openDrops(1, 0, inSizes(shirts))
	d := s.drops[0]
	s.saveAddress(seller)
	for i := range d.variants {
		s.do(seller, "POST "+d.path()+"/orders", d.request(s.pass(d, seller), i), http.StatusCreated)
	}
}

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
	p.crowded = true
	p.body = func(path, member int) any { return s.drops[path].request(s.drops[path].passes[member], member) }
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

func heldOrders(s *site) int {
	if s.drops[0].variants != nil {
		return heldUnits(s) / shirts
	}
	return heldUnits(s)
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
	if held := heldOrders(s); int(told.Load()) != held {
		fatalf("%d orders are held, but buyers were told of %d", held, told.Load())
	}
}

// ordersPerCommit tells commits apart by the transaction that PostgreSQL records in each row.
// Nothing updates an order while it is held.
func (s *site) ordersPerCommit() (orders float64) {
	s.query("SELECT count(*)::float / count(DISTINCT xmin::text) FROM orders WHERE drop_id IN ("+
		strings.Join(s.dropIDs(), ",")+")", &orders)
	return orders
}
