package forum

import (
	"context"
	"errors"
	"net/url"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/server/web/ui"
)

func setTopic(set func(context.Context, access.Viewer, id.ID, bool) error) ui.Handler {
	return func(r *ui.Request) error {
		if err := set(r.Ctx, r.Viewer, r.ID(), r.On()); err != nil {
			return err
		}
		return r.Redirect(r.WithKey(site.Post(r.ID())), "saved")
	}
}

func (a Area) showMove(r *ui.Request, refusal error) error {
	p, err := a.Posts.Peek(r.Ctx, r.Viewer.Reporting(), r.ID())
	if err != nil {
		return err
	}
	section, err := a.Posts.Section(r.Ctx, p.Section)
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	form := r.NewForm(refusal)
	if refusal == nil {
		form.Values = url.Values{"section": {p.Section}}
	}
	return r.RenderForm(form, movePage(r.View(), p, section.Tier != 0, form))
}

func (a Area) move(r *ui.Request) error {
	if err := a.Forum.Move(r.Ctx, r.Viewer, r.ID(), r.Form.Get("section")); err != nil {
		return a.showMove(r, err)
	}
	return r.Redirect(r.WithKey(site.Post(r.ID())), "saved")
}
