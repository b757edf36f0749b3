// Package admin is the pages for moderating, under /admin. Package siteadmin has the site's settings.
package admin

import (
	"fmt"

	"github.com/a-h/templ"

	"plaza/internal/core/access"
	"plaza/internal/feature/account"
	"plaza/internal/feature/admin"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/message"
	"plaza/internal/feature/moderation"
	"plaza/internal/server"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Accounts   *account.Service
	Admin      *admin.Service
	Moderation *moderation.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /admin", server.Staff, func(r *ui.Request) error { return a.queue(r, false) })
	router.Handle("GET /admin/handled", server.Staff, func(r *ui.Request) error { return a.queue(r, true) })
	router.Handle("GET /admin/content/{id}", server.Staff, func(r *ui.Request) error { return a.showCase(r, 0, nil) })
	router.Handle("GET /admin/reports/{id}", server.Staff, func(r *ui.Request) error {
		return a.showCase(r, r.ID(), nil)
	})
	router.Handle("POST /admin/content/{id}", server.Staff, a.decide)
	router.Handle("GET /admin/log", server.Staff, a.staffLog)
	router.Handle("GET /admin/activity", server.Staff, a.activity)

	// Invitations, and the filter's rules.
	router.Handle("GET /admin/invitations", server.Staff, func(r *ui.Request) error { return a.invitations(r, nil) })
	router.Handle("POST /admin/invitations", server.Staff, func(r *ui.Request) error {
		if _, err := a.Admin.Invite(r.Ctx, r.Viewer, r.Int("uses"), r.Int("days")); err != nil {
			return a.invitations(r, err)
		}
		return r.Redirect("/admin/invitations", "invited")
	})
	router.Handle("POST /admin/invitations/{id}/revoke", server.Staff, func(r *ui.Request) error {
		if err := a.Admin.Revoke(r.Ctx, r.Viewer, r.ID()); err != nil {
			return err
		}
		return r.Redirect("/admin/invitations", "deleted")
	})
	router.Handle("GET /admin/filters", server.Staff, func(r *ui.Request) error { return a.filters(r, nil) })
	router.Handle("POST /admin/filters", server.Staff, func(r *ui.Request) error {
		rule, err := a.Admin.PutRule(r.Ctx, r.Viewer, filter.Rule{
			Kind: r.Form.Get("kind"), Pattern: r.Form.Get("pattern"), Hold: r.Form.Has("hold"),
		})
		if err != nil {
			return a.filters(r, err)
		}
		return r.Redirect("/admin/filters?kind="+rule.Kind, "saved")
	})
	router.Handle("POST /admin/filters/{id}/delete", server.Staff, func(r *ui.Request) error {
		if err := a.Admin.DeleteRule(r.Ctx, r.Viewer, r.ID()); err != nil {
			return err
		}
		return r.Redirect(r.Referer("/admin/filters"), "deleted")
	})

	// An admin can help a member who is locked out.
	router.Handle("GET /admin/members/{name}/rescue", server.Admins, func(r *ui.Request) error {
		return a.showRecovery(r, "", nil)
	})
	router.Handle("POST /admin/members/{name}/rescue", server.Admins, a.recoverAccount)

	const member = "/admin/members/{name}"
	router.Handle("GET /admin/members", server.Staff, a.members)
	router.Handle("GET "+member, server.Staff, func(r *ui.Request) error { return a.showMember(r, memberPage, nil) })
	router.Handle("GET "+member+"/clear", server.Staff, func(r *ui.Request) error {
		return a.showMember(r, confirmClearPage, nil)
	})
	router.Handle("POST "+member+"/clear", server.Staff,
		a.onMember(confirmClearPage, func(r *ui.Request, name string) error {
			return a.Moderation.Sanction(r.Ctx, r.Viewer, name, moderation.Clear,
				access.Sanction{Reason: r.Form.Get("reason")})
		}))
	router.Handle("POST "+member+"/sanction", server.Staff, a.onMember(memberPage, a.sanction))
	router.Handle("POST "+member+"/pardon", server.Staff,
		a.onMember(memberPage, func(r *ui.Request, name string) error {
			return a.Moderation.LiftSanction(r.Ctx, r.Viewer, name, r.Form.Get("action"))
		}))
	router.Handle("POST "+member+"/admit", server.Staff, a.onMember(memberPage, func(r *ui.Request, name string) error {
		return a.Admin.DecideSignUp(r.Ctx, r.Viewer, name, r.On())
	}))
	router.Handle("POST "+member+"/notice", server.Admins,
		a.onMember(memberPage, func(r *ui.Request, name string) error {
			_, _, err := a.Admin.SendNotice(r.Ctx, r.Viewer, name, message.Draft{Body: r.Form.Get("body")})
			return err
		}))
	router.Handle("POST "+member+"/role", server.Admins, a.onMember(memberPage, func(r *ui.Request, name string) error {
		return a.Admin.SetRole(r.Ctx, r.Viewer, name, access.Role(r.Form.Get("role")))
	}))
}

// Render shows a page under the staff's tabs.
func (a Area) Render(r *ui.Request, form ui.Form, content templ.Component) error {
	reports, applicants, err := a.Admin.Waiting(r.Ctx, r.Viewer)
	if err != nil {
		return fmt.Errorf("count what waits for staff: %w", err)
	}
	return r.RenderForm(form, layout(r.View(), reports, applicants, content))
}
