package web

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"plaza/internal/core/text"
	"plaza/internal/feature/filter"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

// gateRoutes decide who and what gets in: invitations and the filter's rules.
func (w *web) gateRoutes() {
	w.handle("GET /admin/invitations", server.Staff, func(v *visit) error { return v.invitations(nil) })
	w.handle("POST /admin/invitations", server.Staff, func(v *visit) error {
		if _, err := v.Moderation.Invite(v.ctx, v.viewer, v.count("uses"), v.count("days")); err != nil {
			return v.invitations(err)
		}
		return v.goTo("/admin/invitations", "invited")
	})
	w.handle("POST /admin/invitations/{id}/revoke", server.Staff, func(v *visit) error {
		if err := v.Moderation.Revoke(v.ctx, v.viewer, v.id()); err != nil {
			return err
		}
		return v.goTo("/admin/invitations", "deleted")
	})
	w.handle("GET /admin/filters", server.Staff, func(v *visit) error { return v.filters(nil) })
	w.handle("POST /admin/filters", server.Staff, func(v *visit) error {
		rule, err := v.Moderation.PutRule(v.ctx, v.viewer, filter.Rule{Kind: v.form.Get("kind"), Pattern: v.form.Get("pattern"), Hold: v.form.Has("hold")})
		if err != nil {
			return v.filters(err)
		}
		return v.goTo("/admin/filters?kind="+rule.Kind, "saved")
	})
	w.handle("POST /admin/filters/{id}/delete", server.Staff, func(v *visit) error {
		if err := v.Moderation.DeleteRule(v.ctx, v.viewer, v.id()); err != nil {
			return err
		}
		return v.goTo(v.back("/admin/filters"), "deleted")
	})
}

// count reads a number from the form: 0 if it is left empty, and -1 if it is no number,
// which every range refuses.
func (v *visit) count(field string) int64 {
	typed := text.Fold(v.form.Get(field))
	n, err := strconv.ParseInt(cmp.Or(strings.TrimSpace(typed), "0"), 10, 64)
	if err != nil {
		return -1
	}
	return n
}

func (v *visit) invitations(refusal error) error {
	all, err := v.Moderation.Invitations(v.ctx, v.viewer)
	if err != nil {
		return err
	}
	return v.showAdmin(refusal, url.Values{"uses": {"1"}, "days": {"7"}}, func(f *view.Frame, form view.Form) templ.Component {
		return view.Invitations(f, all, form)
	})
}

func (v *visit) filters(refusal error) error {
	rules, err := v.Moderation.Rules(v.ctx, v.viewer)
	if err != nil {
		return err
	}
	return v.showAdmin(refusal, v.r.URL.Query(), func(f *view.Frame, form view.Form) templ.Component { return view.Filters(f, rules, form) })
}
