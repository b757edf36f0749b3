package post

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/feature/tier"
	"plaza/internal/infra/db"
)

var (
	// ErrTopicLocked refuses a comment on a locked topic, and its author's moving it.
	ErrTopicLocked = fault.New(fault.Forbidden, "topic_locked", "The moderators have locked this topic.")

	errStaffSection = fault.New(fault.Forbidden, "section_for_staff", "Only staff can post in this section.").
			On("section")
	errTierSection = fault.New(fault.Forbidden, "section_for_tier",
		"This section is for those who pay for its tier. Its page says how to join them.").On("section")
	errStaysInSection = fault.New(fault.Conflict, "stays_in_section",
		"What was written for a limited section cannot be shown outside its tier.").On("section")
	errLimitFixed = fault.New(fault.Conflict, "section_readers_fixed",
		"A section that has posts cannot be limited to a tier, or opened. Make a new section instead.").On("tier_id")
	errUnknownTier = fault.New(fault.Invalid, "unknown_section_tier", "There is no tier with this id.").On("tier_id")
)

// sectionIn reads a section's limits from the database, not the cache. An empty or unknown slug has none.
func sectionIn(ctx context.Context, q db.Querier, slug string) (access.Section, error) {
	if slug == "" {
		return access.Section{}, nil
	}
	all, err := readSections(ctx, q)
	i := slices.IndexFunc(all, func(each Section) bool { return each.Slug == slug })
	if i < 0 {
		return access.Section{}, err
	}
	return all[i].Section, nil
}

// Admits reports whether a member, or with 0 a visitor, may read a section. It looks up their role, since some callers
// know only an id.
func (s *Service) Admits(ctx context.Context, member id.ID, section access.Section) (bool, error) {
	if section.Tier == 0 || member == 0 {
		return section.Admits(access.Viewer{}, false), nil
	}
	v, err := s.withRole(ctx, member)
	if err != nil {
		return false, err
	}
	paying, err := s.tiers.Pays(ctx, member, section.Creator, section.Tier)
	return section.Admits(v, paying), err
}

func (s *Service) withRole(ctx context.Context, member id.ID) (access.Viewer, error) {
	found, err := s.accounts.Members(ctx, []id.ID{member})
	if err != nil || found[0] == nil {
		return access.Viewer{ID: member}, err
	}
	return access.Viewer{ID: member, Role: found[0].Role}, nil
}

// admittedTo is Admits by a slug. Everyone is admitted to "", and nobody to a section that this node has not heard of.
func (s *Service) admittedTo(ctx context.Context, member id.ID, slug string) (bool, error) {
	if slug == "" {
		return true, nil
	}
	section, err := s.Section(ctx, slug)
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return s.Admits(ctx, member, section.Section)
}

// admittedIn asks the database, for a write that depends on it.
func admittedIn(ctx context.Context, tx *db.Tx, v access.Viewer, head store.HeadRow) (bool, error) {
	if head.Visibility != access.SectionOnly {
		return false, nil
	}
	section, err := sectionIn(ctx, tx, head.Section)
	if err != nil {
		return false, err
	}
	paying, err := tier.PaysIn(ctx, tx, v.ID, section.Creator, section.Tier)
	return section.Admits(v, paying), err
}

// fileUnder checks that a post may be in its section, and gives it that section's audience. old is nil or empty for a
// new post.
func (s *Service) fileUnder(ctx context.Context, author id.ID, p *composed, old *Card) error {
	if old == nil {
		old = &Card{}
	}
	section, err := sectionIn(ctx, s.db, p.Section)
	if err != nil {
		return err
	}
	p.visibility = section.Audience(p.chosen)
	if old.TopicLocked && p.Section != old.Section {
		return ErrTopicLocked.On("section")
	}
	if old.Counts.Comments > 0 { // others have written for its readers
		if err := requireSameReaders(ctx, s.db, old, section, p.chosen); err != nil {
			return err
		}
	}
	if p.Section == old.Section && (old.State != access.Draft || p.Draft) {
		return nil
	}
	return s.requirePosting(ctx, author, section)
}

// requireSameReaders refuses to show a post that is kept within a limited section to anyone outside its tier.
func requireSameReaders(
	ctx context.Context, q db.Querier, old *Card, next access.Section, chosen access.Visibility,
) error {
	was, err := sectionIn(ctx, q, old.Section)
	if err != nil {
		return err
	}
	keptWithin := func(chosen access.Visibility) bool { return chosen == access.Public || chosen == access.Private }
	if was.Tier != 0 && keptWithin(old.Chosen) && (next.Tier != was.Tier || !keptWithin(chosen)) {
		return errStaysInSection
	}
	return nil
}

func (s *Service) requirePosting(ctx context.Context, author id.ID, section access.Section) error {
	admitted, err := s.Admits(ctx, author, section)
	if !admitted {
		return errTierSection.Unless(err)
	}
	v, err := s.withRole(ctx, author)
	if err != nil || !section.TakesPosts(v) {
		return errStaffSection.Unless(err)
	}
	return nil
}

// checkLimit lets a section that has posts pass from one tier to another, but neither gain a tier nor lose it: its
// posts and comments were written for the readers that it had.
func (s *Service) checkLimit(ctx context.Context, tx *db.Tx, section Section) error {
	if section.Tier != 0 {
		_, err := s.tiers.In(ctx, tx, section.Tier)
		if errors.Is(err, fault.ErrNotFound) {
			return errUnknownTier
		}
		if err != nil {
			return err
		}
	}
	was, err := sectionIn(ctx, tx, section.Slug)
	if err != nil || (was.Tier == 0) == (section.Tier == 0) {
		return err
	}
	used, err := store.New(tx).SectionHasPosts(ctx, section.Slug)
	if err != nil {
		return fmt.Errorf("look for the section's posts: %w", err)
	}
	if used {
		return errLimitFixed
	}
	return nil
}
