package subscription_test

import (
	"testing"
	"time"

	"plaza/internal/apptest"
)

// buyMonth pays once through Stripe, and returns the subscription and the payment's intent.
func (s *scene) buyMonth(sub apptest.Subscription) (apptest.Subscription, string) {
	s.t.Helper()
	checkout := s.checkout(sub, true)
	s.stripe.Pay(checkout)
	s.settle()
	return s.want(sub, "active"), s.stripe.Session(checkout).Intents[0]
}

func (s *scene) setDispute(intent, status string) {
	s.t.Helper()
	s.stripe.SetDispute(intent, status)
	s.settle()
}

// threeMonths returns the subscription after each of three payments, and their intents.
func (s *scene) threeMonths() (after [3]apptest.Subscription, intents [3]string) {
	sub := s.amy.Subscribe(s.tier)
	for i := range after {
		after[i], intents[i] = s.buyMonth(sub)
	}
	return after, intents
}

func TestAWonDisputeKeepsAMonthThatWasBoughtMeanwhile(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	first, intent := s.buyMonth(s.amy.Subscribe(s.tier))
	gift := s.give(1).PaidUntil.Sub(first.PaidUntil)
	s.setDispute(intent, "needs_response")
	s.advance(s.Clock.Now().Add(day))
	second, _ := s.buyMonth(first)
	month := second.PaidUntil.Sub(s.Clock.Now()).Round(day)
	s.setDispute(intent, "won")
	apptest.Equal(t, "paid until", s.want(first, "active").PaidUntil, first.PaidUntil.Add(month+gift))
	apptest.Equal(t, "without the gift", s.sam.Change(first, "cancel").PaidUntil, first.PaidUntil.Add(month))
}

func TestAWonDisputeLeavesOutAMonthThatWasRefundedMeanwhile(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	after, intents := s.threeMonths()
	s.setDispute(intents[0], "needs_response")
	s.sam.Do("POST", after[2].Payments[1].Path()+"/refund", nil).Want(200)
	s.settle()
	s.setDispute(intents[0], "won")
	third := after[2].PaidUntil.Sub(after[1].PaidUntil)
	apptest.Equal(t, "paid until", s.want(after[0], "active").PaidUntil, after[0].PaidUntil.Add(third))
}

func TestARefundDuringADisputeCoversEveryMonthAndOutlastsIt(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	after, intents := s.threeMonths()
	sub := after[0]
	s.setDispute(intents[0], "needs_response")
	s.shows(s.sam, sub.Path()+"/refund", "$5.00 is disputed", true)
	s.sam.Change(sub, "refund")
	s.settle()
	apptest.Are(t, "ledger", s.ledger(), 500, 500, 500, -500, -500, -500)
	s.setDispute(intents[0], "won")
	apptest.Equal(t, "paid until", s.want(sub, "ended").PaidUntil, time.Time{})
	apptest.Are(t, "due", s.refundsDue(), "stripe owed")
	s.sam.Change(sub, "refund")
	s.settle()
	apptest.Equal(t, "kept", s.stripe.Charge(intents[0]).Kept(), 0)
}

func TestTimeComesBackOnlyWhenEveryDisputeIsWon(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	after, intents := s.threeMonths()
	s.setDispute(intents[0], "needs_response")
	s.setDispute(intents[1], "needs_response")
	s.setDispute(intents[0], "won")
	s.want(after[0], "ended")
	s.setDispute(intents[1], "won")
	apptest.Equal(t, "paid until", s.want(after[0], "active").PaidUntil, after[2].PaidUntil)
}

func TestAPreventedDisputeCountsOnlyIfItTookTheMoney(t *testing.T) {
	t.Parallel()
	s := newScene(t, "stripe")
	sub, intent := s.buyMonth(s.amy.Subscribe(s.tier))
	s.setDispute(intent, "prevented")
	s.want(sub, "active")
	s.setDispute(intent, "resolved")
	s.want(sub, "ended")
	apptest.Are(t, "ledger", s.ledger(), 500, -500)
}
