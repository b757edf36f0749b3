package subscription

import (
	"slices"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/subscription/internal/store"
	"plaza/internal/infra/db"
)

type period = store.SubscriptionPeriod

// nextStart is where a period that is bought or given now begins. Grace that was used is part of it.
func (l *locked) nextStart() time.Time {
	if l.AccessUntil > l.tx.Now() {
		return db.Time(l.PaidUntil)
	}
	return db.Time(l.tx.Now())
}

// addPeriod takes a payment of 0 for a free one.
func (l *locked) addPeriod(payment id.ID, from, until time.Time) {
	l.periods = append(l.periods, period{
		ID: l.tx.NewID(), SubscriptionID: l.ID, PaymentID: payment, Follows: l.PaidUntil, StartsAt: from.UnixMilli(),
		EndsAt: until.UnixMilli(),
	})
	l.Pending = false
	l.recompute()
}

// periodOf returns what a payment bought, or nil.
func (l *locked) periodOf(payment id.ID) *period {
	if i := slices.IndexFunc(l.periods, func(p period) bool { return p.PaymentID == payment }); i >= 0 {
		return &l.periods[i]
	}
	return nil
}

// revoke takes one period back. Those after it move up, so that there is no gap.
func (l *locked) revoke(revoked *period, revoker id.ID) {
	revoked.RevokerID = revoker
	unused := max(0, revoked.EndsAt-max(revoked.StartsAt, l.tx.Now()))
	for i := range l.periods {
		if p := &l.periods[i]; p.RevokerID == 0 && p.StartsAt >= revoked.EndsAt {
			p.StartsAt, p.EndsAt = p.StartsAt-unused, p.EndsAt-unused
		}
	}
	l.recompute()
}

// revokeGifts takes back the free periods that are not over, and reports whether there were any.
func (l *locked) revokeGifts() (found bool) {
	for i := range l.periods {
		if p := &l.periods[i]; p.PaymentID == 0 && p.RevokerID == 0 && p.EndsAt > l.tx.Now() {
			l.revoke(p, l.ID)
			found = true
		}
	}
	return found
}

// suspend takes every period back over a disputed payment.
func (l *locked) suspend(disputed id.ID) {
	for i := range l.periods {
		if p := &l.periods[i]; p.RevokerID == 0 {
			p.RevokerID = disputed
		}
	}
}

// restore undoes suspend, except for the periods whose own payments have been reversed or disputed since.
func (l *locked) restore(disputed id.ID, payments []billing.Payment) {
	for i := range l.periods {
		p := &l.periods[i]
		if p.RevokerID != disputed {
			continue
		}
		p.RevokerID = 0
		if slices.ContainsFunc(payments, func(own billing.Payment) bool {
			return own.ID == p.PaymentID && (own.Reversed() || own.Contested())
		}) {
			p.RevokerID = p.PaymentID
		}
	}
	l.recompute()
}

// refundable returns what a refund of a whole subscription covers: the latest payment, any other for time that is not
// over, and any whose refund is still due. Since the latest is always among them, a repeat finds nothing new.
func refundable(payments []billing.Payment, periods []period, now int64) (found []billing.Payment) {
	for i, paid := range payments {
		running := slices.ContainsFunc(periods, func(p period) bool {
			return p.PaymentID == paid.ID && p.RevokerID == 0 && p.EndsAt > now
		})
		if !paid.Returned() && (running || paid.Refund != "" || i == len(payments)-1) {
			found = append(found, paid)
		}
	}
	return found
}
