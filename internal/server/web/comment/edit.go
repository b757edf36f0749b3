package comment

import (
	"errors"
	"net/http"
	"net/url"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/comment"
	"plaza/internal/server/web/ui"
)

func (a Area) showEdit(r *ui.Request) error {
	c, _, err := a.Comments.Own(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	form := ui.Form{Values: url.Values{"body": {c.Body}, "version": {ui.Number(c.Version)}}}
	if c.PictureID != 0 {
		form.Set("picture_id", c.PictureID.String())
	}
	return r.Render(editPage(r.View(), c.ID, form, nil))
}

func (a Area) edit(r *ui.Request) error {
	picture, err := id.ParseOptional("picture_id", r.Form.Get("picture_id"))
	if err != nil {
		return a.refuseEdit(r, err)
	}
	c, err := a.Comments.Edit(r.Ctx, r.Viewer, r.ID(), comment.Change{
		Body: new(r.Form.Get("body")), Picture: &picture, Version: new(r.Int("version")),
	})
	if err != nil {
		return a.refuseEdit(r, err)
	}
	if !r.WantsJSON() {
		return r.Redirect(r.WithKey(site.Comment(c.ID)), "saved")
	}
	p, err := a.Posts.Peek(r.Ctx, r.Viewer, c.Post)
	if err != nil {
		return err
	}
	html, err := r.Fragment(commentBody(r.View(), p, &branch{Comment: c}))
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, writtenReply{HTML: html, Count: p.Counts.Comments})
}

// refuseEdit keeps what was typed. If the comment was changed elsewhere it shows that, and the next save wins.
func (a Area) refuseEdit(r *ui.Request, refusal error) (err error) {
	form := r.NewForm(refusal)
	var current *comment.Comment
	if errors.Is(refusal, fault.ErrStale) && !r.WantsJSON() {
		current, _, err = a.Comments.Own(r.Ctx, r.Viewer, r.ID())
		if err != nil {
			return err
		}
		form.Set("version", ui.Number(current.Version))
	}
	return r.RenderForm(form, editPage(r.View(), r.ID(), form, current))
}

func refuseLongEdit(r *ui.Request, err error) error {
	form := r.NewForm(err)
	return r.RenderForm(form, editPage(r.View(), r.ID(), form, nil))
}

func (a Area) pin(r *ui.Request) error {
	c, p, err := a.Comments.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	if err := a.Comments.SetPinned(r.Ctx, r.Viewer, c.ID, r.On()); err != nil {
		return err
	}
	return r.Redirect(p.Path("#comments"), "saved")
}

func (a Area) accept(r *ui.Request) error {
	c, p, err := a.Comments.Get(r.Ctx, r.Viewer, r.ID())
	if err != nil {
		return err
	}
	set := a.Comments.Unaccept
	if r.On() {
		set = a.Comments.Accept
	}
	if err := set(r.Ctx, r.Viewer, p.ID, c.ID); err != nil {
		return err
	}
	return r.Redirect(p.Path("#comments"), "saved")
}
