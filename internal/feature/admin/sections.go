package admin

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

// PutSection adds a section or renames it, and puts it at a place in their order, from 1.
func (s *Service) PutSection(ctx context.Context, v access.Viewer, section post.Section, place int64) error {
	if err := v.RequireAdmin(); err != nil {
		return err
	}
	if err := section.Clean(); err != nil {
		return err
	}
	return s.act(ctx, v, entry{Action: PutSection, Detail: section.Slug}, func(tx *db.Tx, _ *entry) error {
		return s.of.Posts.PutSection(ctx, tx, section, place)
	})
}

// DeleteSection removes a section in which there is no post.
func (s *Service) DeleteSection(ctx context.Context, v access.Viewer, slug string) error {
	if err := v.RequireAdmin(); err != nil {
		return err
	}
	return s.act(ctx, v, entry{Action: DeleteSection, Detail: slug}, func(tx *db.Tx, _ *entry) error {
		return s.of.Posts.DeleteSection(ctx, tx, slug)
	})
}
