package web

import (
	"net/url"
	"strings"
	"time"

	"plaza/internal/feature/message"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/feature/account"
	"plaza/internal/feature/moderation"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// maxSanctionHours keeps a typed length within what a Duration holds.
const maxSanctionHours = 100 * 365 * 24

func (w *web) rosterRoutes() {
	const member = "/admin/members/{name}"
	w.handle("GET /admin/members", server.Staff, (*visit).roster)
	w.handle("GET "+member, server.Staff, func(v *visit) error { return v.showMember(view.Standing, nil) })
	w.handle("GET "+member+"/clear", server.Staff, func(v *visit) error { return v.showMember(view.ConfirmClear, nil) })
	w.handle("POST "+member+"/clear", server.Staff, onMember(view.ConfirmClear, func(v *visit, name string) error {
		return v.Moderation.Sanction(v.ctx, v.viewer, name, moderation.Clear, access.Sanction{Reason: v.form.Get("reason")})
	}))
	w.handle("POST "+member+"/sanction", server.Staff, onMember(view.Standing, (*visit).sanction))
	w.handle("POST "+member+"/pardon", server.Staff, onMember(view.Standing, func(v *visit, name string) error {
		return v.Moderation.Pardon(v.ctx, v.viewer, name, v.form.Get("action"))
	}))
	w.handle("POST "+member+"/admit", server.Staff, onMember(view.Standing, func(v *visit, name string) error {
		return v.Moderation.Admit(v.ctx, v.viewer, name, v.on())
	}))
	w.handle("POST "+member+"/notice", server.Admins, onMember(view.Standing, func(v *visit, name string) error {
		_, _, err := v.Moderation.SendNotice(v.ctx, v.viewer, name, message.Draft{Body: v.form.Get("body")})
		return err
	}))
	w.handle("POST "+member+"/role", server.Admins, onMember(view.Standing, func(v *visit, name string) error {
		return v.Moderation.SetRole(v.ctx, v.viewer, name, access.Role(v.form.Get("role")))
	}))
}

func (v *visit) roster() error {
	words := strings.TrimPrefix(strings.TrimSpace(v.query("q")), "@")
	list, err := v.Moderation.Members(v.ctx, v.viewer, v.query("only"), words, v.paging())
	if err != nil {
		return err
	}
	return v.showAdmin(nil, v.r.URL.Query(), func(f *view.Frame, form view.Form) templ.Component {
		return view.Roster(f, form, list.Items, v.nextPage(list.Next))
	})
}

type memberPage func(*view.Frame, *account.Profile, view.Form) templ.Component

func (v *visit) showMember(content memberPage, refusal error) error {
	member, err := v.Moderation.Member(v.ctx, v.viewer, v.r.PathValue("name"))
	if err != nil {
		return err
	}
	values := url.Values{"next": {local(v.query("next"), "")}}
	return v.showAdmin(refusal, values, func(f *view.Frame, form view.Form) templ.Component { return content(f, member, form) })
}

// onMember handles a form about a member, unless their name has passed to someone
// else while its page was open.
func onMember(content memberPage, do func(v *visit, name string) error) func(*visit) error {
	return func(v *visit) error {
		member, err := v.Moderation.Member(v.ctx, v.viewer, v.r.PathValue("name"))
		if err != nil || v.form.Get("id") != member.ID.String() {
			return fault.ErrStale.Unless(err)
		}
		if err := do(v, member.Username); err != nil {
			return v.showMember(content, err)
		}
		return v.goTo(v.onward(view.MemberURL(member.Member)), "done")
	}
}

func (v *visit) sanction(name string) error {
	sanction, hours := access.Sanction{Reason: v.form.Get("reason")}, v.count("hours")
	if hours > 0 {
		sanction.Until = v.Now().Add(time.Duration(hours) * time.Hour)
	}
	if err := fault.Within("hours", hours, 0, maxSanctionHours); err != nil {
		return err
	}
	return v.Moderation.Sanction(v.ctx, v.viewer, name, v.form.Get("action"), sanction)
}
