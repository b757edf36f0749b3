package link

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/feature/moderation"
	"plaza/internal/infra/db"
)

// targetType lets members report a link.
func (s *Service) targetType() moderation.TargetType {
	return moderation.TargetType{
		Name: access.LinkTarget, Find: s.findReported, SetModeration: s.setModeration,
		Load: func(ctx context.Context, q db.Querier, link id.ID) (moderation.Target, error) {
			row, err := store.New(q).Reported(ctx, link)
			if err != nil {
				return moderation.Target{}, fmt.Errorf("read the reported link: %w", err)
			}
			return moderation.Target{
				Author: row.OwnerID, Moderation: row.Moderation, Title: row.Code, Lead: row.URL + " " + row.Title,
			}, nil
		},
		ByAuthor: func(ctx context.Context, tx *db.Tx, author id.ID) ([]id.ID, error) {
			return store.New(tx).NotRemovedBy(ctx, author)
		},
		OwnerPath: "/links", NamedByTitle: true,
	}
}

// findReported returns the id of a link that works.
func (s *Service) findReported(ctx context.Context, v access.Viewer, code string) (id.ID, error) {
	t, err := s.Find(ctx, code, v.Address)
	if err != nil {
		return 0, err
	}
	return t.ID, nil
}
