package subscription_test

import (
	"testing"
	"time"

	"plaza/internal/apptest"
)

func TestAnAbandonedCheckoutLeavesACancellationAlone(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, _ := s.paidByCard()
	cancelled := s.amy.Change(sub, "cancel")
	s.settle()
	s.checkout(sub, false)
	s.advance(s.Clock.Now().Add(2 * time.Hour))
	s.settle()
	apptest.Equal(t, "version", s.want(sub, "active").Version, cancelled.Version)
	apptest.Contains(t, s.sam.Get("/me/payers/summary").Body, `"monthly":[]`, true)
	s.advance(sub.PaidUntil.Add(day))
	apptest.Are(t, "told", s.told(s.amy), "paid")
	s.want(sub, "ended")
}

func TestAPaymentThroughStripeResumesACancelledSubscription(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, _ := s.paidByCard()
	for _, once := range []bool{true, false} {
		s.amy.Change(sub, "cancel")
		s.stripe.Pay(s.checkout(sub, once))
		s.settle()
		now := s.want(sub, "active")
		apptest.Are[any](t, "goes on", []any{now.Stopped, now.Renews}, "", !once)
	}
}

func TestOnlyAConfirmedClaimResumesWhatEitherSideEnded(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.paidByHand()
	for side, cause := range map[*apptest.Client]string{s.amy: "cancelled", s.sam: "ended_by_creator"} {
		side.Change(sub, "cancel")
		s.amy.Do("POST", s.tier.Path()+"/subscriptions", nil).Want(200)
		apptest.Equal(t, "after a claim", s.amy.Change(sub, "claim-paid").Stopped, cause)
		apptest.Equal(t, "after declining it", s.sam.Change(sub, "decline").Stopped, cause)
		s.amy.Change(sub, "claim-paid")
		apptest.Equal(t, "after confirming it", s.sam.Change(sub, "mark-paid").Stopped, "")
	}
}

func TestAFailingCardIsReplacedOnlyByAPayment(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, card := s.paidByCard()
	s.advance(sub.PaidUntil)
	s.stripe.Renew(card, false)
	s.settle()
	once := s.checkout(sub, true)
	s.settle()
	apptest.Equal(t, "the card is tried again", s.stripe.Renew(card, true), true)
	s.settle()
	apptest.Equal(t, "the checkout can still be paid", s.stripe.Pay(once), false)

	s.advance(s.want(sub, "active").PaidUntil)
	s.stripe.Renew(card, false)
	s.settle()
	s.stripe.Pay(s.checkout(sub, false))
	s.settle()
	apptest.Equal(t, "the old card", s.stripe.Session(card).Subscription, "canceled")
	apptest.Equal(t, "the new one renews", s.want(sub, "active").Renews, true)
}

func TestACardThatStripeDoesNotChargeCountsAsFailing(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, card := s.paidByCard()
	s.advance(sub.PaidUntil.Add(4*day + time.Hour))
	s.settle()
	s.want(sub, "past_due")
	s.shows(s.amy, sub.Path(), `id="pay-once"`, true)
	s.advance(sub.AccessUntil)
	s.settle()
	apptest.Equal(t, "at Stripe", s.stripe.Session(card).Subscription, "canceled")
	s.shows(s.amy, sub.Path(), "By card, automatically", false)
	apptest.Are(t, "the member was told", s.told(s.amy), "paid", "charge_failed", "lapsed")
	apptest.Are(t, "the admins were told", s.told(s.admin), "not_collected")
}

func TestACardIsNotCancelledBecauseStripeCannotBeAsked(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, card := s.paidByCard()
	s.stripe.SetDown(true)
	s.advance(sub.PaidUntil)
	s.stripe.Renew(card, true)
	s.advance(sub.AccessUntil.Add(day))
	s.failToReconcile()
	s.shows(s.amy, sub.Path(), "No renewal has come from Stripe", true)
	s.shows(s.amy, sub.Path(), "By card, automatically", false)
	s.stripe.SetDown(false)
	s.settle()
	apptest.Equal(t, "renews", s.want(sub, "active").Renews, true)
}

func TestACheckThatKeepsFailingInPlazaReachesTheAdmins(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub := s.amy.Subscribe(s.tier)
	s.stripe.Pay(sub.CheckoutURL)
	s.Exec("ALTER TABLE ledger RENAME TO broken_ledger")
	for range 9 {
		s.advance(s.Clock.Now().Add(time.Hour))
		s.failToReconcile()
	}
	s.Exec("ALTER TABLE broken_ledger RENAME TO ledger")
	apptest.Are(t, "told", s.told(s.admin), "check_broken")
}

func TestTheEndOfACreatorsBanIsAnnouncedOnce(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.paidByHand()
	for range 2 {
		s.admin.Do("PUT", "/admin/users/sam/ban", JSON{"reason": "Spam"}).Want(204)
		s.Drain()
		s.shows(s.amy, sub.Path(), "To go on, pay for a period", false)
		s.admin.Delete("/admin/users/sam/ban")
		s.Drain()
	}
	apptest.Are(t, "told", s.told(s.amy), "confirmed", "creator_banned", "creator_back")
	s.shows(s.amy, sub.Path(), "To go on, pay for a period", true)
}

func TestAnotherTiersPageSaysThatACardGoesOn(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, _ := s.paidByCard()
	yearly := s.sam.AddTier("Yearly", JSON{"period": "year", "payment": "stripe"}).Path() + "/subscribe"
	s.shows(s.amy, yearly, `until you cancel it: <a href="`+sub.Path(), true)
	s.amy.Change(sub, "cancel")
	s.shows(s.amy, yearly, "until you cancel it", false)
}
