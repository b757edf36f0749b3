package notify

import (
	"context"
	"fmt"

	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
)

// checkCounts recounts the people behind every grouped notification.
func (s *Service) checkCounts(ctx context.Context) ([]audit.Mismatch, error) {
	wrong, err := store.New(s.db).WrongActors(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount actors: %w", err)
	}
	var rows []audit.Row
	for _, n := range wrong {
		if s.kinds[n.Kind].Grouped || n.Kind == silenced {
			rows = append(rows, audit.Row{ID: n.ID, Stored: n.Stored, Actual: n.Actual})
		}
	}
	return audit.Mismatches("people in notification", rows,
		func(ctx context.Context, notification id.ID, by int64) error {
			return s.db.Write(ctx, func(tx *db.Tx) error {
				return store.New(tx).AddActors(ctx, store.AddActorsParams{ID: notification, By: by})
			})
		}), nil
}
