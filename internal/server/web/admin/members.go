package admin

import (
	"net/url"
	"strings"
	"time"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/feature/admin"
	"plaza/internal/server/web/ui"
)

// maxSanctionHours keeps a typed length within what a Duration holds.
const maxSanctionHours = 100 * 365 * 24

func (a Area) members(r *ui.Request) error {
	words := strings.TrimPrefix(strings.TrimSpace(r.Query("q")), "@")
	list, err := a.Admin.Members(r.Ctx, r.Viewer, r.Query("only"), words, r.Paging())
	if err != nil {
		return err
	}
	form := r.FormOr(nil, r.HTTP.URL.Query())
	return a.Render(r, form, membersPage(r.View(), form, ui.Paged(r, list)))
}

type memberTemplate func(*ui.View, *account.Profile, ui.Form) templ.Component

func (a Area) showMember(r *ui.Request, content memberTemplate, refusal error) error {
	member, err := a.Moderation.Member(r.Ctx, r.Viewer, r.PathValue("name"))
	if err != nil {
		return err
	}
	values := url.Values{"next": {ui.LocalURL(r.Query("next"), "")}}
	form := r.FormOr(refusal, values)
	return a.Render(r, form, content(r.View(), member, form))
}

// onMember handles a form about a member, unless their name has passed to someone
// else while its page was open.
func (a Area) onMember(content memberTemplate, do func(r *ui.Request, name string) error) ui.Handler {
	return func(r *ui.Request) error {
		member, err := a.Moderation.Member(r.Ctx, r.Viewer, r.PathValue("name"))
		if err != nil || r.Form.Get("id") != member.ID.String() {
			return fault.ErrStale.Unless(err)
		}
		if err := do(r, member.Username); err != nil {
			return a.showMember(r, content, err)
		}
		return r.Redirect(r.Next(ui.AdminMemberURL(member.Member)), "done")
	}
}

func (a Area) sanction(r *ui.Request, name string) error {
	sanction, hours := access.Sanction{Reason: r.Form.Get("reason")}, r.Int("hours")
	if hours > 0 {
		sanction.Until = r.Now().Add(time.Duration(hours) * time.Hour)
	}
	if err := fault.Within("hours", hours, 0, maxSanctionHours); err != nil {
		return err
	}
	return a.Moderation.Sanction(r.Ctx, r.Viewer, name, r.Form.Get("action"), sanction)
}

func (a Area) invitations(r *ui.Request, refusal error) error {
	all, err := a.Admin.Invitations(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	form := r.FormOr(refusal, url.Values{"uses": {"1"}, "days": {"7"}})
	return a.Render(r, form, invitationsPage(r.View(), all, form))
}

func (a Area) showRecovery(r *ui.Request, link string, refusal error) error {
	member, err := a.Moderation.Member(r.Ctx, r.Viewer, r.PathValue("name"))
	if err != nil {
		return err
	}
	own, err := a.Accounts.Security(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	form := r.FormOr(refusal, url.Values{})
	return a.Render(r, form, recoveryPage(r.View(), member, link, own.HasPassword, form))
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
