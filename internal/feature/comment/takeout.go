package comment

import (
	"context"

	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

func (s *Service) exportComments(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "comments.json", func(last store.ExportCommentsRow) ([]store.ExportCommentsRow, error) {
		return store.New(s.db).ExportComments(ctx, store.ExportCommentsParams{MemberID: a.Viewer.ID, After: last.ID})
	}, func(r store.ExportCommentsRow) takeout.Record {
		return takeout.Record{
			"id": r.ID, "post_id": r.PostID, "parent_id": r.ParentID, "created_at": db.Time(r.CreatedAt),
			"body": r.Body,
		}
	})
}

func (s *Service) exportLikes(ctx context.Context, a *takeout.Archive) error {
	return takeout.WriteList(a, "comment-likes.json",
		func(last store.ExportCommentLikesRow) ([]store.ExportCommentLikesRow, error) {
			return store.New(s.db).ExportCommentLikes(ctx, store.ExportCommentLikesParams{
				MemberID: a.Viewer.ID, After: last.CommentID,
			})
		}, func(r store.ExportCommentLikesRow) takeout.Record {
			return takeout.Record{"comment_id": r.CommentID, "created_at": db.Time(r.CreatedAt)}
		})
}
