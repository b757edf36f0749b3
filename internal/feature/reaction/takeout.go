package reaction

import (
	"cmp"
	"context"

	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

func (s *Service) export(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "reactions.json",
		func(last store.ExportReactionsRow) ([]store.ExportReactionsRow, error) {
			return s.reactionsAfter(ctx, a.Viewer.ID, last)
		}, func(r store.ExportReactionsRow) takeout.Record {
			return takeout.Record{"post_id": r.PostID, "kind": r.Kind, "created_at": db.Time(r.CreatedAt)}
		})
}

// reactionsAfter pages through the likes, and then the bookmarks.
func (s *Service) reactionsAfter(
	ctx context.Context, member id.ID, last store.ExportReactionsRow,
) ([]store.ExportReactionsRow, error) {
	kind := cmp.Or(last.Kind, post.Like)
	rows, err := store.New(s.db).ExportReactions(ctx, store.ExportReactionsParams{
		MemberID: member, Kind: kind, AfterTime: last.CreatedAt, After: int64(last.PostID),
	})
	if err == nil && len(rows) == 0 && kind == post.Like {
		return s.reactionsAfter(ctx, member, store.ExportReactionsRow{Kind: post.Bookmark})
	}
	return rows, err
}
