package browse

import (
	"fmt"
	"slices"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/feature/tier"
	"plaza/internal/server/web/ui"
)

// front is one tab of a publication's front page.
type front struct {
	authors   []*social.Person
	subscribe templ.Component
	hasTiers  bool // of the first author
	featured  []*post.Post
	posts     ui.List[*post.Post]
}

func onPublication(handler ui.Handler) ui.Handler {
	return func(r *ui.Request) error {
		if !r.Site().IsPublication() {
			return fault.ErrNotFound
		}
		return handler(r)
	}
}

// loadFront loads what both tabs show.
func (a Area) loadFront(r *ui.Request) (f front, err error) {
	authors, err := a.Social.Visible(r.Ctx, r.Viewer, r.Site().Authors)
	if err != nil {
		return f, fmt.Errorf("load the publication's authors: %w", err)
	}
	f.authors, f.subscribe = withoutNil(authors), templ.NopComponent
	if len(f.authors) == 0 {
		return f, nil
	}
	tiers, err := a.Tiers.By(r.Ctx, f.authors[0].ID)
	if err != nil {
		return f, fmt.Errorf("load the first author's tiers: %w", err)
	}
	f.hasTiers = slices.ContainsFunc(tiers, func(t *tier.Tier) bool { return !t.Closed })
	f.subscribe, err = a.Newsletters.Box(r, f.authors[0])
	return f, err
}

// frontPage leads with the featured posts or, without any, with the first of the authors' own.
func (a Area) frontPage(r *ui.Request) error {
	f, err := a.loadFront(r)
	if err != nil {
		return err
	}
	if len(f.authors) == 0 { // they have all left or been banned, and the site's other posts are better than none
		return ui.ListPage(a.front, latestPage)(r)
	}
	featured, err := a.Posts.LoadMatching(r.Ctx, r.Viewer, r.Site().Featured, post.Filter{})
	if err != nil {
		return fmt.Errorf("load the featured posts: %w", err)
	}
	featured = withoutNil(featured)
	shown := id.Map(featured, func(p *post.Post) id.ID { return p.ID })
	list, err := a.Posts.ByAny(r.Ctx, r.Viewer, r.Site().Authors, shown, r.Paging())
	if err != nil {
		return fmt.Errorf("list the publication's posts: %w", err)
	}
	if r.Query("cursor") == "" {
		f.featured = featured
		if len(featured) == 0 && len(list.Items) > 0 {
			f.featured, list.Items = list.Items[:1], list.Items[1:]
		}
	}
	f.posts = ui.Paged(r, list)
	return r.Render(frontPage(r.View(), f))
}

func (a Area) communityTab(r *ui.Request) error {
	f, err := a.loadFront(r)
	if err != nil {
		return err
	}
	list, err := a.Feeds.FrontWithout(r.Ctx, r.Viewer, post.Filter{}, r.Site().Authors, r.Paging())
	if err != nil {
		return fmt.Errorf("list the members' posts: %w", err)
	}
	f.posts = ui.Paged(r, list)
	return r.Render(communityPage(r.View(), f))
}

func withoutNil[T any](all []*T) []*T {
	return slices.DeleteFunc(all, func(each *T) bool { return each == nil })
}
