package admin

import (
	"net/url"

	"plaza/internal/server/web/ui"
)

func (a Area) invitations(r *ui.Request, refusal error) error {
	all, err := a.Admin.Invitations(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	form := newForm(r, refusal, url.Values{"uses": {"1"}, "days": {"7"}})
	return a.render(r, form, invitationsPage(r.View(), all, form))
}
