package post

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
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
	if err != nil {
		return nil, fmt.Errorf("read sections: %w", err)
	}
	sections := make([]Section, len(rows))
	for i, row := range rows {
		sections[i] = Section(row)
	}
	return sections, nil
}

// The limits on sections.
const (
	MaxSections    = 100
	MaxSectionName = 32 // characters
)

var (
	errSlug = fault.New(fault.Invalid, "invalid_slug",
		"A section's slug may have up to 32 small letters, digits and hyphens.").On("slug")
	errSectionInUse = fault.New(fault.Conflict, "section_in_use",
		"There are posts in this section, so it cannot be deleted. Rename it instead.")
	errManySections = fault.New(fault.Conflict, "too_many_sections", "A site may have at most {max} sections.").
			With("max", MaxSections)

	slugForm = regexp.MustCompile(`^[a-z0-9-]{1,32}$`)
)

// Clean checks a section as an admin has typed it. One name serves for both languages.
func (s *Section) Clean() error {
	en, err := text.Line("name_en", s.NameEn, MaxSectionName)
	if err != nil {
		return err
	}
	zh, err := text.Line("name_zh", s.NameZh, MaxSectionName)
	if err != nil {
		return err
	}
	s.NameEn, s.NameZh = cmp.Or(en, zh), cmp.Or(zh, en)
	switch {
	case s.NameEn == "":
		return text.ErrBlank.On("name_en")
	case !slugForm.MatchString(s.Slug):
		return errSlug
	}
	return nil
}

// PutSection stores a clean section at a place from 1 or, given 0, where it is or else last.
func (s *Service) PutSection(ctx context.Context, tx *db.Tx, section Section, place int64) error {
	q := store.New(tx)
	all, err := q.Sections(ctx)
	if err != nil {
		return fmt.Errorf("read sections: %w", err)
	}
	at := slices.IndexFunc(all, func(each store.SectionsRow) bool { return each.Slug == section.Slug })
	switch {
	case at >= 0:
		all = slices.Delete(all, at, at+1)
	case len(all) >= MaxSections:
		return errManySections
	default:
		at = len(all)
	}
	if place > 0 {
		at = int(min(place-1, int64(len(all))))
	}
	for i, each := range slices.Insert(all, at, store.SectionsRow(section)) {
		err := q.PutSection(ctx, store.PutSectionParams{
			Slug: each.Slug, NameEn: each.NameEn, NameZh: each.NameZh, Position: int64(i + 1),
		})
		if err != nil {
			return fmt.Errorf("store a section: %w", err)
		}
	}
	return s.sections.Invalidate(ctx, tx, struct{}{})
}

// DeleteSection removes a section in which there is no post.
func (s *Service) DeleteSection(ctx context.Context, tx *db.Tx, slug string) error {
	q := store.New(tx)
	all, err := q.Sections(ctx)
	if !slices.ContainsFunc(all, func(each store.SectionsRow) bool { return each.Slug == slug }) {
		return fault.ErrNotFound.Unless(err)
	}
	if deleted, err := q.DeleteSection(ctx, slug); deleted == 0 {
		return errSectionInUse.Unless(err)
	}
	return s.sections.Invalidate(ctx, tx, struct{}{})
}
