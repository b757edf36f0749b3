package admin

import (
	"cmp"
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

// logoHolder is the id under which the site's logo is kept in use. No row has so small an id.
const logoHolder = 1

// Options returns the site's options. The notes in their texts are for admins.
func (s *Service) Options(ctx context.Context, v access.Viewer) (*policy.Options, error) {
	stored, err := s.of.Policy.Options(ctx)
	if err != nil || v.Role == access.Admin {
		return stored, err
	}
	public := *stored
	for _, source := range []*string{&public.About, &public.Rules, &public.Footer} {
		*source, err = s.of.Posts.WithoutNotes(ctx, *source)
		if err != nil {
			return nil, err
		}
	}
	return &public, nil
}

// SetOptions lets change alter the site's options. A version other than 0 must be the current one.
func (s *Service) SetOptions(ctx context.Context, v access.Viewer, version int64, change func(*policy.Options)) error {
	if err := v.RequireAdmin(); err != nil {
		return err
	}
	old, err := s.of.Policy.Options(ctx)
	if err != nil {
		return err
	}
	next := *old
	change(&next)
	next.Version = cmp.Or(version, old.Version)
	if next.Version != old.Version {
		return fault.ErrStale
	}
	if err := next.Clean(); err != nil {
		return err
	}
	for _, text := range []struct {
		field, markdown string
		html            *string
	}{
		{"about", next.About, &next.HTML.About}, {"rules", next.Rules, &next.HTML.Rules},
		{"footer", next.Footer, &next.HTML.Footer},
	} {
		rendered, err := s.of.Posts.Render(ctx, text.markdown)
		if fault.From(err).Field != "" {
			return fault.From(err).On(text.field)
		}
		if err != nil {
			return err
		}
		*text.html = rendered.HTML
	}
	if next.LogoID != old.LogoID && next.LogoID != 0 {
		if _, err := s.of.Media.Attachable(ctx, v.ID, next.LogoID, "logo_id", media.Image); err != nil {
			return err
		}
	}
	return s.act(ctx, v, entry{Action: SetOptions, Detail: next.Name + ", " + next.SignUp},
		func(tx *db.Tx, _ *entry) error {
			if err := s.of.Policy.Set(ctx, tx, next); err != nil {
				return err
			}
			switch next.LogoID {
			case old.LogoID:
				return nil
			case 0:
				return s.of.Media.Release(ctx, tx, logoHolder)
			}
			return s.of.Media.Use(ctx, tx, v.ID, logoHolder, []id.ID{next.LogoID}, media.Site)
		})
}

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

// Rules lists the filter's rules.
func (s *Service) Rules(ctx context.Context, v access.Viewer) ([]filter.Rule, error) {
	if err := v.RequireStaff(); err != nil {
		return nil, err
	}
	return s.of.Filter.Rules(ctx)
}

// PutRule adds a rule, for what is written from now on.
func (s *Service) PutRule(ctx context.Context, v access.Viewer, rule filter.Rule) (filter.Rule, error) {
	if err := v.RequireStaff(); err != nil {
		return rule, err
	}
	rule, err := s.of.Filter.Clean(ctx, rule)
	if err != nil {
		return rule, err
	}
	err = s.act(ctx, v, entry{Action: PutRule, Detail: rule.Kind + " " + rule.Pattern},
		func(tx *db.Tx, _ *entry) (err error) {
			rule.ID, err = s.of.Filter.Put(ctx, tx, rule)
			return err
		})
	return rule, err
}

// DeleteRule removes a rule.
func (s *Service) DeleteRule(ctx context.Context, v access.Viewer, rule id.ID) error {
	if err := v.RequireStaff(); err != nil {
		return err
	}
	return s.act(ctx, v, entry{Action: DeleteRule}, func(tx *db.Tx, e *entry) error {
		was, err := s.of.Filter.Delete(ctx, tx, rule)
		e.Detail = was.Kind + " " + was.Pattern
		return err
	})
}
