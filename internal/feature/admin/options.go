package admin

import (
	"cmp"
	"context"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

var (
	errCDN = fault.New(fault.Conflict, "cdn_in_use",
		"A CDN cannot tell who is signed in. The operator must unset PLAZA_ASSET_URL first.").On("members_only")
	// ErrUnknownAuthor refuses an author of a publication who is no member.
	ErrUnknownAuthor = fault.New(fault.Invalid, "unknown_publication_author",
		"No member is called {name}.").On("authors")
	errNotFeaturable = fault.New(fault.Invalid, "not_featurable", "Only a public or paid post can be featured.").
				On("featured_ids")
)

// Options returns the site's options. Only admins get the notes in their texts, and what has gone from the front page.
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
	public.Featured, err = s.listedOf(ctx, public.Featured)
	if err != nil {
		return nil, err
	}
	authors, err := s.of.Accounts.Members(ctx, public.Authors)
	authors = slices.DeleteFunc(authors, func(m *account.Member) bool { return m == nil })
	public.Authors = id.Map(authors, func(m *account.Member) id.ID { return m.ID })
	return &public, err
}

// listedOf keeps those of some posts that visitors can find.
func (s *Service) listedOf(ctx context.Context, posts []id.ID) (listed []id.ID, err error) {
	err = s.of.Posts.EachVisible(ctx, access.Viewer{}, posts, access.ByList, func(_ int, p post.Post) {
		listed = append(listed, p.ID)
	})
	return listed, err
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
	if next.IsPublication() && len(next.Authors) == 0 {
		next.Authors = []id.ID{v.ID}
	}
	if err := s.checkFront(ctx, old, &next); err != nil {
		return err
	}
	if err := next.Clean(); err != nil {
		return err
	}
	if err := s.checkAccess(ctx, old.Site, next.Site); err != nil {
		return err
	}
	if err := s.renderTexts(ctx, &next); err != nil {
		return err
	}
	pictures := changedPictures(old, &next)
	for _, p := range pictures {
		if p.upload == 0 {
			continue
		}
		if _, err := s.of.Media.Attachable(ctx, v.ID, p.upload, p.field, media.Image); err != nil {
			return err
		}
	}
	return s.act(ctx, v, entry{Action: SetOptions, Detail: next.Name + ", " + next.SignUp},
		func(tx *db.Tx, _ *entry) error {
			if err := s.of.Policy.Set(ctx, tx, next); err != nil {
				return err
			}
			return s.usePictures(ctx, tx, v.ID, pictures)
		})
}

// SetFeatured puts a post first on a publication's front page, where the last one makes room for it, or takes it off.
func (s *Service) SetFeatured(ctx context.Context, v access.Viewer, post id.ID, on bool) error {
	old, err := s.of.Policy.Options(ctx)
	if err != nil {
		return err
	}
	featured, err := s.listedOf(ctx, old.Featured)
	if err != nil {
		return err
	}
	featured = slices.DeleteFunc(featured, func(each id.ID) bool { return each == post })
	if on {
		featured = slices.Insert(featured[:min(len(featured), policy.MaxFeatured-1)], 0, post)
	}
	return s.SetOptions(ctx, v, old.Version, func(o *policy.Options) { o.Featured = featured })
}

func (s *Service) checkAccess(ctx context.Context, old, next access.Site) error {
	if next.MembersOnly && s.of.Media.HasCDN() {
		return errCDN
	}
	if old.Has(access.Drops) && !next.Has(access.Drops) {
		return s.of.Drops.RequireSettled(ctx)
	}
	return nil
}

// checkFront refuses a new author or featured post that visitors could not see. One that has gone since it was chosen
// is skipped when the page is shown.
func (s *Service) checkFront(ctx context.Context, old, next *policy.Options) error {
	authors, err := s.of.Accounts.Members(ctx, next.Authors)
	if err != nil {
		return err
	}
	for i, author := range next.Authors {
		if authors[i] == nil && !slices.Contains(old.Authors, author) {
			return ErrUnknownAuthor.With("name", author)
		}
	}
	listed, err := s.listedOf(ctx, next.Featured)
	if err != nil {
		return err
	}
	for _, post := range next.Featured {
		if !slices.Contains(listed, post) && !slices.Contains(old.Featured, post) {
			return errNotFeaturable
		}
	}
	return nil
}

func (s *Service) renderTexts(ctx context.Context, o *policy.Options) error {
	for _, text := range []struct {
		field, markdown string
		html            *string
	}{
		{"about", o.About, &o.HTML.About}, {"rules", o.Rules, &o.HTML.Rules}, {"footer", o.Footer, &o.HTML.Footer},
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
	return nil
}

// picture is one of the site's own. Its holder is the id under which it is kept in use: no row has so small an id.
type picture struct {
	holder, upload id.ID
	field          string
}

func picturesOf(o *policy.Options) []picture {
	return []picture{{1, o.LogoID, "logo_id"}, {2, o.IconID, "icon_id"}, {3, o.ImageID, "image_id"}}
}

func changedPictures(old, next *policy.Options) []picture {
	return slices.DeleteFunc(picturesOf(next), func(p picture) bool { return slices.Contains(picturesOf(old), p) })
}

func (s *Service) usePictures(ctx context.Context, tx *db.Tx, admin id.ID, pictures []picture) error {
	for _, p := range pictures {
		var uploads []id.ID
		if p.upload != 0 {
			uploads = []id.ID{p.upload}
		}
		if err := s.of.Media.UseOnSite(ctx, tx, admin, p.holder, uploads); err != nil {
			return err
		}
	}
	return nil
}
