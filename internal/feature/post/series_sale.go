package post

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
)

var (
	errSeriesFree = fault.New(fault.Invalid, "series_not_paid",
		"This series is not paid, so buying it would open nothing. Edit the series and make it paid first.").
		On("series_id")
	errSeriesBought = fault.New(fault.Conflict, "series_has_buyers",
		"Members have bought this series, and deleting it would lock them out. Refund their orders first.")
)

// GrantSeries lets a member read every paid post that is in a series, whatever its tier, until the purchase is
// revoked. It does nothing if the purchase has its grant already, or if the series or the member has gone.
func (s *Service) GrantSeries(ctx context.Context, tx *db.Tx, purchase, member, series id.ID) error {
	// The lock makes a deletion either see this grant or come first.
	found, err := store.New(tx).LockAnySeries(ctx, series)
	if err != nil {
		return fmt.Errorf("lock a series: %w", err)
	}
	if found == 0 {
		return nil
	}
	return s.tiers.GrantSeries(ctx, tx, purchase, member, series)
}

// RevokeSeries takes back what a purchase granted. The member keeps a series that another purchase grants too.
func (s *Service) RevokeSeries(ctx context.Context, tx *db.Tx, purchase, member id.ID) error {
	return s.tiers.RevokeSeries(ctx, tx, purchase, member)
}

// SeriesForSale returns a series with all of its posts if its author may sell it, and otherwise a fault on series_id.
func (s *Service) SeriesForSale(ctx context.Context, author, series id.ID) (*Series, error) {
	found, err := s.loadSeries(ctx, series)
	switch {
	case err != nil:
		return nil, db.OrAbsent(err, ErrUnknownSeries)
	case found.Author != author:
		return nil, ErrUnknownSeries
	case !found.Paid:
		return nil, errSeriesFree
	}
	return found, nil
}

// SeriesTitle returns the title of a series whoever asks, or "" if it has gone.
func (s *Service) SeriesTitle(ctx context.Context, series id.ID) (string, error) {
	found, err := s.series.Get(ctx, series)
	if found == nil {
		return "", err
	}
	return found.Title, nil
}

// OnSeriesOffer sets the function behind SeriesOffer. Call it before the server starts.
func (s *Service) OnSeriesOffer(find func(ctx context.Context, v access.Viewer, series id.ID) (drop id.ID, err error)) {
	s.findSeriesOffer = find
}

// SeriesOffer returns a drop that now sells a series to the viewer, or 0.
func (s *Service) SeriesOffer(ctx context.Context, v access.Viewer, series id.ID) (drop id.ID, err error) {
	if series == 0 || s.findSeriesOffer == nil {
		return 0, nil
	}
	drop, err = s.findSeriesOffer(ctx, v, series)
	if err != nil {
		return 0, fmt.Errorf("find the drop that sells a series: %w", err)
	}
	return drop, nil
}

// BeforeSeriesDeletion adds a check whose error stops an author from deleting a series. It runs while the series is
// locked, and not when the author's account is erased. Call it before the server starts.
func (s *Service) BeforeSeriesDeletion(check func(ctx context.Context, tx *db.Tx, series id.ID) error) {
	s.seriesDeletionChecks = append(s.seriesDeletionChecks, check)
}

// checkSeriesDeletion refuses to delete a locked series that members have bought, or that another feature needs.
func (s *Service) checkSeriesDeletion(ctx context.Context, tx *db.Tx, series id.ID) error {
	bought, err := tier.SeriesHasBuyers(ctx, tx, series)
	if err != nil || bought {
		return errSeriesBought.Unless(err)
	}
	for _, check := range s.seriesDeletionChecks {
		if err := check(ctx, tx, series); err != nil {
			return err
		}
	}
	return nil
}
