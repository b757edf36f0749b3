package billing

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/payment"
)

// What a check is of.
const (
	checkoutTarget = "checkout"
	paymentTarget  = "payment"
)

const (
	day = 24 * time.Hour

	// How soon Stripe is asked again, should no webhook come.
	recheckOpen    = time.Minute
	recheckPending = 10 * time.Minute

	// A failed check is retried after firstRetry, and then after twice as long each time: up to an hour for
	// about a day, and daily from then on.
	firstRetry    = 30 * time.Second
	hourlyRetries = 30
	// The seller is told once this many in a row have failed: after some minutes if Plaza is trying to refund or to
	// cancel, and after about an hour if it is only looking.
	urgentFailures = 4
	quietFailures  = 8

	reconcilers = 8
)

// errOvertaken says that a row changed while Stripe was being asked, so the answer may be the older of two.
var errOvertaken = errors.New("it changed during the check")

var returns = limit.Rule{Name: "checkout-return", Count: 10, Per: time.Minute}

// Webhook takes an event from Stripe. Events repeat, arrive out of order and get lost, so one only makes checks due.
func (s *Service) Webhook(ctx context.Context, body []byte, signature string) error {
	if !s.HasStripe() {
		return fault.ErrNotFound
	}
	about, err := s.opts.Stripe.ParseWebhook(body, signature)
	if err != nil || about == (payment.Subject{}) {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.checkCheckouts(ctx, tx, about.Purchase); err != nil || about.Intent == "" {
			return err
		}
		payments, err := store.New(tx).PaymentsByIntent(ctx, about.Intent)
		if err != nil {
			return fmt.Errorf("find the payment: %w", err)
		}
		for _, paid := range payments {
			if err := s.schedule(ctx, tx, paymentTarget, paid, tx.Now()); err != nil {
				return err
			}
		}
		return nil
	})
}

// CheckOnReturn has a purchase checked whose buyer has just come back from Stripe, in case the webhook is slow. It
// does nothing if it is called too often, since the check comes anyway.
func (s *Service) CheckOnReturn(ctx context.Context, v access.Viewer, purchase id.ID) error {
	if admitted := s.limits.Admit(returns, v) == nil; !admitted || !s.HasStripe() {
		return nil
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.checkCheckouts(ctx, tx, purchase) })
}

func (s *Service) checkCheckouts(ctx context.Context, tx *db.Tx, purchase id.ID) error {
	live, err := liveCheckouts(ctx, tx, purchase)
	if err != nil {
		return err
	}
	for _, c := range live {
		if err := s.schedule(ctx, tx, checkoutTarget, c.ID, tx.Now()); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) schedule(ctx context.Context, tx *db.Tx, target string, of id.ID, at int64) error {
	err := store.New(tx).ScheduleCheck(ctx, store.ScheduleCheckParams{ID: of, Target: target, DueAt: at})
	if err != nil {
		return fmt.Errorf("schedule a check of a %s: %w", target, err)
	}
	tx.AfterCommit(func() {
		select {
		case s.wake <- struct{}{}:
		default:
		}
	})
	return nil
}

// Watch runs checks as they fall due, until ctx ends. It works outside the outbox, so that a slow Stripe delays no
// other job.
func (s *Service) Watch(ctx context.Context) {
	for s.HasStripe() && ctx.Err() == nil {
		if err := s.Reconcile(ctx); err != nil && ctx.Err() == nil {
			s.opts.Log.Warn("payments will be looked at again", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-s.wake:
		case <-time.After(time.Second):
		}
	}
}

// Reconcile brings everything that is due in line with Stripe. The checks that fell due last come first, so a backlog
// delays no buyer. Each can be repeated, so a crash or a second node does no harm.
func (s *Service) Reconcile(ctx context.Context) error {
	s.reconciling.Lock()
	defer s.reconciling.Unlock()
	for {
		due, err := store.New(s.db).DueChecks(ctx, s.db.Now().UnixMilli())
		if len(due) == 0 {
			return err
		}
		var group errgroup.Group
		group.SetLimit(reconcilers)
		for _, check := range due {
			group.Go(func() error { return s.run(ctx, check) })
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
}

// run does one check, and schedules the next.
func (s *Service) run(ctx context.Context, check store.StripeCheck) error {
	follow := s.followCheckout
	if check.Target == paymentTarget {
		follow = s.followPayment
	}
	wait, failure := follow(ctx, check) // 0 if nothing more is expected
	if errors.Is(failure, errOvertaken) {
		return nil // it is still due
	}
	next := store.SetNextCheckParams{ID: check.ID, Pokes: check.Pokes}
	if failure != nil {
		failure = fmt.Errorf("check %s %s: %w", check.Target, check.ID, failure)
		next.Failures, wait = check.Failures+1, retryAfter(check.Failures)
		failure = errors.Join(failure, s.alertIfBroken(ctx, check, failure))
	}
	if wait > 0 {
		next.DueAt = s.db.Now().Add(wait).UnixMilli()
	}
	return errors.Join(failure, s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).SetNextCheck(ctx, next) }))
}

func retryAfter(earlierFailures int64) time.Duration {
	if earlierFailures >= hourlyRetries {
		return day
	}
	return min(firstRetry<<min(earlierFailures, quietFailures), time.Hour)
}

// alertIfLasting tells of a check that Stripe refuses, or that has just failed so many times in a row. It does not tell
// again while that goes on, since a payment from another Stripe account, such as a test one, fails for ever.
func (s *Service) alertIfLasting(
	ctx context.Context, check store.StripeCheck, err error, sale Sale, cause string, times int64,
) error {
	failure, ok := errors.AsType[*payment.Error](err)
	if ok && (check.Failures == 0 && failure.Permanent() || check.Failures+1 == times) {
		return s.alertAlone(ctx, sale, cause, failure.Reason())
	}
	return nil
}

// alertIfBroken is alertIfLasting for a failure that is not Stripe's. The error is left to the log, since it may say
// what a seller must not read.
func (s *Service) alertIfBroken(ctx context.Context, check store.StripeCheck, failure error) error {
	if _, ofStripe := errors.AsType[*payment.Error](failure); ofStripe || check.Failures+1 != quietFailures {
		return nil
	}
	if check.Target == paymentTarget {
		p, err := readPayment(ctx, s.db, check.ID)
		if err != nil {
			return err
		}
		return s.alertAlone(ctx, paymentOf(p).Sale, checkBroken, "")
	}
	c, err := store.New(s.db).Checkout(ctx, check.ID)
	if err != nil {
		return fmt.Errorf("read the checkout: %w", err)
	}
	return s.alertAlone(ctx, saleOfCheckout(c), checkBroken, "")
}
