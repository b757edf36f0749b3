package subscription

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/subscription/internal/store"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
	"plaza/internal/infra/live"
)

// locked is one transaction's work on one subscription, whose row it has locked. Its methods change the row and the
// periods in memory, and within stores them.
type locked struct {
	store.Subscription

	service *Service
	tx      *db.Tx
	tier    *tier.Tier
	periods []period
	causes  []string // what has happened, for the history and the notifications
}

func (s *Service) within(ctx context.Context, tx *db.Tx, subscription id.ID, fn func(*locked) error) error {
	q := store.New(tx)
	row, err := q.Lock(ctx, subscription)
	if err != nil {
		return db.OrAbsent(err, fault.ErrNotFound)
	}
	periods, err := q.Periods(ctx, subscription)
	if err != nil {
		return fmt.Errorf("read a subscription's periods: %w", err)
	}
	l := &locked{Subscription: row, service: s, tx: tx, periods: slices.Clone(periods)}
	l.tier, err = s.tiers.In(ctx, tx, row.TierID)
	if err != nil {
		return err
	}
	if err := fn(l); err != nil {
		return err
	}
	for _, p := range l.periods {
		if slices.Contains(periods, p) {
			continue
		}
		if err := q.PutPeriod(ctx, store.PutPeriodParams(p)); err != nil {
			return fmt.Errorf("store a period: %w", err)
		}
	}
	return l.save(ctx, row)
}

// withTier is within for a member's subscription to a tier, which is made if there is none.
func (s *Service) withTier(
	ctx context.Context, member id.ID, t *tier.Tier, fn func(*locked) error,
) (subscription id.ID, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		err := q.Insert(ctx, store.InsertParams{
			ID: tx.NewID(), TierID: t.ID, CreatorID: t.Creator, MemberID: member, CreatedAt: tx.Now(),
		})
		if err != nil {
			return fmt.Errorf("insert a subscription: %w", err)
		}
		subscription, err = q.Find(ctx, store.FindParams{MemberID: member, TierID: t.ID})
		if err != nil {
			return fmt.Errorf("find the subscription: %w", err)
		}
		return s.within(ctx, tx, subscription, fn)
	})
	return subscription, err
}

func (l *locked) state() string { return stateOf(l.Subscription, l.tx.Now()) }

func (l *locked) record(cause string) {
	if !slices.Contains(l.causes, cause) {
		l.causes = append(l.causes, cause)
	}
}

// lastChange returns the latest step of the history before this transaction, or the zero value.
func (l *locked) lastChange(ctx context.Context) (store.LastChangeRow, error) {
	last, err := store.New(l.tx).LastChange(ctx, l.ID)
	if err != nil {
		return last, db.OrAbsent(err, nil)
	}
	return last, nil
}

// stop keeps the subscription from going on: no charge, reminder or grace follows. Its periods stay.
func (l *locked) stop(ctx context.Context, cause string) error {
	if !hasLeft(l.Stopped) {
		l.Stopped = cause
	}
	l.Pending = false
	return l.stopCharges(ctx)
}

func (l *locked) stopCharges(ctx context.Context) error {
	l.Renewal, l.Extending = "", false
	return l.service.billing.Stop(ctx, l.tx, l.ID)
}

// recompute works out the columns that follow from the others and from the periods.
func (l *locked) recompute() {
	var paid, bought int64
	for _, p := range l.periods {
		if p.RevokerID == 0 {
			paid = max(paid, p.EndsAt)
		}
		if p.RevokerID == 0 && p.PaymentID != 0 {
			bought = max(bought, p.EndsAt)
		}
	}
	if paid != l.PaidUntil {
		l.Reminded = ""
	}
	l.PaidUntil, l.BoughtUntil, l.AccessUntil = paid, bought, paid
	switch {
	case hasLeft(l.Stopped):
		l.AccessUntil = 0
	case paid > 0 && l.Stopped == "" && !l.Pending:
		l.AccessUntil += Grace.Milliseconds()
	}
	l.DueAt = l.nextDue()
}

func (l *locked) save(ctx context.Context, was store.Subscription) error {
	l.recompute()
	if len(l.causes) > 0 {
		l.Version++
	}
	s, q := l.service, store.New(l.tx)
	err := q.Update(ctx, store.UpdateParams{
		ID: l.ID, Pending: l.Pending, Claim: l.Claim, Note: l.Note, Renewal: l.Renewal, Stopped: l.Stopped,
		PaidUntil: l.PaidUntil, BoughtUntil: l.BoughtUntil, AccessUntil: l.AccessUntil, Reminded: l.Reminded,
		DueAt: l.DueAt, Extending: l.Extending, ChargeAt: l.ChargeAt, Version: l.Version,
	})
	if err != nil {
		return fmt.Errorf("update a subscription: %w", err)
	}
	if l.AccessUntil != was.AccessUntil {
		if err := l.grant(ctx); err != nil {
			return err
		}
	}
	for _, cause := range l.causes {
		change := store.InsertChangeParams{
			ID: l.tx.NewID(), SubscriptionID: l.ID, NoticeID: l.tx.NewID(), Cause: cause, At: l.tx.Now(),
		}
		if err := q.InsertChange(ctx, change); err != nil {
			return fmt.Errorf("write a subscription's history: %w", err)
		}
		err := s.outbox.Emit(ctx, l.tx, event.SubscriptionChanged{Subscription: l.ID, Change: change.ID})
		if err != nil {
			return err
		}
	}
	l.tx.AfterCommit(func() { s.hub.Send(l.MemberID, live.Hint{Topic: live.Subscription, ID: l.ID}) })
	return nil
}

func (l *locked) grant(ctx context.Context) error {
	return l.service.tiers.Grant(ctx, l.tx, l.MemberID, l.TierID, db.TimeOrZero(l.AccessUntil))
}

// sale describes the subscription to billing.
func (l *locked) sale() billing.Sale {
	return billing.Sale{
		Kind: kind, Purchase: l.ID, Product: l.TierID, Seller: l.CreatorID, Buyer: l.MemberID, Title: l.tier.Name,
		Price: l.tier.Price,
	}
}
