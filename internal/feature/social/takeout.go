package social

import (
	"context"

	"plaza/internal/feature/social/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

func (s *Service) export(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "relations.json",
		func(last store.ExportRelationsRow) ([]store.ExportRelationsRow, error) {
			return store.New(s.db).ExportRelations(ctx, store.ExportRelationsParams{
				MemberID: a.Viewer.ID, After: last.OtherID,
			})
		}, func(r store.ExportRelationsRow) takeout.Record {
			return takeout.Record{"username": r.Username, "kind": r.Kind, "created_at": db.Time(r.CreatedAt)}
		})
}
