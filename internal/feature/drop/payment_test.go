package drop_test

import (
	"slices"
	"testing"
	"time"

	"plaza/internal/apptest"
)

// sold is an order that amy has paid through Stripe.
type sold struct {
	shop

	amy         *apptest.Client
	drop        apptest.Drop
	order       apptest.Order
	url, intent string
}

func newSold(t *testing.T) sold {
	t.Helper()
	s := sold{shop: newShop(t, apptest.WithoutWorkers)}
	s.amy, s.drop = s.Member("amy"), s.sell(1)
	s.order = s.amy.Buy(s.drop)
	s.url = s.amy.Checkout(s.order)
	s.stripe.Pay(s.url)
	s.settle()
	s.intent = s.stripe.Session(s.url).Intents[0]
	return s
}

// want checks the order's state, and the takings that are kept, owed, refunded and disputed.
func (s sold) want(state string, takings ...int) {
	s.t.Helper()
	apptest.Equal(s.t, "state", s.amy.Order(s.order).State, state)
	line := apptest.All[struct{ Kept, Owed, Refunded, Disputed apptest.Money }](s.seller, "/users/sam/takings")[0]
	apptest.Are(s.t, "takings", []int{line.Kept.Amount, line.Owed.Amount, line.Refunded.Amount, line.Disputed.Amount},
		takings...)
}

func (s shop) failToReconcile() {
	s.t.Helper()
	apptest.Equal(s.t, "a check failed", s.Billing.Reconcile(s.t.Context()) != nil, true)
}

// alerts returns what the seller was told of trouble with money, the oldest first.
func (s shop) alerts() (causes []string) {
	all := apptest.All[struct{ Billing struct{ Cause string } }](s.seller, "/notifications")
	for _, n := range slices.Backward(all) {
		if n.Billing.Cause != "" {
			causes = append(causes, n.Billing.Cause)
		}
	}
	return causes
}

func (s shop) entries() []string {
	entries := apptest.Pluck(s.seller.Ledger(), func(e apptest.LedgerEntry) string { return e.Type + " " + e.Method })
	slices.Reverse(entries)
	return entries
}

func TestARefundThatStripeRefusesIsToldToBothAndCanBeSettledOutside(t *testing.T) {
	t.Parallel()
	for code, status := range map[string]int{"charge_disputed": 400, "bad_key": 401, "restricted_key": 403} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			s := newSold(t)
			s.Verify(s.seller)
			s.stripe.Fail("POST /v1/refunds", status, code)
			s.seller.Act(s.order, "refund")
			s.failToReconcile()
			s.want("refunding", 0, 9900, 0, 0)
			apptest.Are(t, "alerts", s.alerts(), "refund_failed")
			apptest.Contains(t, s.Mails("sam@example.com")[0].Text, s.seller.Order(s.order).RefundFailure, true)
			apptest.Contains(t, s.amy.Browser().Get(s.order.Path()).Body, "The seller owes you a refund", true)

			s.amy.Do("POST", s.order.Path()+"/settle", JSON{"outcome": "refunded"}).Want(403)
			for range 2 {
				s.seller.Do("POST", s.order.Path()+"/settle", JSON{"outcome": "refunded"}).Want(200)
			}
			s.Clock.Advance(time.Minute)
			s.settle()
			s.want("refunded", 0, 0, 9900, 0)
			apptest.Are(t, "ledger", s.entries(), "payment stripe", "refund manual")
			apptest.Are(t, "told", told(s.Site, s.amy)[2:],
				"order refund_started", "order refund_failed", "order refunded_outside")
		})
	}
}

func TestARefundOutlivesAnErrorThatStripeReplays(t *testing.T) {
	t.Parallel()
	s := newSold(t)
	mend := s.stripe.Fail("POST /v1/refunds", 500, "api_error")
	s.seller.Act(s.order, "refund")
	for try := range 4 {
		apptest.Are(t, "alerts", s.alerts())
		s.failToReconcile()
		s.Clock.Advance(30 * time.Second << try)
	}
	apptest.Are(t, "alerts", s.alerts(), "refund_failed")
	mend()
	s.Reconcile()
	s.want("refunded", 0, 0, 9900, 0)
	apptest.Are(t, "refunds", s.stripe.Session(s.url).Refunds, "succeeded")
}

func TestAnOrderFollowsRefundsInTheDashboardAndOneThatFailsLater(t *testing.T) {
	t.Parallel()
	s := newSold(t)
	s.stripe.RefundInDashboard(s.intent, 900)
	s.settle()
	s.want("paid", 9000, 0, 900, 0)

	s.stripe.RefundInDashboard(s.intent, 9000)
	s.stripe.Events() // which are lost
	wait(s.Site, time.Hour, s.amy, s.seller)
	s.Reconcile()
	s.want("refunded", 0, 0, 9900, 0)

	s.stripe.FinishRefund(s.url, "failed")
	s.settle()
	s.want("refunding", 0, 9000, 900, 0)
	apptest.Are(t, "alerts", s.alerts(), "refund_failed")
	s.seller.Act(s.order, "refund")
	s.settle()
	s.want("refunded", 0, 0, 9900, 0)
	apptest.Are(t, "ledger", s.entries(),
		"payment stripe", "refund stripe", "refund stripe", "refund_failed stripe", "refund stripe")
	apptest.Are(t, "told", told(s.Site, s.amy)[2:],
		"order partly_refunded", "order refunded", "order refund_failed", "order refunded")
}

func TestAnOrderFollowsItsDispute(t *testing.T) {
	t.Parallel()
	s := newSold(t)
	s.stripe.SetDispute(s.intent, "needs_response")
	s.settle()
	s.want("paid", 0, 0, 0, 9900)
	s.seller.Do("POST", s.order.Path()+"/refund", nil).Problem(409, "payment_disputed")
	s.stripe.SetDispute(s.intent, "won")
	s.settle()
	s.want("paid", 9900, 0, 0, 0)
	s.stripe.SetDispute(s.intent, "lost")
	s.settle()
	s.want("refunded", 0, 0, 0, 9900)
	apptest.Are(t, "alerts", s.alerts(), "disputed", "dispute_won", "dispute_lost")
	apptest.Are(t, "ledger", s.entries(), "payment stripe", "dispute stripe", "dispute_won stripe", "dispute stripe")
}

func TestARefundThatMeetsADisputeIsOwedUntilThatIsLost(t *testing.T) {
	t.Parallel()
	s := newSold(t)
	s.stripe.SetDispute(s.intent, "needs_response")
	s.seller.Act(s.order, "refund")
	s.settle()
	apptest.Equal(t, "failure", s.seller.Order(s.order).RefundFailure, "charge_disputed")
	s.stripe.SetDispute(s.intent, "lost")
	s.settle()
	s.want("refunded", 0, 0, 0, 9900)
	apptest.Are(t, "refunds", s.stripe.Session(s.url).Refunds)
}

func TestSlowMethodsAreNotOfferedAndOneThatIsUsedIsNotCalledUnpaid(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.WithoutWorkers)
	amy := s.Member("amy")
	order := amy.Buy(s.sell(1))
	url := amy.Checkout(order)
	for _, debit := range []string{"sepa_debit", "nz_bank_account"} {
		apptest.Equal(t, debit+" is excluded", slices.Contains(s.stripe.Session(url).Excluded, debit), true)
	}
	s.stripe.Promise(url)
	s.Clock.Advance(2 * time.Minute)
	s.settle()
	page := amy.Browser().Get(order.Path()).Body
	apptest.Contains(t, page, "Do not pay again", true)
	apptest.Contains(t, page, "Not paid in time", false)
	apptest.Contains(t, page, "Back to the drop", false)
	s.stripe.Clear(url, true)
	s.settle()
	apptest.Are(t, "told", told(s.Site, amy), "order placed", "order awaiting_bank", "order paid")
}

func TestAPriceBelowStripesMinimumIsRefusedToItsSeller(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	cheap := JSON{"payment": "stripe", "price": apptest.Money{Amount: 49, Currency: "USD"}}
	refusal := s.seller.Do("POST", "/drops", s.Offering(1, cheap)).Problem(422, "price_too_low")
	apptest.Equal(t, "field", refusal.Field, "price")
	d := s.seller.Sell(1, JSON{"payment": "stripe", "starts_at": s.Clock.Now().Add(time.Hour)})
	s.seller.Do("PATCH", d.Path(), cheap).Problem(422, "price_too_low")
}

func TestALastingRefusalIsNotCalledAnOutageAndReachesTheSellerOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	amy := s.Member("amy")
	checkout := amy.Buy(s.sell(1)).Path() + "/checkout"
	s.stripe.Fail("POST /v1/checkout/sessions", 500, "api_error")
	amy.Do("POST", checkout, nil).Problem(503, "payment_unavailable")
	apptest.Are(t, "alerts", s.alerts())
	s.stripe.Fail("POST /v1/checkout/sessions", 400, "amount_too_small")
	amy.Do("POST", checkout, nil).Problem(409, "price_below_minimum")
	mend := s.stripe.Fail("POST /v1/checkout/sessions", 400, "currency_not_supported")
	amy.Do("POST", checkout, nil).Problem(409, "payment_refused")
	apptest.Are(t, "alerts", s.alerts(), "buyer_refused")
	mend()
	amy.Do("POST", checkout, nil).Want(200)
}

func TestAnOrderThatIsPaidOutsideAndAtStripeKeepsOnePayment(t *testing.T) {
	t.Parallel()
	s := sold{shop: newShop(t, apptest.WithoutWorkers)}
	s.amy = s.Member("amy")
	s.order = s.amy.Buy(s.sell(1))
	url := s.amy.Checkout(s.order)
	s.seller.Do("POST", s.order.Path()+"/settle", JSON{"outcome": "refunded"}).Problem(409, "wrong_order_state")
	for range 2 {
		s.seller.Do("POST", s.order.Path()+"/settle", JSON{"outcome": "paid"}).Want(200)
	}
	s.stripe.Pay(url)
	s.settle()
	s.want("paid", 9900, 0, 9900, 0)
	apptest.Are(t, "ledger", s.entries(), "payment manual", "payment stripe", "refund stripe")
	s.seller.Act(s.order, "refund")
	s.want("refunded", 0, 0, 19800, 0)
}

func TestChecksThatGoOnFailingAreToldToTheSellerOnce(t *testing.T) {
	t.Parallel()
	s := newSold(t)
	s.stripe.Fail("GET /v1/refunds", 401, "bad_key")
	for range 3 {
		wait(s.Site, 25*time.Hour, s.seller)
		s.failToReconcile()
	}
	apptest.Are(t, "alerts", s.alerts(), "check_failed")
}
