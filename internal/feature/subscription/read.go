package subscription

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/media"
	"plaza/internal/feature/subscription/internal/store"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
)

// Subscription is a subscription as its member or its creator sees it.
type Subscription struct {
	billing.Status

	ID              id.ID
	Tier            *tier.Tier
	Member, Creator *account.Member
	State           string
	Version         int64 // goes up with each step of its history
	CreatedAt       time.Time
	PaidUntil       time.Time // zero if it has no period
	AccessUntil     time.Time // adds any grace
	Free            bool      // the time that it runs on was given
	HasGift         bool      // some of the time that it has left was given
	NextCharge      time.Time // zero unless a card is due to be charged
	Stopped         string    // why it will not go on, or empty
	Claim           string    // Claimed, Declined or empty
	Note            string    // of the last claim

	// The rest is left out of lists.

	Barrier      string      // why it cannot be paid for now, or empty
	Payable      bool        // its member can pay for a period now
	Instructions string      // for its member, while it is payable by hand
	PaymentQR    *media.View // likewise
	Payments     []billing.Payment
	Refundable   []billing.Payment // those that Refund covers
	History      []Change          // the latest first
}

// Change is one step of a subscription's history.
type Change struct {
	Cause string
	At    time.Time
}

func (sub *Subscription) facts() access.Purchase {
	return access.Purchase{Buyer: sub.Member.ID, Seller: sub.Creator.ID}
}

// ManagedBy reports whether the viewer may do what its creator does.
func (sub *Subscription) ManagedBy(v access.Viewer) bool { return sub.facts().ManagedBy(v) }

// HasAccess reports whether it opens its tier's posts now.
func (sub *Subscription) HasAccess() bool { return sub.State == Active || sub.State == PastDue }

// BarrierLifted reports whether what stopped it, such as a ban, is over. It is not known in lists.
func (sub *Subscription) BarrierLifted() bool { return isBarrier(sub.Stopped) && sub.Barrier == "" }

// Get returns a subscription with its payments and history.
func (s *Service) Get(ctx context.Context, v access.Viewer, subscription id.ID) (*Subscription, error) {
	sub, err := s.peek(ctx, v, subscription)
	if err != nil {
		return nil, err
	}
	if err := s.addRecords(ctx, sub); err != nil {
		return nil, err
	}
	sub.Barrier, err = barrier(ctx, s.db, sub.Tier, sub.Member.ID, s.db.Now().UnixMilli())
	if err != nil {
		return nil, err
	}
	sub.Payable = sub.Barrier == "" && sub.Renewal != billing.Renewing && (sub.State != Ended || !sub.Tier.Closed)
	if sub.Payable && sub.Tier.Payment == tier.Manual && sub.Member.ID == v.ID {
		sub.Instructions = sub.Tier.Instructions
		sub.PaymentQR, err = s.tiers.PaymentQR(ctx, sub.Tier)
	}
	return sub, err
}

func (s *Service) addRecords(ctx context.Context, sub *Subscription) error {
	q := store.New(s.db)
	payments, err := billing.PaymentsFor(ctx, s.db, sub.ID)
	if err != nil {
		return err
	}
	periods, err := q.Periods(ctx, sub.ID)
	if err != nil {
		return fmt.Errorf("read a subscription's periods: %w", err)
	}
	history, err := q.History(ctx, sub.ID)
	if err != nil {
		return fmt.Errorf("read a subscription's history: %w", err)
	}
	sub.Payments = payments[sub.ID]
	sub.Refundable = refundable(sub.Payments, periods, s.db.Now().UnixMilli())
	for _, row := range history {
		sub.History = append(sub.History, Change{Cause: row.Cause, At: db.Time(row.At)})
	}
	return nil
}

// To returns the viewer's subscription to a tier as a list has it, or nil if they have never had one.
func (s *Service) To(ctx context.Context, v access.Viewer, tierID id.ID) (*Subscription, error) {
	subscription, err := store.New(s.db).Find(ctx, store.FindParams{MemberID: v.ID, TierID: tierID})
	if err != nil {
		return nil, db.OrAbsent(err, nil)
	}
	return s.peek(ctx, v, subscription)
}

// ChargedBy returns the viewer's subscriptions to a creator that are charged to a card, as a list has them.
func (s *Service) ChargedBy(ctx context.Context, v access.Viewer, creator id.ID) ([]*Subscription, error) {
	ids, err := store.New(s.db).ChargedBy(ctx, store.ChargedByParams{MemberID: v.ID, Creator: int64(creator)})
	if err != nil {
		return nil, fmt.Errorf("list the subscriptions that renew: %w", err)
	}
	return s.load(ctx, v, ids)
}

// TakesPayers reports whether the viewer could start to pay for a tier now.
func (s *Service) TakesPayers(ctx context.Context, v access.Viewer, t *tier.Tier) (bool, error) {
	cause, err := barrier(ctx, s.db, t, v.ID, s.db.Now().UnixMilli())
	return cause == "" && !t.Closed && t.Creator != v.ID, err
}

// Mine lists the viewer's subscriptions, the newest first.
func (s *Service) Mine(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Subscription], error) {
	return s.list(ctx, v, req, "subscriptions of ", func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db).OfMember(ctx, store.OfMemberParams{
			MemberID: v.ID, Before: after.ID, N: int64(n),
		}))
	})
}

func (s *Service) list(
	ctx context.Context, v access.Viewer, req page.Request, scope string, keys page.KeyFunc,
) (page.List[*Subscription], error) {
	if err := v.Require(); err != nil {
		return page.List[*Subscription]{}, err
	}
	return page.Fill(s.cursors, req, page.Source[Subscription]{
		Scope: scope + v.ID.String(), Start: page.Top, Keys: keys,
		Load: func(ids []id.ID) ([]*Subscription, error) { return s.load(ctx, v, ids) },
	})
}

func (s *Service) peek(ctx context.Context, v access.Viewer, subscription id.ID) (*Subscription, error) {
	found, err := s.load(ctx, v, []id.ID{subscription})
	if err != nil || found[0] == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return found[0], nil
}

// load returns one subscription per id, nil where the viewer may not see it.
func (s *Service) load(ctx context.Context, v access.Viewer, ids []id.ID) ([]*Subscription, error) {
	rows, err := store.New(s.db).Subscriptions(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read subscriptions: %w", err)
	}
	var parties []id.ID
	tiers := map[id.ID]*tier.Tier{}
	for _, row := range rows {
		parties = append(parties, row.MemberID, row.CreatorID)
		if tiers[row.TierID] == nil {
			tiers[row.TierID], err = s.tiers.Peek(ctx, row.TierID)
			if err != nil {
				return nil, err
			}
		}
	}
	members, err := s.accounts.Everyone(ctx, parties)
	if err != nil {
		return nil, err
	}
	statuses, err := billing.Statuses(ctx, s.db, ids...)
	if err != nil {
		return nil, err
	}
	found, now := make([]*Subscription, len(ids)), s.db.Now().UnixMilli()
	for i, row := range rows {
		sub := &Subscription{
			Status: statuses[row.ID], ID: row.ID, Tier: tiers[row.TierID], Member: members[2*i],
			Creator: members[2*i+1],
			State:   stateOf(row, now), CreatedAt: db.Time(row.CreatedAt), PaidUntil: db.TimeOrZero(row.PaidUntil),
			AccessUntil: db.TimeOrZero(row.AccessUntil), Free: row.PaidUntil > now && row.BoughtUntil <= now,
			Stopped: row.Stopped, Claim: row.Claim, Note: row.Note, Version: row.Version,
			HasGift: row.PaidUntil > max(now, row.BoughtUntil),
		}
		if sub.Renewal == billing.Renewing {
			sub.NextCharge = db.TimeOrZero(row.ChargeAt)
		}
		if sub.facts().Sight(v) == access.Whole {
			found[slices.Index(ids, row.ID)] = sub
		}
	}
	return found, nil
}
