package tier

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/id"
	"plaza/internal/feature/tier/internal/store"
	"plaza/internal/infra/db"
)

// GrantSeries records that a purchase opens a series to a member, unless the member is deleted. The caller has locked
// the series.
func (s *Service) GrantSeries(ctx context.Context, tx *db.Tx, purchase, member, series id.ID) error {
	err := store.New(tx).InsertSeriesGrant(ctx, store.InsertSeriesGrantParams{
		PurchaseID: int64(purchase), MemberID: member, SeriesID: int64(series), Now: tx.Now(),
	})
	if err != nil {
		return fmt.Errorf("store the grant of a series: %w", err)
	}
	return s.entitlements.Invalidate(ctx, tx, member)
}

// RevokeSeries deletes the grant that a member's purchase made, if there is one.
func (s *Service) RevokeSeries(ctx context.Context, tx *db.Tx, purchase, member id.ID) error {
	err := store.New(tx).DeleteSeriesGrant(ctx, store.DeleteSeriesGrantParams{PurchaseID: purchase, MemberID: member})
	if err != nil {
		return fmt.Errorf("delete the grant of a series: %w", err)
	}
	return s.entitlements.Invalidate(ctx, tx, member)
}

// HasSeries reports whether a member was granted a series.
func (s *Service) HasSeries(ctx context.Context, member, series id.ID) (bool, error) {
	if member == 0 || series == 0 {
		return false, nil
	}
	all, err := s.entitlements.Get(ctx, member)
	return slices.ContainsFunc(all, func(e entitlement) bool { return id.ID(e.Series) == series }), err
}

// HasSeriesIn is HasSeries from the database, not the cache, for a write that depends on it.
func HasSeriesIn(ctx context.Context, tx *db.Tx, member, series id.ID) (bool, error) {
	if series == 0 {
		return false, nil
	}
	has, err := store.New(tx).HasSeries(ctx, store.HasSeriesParams{MemberID: member, SeriesID: series})
	if err != nil {
		return false, fmt.Errorf("look for the grant of a series: %w", err)
	}
	return has, nil
}

// SeriesHasBuyers reports whether anyone holds a grant of a series.
func SeriesHasBuyers(ctx context.Context, tx *db.Tx, series id.ID) (bool, error) {
	has, err := store.New(tx).SeriesHasBuyers(ctx, series)
	if err != nil {
		return false, fmt.Errorf("look for the buyers of a series: %w", err)
	}
	return has, nil
}

// EraseSeriesGrants deletes some of the grants of a series that is about to go, and returns how many. Cached grants
// may stay, since no post will be in that series again.
func EraseSeriesGrants(ctx context.Context, tx *db.Tx, series id.ID) (int, error) {
	erased, err := store.New(tx).EraseGrantsOfSeries(ctx, series)
	if err != nil {
		return 0, fmt.Errorf("erase the grants of a series: %w", err)
	}
	return int(erased), nil
}
