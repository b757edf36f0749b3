package admin

import (
	"cmp"
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media"
	"plaza/internal/feature/policy"
	"plaza/internal/infra/db"
)

// logoHolder holds the site's logo. No row has so small an id.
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
			switch err := s.of.Policy.Set(ctx, tx, next); {
			case err != nil || next.LogoID == old.LogoID:
				return err
			case next.LogoID == 0:
				return s.of.Media.Release(ctx, tx, logoHolder)
			}
			return s.of.Media.Use(ctx, tx, v.ID, logoHolder, []id.ID{next.LogoID}, media.Site)
		})
}
