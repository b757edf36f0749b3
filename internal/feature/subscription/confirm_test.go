package subscription_test

import (
	"testing"

	"plaza/internal/apptest"
)

func TestAStaleConfirmationInventsNoPayment(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	claimed := s.amy.Change(s.amy.Subscribe(s.tier), "claim-paid")
	stale := JSON{"version": claimed.Version}
	s.sam.Change(claimed, "mark-paid", stale)
	s.sam.Change(claimed, "mark-paid", stale)
	s.sam.Change(claimed, "refund")
	s.sam.Do("POST", claimed.Path()+"/mark-paid", stale).Problem(409, "subscription_changed")
	apptest.Are(t, "ledger", s.ledger(), 500, -500)

	s.amy.Change(claimed, "claim-paid")
	s.sam.Do("POST", claimed.Path()+"/decline", stale).Problem(409, "subscription_changed")
	first := s.sam.Change(claimed, "mark-paid")
	second := s.sam.Change(first, "mark-paid", JSON{"paid_until": first.PaidUntil})
	s.sam.Do("POST", second.Payments[2].Path()+"/refund", nil).Want(200)
	s.sam.Do("POST", first.Path()+"/mark-paid", JSON{"paid_until": first.PaidUntil}).
		Problem(409, "subscription_changed")
}

func TestAPaymentThatIsNotAwaitedIsRefusedWithoutAVersion(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.give(1)
	s.sam.Do("POST", sub.Path()+"/mark-paid", nil).Problem(409, "no_payment_awaited")
	paid := s.sam.Change(sub, "mark-paid", JSON{"version": sub.Version})
	apptest.Equal(t, "paid until", paid.PaidUntil, monthAfter(sub.PaidUntil))
	s.advance(s.Clock.Now().Add(2 * day))
	s.sam.Do("POST", sub.Path()+"/mark-paid", nil).Problem(409, "no_payment_awaited")

	s = newScene(t, "stripe")
	sub, _ = s.paidByCard()
	s.sam.Do("POST", sub.Path()+"/settle", JSON{"outcome": "paid"}).Problem(409, "no_payment_awaited")
}

func TestAClaimOutlastsTheGraceAndItsCreatorIsReminded(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	sub := s.paidByHand()
	s.amy.Change(sub, "claim-paid")
	s.advance(sub.PaidUntil)
	s.Drain()
	s.advance(sub.AccessUntil)
	apptest.Are(t, "the member was told", s.told(s.amy), "confirmed", "unconfirmed")
	apptest.Are(t, "the creator was told", s.told(s.sam), "claimed", "confirmation_due", "confirmation_due")
	s.want(sub, "pending")
	s.sam.Change(sub, "mark-paid")
	s.want(sub, "active")
}

func TestLeavingWaitsForClaimsAndSaysWhatItEnds(t *testing.T) {
	t.Parallel()
	s := newScene(t, "manual")
	s.shows(s.sam, "/settings/delete", "Nothing is refunded", false)
	sub := s.amy.Change(s.amy.Subscribe(s.tier), "claim-paid")
	password := JSON{"password": apptest.Password}
	s.sam.Do("POST", "/me/delete", password).Problem(409, "claims_unanswered")
	s.sam.Change(sub, "mark-paid")
	s.shows(s.sam, "/settings/delete", "1 payer loses time", true)
	s.shows(s.amy, "/settings/delete", "Your paid subscription ends at once", true)

	s.amy.Do("POST", "/me/delete", password).Want(204)
	s.Drain()
	s.shows(s.sam, sub.Path(), "Record a direct payment", false)
	s.sam.Do("POST", sub.Path()+"/settle", JSON{"outcome": "paid"}).Problem(409, "subscription_party_left")
	apptest.Are(t, "ledger", s.ledger(), 500)
}
