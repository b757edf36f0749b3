package moderation

import (
	"context"

	"plaza/internal/feature/moderation/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

func (s *Service) export(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "reports.json", func(last store.ExportReportsRow) ([]store.ExportReportsRow, error) {
		return store.New(s.db).ExportReports(ctx, store.ExportReportsParams{MemberID: a.Viewer.ID, After: last.ID})
	}, func(r store.ExportReportsRow) takeout.Record {
		return takeout.Record{
			"target_type": r.TargetType, "target_id": r.TargetID, "reason": r.Reason,
			"created_at": db.Time(r.CreatedAt),
		}
	})
}
