package billing

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// The outcomes that a seller can record for a purchase that was settled outside the site.
const (
	PaidOutside     = "paid"
	RefundedOutside = "refunded"
)

var (
	errDisputed = fault.New(fault.Conflict, "payment_disputed",
		"The buyer disputes this payment with their bank, and Stripe cannot refund it until that is decided.")

	refunds = limit.Rule{Name: "payment-action", Count: 600, Per: time.Minute}
)

// CheckOutcome refuses any other outcome.
func CheckOutcome(outcome string) error {
	if outcome != PaidOutside && outcome != RefundedOutside {
		return fault.ErrChoice.On("outcome").With("choices", PaidOutside+", "+RefundedOutside)
	}
	return nil
}

// Action is one of Owe, Refund and Settle. Each changes nothing when it is repeated.
type Action func(ctx context.Context, tx *db.Tx, paid id.ID) (Change, error)

// Owe says that a payment must go back. Stripe is asked to send it, again if that has failed before. A manual one
// stays owed until the seller settles it.
func (s *Service) Owe(ctx context.Context, tx *db.Tx, paid id.ID) (Change, error) {
	was, err := readPayment(ctx, tx, paid)
	if err != nil {
		return Change{}, err
	}
	now := was
	switch {
	case paymentOf(was).Returned() || was.Amount == 0 || was.Refund == RefundPending:
	case was.Intent == "":
		now.Refund = RefundOwed
	default:
		now.Refund, now.RefundFailure = RefundRequested, ""
		if err := s.schedule(ctx, tx, paymentTarget, paid, tx.Now()); err != nil {
			return Change{}, err
		}
	}
	return update(ctx, tx, was, now)
}

// Refund is what a seller means by the word: Stripe is asked to send its payment back, and a manual one they have
// returned themselves.
func (s *Service) Refund(ctx context.Context, tx *db.Tx, paid id.ID) (Change, error) {
	row, err := readPayment(ctx, tx, paid)
	switch {
	case err != nil:
		return Change{}, err
	case row.Method == Manual:
		return s.Settle(ctx, tx, paid)
	case row.Dispute == DisputeOpen && !paymentOf(row).Returned():
		return Change{}, errDisputed
	}
	return s.Owe(ctx, tx, paid)
}

// Settle records that the seller has returned what was left of a payment outside the site, whatever state it is in.
func (s *Service) Settle(ctx context.Context, tx *db.Tx, paid id.ID) (Change, error) {
	was, err := readPayment(ctx, tx, paid)
	if err != nil {
		return Change{}, err
	}
	now := was
	if !paymentOf(was).Returned() {
		now.Settled, now.Refund, now.RefundFailure = was.Amount-was.Refunded, "", ""
	}
	return update(ctx, tx, was, now)
}

// RefundPayment is Refund for the seller of one payment. Its purchase follows.
func (s *Service) RefundPayment(ctx context.Context, v access.Viewer, paid id.ID) (*Payment, error) {
	return s.act(ctx, v, paid, s.Refund)
}

// SettlePayment is Settle for the seller of one payment. Its purchase follows.
func (s *Service) SettlePayment(ctx context.Context, v access.Viewer, paid id.ID) (*Payment, error) {
	return s.act(ctx, v, paid, s.Settle)
}

// Payment returns a payment to its buyer, its seller or an admin.
func (s *Service) Payment(ctx context.Context, v access.Viewer, paid id.ID) (*Payment, error) {
	row, err := store.New(s.db).Payment(ctx, paid)
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	if (access.Purchase{Buyer: row.BuyerID, Seller: row.SellerID}).Sight(v) != access.Whole {
		return nil, fault.ErrNotFound
	}
	return new(paymentOf(row)), nil
}

// ManagedBy reports whether the viewer may refund and settle the sale's payments.
func (sale Sale) ManagedBy(v access.Viewer) bool {
	return access.Purchase{Buyer: sale.Buyer, Seller: sale.Seller}.ManagedBy(v)
}

func (s *Service) act(ctx context.Context, v access.Viewer, paid id.ID, action Action) (*Payment, error) {
	if err := s.limits.Admit(refunds, v); err != nil {
		return nil, err
	}
	p, err := s.Payment(ctx, v, paid)
	if err != nil || !p.ManagedBy(v) {
		return nil, fault.ErrForbidden.Unless(err)
	}
	err = s.locked(ctx, p.Kind, p.Purchase, func(tx *db.Tx) error {
		change, err := action(ctx, tx, paid)
		if err != nil {
			return err
		}
		return s.kinds[p.Kind].OnPayment(ctx, tx, change)
	})
	if err != nil {
		return nil, err
	}
	return s.Payment(ctx, v, paid)
}

// RefundsOwed counts the refunds for one kind of purchase that wait for their seller to act.
func RefundsOwed(ctx context.Context, q db.Querier, seller id.ID, kind string) (int64, error) {
	owed, err := store.New(q).CountRefundsOwed(ctx, store.CountRefundsOwedParams{SellerID: seller, Kind: kind})
	if err != nil {
		return 0, fmt.Errorf("count the refunds that are owed: %w", err)
	}
	return owed, nil
}
