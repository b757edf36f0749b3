package moderation

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/feature/moderation/internal/store"
)

// CommonReasons are what a reporter chooses from. The choice is the first line of a reason.
func CommonReasons() []string { return []string{"spam", "abuse", "explicit", "illegal", "privacy"} }

// eraseReasons takes a leaving reporter's own words. An open report keeps their choice, so that it can be judged.
func eraseReasons(ctx context.Context, q *store.Queries, reporter id.ID) error {
	open, err := q.OpenReasonsBy(ctx, reporter)
	if err != nil {
		return fmt.Errorf("list a member's open reports: %w", err)
	}
	err = q.EraseReasons(ctx, reporter)
	if err != nil {
		return fmt.Errorf("erase a member's reasons: %w", err)
	}
	for _, report := range open {
		choice, _, _ := strings.Cut(report.Beginning, "\n")
		if !slices.Contains(CommonReasons(), choice) {
			continue
		}
		err = q.SetReason(ctx, store.SetReasonParams{ID: report.ID, Reason: choice})
		if err != nil {
			return fmt.Errorf("keep a report's common reason: %w", err)
		}
	}
	return nil
}
