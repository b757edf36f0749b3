package bench

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"
)

const (
	rushTarget     = 50 * time.Millisecond  // at p99
	onlookerTarget = 100 * time.Millisecond // likewise
	onlookerPause  = 20 * time.Millisecond

	refusalCounter = `plaza_http_request_duration_seconds_count{route="POST /api/v1/drops/{id}/orders",status="409"}`
)

// A sale is a drop that is paid by hand, so each order has a deadline and a notification.
type sale struct {
	id     string
	passes []string // by member
}

func (s sale) path() string { return "/api/v1/drops/" + s.id }

// stockSales opens enough drops for some number of orders, each with a unit for every member.
func (r *rig) stockSales(ctx context.Context, orders int) error {
	members := len(r.site.members)
	_, err := r.openSales(ctx, orders/members+2, members)
	return err
}

// sellOut opens one drop, whose seller takes its only unit.
func (r *rig) sellOut(ctx context.Context, _ int) error {
	seller, err := r.openSales(ctx, 1, 1)
	if err != nil {
		return err
	}
	only := r.site.sales[0]
	pass, err := r.site.pass(ctx, only, seller)
	if err != nil {
		return err
	}
	_, err = r.site.api.send(ctx, request{
		method: http.MethodPost, path: only.path() + "/orders", token: seller.AccessToken, body: map[string]string{"pass": pass}, status: http.StatusCreated,
	})
	return err
}

// openSales replaces the site's sales with those of a new seller, and fetches every member's passes.
func (r *rig) openSales(ctx context.Context, n, stock int) (seller member, err error) {
	s, password := r.site, rand.Text()
	seller.username = "seller" + rand.Text()[:8]
	if err := r.server.addSeller(ctx, seller.username, password); err != nil {
		return seller, err
	}
	if err := s.getTokens(ctx, &seller, "/api/v1/auth/login", map[string]string{"login": seller.username, "password": password}); err != nil {
		return seller, err
	}
	offer := map[string]any{
		"title": "Signed print", "stock": stock, "price": map[string]any{"amount": 9900, "currency": "CNY"},
		"payment": "manual", "instructions": "Pay by bank transfer, and quote the order.", "pay_within_seconds": 86400,
		"starts_at": time.Now().Add(-time.Minute), "ends_at": time.Now().Add(24 * time.Hour),
	}
	s.sales = make([]sale, n)
	return seller, inParallel(ctx, n, parallelism, func(ctx context.Context, i int) error {
		var made struct{ ID string }
		err := s.api.call(ctx, request{method: http.MethodPost, path: "/api/v1/drops", token: seller.AccessToken, body: offer, status: http.StatusCreated}, &made)
		s.sales[i] = sale{id: made.ID, passes: make([]string, len(s.members))}
		for m := 0; m < len(s.members) && err == nil; m++ {
			s.sales[i].passes[m], err = s.pass(ctx, s.sales[i], s.members[m])
		}
		return err
	})
}

func (s *site) pass(ctx context.Context, to sale, m member) (string, error) {
	var got struct{ Pass string }
	err := s.api.call(ctx, request{method: http.MethodPost, path: to.path() + "/pass", token: m.AccessToken, status: http.StatusOK}, &got)
	return got.Pass, err
}

func planRush(s *site, status int, accept func(int, member, []byte) bool) plan {
	p := plan{
		method: http.MethodPost, members: s.members, status: status, accept: accept, crowded: true,
		body: func(path, member int) any { return map[string]string{"pass": s.sales[path].passes[member]} },
	}
	for _, each := range s.sales {
		p.paths = append(p.paths, each.path()+"/orders")
	}
	return p
}

func planOrder(s *site) plan {
	return planRush(s, http.StatusCreated, decoded(func(i int, m member, got order) bool {
		return got.ID != "" && got.DropID == s.sales[i].id && got.State == "held" && got.Buyer.Username == m.username && got.Instructions != ""
	}))
}

func planSoldOut(s *site) plan {
	return planRush(s, http.StatusConflict, decoded(func(_ int, _ member, got struct{ Code string }) bool { return got.Code == "sold_out" }))
}

func heldUnits(ctx context.Context, s *site) (held int, err error) {
	for _, each := range s.sales {
		var got struct{ Stock struct{ Held int } }
		if err := s.api.call(ctx, get(each.path()), &got); err != nil {
			return 0, err
		}
		held += got.Stock.Held
	}
	return held, nil
}

// refusals asks the server, since wrk cannot tell a 409 from any other error.
func refusals(ctx context.Context, s *site) (int, error) {
	totals, err := s.totals(ctx, refusalCounter)
	return int(totals[0]), err
}

// checkOrderNotifications fails unless buyers were told once of each order in the present sales.
func (s *site) checkOrderNotifications(ctx context.Context) error {
	present := map[string]bool{}
	for _, each := range s.sales {
		present[each.id] = true
	}
	var told atomic.Int64
	err := inParallel(ctx, len(s.members), parallelism, func(ctx context.Context, i int) error {
		notifications, err := listAll[notification](ctx, s.api, s.members[i], "/api/v1/notifications")
		for _, n := range notifications {
			if n.Kind == "order" && present[n.Drop.ID] {
				told.Add(1)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	held, err := heldUnits(ctx, s)
	if err == nil && int(told.Load()) != held {
		return fmt.Errorf("%d units are held, but buyers were told of %d orders", held, told.Load())
	}
	return err
}

// look times a member who reads posts while others rush, and returns the p99.
func (r *rig) look(ctx context.Context, finished <-chan struct{}) (time.Duration, error) {
	var times probe
	posts := planDetail(r.site)
	for n := 0; ; n++ {
		began := time.Now()
		if err := posts.try(ctx, r.server.api, n); err != nil {
			return 0, err
		}
		times.took = append(times.took, time.Since(began))
		select {
		case <-finished:
			return times.percentile(.99), nil
		case <-time.After(onlookerPause):
		}
	}
}
