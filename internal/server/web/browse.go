package web

import (
	"slices"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/page"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) browseRoutes() {
	w.handle("GET /latest", server.Anyone, (*visit).latest)
	w.handle("GET /sections/{slug}", server.Anyone, (*visit).section)
	w.handle("GET /tags/{name...}", server.Anyone, (*visit).tag)
	w.handle("GET /following", server.Members, func(v *visit) error {
		return v.showPosts(view.Following)(v.Feeds.Following(v.ctx, v.viewer, v.paging()))
	})
	w.handle("GET /me/bookmarks", server.Members, func(v *visit) error {
		return v.showPosts(view.Bookmarks)(v.Reactions.Mine(v.ctx, v.viewer, reaction.Bookmark, v.paging()))
	})
	w.handle("GET /me/likes", server.Members, func(v *visit) error {
		return v.showPosts(view.Likes)(v.Reactions.Mine(v.ctx, v.viewer, reaction.Like, v.paging()))
	})
	w.handle("GET /me/drafts", server.Members, func(v *visit) error {
		return v.showPosts(view.Drafts)(v.Posts.Drafts(v.ctx, v.viewer, v.paging()))
	})
}

// showPosts returns a function that shows a service's page of posts, or its error.
func (v *visit) showPosts(content func(*view.Frame, view.Posts) templ.Component) func(page.List[*post.Post], error) error {
	return func(list page.List[*post.Post], err error) error {
		if err != nil {
			return err
		}
		return v.show(func(f *view.Frame) templ.Component {
			return content(f, view.Posts{Items: list.Items, More: v.nextPage(list.Next)})
		})
	}
}

func (v *visit) latest() error {
	return v.showPosts(view.Latest)(v.Posts.Latest(v.ctx, v.viewer, post.Filter{}, v.paging()))
}

func (v *visit) section() error {
	slug := v.r.PathValue("slug")
	sections, err := v.Posts.Sections(v.ctx)
	if !slices.ContainsFunc(sections, func(s post.Section) bool { return s.Slug == slug }) {
		return fault.ErrNotFound.Unless(err)
	}
	return v.showPosts(func(f *view.Frame, posts view.Posts) templ.Component {
		return view.Section(f, slug, posts)
	})(v.Posts.Latest(v.ctx, v.viewer, post.Filter{Section: slug}, v.paging()))
}

func (v *visit) tag() error {
	name := v.r.PathValue("name")
	if post.TagKey(name) == "" {
		return fault.ErrNotFound
	}
	return v.showPosts(func(f *view.Frame, posts view.Posts) templ.Component {
		return view.Tag(f, name, posts)
	})(v.Posts.Latest(v.ctx, v.viewer, post.Filter{Tag: name}, v.paging()))
}
