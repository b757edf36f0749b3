package drop_test

import (
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/infra/payment/paymenttest"
)

// shop is a site with a seller who takes Stripe.
type shop struct {
	*apptest.Site

	t      *testing.T
	stripe *paymenttest.Stripe
	seller *apptest.Client
}

func newShop(t *testing.T, opts ...apptest.Option) shop {
	t.Helper()
	stripe := paymenttest.Start(t)
	s := shop{Site: apptest.Start(t, append(opts, apptest.WithStripe(stripe))...), t: t, stripe: stripe}
	s.seller = s.Seller("sam")
	s.seller.Do("POST", "/drops", s.Offering(1, JSON{"payment": "stripe"})).Problem(422, "stripe_not_enabled")
	s.Admin("ada").Put("/admin/users/sam/stripe")
	return s
}

func (s shop) sell(stock int) apptest.Drop {
	return s.seller.Sell(stock, JSON{"payment": "stripe", "pay_within_seconds": 120})
}

func (s shop) settle() { s.Settle(s.stripe) }

func TestAStripeOrderIsPaidOnceAndOnlyOnStripesWord(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	amy := s.Member("amy")
	order := amy.Buy(s.sell(1))
	apptest.Race(5, func(int) *apptest.Response { return amy.Do("POST", order.Path()+"/checkout", nil).Want(200) })
	url := amy.Checkout(order)
	apptest.Are[any](t, "checkouts",
		[]any{len(s.stripe.Sessions()), s.stripe.Session(url).Amount, s.stripe.Session(url).Currency}, 1, "9900", "cny")
	s.seller.Do("POST", order.Path()+"/mark-paid", nil).Problem(409, "wrong_payment")

	lie := `{"type": "checkout.session.completed", "data": {"object": {"payment_status": "paid", "metadata": ` +
		`{"plaza_order": "` + order.ID + `"}}}}`
	s.Hook(paymenttest.Event{Body: lie, Signature: paymenttest.Sign("{}", time.Now()).Signature}).
		Problem(400, "invalid_signature")
	s.Hook(paymenttest.Sign(lie, time.Now().Add(-6*time.Minute))).Problem(400, "invalid_signature")
	s.Hook(paymenttest.Sign(lie, time.Now())).Want(200)
	s.Hook(paymenttest.Sign(`{"data": {"object": {"id": "of another shop"}}}`, time.Now())).Want(200)
	s.Reconcile()
	apptest.Equal(t, "unpaid", amy.Order(order).State, "held")

	s.stripe.Pay(url)
	s.settle()
	apptest.Are(t, "told", told(s.Site, amy), "order placed", "order paid")
}

func TestAMissedWebhookIsMadeUpFor(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	d, amy, bob := s.sell(2), s.Member("amy"), s.Member("bob")
	early, lastSecond := amy.Buy(d), bob.Buy(d)
	s.stripe.Pay(amy.Checkout(early))
	url := bob.Checkout(lastSecond)
	s.Clock.Advance(time.Minute)
	s.Reconcile()
	apptest.Equal(t, "found by asking", amy.Order(early).State, "paid")
	s.stripe.Pay(url)
	s.Clock.Advance(time.Minute)
	s.Reconcile()
	apptest.Are(t, "never let go", told(s.Site, bob), "order placed", "order paid")
}

func TestAnAbandonedCheckoutIsClosedAtTheDeadline(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	d, amy, bob := s.sell(1), s.Member("amy"), s.Member("bob")
	url := amy.Checkout(amy.Buy(d))
	s.Clock.Advance(2 * time.Minute)
	s.Reconcile()
	apptest.Are[any](t, "drop and checkout", []any{bob.Drop(d).State, s.stripe.Pay(url)}, "on_sale", false)

	order := bob.Buy(d)
	url = bob.Checkout(order)
	bob.Act(order, "cancel")
	s.Reconcile()
	apptest.Equal(t, "payable after cancelling", s.stripe.Pay(url), false)
}

func TestAPaymentDuringAnOutageIsRefundedIfTheUnitIsGone(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	d, amy, bob := s.sell(1), s.Member("amy"), s.Member("bob")
	first := amy.Buy(d)
	url := amy.Checkout(first)
	s.stripe.SetDown(true)
	wait(s.Site, 4*time.Minute)
	second := bob.Buy(d)
	bob.Do("POST", second.Path()+"/checkout", nil).Problem(503, "payment_unavailable")
	s.stripe.Pay(url)
	s.stripe.SetDown(false)
	s.settle()
	apptest.Are(t, "orders", []string{amy.Order(first).State, bob.Order(second).State}, "refunded", "held")
	apptest.Are(t, "refunds", s.stripe.Session(url).Refunds, "succeeded")
	apptest.Are(t, "told", told(s.Site, amy), "order placed", "order lapsed", "order paid_too_late", "order refunded")
}

func TestASlowPaymentCountsWhenItsMoneyArrives(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	d, amy, bob := s.sell(2), s.Member("amy"), s.Member("bob")
	good, bad := amy.Buy(d), bob.Buy(d)
	s.stripe.Promise(amy.Checkout(good))
	s.stripe.Promise(bob.Checkout(bad))
	s.settle()
	apptest.Equal(t, "stock", amy.Drop(d).Stock, Stock{Total: 2, Held: 2})
	s.stripe.Clear(amy.Checkout(good), true)
	s.stripe.Clear(bob.Checkout(bad), false)
	s.settle()
	apptest.Equal(t, "stock", amy.Drop(d).Stock, Stock{Total: 2, Free: 1, Sold: 1})
	apptest.Are(t, "told", told(s.Site, bob), "order placed", "order payment_failed")
}

func TestConcurrentRefundsMakeOneAndAFailedOneCanBeRetried(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	d, amy := s.sell(1), s.Member("amy")
	order := amy.Buy(d)
	url := amy.Checkout(order)
	s.stripe.Pay(url)
	s.settle()

	s.stripe.SetRefundStatus("pending")
	refund := func(int) *apptest.Response { return s.seller.Do("POST", order.Path()+"/refund", nil) }
	apptest.Equal(t, "answers", apptest.Race(8, refund), map[int]int{200: 8})
	s.settle()
	apptest.Are(t, "refunds", s.stripe.Session(url).Refunds, "pending")
	apptest.Equal(t, "stock", amy.Drop(d).Stock, Stock{Total: 1, Free: 1})

	s.stripe.FinishRefund(url, "failed")
	s.settle()
	failed := s.seller.Order(order)
	apptest.Are(t, "order", []string{failed.State, failed.RefundFailure}, "refunding", "expired_or_canceled_card")
	s.stripe.SetRefundStatus("succeeded")
	apptest.Race(8, refund)
	s.settle()
	apptest.Are(t, "refunds", s.stripe.Session(url).Refunds, "failed", "succeeded")
	apptest.Are(t, "told", told(s.Site, amy),
		"order placed", "order paid", "order refund_started", "order refund_failed", "order refunded")
}

func TestACheckoutWhoseAnswerWasLostStartsAgainAfterAnEdit(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	d, amy := s.sell(1), s.Member("amy")
	order := amy.Buy(d)
	amy.Checkout(order)
	s.Exec("UPDATE checkouts SET session = '', url = ''")
	s.seller.Do("PATCH", d.Path(), JSON{"title": "Another title"}).Want(200)
	s.stripe.Pay(amy.Checkout(order))
	s.settle()
	apptest.Equal(t, "state", amy.Order(order).State, "paid")
}

func TestAHoldEndsSoonAfterItsDeadlineWithoutTheReconciler(t *testing.T) {
	t.Parallel()
	s := newShop(t)
	d, amy := s.seller.Sell(1, JSON{"payment": "stripe", "pay_within_seconds": 5}), s.Member("amy")
	order := amy.Buy(d)
	amy.Checkout(order)
	s.Exec("UPDATE stripe_checks SET due_at = 0")
	wait(s.Site, 5*time.Second)
	apptest.Equal(t, "at the deadline", amy.Order(order).State, "held")
	wait(s.Site, 15*time.Second)
	apptest.Equal(t, "after the grace", amy.Order(order).State, "expired")
}
