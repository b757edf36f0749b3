package post

import (
	"context"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/feature/post/internal/store"
)

// Section is a part of the site that a post can be filed under.
type Section struct {
	Slug           string
	NameEn, NameZh string
}

// Sections returns the site's sections in their order.
func (s *Service) Sections(ctx context.Context) ([]Section, error) {
	return s.sections.Get(ctx, struct{}{})
}

func (s *Service) checkSection(ctx context.Context, slug string) error {
	if slug == "" {
		return nil
	}
	sections, err := s.Sections(ctx)
	if err != nil || slices.ContainsFunc(sections, func(each Section) bool { return each.Slug == slug }) {
		return err
	}
	slugs := make([]string, len(sections))
	for i, each := range sections {
		slugs[i] = each.Slug
	}
	return fault.ErrChoice.On("section").With("choices", strings.Join(slugs, ", "))
}

func (s *Service) loadSections(ctx context.Context, _ struct{}) ([]Section, error) {
	rows, err := store.New(s.db).Sections(ctx)
	sections := make([]Section, len(rows))
	for i, row := range rows {
		sections[i] = Section(row)
	}
	return sections, err
}
