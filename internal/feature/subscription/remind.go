package subscription

import (
	"context"
	"fmt"

	"plaza/internal/feature/billing"
	"plaza/internal/feature/subscription/internal/store"
	"plaza/internal/infra/db"
)

// nextDue returns when remind must next look at the subscription, or 0. Access does not wait for that: it ends by the
// clock.
func (l *locked) nextDue() int64 {
	switch {
	case l.Stopped != "" || l.Renewal == billing.Renewing || l.Pending && l.Claim == Claimed:
		return 0
	case l.Pending:
		return l.DueAt // see await
	case l.Renewal == billing.Failing || l.Reminded == Overdue || l.PaidUntil == 0:
		return l.AccessUntil
	case l.Reminded == EndingSoon:
		return l.PaidUntil
	}
	return l.PaidUntil - RemindBefore.Milliseconds()
}

// await gives a member who has no access some days to pay.
func (l *locked) await() {
	l.Pending, l.DueAt = true, l.tx.Now()+pendingLife.Milliseconds()
}

// remind sends the reminders that are due, and stops the subscriptions that have run out.
func (s *Service) remind(ctx context.Context) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		due, err := store.New(tx).Due(ctx, tx.Now())
		if err != nil {
			return 0, fmt.Errorf("list the subscriptions that are due: %w", err)
		}
		for _, subscription := range due {
			if err := s.within(ctx, tx, subscription, func(l *locked) error { return l.remind(ctx) }); err != nil {
				return 0, err
			}
		}
		return int64(len(due)), nil
	})
}

func (l *locked) remind(ctx context.Context) error {
	switch now := l.tx.Now(); {
	case l.DueAt == 0 || l.DueAt > now: // it changed before it was locked
		return nil
	case l.Pending:
		l.record(Abandoned)
		return l.stop(ctx, Abandoned)
	case l.AccessUntil <= now && l.Claim == Claimed: // it waits for the creator, as a first payment does
		l.await()
		l.record(Unconfirmed)
		l.record(ConfirmationDue)
		return nil
	case l.AccessUntil <= now: // Stripe must not go on trying a card for what its owner cannot read
		l.record(Lapsed)
		return l.stop(ctx, Lapsed)
	case l.PaidUntil <= now:
		l.Reminded = Overdue
	default:
		l.Reminded = EndingSoon
	}
	if l.Claim != Claimed { // or they have paid, and are waiting
		l.record(l.Reminded)
	} else if l.Reminded == Overdue {
		l.record(ConfirmationDue)
	}
	return nil
}
