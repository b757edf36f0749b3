package post

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// Section is a part of the site that a post can be filed under.
type Section struct {
	access.Section

	Slug           string
	NameEn, NameZh string
}

// Sections returns the site's sections in their order.
func (s *Service) Sections(ctx context.Context) ([]Section, error) {
	return s.sections.Get(ctx, struct{}{})
}

// Section returns one section.
func (s *Service) Section(ctx context.Context, slug string) (Section, error) {
	all, err := s.Sections(ctx)
	i := slices.IndexFunc(all, func(each Section) bool { return each.Slug == slug })
	if i < 0 {
		return Section{}, fault.ErrNotFound.Unless(err)
	}
	return all[i], nil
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
	return readSections(ctx, s.db)
}

func readSections(ctx context.Context, q db.Querier) ([]Section, error) {
	rows, err := store.New(q).Sections(ctx)
	if err != nil {
		return nil, fmt.Errorf("read sections: %w", err)
	}
	sections := make([]Section, len(rows))
	for i, row := range rows {
		sections[i] = Section{
			Slug: row.Slug, NameEn: row.NameEn, NameZh: row.NameZh,
			Section: access.Section{StaffOnly: row.StaffOnly, Tier: row.TierID, Creator: id.ID(row.Creator)},
		}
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
	all, err := readSections(ctx, tx)
	if err != nil {
		return err
	}
	err = s.checkLimit(ctx, tx, section)
	if err != nil {
		return err
	}
	at := slices.IndexFunc(all, func(each Section) bool { return each.Slug == section.Slug })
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
	for i, each := range slices.Insert(all, at, section) {
		err := q.PutSection(ctx, store.PutSectionParams{
			Slug: each.Slug, NameEn: each.NameEn, NameZh: each.NameZh, Position: int64(i + 1),
			StaffOnly: each.StaffOnly, TierID: each.Tier,
		})
		if err != nil {
			return fmt.Errorf("store a section: %w", err)
		}
	}
	return s.sections.Invalidate(ctx, tx, struct{}{})
}

// RequireSection answers "not found" unless the database has a section.
func RequireSection(ctx context.Context, tx *db.Tx, slug string) error {
	all, err := readSections(ctx, tx)
	if !slices.ContainsFunc(all, func(each Section) bool { return each.Slug == slug }) {
		return fault.ErrNotFound.Unless(err)
	}
	return nil
}

// DeleteSection removes a section in which there is no post.
func (s *Service) DeleteSection(ctx context.Context, tx *db.Tx, slug string) error {
	if err := RequireSection(ctx, tx, slug); err != nil {
		return err
	}
	if deleted, err := store.New(tx).DeleteSection(ctx, slug); deleted == 0 {
		return errSectionInUse.Unless(err)
	}
	return s.sections.Invalidate(ctx, tx, struct{}{})
}
