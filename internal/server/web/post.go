package web

import (
	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/site"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

func (w *web) postRoutes() {
	w.handle("GET /p/{id}", server.Anyone, (*visit).post)
	w.handle("POST /p/{id}/like", server.Members, react(reaction.Like))
	w.handle("POST /p/{id}/bookmark", server.Members, react(reaction.Bookmark))
	w.handle("POST /p/{id}/pin", server.Members, (*visit).pin)
	w.handle("POST /p/{id}/close-comments", server.Members, (*visit).closeComments)
	w.handle("POST /p/{id}/reset-key", server.Members, (*visit).resetKey)
	w.handle("GET /p/{id}/delete", server.Members, (*visit).confirmDelete)
	w.handle("POST /p/{id}/delete", server.Members, (*visit).deletePost)
}

func (v *visit) post() error {
	p, err := v.Posts.Get(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	v.Feeds.Opened(v.viewer, p)
	newest := v.query("sort") == "new"
	comments, err := v.discussion(comment.Thread{Post: p.ID, NewestFirst: newest})
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component { return view.Post(f, p, comments, newest) })
}

func react(kind reaction.Kind) func(*visit) error {
	return func(v *visit) error {
		result, err := v.Reactions.Set(v.ctx, v.viewer, v.id(), kind, v.on())
		if err != nil {
			return err
		}
		count := result.Counts.Likes
		if kind == reaction.Bookmark {
			count = result.Counts.Bookmarks
		}
		return v.finish(reply{URL: v.back(v.keyed(site.Post(v.id()))) + "#p" + v.id().String(), Count: &count})
	}
}

func (v *visit) pin() error {
	if err := v.Posts.SetPinned(v.ctx, v.viewer, v.id(), v.on()); err != nil {
		return err
	}
	return v.goTo(v.keyed(site.Post(v.id())), "saved")
}

func (v *visit) closeComments() error {
	p, err := v.Posts.Edit(v.ctx, v.viewer, v.id(), post.Change{CommentsClosed: new(v.on())})
	if err != nil {
		return err
	}
	return v.goTo(p.Path(""), "saved")
}

func (v *visit) resetKey() error {
	p, err := v.Posts.ResetKey(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	return v.goTo(p.Path(""), "key_reset")
}

// keyed passes on the key of an unlisted post that the request came with.
func (v *visit) keyed(address string) string { return site.WithKey(address, v.viewer.Key) }

func (v *visit) confirmDelete() error {
	p, err := v.Posts.Own(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	return v.show(func(f *view.Frame) templ.Component { return view.ConfirmDelete(f, p) })
}

func (v *visit) deletePost() error {
	p, err := v.Posts.Own(v.ctx, v.viewer, v.id())
	if err != nil {
		return err
	}
	if err := v.Posts.Delete(v.ctx, v.viewer, p.ID); err != nil {
		return err
	}
	if p.State != access.Published {
		return v.goTo("/me/drafts", "deleted")
	}
	return v.goTo(site.Profile(p.By.Username), "deleted")
}
