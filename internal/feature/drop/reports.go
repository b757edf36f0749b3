package drop

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/moderation"
	"plaza/internal/infra/db"
)

// targetType lets members report a drop.
func (s *Service) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: access.DropTarget, Find: moderation.ByID(s.Peek), SetModeration: s.setModeration,
		Load: func(ctx context.Context, q db.Querier, drop id.ID) (moderation.Target, error) {
			row, err := store.New(q).Reported(ctx, drop)
			if err != nil {
				return moderation.Target{}, fmt.Errorf("read the reported drop: %w", err)
			}
			return moderation.Target{
				Author: row.SellerID, Moderation: row.Moderation,
				Title: row.Title, Markdown: row.Description, Rest: row.Instructions + " " + row.Delivery,
				OtherHolder: -drop, // it holds the payment code
			}, nil
		},
		ByAuthor: func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error) {
			return store.New(tx).NotRemovedBy(ctx, author)
		},
		Path:         func(drop id.ID, _ *account.Member) string { return site.Drop(drop) },
		WithoutNotes: s.posts.WithoutNotes,
	}
}
