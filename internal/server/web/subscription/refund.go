package subscription

import (
	"slices"

	"plaza/internal/core/money"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/subscription"
)

// The ways in which a payment goes back.
const (
	byStripe     = "stripe"
	byHand       = "direct"
	afterDispute = "disputed"
	underWay     = "sending" // Stripe has been asked already
)

// refund is the question before money goes back.
type refund struct {
	Path, Back string
	Buyer      *account.Member
	Payments   []billing.Payment
	Of         *subscription.Subscription // nil for a single payment
}

func wayBack(p billing.Payment) string {
	switch {
	case p.Sending():
		return underWay
	case p.Method == billing.Manual:
		return byHand
	case p.Dispute == billing.DisputeOpen:
		return afterDispute
	}
	return byStripe
}

// has reports whether any payment goes back in one of the ways.
func (q refund) has(ways ...string) bool {
	return slices.ContainsFunc(q.Payments, func(p billing.Payment) bool { return slices.Contains(ways, wayBack(p)) })
}

// sum adds up what goes back in those ways.
func (q refund) sum(ways ...string) money.Money {
	sum := money.Money{Currency: q.Payments[0].Price.Currency}
	for _, p := range q.Payments {
		if slices.Contains(ways, wayBack(p)) {
			sum.Amount += p.Price.Amount - p.Refunded - p.Settled
		}
	}
	return sum
}
