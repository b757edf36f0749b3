package subscription

import (
	"context"
	"fmt"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/social"
	"plaza/internal/feature/subscription/internal/store"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// registerBarriers has a subscription stopped as soon as its member could no longer read what they pay for, or its
// creator may no longer be paid. Money from Stripe that arrives in between is sent back: see receiveOnline.
func (s *Service) registerBarriers(events *outbox.Outbox) {
	const consumer = "subscription.stop"
	outbox.Subscribe(events, outbox.Deadline, consumer, feature.EachEvent(
		func(ctx context.Context, e event.BanChanged) error { return s.reviewMember(ctx, e.Member) }))
	outbox.Subscribe(events, outbox.Deadline, consumer, feature.EachEvent(
		func(ctx context.Context, e event.MemberDeleted) error { return s.reviewMember(ctx, e.Member) }))
	outbox.Subscribe(events, outbox.Deadline, consumer, feature.EachEvent(
		func(ctx context.Context, e event.StripeDisabled) error {
			return s.reviewCreator(ctx, e.Seller, tier.Stripe)
		}))
	outbox.Subscribe(events, outbox.Notification, "subscription.unban", feature.EachEvent(s.announceReturn))
	// These two are frequent, and seldom matter here.
	outbox.Subscribe(events, outbox.Notification, consumer+"-on-change", feature.EachEvent(
		func(ctx context.Context, e event.MemberChanged) error { return s.reviewMember(ctx, e.Member) }))
	outbox.Subscribe(events, outbox.Notification, consumer+"-on-change", feature.EachEvent(s.reviewPair))
}

func party(ctx context.Context, q db.Querier, member id.ID) (store.PartyRow, error) {
	row, err := store.New(q).Party(ctx, member)
	if err != nil {
		return row, fmt.Errorf("read member %s: %w", member, err)
	}
	return row, nil
}

// barrier returns what keeps a member from paying for a tier, or "".
func barrier(ctx context.Context, q db.Querier, t *tier.Tier, member id.ID, now int64) (string, error) {
	payer, err := party(ctx, q, member)
	if err != nil {
		return "", err
	}
	creator, err := party(ctx, q, t.Creator)
	if err != nil {
		return "", err
	}
	rel, err := social.RelationIn(ctx, q, member, t.Creator)
	switch {
	case err != nil:
		return "", err
	case payer.Deleted:
		return MemberLeft, nil
	case creator.Deleted:
		return CreatorLeft, nil
	case payer.BannedUntil > now:
		return MemberBanned, nil
	case creator.BannedUntil > now:
		return CreatorBanned, nil
	case rel.Blocked():
		return Blocked, nil
	case !creator.Role.Sells():
		return NotSelling, nil
	case t.Payment != tier.Stripe:
		return "", nil
	}
	if allowed, err := billing.StripeAllowed(ctx, q, t.Creator); !allowed {
		return NotSelling, err
	}
	return "", nil
}

func (l *locked) barrier(ctx context.Context) (string, error) {
	return barrier(ctx, l.tx, l.tier, l.MemberID, l.tx.Now())
}

// stopIfBarred reports whether there is a barrier.
func (l *locked) stopIfBarred(ctx context.Context) (bool, error) {
	cause, err := l.barrier(ctx)
	if err != nil || cause == "" {
		return false, err
	}
	if hasLeft(cause) {
		l.Claim, l.Note = "", ""
	} else if l.Stopped != "" {
		return true, l.stopCharges(ctx)
	}
	if l.Stopped == "" || hasLeft(cause) && l.AccessUntil > l.tx.Now() {
		l.record(cause)
	}
	return true, l.stop(ctx, cause)
}

func (s *Service) reviewMember(ctx context.Context, member id.ID) error {
	m, err := store.New(s.db).Party(ctx, member)
	if err != nil {
		return db.OrAbsent(err, nil) // an account that was never activated is deleted whole
	}
	hidden := m.Deleted || m.BannedUntil > s.db.Now().UnixMilli()
	if hidden {
		if err := s.reviewPayer(ctx, member, 0); err != nil {
			return err
		}
	}
	if hidden || !m.Role.Sells() {
		return s.reviewCreator(ctx, member, "")
	}
	return nil
}

func (s *Service) reviewPair(ctx context.Context, e event.RelationChanged) error {
	rel, err := social.RelationIn(ctx, s.db, e.Member, e.Other)
	if err != nil || !rel.Blocked() {
		return err
	}
	if err := s.reviewPayer(ctx, e.Member, e.Other); err != nil {
		return err
	}
	return s.reviewPayer(ctx, e.Other, e.Member)
}

// reviewPayer looks at a member's subscriptions to one creator, or with 0 to all.
func (s *Service) reviewPayer(ctx context.Context, member, creator id.ID) error {
	return s.review(ctx, func(last id.ID) ([]id.ID, error) {
		return store.New(s.db).RunningOfMember(ctx, store.RunningOfMemberParams{
			MemberID: member, Creator: int64(creator), After: last,
		})
	})
}

// reviewCreator looks at the subscriptions to a creator's tiers that are paid in one way, or with "" in any.
func (s *Service) reviewCreator(ctx context.Context, creator id.ID, payment string) error {
	return s.review(ctx, func(last id.ID) ([]id.ID, error) {
		return store.New(s.db).RunningOfCreator(ctx, store.RunningOfCreatorParams{
			CreatorID: creator, Payment: payment, After: last,
		})
	})
}

func (s *Service) review(ctx context.Context, next func(last id.ID) ([]id.ID, error)) error {
	return page.Walk(next, func(subscriptions []id.ID) error {
		return feature.WriteEach(ctx, s.db, subscriptions, func(tx *db.Tx, subscription id.ID) error {
			return s.enforce(ctx, tx, subscription)
		})
	})
}

func (s *Service) enforce(ctx context.Context, tx *db.Tx, subscription id.ID) error {
	return s.within(ctx, tx, subscription, func(l *locked) error {
		_, err := l.stopIfBarred(ctx)
		return err
	})
}

// announceReturn takes back the warning not to pay a creator, once their ban is over. Nothing starts again by itself.
func (s *Service) announceReturn(ctx context.Context, e event.BanChanged) error {
	next := func(last id.ID) ([]id.ID, error) {
		return store.New(s.db).StoppedByCreatorsBan(ctx, store.StoppedByCreatorsBanParams{
			CreatorID: e.Member, After: last,
		})
	}
	return page.Walk(next, func(subscriptions []id.ID) error {
		return feature.WriteEach(ctx, s.db, subscriptions, func(tx *db.Tx, subscription id.ID) error {
			return s.within(ctx, tx, subscription, func(l *locked) error { return l.announceReturn(ctx) })
		})
	})
}

func (l *locked) announceReturn(ctx context.Context) error {
	cause, err := l.barrier(ctx)
	if err != nil || cause != "" || l.Stopped != CreatorBanned {
		return err
	}
	last, err := l.lastChange(ctx)
	if err == nil && last.Cause != CreatorBack {
		l.record(CreatorBack)
	}
	return err
}

// eraseMember ends a deleted member's subscriptions, as payer and as creator, and erases what was written in them.
func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	subscriptions, err := store.New(tx).ToErase(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("list a member's subscriptions: %w", err)
	}
	for _, subscription := range subscriptions {
		if err := s.enforce(ctx, tx, subscription); err != nil {
			return 0, err
		}
	}
	return len(subscriptions), nil
}
