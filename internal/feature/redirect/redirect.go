// Package redirect owns the addresses that a site had before it moved here, and where each leads now.
//
// A redirect is looked up only where the site would answer "not found", so it never hides a page.
package redirect

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/post"
	"plaza/internal/feature/redirect/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
)

// These targets follow their author through a rename.
const (
	ToProfile = "~"
	ToFeed    = "~/feed.atom"
)

// Destination is a post or, without one, a target: a path here, an address on another site, ToProfile or ToFeed.
type Destination struct {
	Post   id.ID
	Target string
}

// Service is the redirect feature.
type Service struct {
	db       *db.DB
	staff    *moderation.Service
	social   *social.Service
	posts    *post.Service
	isRouted func(path string) bool
	baseURL  string
}

// Options describe the site.
type Options struct {
	BaseURL string
	// IsRouted reports whether a path is one of the site's own.
	IsRouted func(path string) bool
}

// New returns the service.
func New(
	d feature.Deps, staff *moderation.Service, people *social.Service, posts *post.Service, opts Options,
) *Service {
	d.Takeout.Register(takeout.Rows("redirects.json", store.New(d.DB).ExportRedirects), "redirects")
	d.Erasure.Register("redirect.erase", func(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
		erased, err := store.New(tx).EraseSome(ctx, member)
		return int(erased), err
	}, "redirects")
	return &Service{
		db: d.DB, staff: staff, social: people, posts: posts, isRouted: opts.IsRouted, baseURL: opts.BaseURL,
	}
}

// Follow returns where an address leads now, or "" if it leads nowhere or to what the viewer may not see.
func (s *Service) Follow(ctx context.Context, v access.Viewer, address *url.URL) (string, error) {
	path := PathOf(address)
	if path == "" {
		return "", nil
	}
	row, err := store.New(s.db).ByPath(ctx, path)
	if above := subpage.ReplaceAllString(path, ""); db.IsAbsent(err) && above != path {
		row, err = store.New(s.db).ByPath(ctx, above)
	}
	if err != nil {
		return "", db.OrAbsent(err, nil)
	}
	return s.locate(ctx, v, row)
}

func (s *Service) locate(ctx context.Context, v access.Viewer, row store.Redirect) (string, error) {
	if row.PostID != 0 {
		p, err := s.posts.Peek(ctx, v, row.PostID)
		if errors.Is(err, fault.ErrNotFound) {
			return "", nil
		}
		if err != nil {
			return "", fmt.Errorf("find a redirect's post: %w", err)
		}
		return p.Path(""), nil
	}
	if row.AuthorID == 0 {
		return row.Target, nil
	}
	authors, err := s.social.Visible(ctx, v, []id.ID{row.AuthorID})
	if err != nil || authors[0] == nil {
		return "", err
	}
	below, isAuthors := strings.CutPrefix(row.Target, ToProfile)
	if isAuthors {
		return site.Profile(authors[0].Username) + below, nil
	}
	return row.Target, nil
}

// Stored is a redirect, whoever may follow it. One that an admin has deleted has no destination.
type Stored struct {
	Destination

	Author             id.ID // whose import made it, or 0 for an admin's
	Published, Deleted bool  // its post is
}

// YieldsTo reports whether an author's import may make the redirect lead elsewhere.
func (r Stored) YieldsTo(author id.ID) bool {
	return r.Author != 0 && r.Deleted || r.Author == author && r.Post != 0 && !r.Published
}

// Find returns the redirect of a path from PathOf.
func (s *Service) Find(ctx context.Context, path string) (r Stored, found bool, err error) {
	row, err := store.New(s.db).Find(ctx, path)
	if err != nil {
		return r, false, db.OrAbsent(err, nil)
	}
	return Stored{Destination{row.PostID, row.Target}, row.AuthorID, row.Published, row.Deleted}, true, nil
}

// Import adds a redirect for a path from PathOf, unless the path has one that works.
func Import(ctx context.Context, tx *db.Tx, author id.ID, path string, to Destination) error {
	err := store.New(tx).Claim(ctx, store.ClaimParams{
		ID: tx.NewID(), Path: path, PostID: to.Post, Target: to.Target, AuthorID: author,
	})
	if err != nil {
		return fmt.Errorf("store a redirect: %w", err)
	}
	return nil
}
