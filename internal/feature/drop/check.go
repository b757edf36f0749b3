package drop

import (
	"context"
	"fmt"

	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
)

func (s *Service) registerChecks(checks *audit.Registry) {
	checks.Register(s.checkCounts)
	checks.Register(s.checkLimits)
	checks.Register(s.checkReferences)
	checks.Register(audit.Count("entries of draw", store.New(s.db).WrongEntries, s.repairEntries))
	checks.Register(s.checkDraws)
}

// checkCounts recounts every variant's stock from its orders.
func (s *Service) checkCounts(ctx context.Context) (found []audit.Mismatch, err error) {
	rows, err := store.New(s.db).Recount(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount the stock: %w", err)
	}
	for _, row := range rows {
		v, taken := row.DropVariant, row.ActualHeld+row.ActualSold
		of := "drop"
		if v.Name != "" {
			of = fmt.Sprintf("variant %q of drop", v.Name)
		}
		for _, c := range []struct {
			name           string
			stored, actual int64
			count          func(*Stock) *int64
		}{
			{"held units of ", v.Held, row.ActualHeld, func(s *Stock) *int64 { return &s.Held }},
			{"sold units of ", v.Sold, row.ActualSold, func(s *Stock) *int64 { return &s.Sold }},
			{"free units of ", v.Free, max(v.Total-taken, 0), func(s *Stock) *int64 { return &s.Free }},
			{"total units of oversold ", v.Total, max(v.Total, taken), func(s *Stock) *int64 { return &s.Total }},
			{"waiting list of ", v.Waiting, row.ActualWaiting, func(s *Stock) *int64 { return &s.Waiting }},
		} {
			if c.stored != c.actual {
				found = append(found, audit.Mismatch{
					Count: c.name + of, ID: v.DropID, Stored: c.stored, Actual: c.actual,
					Repair: func(ctx context.Context) error { return s.correct(ctx, v, c.count, c.actual-c.stored) },
				})
			}
		}
	}
	return found, nil
}

func (s *Service) correct(ctx context.Context, wrong store.DropVariant, count func(*Stock) *int64, by int64) error {
	return s.transact(ctx, wrong.DropID, func(l *locked) error {
		v, err := l.variant(wrong.ID)
		if err != nil {
			return err
		}
		*count(&v.stock) += by
		return nil
	})
}

// checkLimits looks for buyers who have more than a drop allows.
func (s *Service) checkLimits(ctx context.Context) (found []audit.Mismatch, err error) {
	rows, err := store.New(s.db).WrongLimits(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for buyers above their limit: %w", err)
	}
	for _, row := range rows {
		found = append(found, audit.Mismatch{
			Count: "live units in drop " + row.DropID.String() + " of member", ID: row.BuyerID,
			Stored: row.MaxPerBuyer, Actual: row.Units,
			Repair: byHand("the seller of drop %s must choose which order of member %s to cancel or refund",
				row.DropID, row.BuyerID),
		})
	}
	return found, nil
}

// checkReferences looks for orders, waves and entries of no variant, and for waves that can never come.
func (s *Service) checkReferences(ctx context.Context) (found []audit.Mismatch, err error) {
	q := store.New(s.db)
	strays, err := q.WrongVariants(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for rows of no variant: %w", err)
	}
	for _, row := range strays {
		found = append(found, audit.Mismatch{
			Count: "orders, waves and entries of no variant in drop", ID: row.DropID, Actual: row.Strays,
			Repair: byHand("a variant of drop %s is lost; restore a backup", row.DropID),
		})
	}
	waves, err := q.WrongWaves(ctx)
	if err != nil {
		return nil, fmt.Errorf("look for waves that cannot come: %w", err)
	}
	for _, row := range waves {
		found = append(found, audit.Mismatch{
			Count: "empty or late waves of drop", ID: row.DropID, Actual: row.Waves,
			Repair: byHand("the seller of drop %s must change its waves", row.DropID),
		})
	}
	return found, nil
}

func (s *Service) repairEntries(ctx context.Context, drop id.ID, by int64) error {
	return s.transact(ctx, drop, func(l *locked) error {
		l.drop.Entries += by
		return l.saveDraw(ctx)
	})
}

// checkDraws makes every draw again, and compares the result with its stored order and its waiting lists.
func (s *Service) checkDraws(ctx context.Context) (found []audit.Mismatch, err error) {
	q := store.New(s.db)
	drops, err := q.MadeDraws(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the draws: %w", err)
	}
	for _, drop := range drops {
		record, err := s.loadRecord(ctx, drop)
		if err != nil {
			return nil, err
		}
		misplaced, err := q.WrongPositions(ctx, drop)
		if err != nil {
			return nil, fmt.Errorf("compare the waiting lists with the draw: %w", err)
		}
		if record.Verify() != nil {
			misplaced = int64(len(record.Entries))
		}
		if misplaced > 0 {
			found = append(found, audit.Mismatch{
				Count: "entries out of order in draw", ID: drop, Actual: misplaced,
				Repair: byHand("draw %s is not in the order that its seed gives; restore a backup", drop),
			})
		}
	}
	return found, nil
}

// byHand is the repair of what a person must decide.
func byHand(format string, args ...any) func(context.Context) error {
	return func(context.Context) error { return fmt.Errorf(format, args...) }
}
