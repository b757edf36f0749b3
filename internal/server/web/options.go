package web

import (
	"errors"
	"net/url"
	"strconv"

	"github.com/a-h/templ"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/server"
	"plaza/internal/server/web/view"
)

const maxSectionPlace = 1000

// optionRoutes are for admins alone.
func (w *web) optionRoutes() {
	w.handle("GET /admin/site", server.Admins, func(v *visit) error { return v.siteOptions(nil) })
	w.handleUpTo(server.MaxLargeBody, "POST /admin/site", server.Admins, (*visit).saveSiteOptions)
	w.handle("GET /admin/sections", server.Admins, func(v *visit) error { return v.showAdmin(nil, v.r.URL.Query(), view.Sections) })
	w.handle("POST /admin/sections", server.Admins, (*visit).putSection)
	w.handle("POST /admin/sections/{slug}/delete", server.Admins, func(v *visit) error {
		if err := v.Moderation.DeleteSection(v.ctx, v.viewer, v.r.PathValue("slug")); err != nil {
			return v.showAdmin(err, nil, view.Sections)
		}
		return v.goTo("/admin/sections", "deleted")
	})
	w.handle("GET /admin/jobs", server.Admins, (*visit).jobs)
	w.handle("POST /admin/jobs/retry", server.Admins, func(v *visit) error {
		if _, err := v.Moderation.RetryJobs(v.ctx, v.viewer); err != nil {
			return err
		}
		return v.goTo("/admin/jobs", "retried")
	})
}

// siteOptions shows the form. A stale one gets the present version, so that sending it
// again overrules the other admin.
func (v *visit) siteOptions(refusal error) error {
	o, err := v.Policy.Options(v.ctx)
	if err != nil {
		return err
	}
	version := strconv.FormatInt(o.Version, 10)
	values := url.Values{"name": {o.Name}, "about": {o.About}, "rules": {o.Rules}, "footer": {o.Footer}, "sign_up": {o.SignUp}, "version": {version}}
	if o.LogoID != 0 {
		values.Set("logo_id", o.LogoID.String())
	}
	if o.OneDevice {
		values.Set("one_device", "1")
	}
	if errors.Is(refusal, fault.ErrStale) {
		v.form.Set("version", version)
	}
	return v.showAdmin(refusal, values, view.SiteOptions)
}

func (v *visit) saveSiteOptions() error {
	logo, err := id.ParseOptional("logo_id", v.form.Get("logo_id"))
	if err == nil {
		err = v.Moderation.SetOptions(v.ctx, v.viewer, v.count("version"), func(o *policy.Options) {
			o.Name, o.LogoID, o.SignUp, o.OneDevice = v.form.Get("name"), logo, v.form.Get("sign_up"), v.form.Has("one_device")
			o.About, o.Rules, o.Footer = v.form.Get("about"), v.form.Get("rules"), v.form.Get("footer")
		})
	}
	if err != nil {
		return v.siteOptions(err)
	}
	return v.goTo("/admin/site", "saved")
}

func (v *visit) putSection() error {
	err := fault.Within("place", v.count("place"), 0, maxSectionPlace)
	if err == nil {
		section := post.Section{Slug: v.form.Get("slug"), NameEn: v.form.Get("name_en"), NameZh: v.form.Get("name_zh")}
		err = v.Moderation.PutSection(v.ctx, v.viewer, section, v.count("place"))
	}
	if err != nil {
		return v.showAdmin(err, nil, view.Sections)
	}
	return v.goTo("/admin/sections", "saved")
}

func (v *visit) jobs() error {
	jobs, err := v.Moderation.Jobs(v.ctx, v.viewer)
	if err != nil {
		return err
	}
	return v.showAdmin(nil, nil, func(f *view.Frame, _ view.Form) templ.Component { return view.Jobs(f, jobs) })
}
