// Package sitepage owns the pages that admins write for the site itself, such as Contact or Privacy. They have no
// author, date or comments, and are in no feed.
package sitepage

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/sitepage/internal/store"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
)

// Page is one of the site's own pages.
type Page struct {
	ID          id.ID
	Slug, Title string
	UpdatedAt   time.Time

	// A list leaves these out.
	Body, HTML, Excerpt string
	Version             int64
}

// Path is the page's address.
func (p *Page) Path() string { return site.Page(p.Slug) }

// Service is the feature of the site's own pages.
type Service struct {
	db     *db.DB
	policy *policy.Service
	staff  *moderation.Service
	media  *media.Service
	posts  *post.Service
}

// New returns the service.
func New(
	d feature.Deps, options *policy.Service, staff *moderation.Service, uploads *media.Service, posts *post.Service,
) *Service {
	return &Service{db: d.DB, policy: options, staff: staff, media: uploads, posts: posts}
}

// List returns all pages, without their texts.
func (s *Service) List(ctx context.Context) ([]*Page, error) {
	rows, err := store.New(s.db).Titles(ctx)
	if err != nil {
		return nil, fmt.Errorf("list the site's pages: %w", err)
	}
	pages := make([]*Page, len(rows))
	for i, row := range rows {
		pages[i] = &Page{ID: row.ID, Slug: row.Slug, Title: row.Title, UpdatedAt: db.Time(row.UpdatedAt)}
	}
	return pages, nil
}

// Find returns the page with a slug.
func (s *Service) Find(ctx context.Context, v access.Viewer, slug string) (*Page, error) {
	if text.Check("slug", slug, maxSlugBytes) != nil {
		return nil, fault.ErrNotFound
	}
	row, err := store.New(s.db).BySlug(ctx, slug)
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	return s.present(ctx, v, row)
}

// Get returns the page with an id.
func (s *Service) Get(ctx context.Context, v access.Viewer, page id.ID) (*Page, error) {
	row, err := store.New(s.db).ByID(ctx, page)
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	return s.present(ctx, v, row)
}

// present leaves the notes in a page's source to admins.
func (s *Service) present(ctx context.Context, v access.Viewer, row store.SitePage) (p *Page, err error) {
	if err := budget.Expect(ctx, len(row.Body)+len(row.HTML)); err != nil {
		return nil, err
	}
	p = &Page{
		ID: row.ID, Slug: row.Slug, Title: row.Title, UpdatedAt: db.Time(row.UpdatedAt), Body: row.Body,
		Excerpt: row.Excerpt, Version: row.Version,
	}
	p.HTML, err = s.media.ExpandOnSite(ctx, row.HTML)
	if err != nil || v.Role == access.Admin {
		return p, err
	}
	p.Body, err = s.posts.WithoutNotes(ctx, p.Body)
	return p, err
}
