package subscription

import (
	"context"
	"slices"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/infra/db"
)

// repeatWithin is how long a confirmation that names no version is taken for a repeat of the last.
const repeatWithin = day

var errChanged = fault.New(fault.Conflict, "subscription_changed",
	"This subscription has changed since you loaded it, so nothing was done. Reload it.")

// Seen is what a creator saw of a subscription when they decided to act. Either field may be nil.
type Seen struct {
	Version   *int64
	PaidUntil *time.Time
}

func (seen Seen) isEmpty() bool { return seen.Version == nil && seen.PaidUntil == nil }

func (l *locked) isAsSeen(seen Seen) bool {
	return (seen.Version == nil || *seen.Version == l.Version) &&
		(seen.PaidUntil == nil || seen.PaidUntil.Equal(db.TimeOrZero(l.PaidUntil)))
}

// mayBeStale reports whether only a date was seen, and the subscription has had that date before: a period was added
// to it, and taken back.
func (l *locked) mayBeStale(seen Seen) bool {
	return seen.Version == nil && seen.PaidUntil != nil && slices.ContainsFunc(l.periods, func(p period) bool {
		return p.RevokerID != 0 && p.PaymentID != 0 && p.Follows == l.PaidUntil
	})
}

// repeatsConfirmation reports whether the last change was the very confirmation that is being asked for.
func (l *locked) repeatsConfirmation(ctx context.Context, seen Seen) (bool, error) {
	last, err := l.lastChange(ctx)
	switch {
	case err != nil || last.Cause != Confirmed:
		return false, err
	case seen.Version != nil:
		return *seen.Version == l.Version-1, nil
	case seen.PaidUntil != nil:
		return !l.isAsSeen(seen) && slices.ContainsFunc(l.periods, func(p period) bool {
			return p.RevokerID == 0 && p.EndsAt == l.BoughtUntil && seen.PaidUntil.Equal(db.TimeOrZero(p.Follows))
		}), nil
	}
	return !l.awaitsPayment() && l.tx.Now()-last.At < repeatWithin.Milliseconds(), nil
}
