package link

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/feature/moderation"
	"plaza/internal/infra/db"
)

// screen asks the filter about a link, and reports whether that has newly held it.
func (s *Service) screen(ctx context.Context, v access.Viewer, row *store.Link) (verdict access.Moderation, err error) {
	verdict, err = s.filter.Screen(ctx, v, filter.Text{Field: "url", Value: row.URL},
		filter.Text{Field: "code", Value: row.Code},
		filter.Text{Field: "title", Value: row.Title}, filter.Text{Field: "tags", Value: row.Tags})
	if row.Moderation != "" { // an owner cannot edit a decision away
		return "", err
	}
	row.Moderation = verdict
	return verdict, err
}

// setModeration stops a link, or lets it work again.
func (s *Service) setModeration(ctx context.Context, tx *db.Tx, link id.ID, to access.Moderation) error {
	code, err := store.New(tx).Moderate(ctx, store.ModerateParams{ID: link, Moderation: to})
	if err != nil {
		return db.OrAbsent(err, fault.ErrNotFound)
	}
	return s.targets.Invalidate(ctx, tx, code)
}

func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	links, err := store.New(tx).LinksToErase(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("list a member's links: %w", err)
	}
	for _, each := range links {
		if err := s.remove(ctx, tx, each.ID, each.Code); err != nil {
			return 0, err
		}
	}
	return len(links), nil
}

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
