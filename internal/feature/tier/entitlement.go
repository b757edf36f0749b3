package tier

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/feature/tier/internal/store"
	"plaza/internal/infra/db"
)

// entitlement is a tier that a member has until some time, or else a series that they have bought. A tier lapses by the
// clock, so no job has to end it.
type entitlement = store.EntitlementsRow

func (s *Service) loadEntitlements(ctx context.Context, member id.ID) ([]entitlement, error) {
	rows, err := store.New(s.db).Entitlements(ctx, store.EntitlementsParams{
		MemberID: member, Now: s.db.Now().UnixMilli(),
	})
	if err != nil {
		return nil, fmt.Errorf("read a member's entitlements: %w", err)
	}
	return rows, nil
}

// Grant lets a member read what a tier opens until some time, which replaces any other. The zero time ends that now.
func (s *Service) Grant(ctx context.Context, tx *db.Tx, member, tier id.ID, until time.Time) (err error) {
	if until.UnixMilli() > tx.Now() {
		err = store.New(tx).Entitle(ctx, store.EntitleParams{MemberID: member, TierID: tier, EndsAt: until.UnixMilli()})
	} else {
		err = store.New(tx).Revoke(ctx, store.RevokeParams{MemberID: member, TierID: tier})
	}
	if err != nil {
		return fmt.Errorf("store an entitlement: %w", err)
	}
	return s.entitlements.Invalidate(ctx, tx, member)
}

// Held lists the tiers of a creator that a member has now.
func (s *Service) Held(ctx context.Context, member, creator id.ID) (held []*Tier, err error) {
	if member == 0 {
		return nil, nil
	}
	entitlements, err := s.entitlements.Get(ctx, member)
	if err != nil {
		return nil, err
	}
	for _, e := range entitlements {
		if e.TierID == 0 || e.CreatorID != creator || e.EndsAt <= s.db.Now().UnixMilli() {
			continue
		}
		all, err := s.By(ctx, creator)
		if err != nil {
			return nil, err
		}
		if i := slices.IndexFunc(all, func(t *Tier) bool { return t.ID == e.TierID }); i >= 0 {
			held = append(held, all[i])
		}
	}
	return held, nil
}

// Pays reports whether a member has a tier that opens what a creator made for the wanted tier, or with 0 for any.
func (s *Service) Pays(ctx context.Context, member, creator, wanted id.ID) (bool, error) {
	held, err := s.Held(ctx, member, creator)
	return slices.ContainsFunc(held, func(t *Tier) bool { return t.Opens(wanted) }), err
}

// PaysIn is Pays from the database, not the cache, for a write that depends on it.
func PaysIn(ctx context.Context, tx *db.Tx, member, creator, wanted id.ID) (bool, error) {
	rows, err := store.New(tx).PaidTiers(ctx, store.PaidTiersParams{
		MemberID: member, CreatorID: creator, Now: tx.Now(),
	})
	if err != nil {
		return false, fmt.Errorf("read the tiers that a member has: %w", err)
	}
	return slices.ContainsFunc(rows, func(r store.Tier) bool { return tierOf(r).Opens(wanted) }), nil
}
