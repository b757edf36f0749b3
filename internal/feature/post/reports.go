package post

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// targetType lets members report a post.
func (s *Service) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: access.PostTarget, Find: moderation.ByID(s.Peek), SetModeration: s.setModeration,
		Load: func(ctx context.Context, q db.Querier, post id.ID) (moderation.Target, error) {
			row, err := store.New(q).Reported(ctx, post)
			if err != nil {
				return moderation.Target{}, fmt.Errorf("read the reported post: %w", err)
			}
			return moderation.Target{
				Author: row.AuthorID, Moderation: row.Moderation, Secret: row.Secret,
				Title: row.Title, Lead: row.Summary, Markdown: row.Body, Rest: row.Tags,
			}, nil
		},
		ByAuthor: func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error) {
			return store.New(tx).NotRemovedBy(ctx, author)
		},
		Path:         func(post id.ID, _ *account.Member) string { return site.Post(post) },
		WithoutNotes: s.WithoutNotes,
	}
}
