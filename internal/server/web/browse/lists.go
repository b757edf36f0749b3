package browse

import (
	"fmt"
	"slices"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/page"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// showPosts returns a function that shows a service's page of posts, or its error.
func showPosts(
	r *ui.Request, content func(*ui.View, ui.List[*post.Post]) templ.Component,
) func(page.List[*post.Post], error) error {
	return func(list page.List[*post.Post], err error) error {
		if err != nil {
			return err
		}
		return r.Render(content(r.View(), ui.Paged(r, list)))
	}
}

func (a Area) latest(r *ui.Request) error {
	return showPosts(r, latestPage)(a.Posts.Latest(r.Ctx, r.Viewer, post.Filter{}, r.Paging()))
}

func (a Area) section(r *ui.Request) error {
	slug := r.PathValue("slug")
	sections, err := a.Posts.Sections(r.Ctx)
	if err != nil {
		return fmt.Errorf("load the sections: %w", err)
	}
	if !slices.ContainsFunc(sections, func(s post.Section) bool { return s.Slug == slug }) {
		return fault.ErrNotFound
	}
	list, err := a.Posts.Latest(r.Ctx, r.Viewer, post.Filter{Section: slug}, r.Paging())
	if err != nil {
		return fmt.Errorf("list the section's posts: %w", err)
	}
	return r.Render(sectionPage(r.View(), slug, ui.Paged(r, list)))
}

func (a Area) tag(r *ui.Request) error {
	name := r.PathValue("name")
	if post.TagKey(name) == "" {
		return fault.ErrNotFound
	}
	list, err := a.Posts.Latest(r.Ctx, r.Viewer, post.Filter{Tag: name}, r.Paging())
	if err != nil {
		return fmt.Errorf("list the tag's posts: %w", err)
	}
	return r.Render(tagPage(r.View(), name, ui.Paged(r, list)))
}
