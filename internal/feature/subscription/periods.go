package subscription

import (
	"cmp"
	"slices"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/subscription/internal/store"
	"plaza/internal/infra/db"
)

type period = store.SubscriptionPeriod

// nextStart is the time that a period bought or given now is added to. Grace that was used is part of that period.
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

// addPaid adds a period that was paid for. What is left of any gift moves behind it: paid time is always used first.
func (l *locked) addPaid(payment id.ID, from int64, length time.Duration) {
	for i := range l.periods {
		if p := &l.periods[i]; p.PaymentID == 0 && p.RevokerID == 0 && p.EndsAt > from {
			p.StartsAt = max(p.StartsAt, from)
			shift(p, length.Milliseconds())
		}
	}
	l.addPeriod(payment, db.Time(from), db.Time(from).Add(length))
}

func shift(p *period, by int64) { p.StartsAt, p.EndsAt = p.StartsAt+by, p.EndsAt+by }

// periodOf returns what a payment bought, or nil.
func (l *locked) periodOf(payment id.ID) *period {
	if i := slices.IndexFunc(l.periods, func(p period) bool { return p.PaymentID == payment }); i >= 0 {
		return &l.periods[i]
	}
	return nil
}

// cutShort ends a period now, or at its start if that is later, and returns the time that it had left. The periods
// after it move up, so that there is no gap. For a suspended one, those are the ones that were suspended with it.
func (l *locked) cutShort(cut *period) (unused int64) {
	unused = max(0, cut.EndsAt-max(cut.StartsAt, l.tx.Now()))
	for i := range l.periods {
		if p := &l.periods[i]; p != cut && p.RevokerID == cut.RevokerID && p.StartsAt >= cut.EndsAt {
			shift(p, -unused)
		}
	}
	cut.EndsAt -= unused
	return unused
}

// revoke takes one period back.
func (l *locked) revoke(revoked *period, revoker id.ID) {
	l.cutShort(revoked)
	revoked.RevokerID = revoker
	l.recompute()
}

// revokeGifts takes back the free periods that are not over, suspended or not, and reports whether there were any.
func (l *locked) revokeGifts() (found bool) {
	for i := range l.periods {
		if p := &l.periods[i]; p.PaymentID == 0 && p.RevokerID != l.ID && p.EndsAt > l.tx.Now() {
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

// restore undoes suspend, except for the periods whose own payments have been reversed since. If one of those payments
// is disputed too, they all wait for that dispute instead.
func (l *locked) restore(disputed id.ID, payments []billing.Payment) {
	var other id.ID
	reversed := map[id.ID]bool{}
	for _, paid := range payments {
		reversed[paid.ID] = paid.Reversed()
		if p := l.periodOf(paid.ID); p != nil && p.RevokerID == disputed && paid.Contested() {
			other = paid.ID
		}
	}
	for i := range l.periods {
		switch p := &l.periods[i]; {
		case p.RevokerID != disputed:
		case reversed[p.PaymentID]:
			p.RevokerID = p.PaymentID
		default:
			p.RevokerID = other
		}
	}
	l.removeOverlaps()
	l.putGiftsLast()
}

// removeOverlaps puts the periods that count one after another, since some may have been added during a dispute.
func (l *locked) removeOverlaps() {
	slices.SortStableFunc(l.periods, func(a, b period) int { return cmp.Compare(a.StartsAt, b.StartsAt) })
	var end int64
	for i := range l.periods {
		if p := &l.periods[i]; p.RevokerID == 0 {
			shift(p, max(0, end-p.StartsAt))
			end = p.EndsAt
		}
	}
	l.recompute()
}

// putGiftsLast moves what is left of each gift behind the paid time.
func (l *locked) putGiftsLast() {
	for i := range l.periods {
		p := &l.periods[i]
		if p.PaymentID == 0 && p.RevokerID == 0 && p.EndsAt > l.tx.Now() && p.EndsAt < l.BoughtUntil {
			unused := l.cutShort(p)
			p.StartsAt, p.EndsAt = l.PaidUntil-unused, l.PaidUntil
			l.recompute()
		}
	}
}

// refundable returns what a refund of a whole subscription covers: the latest payment, any other for time that is not
// over, even if a dispute has suspended it, and any whose refund is still due. Since the latest is always among them, a
// repeat finds nothing new.
func refundable(payments []billing.Payment, periods []period, now int64) (found []billing.Payment) {
	for i, paid := range payments {
		running := slices.ContainsFunc(periods, func(p period) bool {
			return p.PaymentID == paid.ID && p.EndsAt > now
		})
		if !paid.Returned() && (running || paid.Refund != "" || i == len(payments)-1) {
			found = append(found, paid)
		}
	}
	return found
}
