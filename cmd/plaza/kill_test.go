//go:build unix

package main

import (
	"encoding/json"
	"net/http"
	"os/exec"
	"slices"
	"strings"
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
func (c *crashing) post(as *apptest.Client, path, body string, into any) (status int) {
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		request, err := http.NewRequest(http.MethodPost, "http://"+*c.address.Load()+"/api/v1"+path, strings.NewReader(body))
		if err != nil {
			panic(err)
		}
		request.Header.Set("Authorization", "Bearer "+as.Tokens.Access)
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			continue
		}
		err = json.NewDecoder(response.Body).Decode(into)
		if response.Body.Close(); err == nil && response.StatusCode != http.StatusServiceUnavailable {
			select {
			case c.answered <- struct{}{}:
			default:
			}
			return response.StatusCode
		}
	}
	return 0
}

func TestKillingTheServerDuringASaleLosesNoOrderAndNoPayment(t *testing.T) { // D2
	t.Parallel()
	const units, buyers, answersPerLife = 120, 240, 60
	stripe := paymenttest.Start(t)
	var config apptest.Config
	site := apptest.Start(t, apptest.WithStripe(stripe), func(c *apptest.Config) { c.BaseURL = "http://plaza.test"; config = *c })
	seller, crowd := site.Admin("sam"), site.Crowd(buyers)
	seller.Put("/admin/users/sam/stripe")
	d := seller.Sell(units, apptest.JSON{"payment": "stripe"})
	apptest.Equal(t, "stop", site.Stop(), nil)
	env := environment(config)

	c, done, acknowledged := &crashing{answered: make(chan struct{}, answersPerLife)}, make(chan struct{}), make([]string, buyers)
	var start sync.Once
	shop := func() {
		defer close(done)
		apptest.Together(12, func(first int) {
			for i := first; i < buyers; i += 12 {
				acknowledged[i] = c.buy(t, stripe, d, crowd[i], i%4 == 0)
			}
		})
	}
	kills := 0
	for over := false; !over; kills++ {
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
		apptest.Holds(t, s.wait().Error(), "level=ERROR", false)
	}
	if kills < 5 {
		t.Errorf("the server was killed only %d times", kills)
	}
	check := exec.Command("plaza", "check")
	check.Env = env
	if out, err := check.CombinedOutput(); err != nil {
		t.Errorf("plaza check: %v\n%s", err, out)
	}

	site.Clock.Advance(11 * time.Minute) // no webhook was delivered
	site.Restart()
	apptest.Equal(t, "reconcile", site.Drops.Reconcile(t.Context()), nil)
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
func (c *crashing) buy(t *testing.T, stripe *paymenttest.Stripe, d apptest.Drop, buyer *apptest.Client, regret bool) string {
	t.Helper()
	var answer struct{ Pass, ID, URL, Code string }
	c.post(buyer, d.Path()+"/pass", "", &answer)
	if c.post(buyer, d.Path()+"/orders", `{"pass": "`+answer.Pass+`"}`, &answer); answer.ID == "" {
		apptest.Equal(t, "refusal", answer.Code, "sold_out")
		return ""
	}
	if apptest.Equal(t, "checkout", c.post(buyer, "/orders/"+answer.ID+"/checkout", "", &answer), http.StatusOK); answer.URL == "" {
		return answer.ID
	}
	stripe.Promise(answer.URL)
	if regret {
		c.post(buyer, "/orders/"+answer.ID+"/cancel", "", &answer)
	}
	stripe.Clear(answer.URL, true)
	return answer.ID
}
