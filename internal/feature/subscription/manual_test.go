package subscription_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"plaza/internal/apptest"
	"plaza/internal/core/id"
	"plaza/internal/feature/subscription"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/payment/paymenttest"
)

type JSON = apptest.JSON

const day = 24 * time.Hour

// scene is a site on which sam offers a tier, which amy may pay for.
type scene struct {
	*apptest.Site

	t        *testing.T
	stripe   *paymenttest.Stripe
	sam, amy *apptest.Client
	admin    *apptest.Client
	tier     apptest.Tier
}

func newScene(t *testing.T, payment string) *scene {
	t.Helper()
	s := &scene{t: t, stripe: paymenttest.Start(t)}
	s.Site = apptest.Start(t, apptest.WithStripe(s.stripe))
	s.Restart(apptest.WithoutWorkers) // the first start has set the schedules up
	s.stripe.SetClock(s.Clock.Now)
	s.sam, s.amy, s.admin = s.Seller("sam"), s.Member("amy"), s.Admin("ada")
	s.admin.Put("/admin/users/sam/stripe")
	s.tier = s.sam.AddTier("Supporter", JSON{"payment": payment, "instructions": "Scan the code"})
	return s
}

// advance moves the clock to a moment. No job runs.
func (s *scene) advance(to time.Time) {
	s.Clock.Advance(to.Sub(s.Clock.Now()))
	s.sam, s.amy, s.admin = s.sam.SignIn(), s.amy.SignIn(), s.admin.SignIn()
}

// reads reports whether the member has what the tier opens.
func (s *scene) reads(member *apptest.Client) bool {
	pays, err := s.Tiers.Pays(s.t.Context(), id.OrNone(member.ID), id.OrNone(s.sam.ID), id.OrNone(s.tier.ID))
	apptest.Equal(s.t, "asking who pays", err, nil)
	return pays
}

// want checks a subscription's state as its creator sees it, and that its member reads exactly while it is not over.
func (s *scene) want(sub apptest.Subscription, state string) apptest.Subscription {
	s.t.Helper()
	now := s.admin.Subscription(sub)
	apptest.Equal(s.t, "state", now.State, state)
	apptest.Equal(s.t, "reads", s.reads(s.amy), state == "active" || state == "past_due")
	return now
}

// told returns what a member was notified of about subscriptions and money, the oldest first.
func (s *scene) told(member *apptest.Client) (causes []string) {
	s.Drain()
	for _, n := range slices.Backward(apptest.All[struct {
		Subscription, Billing struct{ Cause string }
	}](member, "/notifications")) {
		if cause := n.Subscription.Cause + n.Billing.Cause; cause != "" {
			causes = append(causes, cause)
		}
	}
	return causes
}

// ledger returns the amounts in sam's ledger, the oldest first.
func (s *scene) ledger() []int {
	amounts := apptest.Pluck(s.sam.Ledger(), func(e apptest.LedgerEntry) int { return e.Amount.Amount })
	slices.Reverse(amounts)
	return amounts
}

func (s *scene) paidByHand() apptest.Subscription {
	return s.sam.Change(s.amy.Subscribe(s.tier), "mark-paid")
}

func monthAfter(t time.Time) time.Time { return tier.Month.After(t, 1) }

func TestAPaymentByHandIsClaimedDeclinedAndConfirmed(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.amy.Subscribe(s.tier)
	apptest.Equal(t, "instructions", sub.Instructions, "Scan the code")
	again := s.amy.Do("POST", s.tier.Path()+"/subscriptions", nil).Want(200)
	apptest.Equal(t, "the same one", apptest.As[apptest.Subscription](again).ID, sub.ID)
	apptest.Contains(t, again.Body, `"paid_until":null`, true)
	s.want(sub, "pending")

	s.sam.Do("POST", sub.Path()+"/decline", nil).Problem(409, "wrong_subscription_state")
	s.amy.Do("POST", sub.Path()+"/claim-paid", JSON{"note": strings.Repeat("长", subscription.MaxNote+1)}).Want(422)
	s.amy.Change(sub, "claim-paid", JSON{"note": "From Amy W."})
	s.amy.Change(sub, "claim-paid")
	waiting := apptest.All[apptest.Subscription](s.sam, "/me/payers?state=claimed")
	apptest.Are(t, "notes", apptest.Pluck(waiting, func(w apptest.Subscription) string { return w.Note }),
		"From Amy W.")
	apptest.Equal(t, "claim", s.sam.Change(sub, "decline").Claim, "declined")
	s.want(sub, "pending")

	s.amy.Change(sub, "claim-paid")
	paid := s.sam.Change(sub, "mark-paid")
	apptest.Equal(t, "after a repeat", s.sam.Change(sub, "mark-paid").PaidUntil, paid.PaidUntil)
	apptest.Equal(t, "claim", s.want(sub, "active").Claim, "")
	apptest.Are(t, "ledger", s.ledger(), 500)
	apptest.Are(t, "the creator was told", s.told(s.sam), "claimed", "claimed")
	apptest.Are(t, "the member was told", s.told(s.amy), "declined", "confirmed")
}

func TestOnlyItsTwoSidesAndAdminsTouchASubscription(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub, stranger := s.paidByHand(), s.Moderator("mod")
	payment := sub.Payments[0].Path()
	for _, path := range []string{sub.Path(), payment} {
		stranger.Get(path).Want(404)
		s.Visitor().Get(path).Want(401)
		s.admin.Get(path).Want(200)
	}
	for _, action := range []string{"mark-paid", "decline", "refund", "cancel", "claim-paid", "checkout", "portal"} {
		stranger.Do("POST", sub.Path()+"/"+action, nil).Want(404)
	}
	for _, action := range []string{"mark-paid", "decline", "refund"} {
		s.amy.Do("POST", sub.Path()+"/"+action, nil).Problem(403, "not_your_payer")
	}
	for _, action := range []string{"claim-paid", "checkout", "portal"} {
		s.sam.Do("POST", sub.Path()+"/"+action, nil).Problem(403, "not_your_subscription")
	}
	s.amy.Do("POST", sub.Path()+"/settle", JSON{"outcome": "paid"}).Want(403)
	s.amy.Do("POST", payment+"/refund", nil).Want(403)
	s.amy.Do("POST", payment+"/settle", nil).Want(403)
	s.amy.Do("POST", s.tier.Path()+"/gifts", JSON{"username": "amy", "months": 1}).Want(403)
	s.amy.Do("POST", sub.Path()+"/checkout", nil).Problem(409, "wrong_tier_payment")
	s.sam.Do("POST", s.tier.Path()+"/subscriptions", nil).Problem(409, "own_tier")
	apptest.Equal(t, "another's ledger", len(s.amy.Ledger()), 0)
	apptest.Are(t, "ledger", s.ledger(), 500)
}

func TestAPeriodIsRemindedOfThenOverdueThenOver(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	s.Verify(s.amy)
	sub := s.paidByHand()
	s.advance(sub.PaidUntil.Add(-subscription.RemindBefore - time.Hour))
	apptest.Are(t, "told", s.told(s.amy), "confirmed")
	s.advance(sub.PaidUntil.Add(-subscription.RemindBefore))
	s.Drain()
	s.advance(sub.PaidUntil.Add(-time.Hour))
	apptest.Are(t, "told", s.told(s.amy), "confirmed", "ending_soon")
	mails := s.Mails("amy@example.com")
	apptest.Equal(t, "the reminder", mails[len(mails)-1].Subject,
		"Ending on "+sub.PaidUntil.Format(time.DateOnly)+": Supporter from @sam")

	s.advance(sub.PaidUntil)
	s.want(sub, "past_due")
	s.Drain()
	s.advance(sub.PaidUntil.Add(subscription.Grace))
	s.want(sub, "ended") // before any job has run
	apptest.Are(t, "told", s.told(s.amy), "confirmed", "ending_soon", "overdue", "lapsed")

	apptest.Equal(t, "taken up again", s.amy.Subscribe(s.tier).ID, sub.ID)
	s.want(sub, "pending")
	s.advance(s.Clock.Now().Add(7 * day))
	s.Drain()
	apptest.Equal(t, "stopped", s.want(sub, "ended").Stopped, "abandoned")
}

func TestAnExtensionFollowsThePeriodBeforeItOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	first := s.paidByHand()
	second := s.sam.Change(first, "mark-paid", JSON{"paid_until": first.PaidUntil})
	apptest.Equal(t, "second", second.PaidUntil, monthAfter(first.PaidUntil))
	apptest.Equal(t, "its repeat", s.sam.Change(first, "mark-paid", JSON{"paid_until": first.PaidUntil}).PaidUntil,
		second.PaidUntil)

	s.advance(second.PaidUntil.Add(2 * day))
	third := s.sam.Change(first, "mark-paid")
	apptest.Equal(t, "in the grace", third.PaidUntil, monthAfter(second.PaidUntil))
	apptest.Equal(t, "its repeat", s.sam.Change(first, "mark-paid").PaidUntil, third.PaidUntil)
	for _, action := range []string{"mark-paid", "refund"} {
		s.sam.Do("POST", first.Path()+"/"+action, JSON{"paid_until": first.PaidUntil}).
			Problem(409, "subscription_changed")
	}
	apptest.Are(t, "ledger", s.ledger(), 500, 500, 500)
}

func TestCancellingKeepsWhatWasPaidForAndEarnsNoGrace(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.paidByHand()
	s.amy.Change(sub, "cancel")
	apptest.Equal(t, "stopped", s.amy.Change(sub, "cancel").Stopped, "cancelled")
	s.advance(sub.PaidUntil.Add(-time.Minute))
	s.want(sub, "active")
	s.advance(sub.PaidUntil)
	s.want(sub, "ended")
	s.amy.Subscribe(s.tier)
	s.want(sub, "pending")
	apptest.Are(t, "the member was told", s.told(s.amy), "confirmed")
	apptest.Are(t, "the creator was told", s.told(s.sam), "cancelled")
}

func TestARefundCoversTheTimeThatIsNotOverAndEndsAccess(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.amy.Subscribe(s.tier)
	s.sam.Do("POST", sub.Path()+"/refund", nil).Problem(409, "wrong_subscription_state")
	first := s.sam.Change(sub, "mark-paid")
	second := s.sam.Change(sub, "mark-paid", JSON{"paid_until": first.PaidUntil})
	s.sam.Change(sub, "mark-paid", JSON{"paid_until": second.PaidUntil})
	s.advance(first.PaidUntil.Add(day))
	s.sam.Change(sub, "refund")
	s.sam.Change(sub, "refund")
	s.want(sub, "ended")
	s.sam.Do("POST", sub.Path()+"/mark-paid", nil).Problem(409, "wrong_subscription_state")
	apptest.Are(t, "ledger", s.ledger(), 500, 500, 500, -500, -500)
}

func TestRefundingOnePaymentLeavesTheOthersTheirTime(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	first := s.paidByHand()
	second := s.sam.Change(first, "mark-paid", JSON{"paid_until": first.PaidUntil})
	s.sam.Do("POST", first.Payments[0].Path()+"/refund", nil).Want(200)
	left := s.want(first, "active").PaidUntil.Sub(s.Clock.Now())
	apptest.Equal(t, "days left", left.Round(day), second.PaidUntil.Sub(first.PaidUntil))
}

func TestAFreePeriodIsAddedAndCanBeTakenBack(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	give := func(username string, months int) *apptest.Response {
		return s.sam.Do("POST", s.tier.Path()+"/gifts", JSON{"username": username, "months": months})
	}
	give("nobody", 1).Problem(422, "no_such_payer")
	give("amy", 0).Problem(422, "invalid_field")
	give("amy", subscription.MaxGiftMonths+1).Problem(422, "invalid_field")
	give("sam", 1).Problem(409, "own_tier")
	sub := apptest.As[apptest.Subscription](give("@Amy ", 1).Want(200))
	apptest.Equal(t, "free", s.want(sub, "active").Free, true)
	apptest.Contains(t, s.sam.Get("/me/payers/summary").Body, `"payers":1,"awaiting_confirmation":0,"monthly":[]`, true)
	s.sam.Change(sub, "cancel")
	s.want(sub, "ended")

	paid := s.paidByHand()
	given := apptest.As[apptest.Subscription](give("amy", 3).Want(200))
	apptest.Equal(t, "after the paid time", given.PaidUntil, tier.Month.After(paid.PaidUntil, 3))
	apptest.Equal(t, "what was paid for", s.sam.Change(sub, "cancel").PaidUntil, paid.PaidUntil)
	apptest.Are(t, "ledger", s.ledger(), 500)
}

func TestAClosedTierKeepsItsPayersAndTakesNoOthers(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.paidByHand()
	s.sam.Do("PATCH", s.tier.Path(), JSON{"closed": true}).Want(200)
	s.Member("bob").Do("POST", s.tier.Path()+"/subscriptions", nil).Problem(409, "tier_closed")
	apptest.Equal(t, "payers", len(apptest.All[apptest.Subscription](s.sam, "/me/payers")), 1)
	s.amy.Change(sub, "claim-paid")
	extended := s.sam.Change(sub, "mark-paid")
	apptest.Equal(t, "extended", extended.PaidUntil, monthAfter(sub.PaidUntil))
	s.advance(extended.AccessUntil)
	s.amy.Do("POST", s.tier.Path()+"/subscriptions", nil).Problem(409, "tier_closed")
	apptest.Equal(t, "instructions", s.amy.Subscription(sub).Instructions, "")
}

func TestPayersAreCountedListedAndExportedAsText(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	s.paidByHand()
	yearly := s.sam.AddTier("=Patron()", JSON{"period": "year", "price": apptest.Money{Amount: 12000, Currency: "CNY"}})
	s.sam.Change(s.amy.Subscribe(yearly), "mark-paid")
	bob, cat := s.Member("bob"), s.Member("cat")
	bob.Change(bob.Subscribe(s.tier), "claim-paid", JSON{"note": "=1+1"})
	cat.Change(cat.Subscribe(s.tier), "cancel")

	apptest.Contains(t, s.sam.Get("/me/payers/summary").Body, `"payers":1,"awaiting_confirmation":1,"monthly":[`+
		`{"amount":1000,"currency":"CNY"},{"amount":500,"currency":"USD"}]`, true)
	for only, want := range map[string][]string{
		"": {"cat", "bob", "amy", "amy"}, "active": {"amy", "amy"}, "pending": {"bob"}, "ended": {"cat"},
		"past_due": nil,
	} {
		payers := apptest.All[apptest.Subscription](s.sam, "/me/payers?state="+only)
		names := apptest.Pluck(payers, func(sub apptest.Subscription) string { return sub.Member.Username })
		apptest.Are(t, "payers that are "+only, names, want...)
	}
	s.sam.Get("/me/payers?state=rich").Problem(422, "unknown_choice")
	apptest.Equal(t, "amy's own", len(apptest.All[apptest.Subscription](s.amy, "/me/subscriptions")), 2)
	for _, export := range []string{"/me/payers/export", "/me/ledger/export"} {
		csv := s.sam.Get(export).Want(200).Body
		apptest.Contains(t, csv, "'=Patron()", true)
		apptest.Contains(t, csv, ",=", false)
	}
	apptest.Contains(t, s.amy.Exported("subscriptions.json"), "=Patron()", true)
	apptest.Contains(t, s.amy.Exported("payments.json"), "120.00 CNY", true)
	apptest.Contains(t, s.sam.Exported("payers.json"), "=1+1", true)
	apptest.Contains(t, s.sam.Exported("ledger.json"), "120.00 CNY", true)
}

func TestCheckFindsAndRepairsWrongAccess(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.paidByHand()
	for _, damage := range []string{
		"DELETE FROM entitlements", "UPDATE subscriptions SET paid_until = 1", "UPDATE ledger SET amount = 1",
	} {
		s.Exec(damage)
		found, err := s.Checks.Run(t.Context())
		if len(found) != 1 || err != nil {
			t.Fatalf("after %s: found %v, %v", damage, found, err)
		}
		apptest.Equal(t, "repairing", found[0].Repair(t.Context()), nil)
		apptest.Equal(t, "paid until", s.want(sub, "active").PaidUntil, sub.PaidUntil)
	}
	apptest.Are(t, "ledger", s.ledger(), 1, 499)
}

func TestConcurrentSubscribesMakeOneAndConfirmationsAddOnePeriod(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	apptest.Equal(t, "answers", apptest.Race(8, func(int) *apptest.Response {
		return s.amy.Do("POST", s.tier.Path()+"/subscriptions", nil)
	}), map[int]int{201: 1, 200: 7})
	sub := apptest.All[apptest.Subscription](s.amy, "/me/subscriptions")[0]
	apptest.Equal(t, "answers", apptest.Race(8, func(int) *apptest.Response {
		return s.sam.Do("POST", sub.Path()+"/mark-paid", nil)
	}), map[int]int{200: 8})
	apptest.Are(t, "ledger", s.ledger(), 500)
}

func TestConcurrentConfirmationAndCancellationKeepThePeriodAndTheCancellation(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	members := s.Crowd(6)
	for _, member := range members {
		sub := member.Subscribe(s.tier)
		apptest.Together(2, func(i int) {
			[]*apptest.Client{member, s.sam}[i].Change(sub, []string{"cancel", "mark-paid"}[i])
		})
		now := member.Subscription(sub)
		apptest.Are[any](t, "outcome", []any{now.State, now.Stopped, now.AccessUntil, s.reads(member)},
			"active", "cancelled", now.PaidUntil, true)
	}
	apptest.Equal(t, "payments", len(s.ledger()), len(members))
}

func TestSubscribingAgainLetsOneMoreConfirmationExtend(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	first := s.sam.Change(s.amy.Subscribe(s.tier), "mark-paid")
	s.amy.Do("POST", s.tier.Path()+"/subscriptions", nil).Want(200)
	apptest.Equal(t, "before the confirmation", s.amy.Subscription(first).PaidUntil, first.PaidUntil)
	for range 2 {
		apptest.Equal(t, "paid until", s.sam.Change(first, "mark-paid").PaidUntil, tier.Month.After(first.PaidUntil, 1))
	}
	apptest.Equal(t, "payments", len(s.sam.Ledger()), 2)
}
