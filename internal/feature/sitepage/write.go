package sitepage

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/sitepage/internal/store"
	"plaza/internal/infra/db"
)

// The limits on pages. Lengths are in characters, and that of the text is policy.MaxPage.
const (
	MaxPages = 200
	MaxTitle = 200
	MaxSlug  = 80

	maxSlugBytes = 4 * MaxSlug
)

// What admins do here, as the staff's log names it.
const (
	putAction    = "put_page"
	deleteAction = "delete_page"
)

var (
	errSlugTaken = fault.New(fault.Conflict, "page_slug_taken", "Another page has this address.").On("slug")
	errManyPages = fault.New(fault.Conflict, "too_many_pages", "A site may have at most {max} pages.").
			With("max", MaxPages)
)

// Draft is a page as an admin has typed it.
type Draft struct {
	Title, Body string
	Slug        string // made from the title if it is empty
	Version     int64  // that the admin started from; 0 replaces any
	AddToMenu   bool
}

// Add stores a new page.
func (s *Service) Add(ctx context.Context, v access.Viewer, d Draft) (*Page, error) {
	return s.save(ctx, v, 0, d)
}

// Replace changes a page. Links to it in the menu follow a change of its slug.
func (s *Service) Replace(ctx context.Context, v access.Viewer, page id.ID, d Draft) (*Page, error) {
	if _, err := store.New(s.db).ByID(ctx, page); err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	return s.save(ctx, v, page, d)
}

func (s *Service) save(ctx context.Context, v access.Viewer, page id.ID, d Draft) (*Page, error) {
	if err := v.RequireAdmin(); err != nil {
		return nil, err
	}
	row, err := s.compose(ctx, d)
	if err != nil {
		return nil, err
	}
	pictures, err := s.media.SitePictures(ctx, v.ID, "body", row.HTML)
	if err != nil {
		return nil, err
	}
	entry := moderation.Entry{Action: putAction, Detail: row.Slug}
	err = s.staff.Act(ctx, v, entry, func(tx *db.Tx, _ *moderation.Entry) error {
		options, err := policy.Lock(ctx, tx) // which makes changes to pages take turns too
		if err != nil {
			return err
		}
		old, err := replaced(ctx, tx, page, row.Slug, d.Version)
		if err != nil {
			return err
		}
		row.ID, row.Version, row.UpdatedAt = old.ID, old.Version+1, tx.Now()
		if err := store.New(tx).Put(ctx, row); err != nil {
			return fmt.Errorf("store a page: %w", err)
		}
		if err := s.media.UseOnSite(ctx, tx, v.ID, row.ID, pictures); err != nil {
			return err
		}
		return s.setMenu(ctx, tx, options, menuWith(options.Menu, old.Slug, row, d.AddToMenu))
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, v, row.ID)
}

func (s *Service) compose(ctx context.Context, d Draft) (row store.PutParams, err error) {
	row.Title, err = text.Line("title", d.Title, MaxTitle)
	if row.Title == "" {
		return row, text.ErrBlank.On("title").Unless(err)
	}
	typed, err := text.Line("slug", d.Slug, MaxSlug)
	if err != nil {
		return row, err
	}
	row.Slug = cmp.Or(text.Slug(typed, maxSlugBytes), text.Slug(row.Title, MaxSlug))
	if row.Slug == "" {
		return row, text.ErrBlank.On("slug")
	}
	row.Body, err = text.Block("body", d.Body, policy.MaxPage)
	if err != nil {
		return row, err
	}
	rendered, err := s.posts.RenderPage(ctx, row.Body)
	row.HTML, row.Excerpt = rendered.HTML, rendered.Excerpt
	return row, err
}

// replaced returns the page that a save takes the place of. For a new page, that has only an id.
func replaced(ctx context.Context, tx *db.Tx, page id.ID, slug string, version int64) (store.SitePage, error) {
	q := store.New(tx)
	all, err := q.Titles(ctx)
	switch {
	case err != nil:
		return store.SitePage{}, fmt.Errorf("list the site's pages: %w", err)
	case slices.ContainsFunc(all, func(other store.TitlesRow) bool { return other.Slug == slug && other.ID != page }):
		return store.SitePage{}, errSlugTaken
	case page == 0 && len(all) >= MaxPages:
		return store.SitePage{}, errManyPages
	case page == 0:
		return store.SitePage{ID: tx.NewID()}, nil
	}
	old, err := q.ByID(ctx, page)
	if err != nil {
		return old, db.OrAbsent(err, fault.ErrNotFound)
	}
	if version != 0 && version != old.Version {
		return old, fault.ErrStale
	}
	return old, nil
}

func menuWith(menu []policy.MenuItem, oldSlug string, page store.PutParams, add bool) []policy.MenuItem {
	menu = slices.Clone(menu)
	for i, item := range menu {
		if oldSlug != "" && item.URL == site.Page(oldSlug) {
			menu[i].URL = site.Page(page.Slug)
		}
	}
	if add && !slices.ContainsFunc(menu, leadsTo(page.Slug)) {
		label := text.Excerpt(page.Title, policy.MaxMenuLabel)
		menu = append(menu, policy.MenuItem{Label: label, URL: site.Page(page.Slug)})
	}
	return menu
}

func leadsTo(slug string) func(policy.MenuItem) bool {
	return func(item policy.MenuItem) bool { return item.URL == site.Page(slug) }
}

func (s *Service) setMenu(ctx context.Context, tx *db.Tx, options *policy.Options, menu []policy.MenuItem) error {
	if slices.Equal(menu, options.Menu) {
		return nil
	}
	if len(menu) > policy.MaxMenu {
		return policy.ErrMenuFull
	}
	options.Menu = menu
	return s.policy.Set(ctx, tx, *options)
}

// Delete removes a page, and the menu's links to it.
func (s *Service) Delete(ctx context.Context, v access.Viewer, page id.ID) error {
	if err := v.RequireAdmin(); err != nil {
		return err
	}
	return s.staff.Act(ctx, v, moderation.Entry{Action: deleteAction}, func(tx *db.Tx, e *moderation.Entry) error {
		options, err := policy.Lock(ctx, tx)
		if err != nil {
			return err
		}
		e.Detail, err = store.New(tx).Delete(ctx, page)
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		if err := s.media.Release(ctx, tx, page); err != nil {
			return err
		}
		return s.setMenu(ctx, tx, options, slices.DeleteFunc(slices.Clone(options.Menu), leadsTo(e.Detail)))
	})
}
