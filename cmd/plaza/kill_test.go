//go:build unix && e2e

package main

import (
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/payment/paymenttest"
)

// crashing is a real server that is killed whenever it has answered a few more requests.
type crashing struct {
	address  atomic.Pointer[string]
	answered chan struct{}
}

// post repeats a request until some server has answered it.
func (c *crashing) post(as *apptest.Client, path string, body any) *apptest.Response {
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if r := as.Via(*c.address.Load()).Try("POST", path, body); answered(r) || time.Now().After(deadline) {
			select {
			case c.answered <- struct{}{}:
			default:
			}
			return r
		}
	}
}

func TestKillingTheServerDuringASaleLosesNoOrderAndNoPayment(t *testing.T) {
	t.Parallel()
	const units, buyers, answersPerLife = 120, 240, 60
	stripe := paymenttest.Start(t)
	var config apptest.Config
	site := apptest.Start(t, apptest.WithStripe(stripe), func(c *apptest.Config) {
		c.BaseURL = "http://plaza.test"
		config = *c
	})
	seller, crowd := site.Admin("sam"), site.Crowd(buyers)
	seller.Put("/admin/users/sam/stripe")
	d := seller.Sell(units, apptest.JSON{"payment": "stripe"})
	apptest.Equal(t, "stop", site.Stop(), nil)
	env := environment(config)

	c, done, acknowledged := &crashing{
		answered: make(chan struct{}, answersPerLife),
	}, make(chan struct{}), make([]string, buyers)
	var start sync.Once
	shop := func() {
		defer close(done)
		apptest.Together(12, func(first int) {
			for i := first; i < buyers; i += 12 {
				acknowledged[i] = c.buy(t, stripe, d, crowd[i], i%4 == 0)
			}
		})
	}
	lives := 0
	for over := false; !over; lives++ {
		s, err := startServer(t.TempDir(), env)
		if err != nil {
			t.Fatal(err)
		}
		c.address.Store(new(s.address()))
		start.Do(func() { go shop() })
		for n := 0; n < answersPerLife && !over; n++ {
			select {
			case <-c.answered:
			case <-done:
				over = true
			}
		}
		s.kill()
		apptest.Contains(t, s.wait().Error(), "level=ERROR", false)
	}
	if lives < 5 {
		t.Errorf("the server was killed only %d times", lives)
	}
	plazaCheck(t, config)

	site.Clock.Advance(11 * time.Minute) // no webhook was delivered
	site.Restart()
	apptest.Equal(t, "reconcile", site.Billing.Reconcile(t.Context()), nil)
	orders := map[string]apptest.Order{}
	for _, o := range apptest.All[apptest.Order](seller, d.Path()+"/orders") {
		orders[o.ID] = o
	}
	acknowledged = slices.DeleteFunc(acknowledged, func(order string) bool { return order == "" })
	for _, order := range acknowledged {
		apptest.Equal(t, "an acknowledged order", orders[order].ID, order)
	}
	apptest.Equal(t, "orders", len(orders), len(acknowledged))
	kept := 0
	for _, session := range stripe.Sessions() {
		switch state := orders[session.Order].State; {
		case session.Paid && state == "paid" && len(session.Refunds) == 0:
			kept++
		case session.Paid && (state != "refunded" || len(session.Refunds) != 1):
			t.Errorf("%+v has an order that is %s", session, state)
		}
	}
	apptest.Equal(t, "stock", seller.Drop(d).Stock, apptest.Stock{Total: units, Sold: units})
	apptest.Equal(t, "payments kept", kept, units)
}

// buy orders and pays, or pays and then cancels. It returns the order's id, if there is one.
func (c *crashing) buy(
	t *testing.T, stripe *paymenttest.Stripe, d apptest.Drop, buyer *apptest.Client, regret bool,
) string {
	t.Helper()
	pass := apptest.As[struct{ Pass string }](c.post(buyer, d.Path()+"/pass", nil)).Pass
	order := apptest.As[struct{ ID, Code string }](c.post(buyer, d.Path()+"/orders", apptest.JSON{"pass": pass}))
	if order.ID == "" {
		apptest.Equal(t, "refusal", order.Code, "sold_out")
		return ""
	}
	checkout := apptest.As[struct{ URL string }](c.post(buyer, "/orders/"+order.ID+"/checkout", nil).
		Want(http.StatusOK))
	if checkout.URL == "" {
		return order.ID
	}
	stripe.Promise(checkout.URL)
	if regret {
		c.post(buyer, "/orders/"+order.ID+"/cancel", nil)
	}
	stripe.Clear(checkout.URL, true)
	return order.ID
}
