package subscription_test

import (
	"net/url"
	"slices"
	"testing"
	"time"

	"plaza/internal/apptest"
)

// shows checks whether a page has some text.
func (s *scene) shows(member *apptest.Client, path, text string, want bool) {
	s.t.Helper()
	apptest.Contains(s.t, member.Browser().Get(path).Want(200).Body, text, want)
}

func (s *scene) give(months int) apptest.Subscription {
	s.t.Helper()
	given := s.sam.Do("POST", s.tier.Path()+"/gifts", JSON{"username": "amy", "months": months})
	return apptest.As[apptest.Subscription](given.Want(200))
}

func (s *scene) refundsDue() []string {
	due := apptest.All[apptest.Payment](s.sam, "/me/refunds-due")
	return apptest.Pluck(due, func(p apptest.Payment) string { return p.Method + " " + p.Refund })
}

func (s *scene) paidByCardAndDirectly() apptest.Subscription {
	sub, _ := s.paidByCard()
	return s.sam.Change(sub, "settle", JSON{"outcome": "paid", "version": sub.Version})
}

func TestARefundThroughStripeLeavesADirectPaymentOwed(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub := s.paidByCardAndDirectly()
	for _, text := range []string{"Stripe can return $5.00", "$5.00 was paid directly", `name="direct_returned"`} {
		s.shows(s.sam, sub.Path()+"/refund", text, true)
	}
	s.stripe.SetRefundStatus("pending")
	s.sam.Change(sub, "refund")
	s.settle()
	s.want(sub, "ended")
	apptest.Are(t, "due", s.refundsDue(), "manual owed", "stripe pending")
	s.sam.Change(sub, "settle", JSON{"outcome": "refunded"})
	s.sam.Do("POST", sub.Path()+"/settle", JSON{"outcome": "refunded"}).Problem(409, "refund_under_way")
	apptest.Are(t, "due", s.refundsDue(), "stripe pending")
	apptest.Are(t, "ledger", s.ledger(), 500, 500, -500)
}

func TestARefundSettlesADirectPaymentThatItsCreatorHasReturned(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub := s.paidByCardAndDirectly()
	s.sam.Browser().Do("POST", sub.Path()+"/refund", url.Values{"direct_returned": {"1"}}).Want(303)
	s.settle()
	apptest.Are(t, "due", s.refundsDue())
	apptest.Are(t, "ledger", s.ledger(), 500, 500, -500, -500)
}

func TestARefundThatStripeIsSendingInvitesNoSecondAndBothAreToldOf(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, checkout := s.paidByCard()
	payment := sub.Payments[0].Path()
	s.stripe.SetRefundStatus("pending")
	s.sam.Change(sub, "refund")
	s.settle()
	s.shows(s.sam, "/studio/income", "Stripe is sending this refund", true)
	s.shows(s.sam, "/studio/income", ">Refund</a>", false)
	s.shows(s.sam, payment+"/refund", "Refund through Stripe", false)
	s.shows(s.sam, payment+"/refund", "the buyer gets it twice", true)

	s.sam.Do("POST", payment+"/settle", nil).Want(200)
	s.stripe.FinishRefund(checkout, "succeeded")
	s.settle()
	apptest.Are(t, "told", s.told(s.sam), "paid", "returned_twice")
}

func TestARefundEndsAGiftThoughNoMoneyIsLeft(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.paidByHand()
	s.sam.Change(sub, "refund")
	s.give(1)
	ended := s.sam.Change(sub, "refund")
	s.want(sub, "ended")
	apptest.Equal(t, "after a repeat", s.sam.Change(sub, "refund").Version, ended.Version)
	apptest.Are(t, "ledger", s.ledger(), 500, -500)
}

func TestAGiftComesAfterEveryPeriodOfACard(t *testing.T) {
	t.Parallel()
	for _, end := range []string{"cancel", "refund"} {
		t.Run(end, func(t *testing.T) {
			t.Parallel()
			s := newScene(t, "stripe")
			sub, checkout := s.paidByCard()
			gift := s.give(3).PaidUntil.Sub(sub.PaidUntil)
			apptest.Equal(t, "the next charge", s.want(sub, "active").RenewsAt, sub.PaidUntil)
			s.shows(s.amy, sub.Path(), "Next charge", true)
			billedTo := sub.PaidUntil
			for range 4 {
				s.advance(billedTo.Add(time.Hour))
				s.stripe.Renew(checkout, true)
				s.settle()
				billedTo = billedTo.AddDate(0, 1, 0)
			}
			now := s.want(sub, "active")
			apptest.Are(t, "dates", []time.Time{now.RenewsAt, now.PaidUntil}, billedTo, billedTo.Add(gift))

			ended := s.sam.Change(sub, end)
			s.settle()
			if end == "cancel" {
				apptest.Equal(t, "what was paid for", ended.PaidUntil, billedTo)
				return
			}
			s.want(sub, "ended")
			apptest.Are(t, "ledger", s.ledger(), append(slices.Repeat([]int{500}, 5), -500)...)
		})
	}
}
