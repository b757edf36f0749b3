package payment

import (
	"cmp"
	"context"
	"net/http"

	"github.com/stripe/stripe-go/v85"
)

// maxList is the most that Stripe lists at once.
const maxList = 100

// The states of a payment's dispute.
const (
	DisputeOpen = "open"
	DisputeWon  = "won"
	DisputeLost = "lost"
)

// Reversals are all that has taken money back out of a payment, whoever started it. Amounts are in minor units.
type Reversals struct {
	Refunded, Pending int64
	Failures          int64  // how many refunds have failed
	Failure           string // why the latest did
	Disputed          int64  // what open and lost disputes withhold
	Dispute           string // empty if there has been none
}

// Refund sends back what is left of a payment. The same attempt again makes no second refund. Reversals tells how
// it went.
func (s *Stripe) Refund(ctx context.Context, intent, attempt string) error {
	err := s.call(ctx, http.MethodPost, "/v1/refunds", &stripe.RefundCreateParams{
		Params: stripe.Params{IdempotencyKey: new("refund-" + attempt)}, PaymentIntent: &intent,
	}, new(stripe.Refund))
	if hasCode(err, stripe.ErrorCodeChargeAlreadyRefunded) {
		return nil
	}
	return err
}

// Reversals returns a payment's refunds and disputes as they are now.
func (s *Stripe) Reversals(ctx context.Context, intent string) (Reversals, error) {
	all := stripe.ListParams{Limit: new(int64(maxList))}
	refunds, disputes := new(stripe.RefundList), new(stripe.DisputeList)
	err := s.list(ctx, "/v1/refunds", &stripe.RefundListParams{ListParams: all, PaymentIntent: &intent}, refunds)
	if err != nil {
		return Reversals{}, err
	}
	err = s.list(ctx, "/v1/disputes", &stripe.DisputeListParams{ListParams: all, PaymentIntent: &intent}, disputes)
	if err != nil {
		return Reversals{}, err
	}
	var r Reversals
	for _, refund := range refunds.Data {
		r.addRefund(refund)
	}
	for _, dispute := range disputes.Data {
		r.addDispute(dispute)
	}
	return r, nil
}

// addRefund takes the newest first.
func (r *Reversals) addRefund(refund *stripe.Refund) {
	switch refund.Status {
	case stripe.RefundStatusSucceeded:
		r.Refunded += refund.Amount
	case stripe.RefundStatusFailed, stripe.RefundStatusCanceled:
		r.Failures++
		r.Failure = cmp.Or(r.Failure, string(refund.FailureReason), string(refund.Status))
	default:
		r.Pending += refund.Amount
	}
}

func (r *Reversals) addDispute(dispute *stripe.Dispute) {
	status := dispute.Status
	// A prevented dispute was either blocked, or resolved by giving the buyer the money.
	if status == stripe.DisputeStatusPrevented && wasWithdrawn(dispute) {
		status = stripe.DisputeStatusLost
	}
	switch status {
	case stripe.DisputeStatusNeedsResponse, stripe.DisputeStatusUnderReview:
		r.Disputed += dispute.Amount
		r.Dispute = DisputeOpen
	case stripe.DisputeStatusLost:
		r.Disputed += dispute.Amount
		if r.Dispute != DisputeOpen {
			r.Dispute = DisputeLost
		}
	case stripe.DisputeStatusWon:
		r.Dispute = cmp.Or(r.Dispute, DisputeWon)
	default: // an inquiry or a blocked dispute, which moves no money
	}
}

func wasWithdrawn(dispute *stripe.Dispute) bool {
	var net int64
	for _, movement := range dispute.BalanceTransactions {
		net += movement.Amount
	}
	return net < 0
}
