package admin

import (
	"net/url"

	"plaza/internal/core/fault"
	"plaza/internal/feature/admin"
	"plaza/internal/server/web/ui"
)

func (a Area) showRecovery(r *ui.Request, link string, refusal error) error {
	member, err := a.Moderation.Member(r.Ctx, r.Viewer, r.PathValue("name"))
	if err != nil {
		return err
	}
	own, err := a.Accounts.Security(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	form := newForm(r, refusal, url.Values{})
	return a.render(r, form, recoveryPage(r.View(), member, link, own.HasPassword, form))
}

func (a Area) recoverAccount(r *ui.Request) error {
	member, err := a.Moderation.Member(r.Ctx, r.Viewer, r.PathValue("name"))
	if err != nil {
		return err
	}
	if r.Form.Get("id") != member.ID.String() { // the name has passed to someone else
		return fault.ErrStale
	}
	step := admin.Recovery{Username: member.Username, Action: r.Form.Get("action"), Address: r.Form.Get("address")}
	path, err := a.Admin.RecoverAccount(r.Ctx, r.Viewer, r.Form.Get("password"), step)
	switch {
	case err != nil:
		return a.showRecovery(r, "", err)
	case path != "":
		return a.showRecovery(r, r.BaseURL+path, nil)
	}
	return r.Redirect(ui.AdminMemberURL(member.Member), "done")
}
