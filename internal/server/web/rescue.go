package web

import (
	"net/url"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/feature/moderation"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// rescueRoutes let an admin help a member who is locked out.
func (w *web) rescueRoutes() {
	w.handle("GET /admin/members/{name}/rescue", server.Admins, func(v *visit) error { return v.rescuePage("", nil) })
	w.handle("POST /admin/members/{name}/rescue", server.Admins, (*visit).rescue)
	w.handle("GET /reset", server.Anyone, func(v *visit) error { return v.resetLinkPage(v.query("token"), nil) })
	w.handle("POST /reset", server.Anyone, (*visit).resetByLink)
}

func (v *visit) rescuePage(link string, refusal error) error {
	member, err := v.Moderation.Member(v.ctx, v.viewer, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	own, err := v.Accounts.Security(v.ctx, v.viewer)
	if err != nil {
		return err
	}
	return v.showAdmin(refusal, url.Values{}, func(f *view.Frame, form view.Form) templ.Component {
		return view.Rescue(f, member, link, own.HasPassword, form)
	})
}

func (v *visit) rescue() error {
	member, err := v.Moderation.Member(v.ctx, v.viewer, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	if v.form.Get("id") != member.ID.String() { // the name has passed to someone else
		return fault.ErrStale
	}
	step := moderation.Rescue{Username: member.Username, Action: v.form.Get("action"), Address: v.form.Get("address")}
	path, err := v.Moderation.Rescue(v.ctx, v.viewer, v.form.Get("password"), step)
	switch {
	case err != nil:
		return v.rescuePage("", err)
	case path != "":
		return v.rescuePage(v.BaseURL+path, nil)
	}
	return v.goTo(view.MemberURL(member.Member), "done")
}

func (v *visit) resetLinkPage(token string, refusal error) error {
	username, err := v.Accounts.CheckResetLink(v.ctx, token)
	if err != nil {
		return err
	}
	return v.showForm(refusal, func(f *view.Frame, form view.Form) templ.Component {
		return view.ResetByLink(f, username, token, form)
	})
}

func (v *visit) resetByLink() error {
	username, err := v.Accounts.ResetByLink(v.ctx, v.client(), v.form.Get("token"), v.form.Get("password"))
	if err != nil {
		return v.resetLinkPage(v.form.Get("token"), err)
	}
	return v.goTo(signInAs(username), "reset")
}
