package subscription_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/feature/subscription"
)

// paidByCard returns a subscription of amy's that renews, and the address of its checkout.
func (s *scene) paidByCard() (apptest.Subscription, string) {
	sub := s.amy.Subscribe(s.tier)
	s.stripe.Pay(sub.CheckoutURL)
	s.settle()
	return s.want(sub, "active"), sub.CheckoutURL
}

func (s *scene) checkout(sub apptest.Subscription, once bool) string {
	s.t.Helper()
	return apptest.As[struct{ URL string }](s.amy.Do("POST", sub.Path()+"/checkout", JSON{"once": once}).Want(200)).URL
}

// settle delivers Stripe's webhooks, and does what that leaves to do.
func (s *scene) settle() {
	s.t.Helper()
	s.Settle(s.stripe)
	s.Settle(s.stripe)
}

// failToReconcile runs the checks that are due, some of which must fail.
func (s *scene) failToReconcile() {
	s.t.Helper()
	s.Drain()
	apptest.Equal(s.t, "a check failed", s.Billing.Reconcile(s.t.Context()) != nil, true)
}

func TestACardRenewsAndIsNotLateUntilStripeSaysSo(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, url := s.paidByCard()
	session := s.stripe.Session(url)
	apptest.Are(t, "charged", []string{session.Amount, session.Currency, session.Interval}, "500", "usd", "month")
	apptest.Equal(t, "renews", sub.Renews, true)
	s.amy.Do("POST", sub.Path()+"/checkout", nil).Problem(409, "already_renewing")
	s.sam.Do("POST", sub.Path()+"/mark-paid", nil).Problem(409, "wrong_tier_payment")

	s.advance(sub.PaidUntil.Add(time.Hour))
	s.settle()
	s.want(sub, "active")
	s.stripe.Renew(url, false)
	s.settle()
	s.want(sub, "past_due")
	s.stripe.Renew(url, true)
	s.settle()
	apptest.Equal(t, "paid until", s.want(sub, "active").PaidUntil, sub.PaidUntil.AddDate(0, 1, 0))
	apptest.Are(t, "told", s.told(s.amy), "paid", "charge_failed", "paid")
	apptest.Are(t, "ledger", s.ledger(), 500, 500)
}

func TestOnePeriodIsBoughtThroughStripeAndExtendedByCard(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub := s.amy.Subscribe(s.tier)
	once := s.checkout(sub, true)
	s.settle()
	apptest.Equal(t, "the other checkout can be paid", s.stripe.Pay(sub.CheckoutURL), false)
	apptest.Equal(t, "interval", s.stripe.Session(once).Interval, "")

	s.stripe.Promise(once)
	s.settle()
	apptest.Equal(t, "processing", s.want(sub, "pending").Processing, true)
	s.stripe.Clear(once, true)
	s.settle()
	bought := s.want(sub, "active")
	apptest.Equal(t, "renews", bought.Renews, false)

	s.stripe.Pay(s.checkout(sub, false))
	s.settle()
	added := s.want(sub, "active").PaidUntil.Sub(bought.PaidUntil)
	apptest.Equal(t, "a month is added", added >= 28*day && added <= 31*day, true)
}

func TestAFailingCardCanBeReplacedByASinglePayment(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, url := s.paidByCard()
	s.advance(sub.PaidUntil)
	s.stripe.Renew(url, false)
	s.settle()
	s.stripe.Pay(s.checkout(sub, true))
	s.settle()
	apptest.Equal(t, "paid until", s.want(sub, "active").PaidUntil, monthAfter(sub.PaidUntil))
	apptest.Equal(t, "the card is tried again", s.stripe.Renew(url, true), false)
}

func TestThePortalOpensForItsMemberAndItsRefusalReachesTheCreator(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	pending := s.amy.Subscribe(s.tier)
	s.amy.Do("POST", pending.Path()+"/portal", nil).Problem(409, "no_portal")
	s.stripe.Pay(pending.CheckoutURL)
	s.settle()
	apptest.Contains(t, s.amy.Do("POST", pending.Path()+"/portal", nil).Want(200).Body, s.stripe.URL+"/portal/", true)
	s.stripe.Fail("POST /v1/billing_portal/sessions", 400, "no_configuration")
	s.amy.Do("POST", pending.Path()+"/portal", nil).Problem(409, "payment_refused")
	apptest.Are(t, "told", s.told(s.sam), "paid", "buyer_refused")
}

func TestATierCannotCostLessThanStripeCharges(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	s.sam.Do("POST", "/tiers", JSON{
		"name": "Tip", "price": apptest.Money{Amount: 100, Currency: "CNY"}, "period": "month", "payment": "stripe",
	}).Problem(422, "price_too_low")
}

func TestNobodyIsBilledAgainAcrossABarrier(t *testing.T) {
	t.Parallel()
	ban := func(s *scene, name string) {
		s.admin.Do("PUT", "/admin/users/"+name+"/ban", JSON{"reason": "Spam"}).Want(204)
	}
	leave := func(c *apptest.Client) { c.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204) }
	for name, c := range map[string]struct {
		raise          func(*scene)
		stopped, state string
	}{
		"the creator blocks": {func(s *scene) { s.sam.Block(s.amy) }, "blocked", "active"},
		"the member blocks":  {func(s *scene) { s.amy.Block(s.sam) }, "blocked", "active"},
		"creator is banned":  {func(s *scene) { ban(s, "sam") }, "creator_banned", "active"},
		"member is banned":   {func(s *scene) { ban(s, "amy") }, "member_banned", "active"},
		"the creator leaves": {func(s *scene) { leave(s.sam) }, "creator_left", "ended"},
		"the member leaves":  {func(s *scene) { leave(s.amy) }, "member_left", "ended"},
		"Stripe is disabled": {func(s *scene) { s.admin.Delete("/admin/users/sam/stripe") }, "not_selling", "active"},
		"no longer a seller": {
			func(s *scene) { s.admin.Do("PUT", "/admin/users/sam/role", JSON{"role": "member"}).Want(204) },
			"not_selling", "active",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, "stripe")
			sub, url := s.paidByCard()
			c.raise(s)
			s.stripe.SetDown(true)
			s.failToReconcile()
			apptest.Equal(t, "stopped", s.want(sub, c.state).Stopped, c.stopped)

			// Stripe charges once more before it can be told.
			s.Clock.Advance(time.Minute)
			s.stripe.Renew(url, true)
			s.stripe.SetDown(false)
			s.stripe.Events()
			s.Reconcile()
			session := s.stripe.Session(url)
			apptest.Equal(t, "at Stripe", session.Subscription, "canceled")
			kept := apptest.Pluck(session.Intents, func(intent string) int { return s.stripe.Charge(intent).Kept() })
			apptest.Are(t, "kept", kept, 500, 0)
			apptest.Equal(t, "paid until", s.want(sub, c.state).PaidUntil, sub.PaidUntil)
			if !strings.HasPrefix(c.stopped, "member_") {
				apptest.Are(t, "told", s.told(s.amy), "paid", c.stopped, "paid_too_late", "refunded")
			}
		})
	}
}

func TestAMuteStopsNothing(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	s.admin.Do("PUT", "/admin/users/amy/mute", JSON{"reason": "Rude"}).Want(204)
	sub, _ := s.paidByCard()
	s.admin.Do("PUT", "/admin/users/sam/mute", JSON{"reason": "Rude"}).Want(204)
	s.settle()
	apptest.Equal(t, "renews", s.want(sub, "active").Renews, true)

	byHand := s.amy.Subscribe(s.admin.AddTier("By hand"))
	s.amy.Do("POST", byHand.Path()+"/claim-paid", JSON{"note": "Rude words"}).Problem(403, "muted")
	s.amy.Change(byHand, "claim-paid")
}

func TestTheAdminsHearOfTroubleOnceItsCreatorHasLeft(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, url := s.paidByCard()
	s.stripe.SetRefundStatus("pending")
	s.sam.Change(sub, "refund")
	s.settle()
	s.sam.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Want(204)
	s.stripe.FinishRefund(url, "failed")
	s.settle()
	apptest.Are(t, "told", s.told(s.admin), "refund_failed")
	s.stripe.SetRefundStatus("succeeded")
	s.admin.Change(sub, "refund")
	s.settle()
	apptest.Are(t, "refunds", s.stripe.Session(url).Refunds, "failed", "succeeded")
}

func TestACheckoutThatIsPaidAcrossABlockIsRefunded(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub := s.amy.Subscribe(s.tier)
	s.stripe.Pay(sub.CheckoutURL)
	s.sam.Block(s.amy)
	s.settle()
	s.want(sub, "ended")
	apptest.Are(t, "ledger", s.ledger(), 500, -500)
	apptest.Are(t, "told", s.told(s.amy), "blocked", "paid_too_late", "refunded")
	s.amy.Do("POST", sub.Path()+"/checkout", nil).Problem(409, "subscription_barred")
}

func TestMoneyCanBeSettledAcrossABlockAndUnderABan(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.amy.Subscribe(s.tier)
	s.sam.Block(s.amy)
	s.admin.Do("PUT", "/admin/users/sam/ban", JSON{"reason": "Spam"}).Want(204)
	s.admin.Do("PUT", "/admin/users/amy/ban", JSON{"reason": "Spam"}).Want(204)
	s.Drain()
	s.sam, s.amy = s.sam.SignInRestricted(), s.amy.SignInRestricted()

	banned := s.Visitor().At("POST", "/signin", url.Values{"login": {"sam"}, "password": {apptest.Password}}).Want(403)
	var cookies []string
	for _, cookie := range (&http.Response{Header: banned.Header}).Cookies() {
		cookies = append(cookies, cookie.Name+"="+cookie.Value)
	}
	browser := s.Visitor().WithHeader("Cookie", strings.Join(cookies, "; "))
	for _, path := range []string{"/me/subscriptions", "/studio/payers"} {
		apptest.Contains(t, banned.Body, `class="button" href="`+path, true)
		browser.At("GET", path, nil).Want(200)
	}

	claimed := s.amy.Change(sub, "claim-paid", JSON{"note": "Rude words"})
	apptest.Are(t, "claim", []string{claimed.Claim, claimed.Note, claimed.Instructions}, "claimed", "", "")
	s.sam.Change(sub, "decline")
	s.amy.Do("POST", sub.Path()+"/claim-paid", nil).Problem(409, "subscription_barred")
	apptest.Equal(t, "still stopped", s.sam.Change(sub, "mark-paid").Stopped, "member_banned")
	s.sam.Change(sub, "refund")
	apptest.Are(t, "ledger", s.ledger(), 500, -500)
}

func TestACancellationThatStripeDoesNotTakeIsToldAndRetried(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, url := s.paidByCard()
	mend := s.stripe.Fail("DELETE /v1/subscriptions/{id}", 403, "restricted_key")
	s.amy.Change(sub, "cancel")
	for range 2 {
		s.failToReconcile()
		s.Clock.Advance(time.Minute)
	}
	apptest.Are(t, "told once", s.told(s.sam), "paid", "cancelled", "cancel_failed")
	apptest.Are(t, "the admins were told", s.told(s.admin), "cancel_failed")
	apptest.Contains(t, s.amy.Browser().Get(sub.Path()).Body, "Stripe is being told to stop", true)
	mend()
	s.Reconcile()
	apptest.Equal(t, "at Stripe", s.stripe.Session(url).Subscription, "canceled")
	apptest.Contains(t, s.amy.Browser().Get(sub.Path()).Body, "Stripe is being told to stop", false)
}

func TestWhatIsStuckAtStripeCanBeSettledOutside(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, url := s.paidByCard()
	s.advance(sub.PaidUntil)
	s.stripe.Renew(url, false)
	s.settle()
	for range 2 {
		s.sam.Change(sub, "settle", JSON{"outcome": "paid"})
	}
	s.settle()
	apptest.Equal(t, "paid until", s.want(sub, "active").PaidUntil, monthAfter(sub.PaidUntil))
	apptest.Equal(t, "the card is tried again", s.stripe.Renew(url, true), false)

	s.stripe.Fail("POST /v1/refunds", 400, "balance_insufficient")
	s.sam.Do("POST", sub.Payments[0].Path()+"/refund", nil).Want(200)
	s.failToReconcile()
	due := apptest.All[apptest.Payment](s.sam, "/me/refunds-due")
	apptest.Are(t, "due",
		apptest.Pluck(due, func(p apptest.Payment) string { return p.Refund + " " + p.RefundFailure }),
		"owed balance_insufficient")
	s.sam.Do("POST", "/me/delete", JSON{"password": apptest.Password}).Problem(409, "refunds_owed")
	for range 2 {
		s.sam.Change(sub, "settle", JSON{"outcome": "refunded"})
	}
	s.want(sub, "ended")
	apptest.Equal(t, "due", len(apptest.All[apptest.Payment](s.sam, "/me/refunds-due")), 0)
	apptest.Are(t, "ledger", s.ledger(), 500, 500, -500, -500)
	apptest.Contains(t, strings.Join(s.told(s.amy), " "), "refund_started refund_failed refunded", true)
	s.sam.Change(sub, "settle", JSON{"outcome": "paid"})
	s.want(sub, "active")
}

func TestAPartialRefundLeavesASubscriptionAlone(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, url := s.paidByCard()
	s.stripe.RefundInDashboard(s.stripe.Session(url).Intents[0], 100)
	s.settle()
	apptest.Equal(t, "renews", s.want(sub, "active").Renews, true)
	apptest.Are(t, "ledger", s.ledger(), 500, -100)
}

func TestARenewalThatWasPaidJustBeforeTheGraceRanOutCounts(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, url := s.paidByCard()
	s.advance(sub.PaidUntil)
	s.stripe.Renew(url, false)
	s.settle()
	s.stripe.Renew(url, true)
	s.advance(sub.PaidUntil.Add(subscription.Grace))
	s.Drain()
	s.want(sub, "ended")
	s.settle()
	now := s.want(sub, "active")
	apptest.Are[any](t, "goes on by hand", []any{now.Renews, now.Stopped}, false, "")
}

func TestConcurrentSubscribesOpenOneCheckout(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	apptest.Equal(t, "answers", apptest.Race(6, func(int) *apptest.Response {
		return s.amy.Do("POST", s.tier.Path()+"/subscriptions", nil)
	}), map[int]int{201: 1, 200: 5})
	apptest.Equal(t, "checkouts", len(s.stripe.Sessions()), 1)
}

func TestARenewalThatIsFoundAfterADisputeIsRefunded(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, url := s.paidByCard()
	s.stripe.Renew(url, true)
	s.stripe.Events()
	s.stripe.SetDispute(s.stripe.Session(url).Intents[0], "needs_response")
	s.settle()
	s.want(sub, "ended")
	apptest.Are(t, "ledger", s.ledger(), 500, -500, 500, -500)
}
