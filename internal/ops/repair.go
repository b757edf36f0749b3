package ops

import (
	"context"
	"fmt"

	"plaza/internal/app"
	"plaza/internal/core/audit"
	"plaza/internal/feature/media"
)

// Repair corrects what Check has found. If any repair is refused it makes none, since the site may not be what the
// operator takes it for.
func Repair(ctx context.Context, a *app.App, found []audit.Mismatch, force bool) error {
	for _, m := range found {
		if m.Force != nil && !force {
			return fmt.Errorf("nothing was repaired, and --force would go ahead: %w", m.Repair(ctx))
		}
	}
	for _, m := range found {
		repair := m.Repair
		if m.Force != nil {
			repair = m.Force
		}
		if err := repair(ctx); err != nil {
			return fmt.Errorf("repair %s %s: %w", m.Count, m.ID, err)
		}
		if m.Count == media.LostFiles { // the earlier archives may hold the only copy
			if err := clearBackupRecords(ctx, a); err != nil {
				return fmt.Errorf("protect the earlier archives: %w", err)
			}
		}
	}
	return nil
}
