package link

import (
	"context"
	"fmt"

	"plaza/internal/core/audit"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/infra/db"
)

// checkClicks recounts the two places that hold a link's clicks: its own row, for lists, and its total.
func (s *Service) checkClicks(ctx context.Context) ([]audit.Mismatch, error) {
	rows, err := store.New(s.db).WrongClicks(ctx, s.db.Partitioned())
	if err != nil {
		return nil, fmt.Errorf("recount clicks of link: %w", err)
	}
	found := make([]audit.Mismatch, len(rows))
	for i, row := range rows {
		found[i] = audit.Mismatch{
			Count: "clicks of link", ID: row.ID, Stored: row.Listed, Actual: row.Actual,
			Repair: func(ctx context.Context) error { return s.repairClicks(ctx, row) },
		}
		if row.Listed == row.Actual {
			found[i].Stored = row.Total
		}
	}
	return found, nil
}

func (s *Service) repairClicks(ctx context.Context, row store.WrongClicksRow) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		exists, err := q.AddClicks(ctx, store.AddClicksParams{ID: row.ID, Clicks: row.Actual - row.Listed})
		if err != nil {
			return fmt.Errorf("add clicks: %w", err)
		}
		if exists == 0 {
			return nil
		}
		return q.AddToTotal(ctx, store.AddToTotalParams{LinkID: row.ID, Clicks: row.Actual - row.Total})
	})
}
