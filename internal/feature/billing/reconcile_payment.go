package billing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/payment"
)

// A payment is checked less often as it ages, for as long as banks take disputes. A webhook has it checked at any age.
const (
	recheckYoung  = time.Hour
	recheckOld    = 3 * day
	disputeWindow = 180 * day
)

// followPayment sends a refund that is due, takes in refunds and disputes, and returns how long to wait for the next
// check.
func (s *Service) followPayment(ctx context.Context, check store.StripeCheck) (time.Duration, error) {
	was, err := readPayment(ctx, s.db, check.ID)
	if err != nil {
		return 0, err
	}
	found, err := s.opts.Stripe.Reversals(ctx, was.Intent)
	// Asking first means that a refund whose answer was lost is found, and not made again.
	if err == nil && was.Refund == RefundRequested && found.Refunded+found.Pending+found.Disputed < was.Amount {
		err = s.opts.Stripe.Refund(ctx, was.Intent, fmt.Sprint(was.ID, "-", was.RefundTries))
		if err == nil {
			found, err = s.opts.Stripe.Reversals(ctx, was.Intent)
		}
	}
	if err != nil {
		return 0, errors.Join(err, s.paymentUnreachable(ctx, check, was, err))
	}
	now := withReversals(was, found)
	if err := s.applyPayment(ctx, was, now); err != nil {
		return 0, err
	}
	switch age := s.db.Now().Sub(db.Time(now.PaidAt)); {
	case found.Pending > 0:
		return recheckPending, nil
	case age < disputeWindow || now.Dispute == DisputeOpen:
		return min(max(age/4, recheckYoung), recheckOld), nil
	}
	return 0, nil
}

// withReversals returns a payment as Stripe's figures leave it.
func withReversals(was store.Payment, found payment.Reversals) store.Payment {
	now := was
	now.Refunded, now.FailedRefunds = found.Refunded, found.Failures
	now.Disputed, now.Dispute = min(found.Disputed, was.Amount), found.Dispute
	switch {
	case paymentOf(now).Returned():
		now.Refund, now.RefundFailure = "", ""
	case found.Pending > 0 && found.Refunded+found.Pending >= now.Amount:
		now.Refund, now.RefundFailure = RefundPending, ""
	case was.Refund != RefundOwed && paymentOf(was).Reversed() && was.Dispute != DisputeLost:
		// It was to go back, or seemed to have, and has not.
		now.Refund, now.RefundFailure = RefundOwed, cmp.Or(found.Failure, "unknown")
		if found.Dispute == DisputeOpen {
			now.RefundFailure = "charge_disputed"
		}
		now.RefundTries++
	}
	return now
}

// applyPayment stores a payment, unless it is no longer as it was before Stripe was asked, and tells everyone.
func (s *Service) applyPayment(ctx context.Context, was, now store.Payment) error {
	if now == was {
		return nil
	}
	return s.locked(ctx, was.Kind, was.PurchaseID, func(tx *db.Tx) error {
		current, err := readPayment(ctx, tx, was.ID)
		if err != nil {
			return err
		}
		if current != was {
			return errOvertaken
		}
		change, err := update(ctx, tx, was, now)
		if err != nil {
			return err
		}
		if err := s.alertOfPayment(ctx, tx, change, now.FailedRefunds > was.FailedRefunds); err != nil {
			return err
		}
		return s.kinds[was.Kind].OnPayment(ctx, tx, change)
	})
}

func (s *Service) alertOfPayment(ctx context.Context, tx *db.Tx, c Change, anyRefundFailed bool) error {
	if c.Dispute != c.Before.Dispute && c.Dispute != "" {
		if err := s.alert(ctx, tx, c.Sale, disputeAlerts[c.Dispute], ""); err != nil {
			return err
		}
	}
	if c.Settled > 0 && c.back() > c.Price.Amount && c.back() > c.Before.back() {
		return s.alert(ctx, tx, c.Sale, returnedTwice, "")
	}
	// The second case is a refund that was made in Stripe's dashboard, and that Plaza never saw alive.
	if c.RefundFailed() || anyRefundFailed && !c.Reversed() {
		return s.alert(ctx, tx, c.Sale, refundFailed, c.RefundFailure)
	}
	return nil
}

// paymentUnreachable hands a refund that Stripe refuses back to the seller. One that fails for another reason is tried
// again under a new key, because Stripe replays an error, and the seller is told if that goes on.
func (s *Service) paymentUnreachable(ctx context.Context, check store.StripeCheck, was store.Payment, err error) error {
	if was.Refund != RefundRequested {
		return s.alertIfLasting(ctx, check, err, paymentOf(was).Sale, checkFailed, quietFailures)
	}
	now := was
	now.RefundTries++
	failure, ok := errors.AsType[*payment.Error](err)
	if ok && (failure.Permanent() || check.Failures+1 >= urgentFailures) {
		now.RefundFailure = failure.Reason()
		if failure.Permanent() {
			now.Refund = RefundOwed
		}
	}
	return s.applyPayment(ctx, was, now)
}
