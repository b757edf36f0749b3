package post

import (
	"plaza/internal/core/access"
	"plaza/internal/core/site"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
	"plaza/internal/server/web/ui"
)

func (a Area) react(kind reaction.Kind) ui.Handler {
	return func(r *ui.Request) error {
		result, err := a.Reactions.Set(r.Ctx, r.Viewer, r.ID(), kind, r.On())
		if err != nil {
			return err
		}
		count := result.Counts.Likes
		if kind == reaction.Bookmark {
			count = result.Counts.Bookmarks
		}
		back := r.Referer(r.WithKey(site.Post(r.ID()))) + "#p" + r.ID().String()
		return r.Done(back, ui.ToggleReply{Count: count})
	}
}

func (a Area) pin(r *ui.Request) error {
	if err := a.Posts.SetPinned(r.Ctx, r.Viewer, r.ID(), r.On()); err != nil {
		return err
	}
	return r.Redirect(r.WithKey(site.Post(r.ID())), "saved")
}

func (a Area) closeComments(r *ui.Request) error {
	p, err := a.Posts.Edit(r.Ctx, r.Viewer, r.ID(), post.Change{CommentsClosed: new(r.On())})
	if err != nil {
		return err
	}
	return r.Redirect(p.Path(""), "saved")
}

func (a Area) resetKey(r *ui.Request) error {
	p, err := a.Posts.ResetKey(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	return r.Redirect(p.Path(""), "key_reset")
}

func (a Area) confirmDelete(r *ui.Request) error {
	p, err := a.Posts.Own(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	v := r.View()
	return r.Render(ui.ConfirmPage(v, ui.Confirmation{
		Action: site.Post(p.ID) + "/delete", Back: p.Path(""), Symbol: "trash", Title: v.T("post.delete_title"),
		Lead: v.T("post.delete_lead", v.TitleOf(p)), Yes: v.T("post.delete"), No: v.T("post.keep"),
	}))
}

func (a Area) deletePost(r *ui.Request) error {
	p, err := a.Posts.Own(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	if err := a.Posts.Delete(r.Ctx, r.Viewer, p.ID); err != nil {
		return err
	}
	if p.State != access.Published {
		return r.Redirect("/me/drafts", "deleted")
	}
	return r.Redirect(site.Profile(p.By.Username), "deleted")
}
