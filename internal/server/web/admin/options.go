package admin

import (
	"errors"
	"net/url"
	"slices"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

const maxSectionPlace = 1000

// siteOptions shows the form. A stale one gets the present version, so that sending it
// again overrules the other admin.
func (a Area) siteOptions(r *ui.Request, refusal error) error {
	o, err := a.Policy.Options(r.Ctx)
	if err != nil {
		return err
	}
	version := ui.Number(o.Version)
	values := url.Values{
		"name": {o.Name}, "about": {o.About}, "rules": {o.Rules}, "footer": {o.Footer}, "sign_up": {o.SignUp},
		"description": {o.Description},
		"version":     {version},
	}
	if o.LogoID != 0 {
		values.Set("logo_id", o.LogoID.String())
	}
	if o.OneDevice {
		values.Set("one_device", "1")
	}
	if errors.Is(refusal, fault.ErrStale) {
		r.Form.Set("version", version)
	}
	form := newForm(r, refusal, values)
	return renderSettings(r, form, siteOptionsPage(r.View(), form))
}

func (a Area) saveSiteOptions(r *ui.Request) error {
	logo, err := id.ParseOptional("logo_id", r.Form.Get("logo_id"))
	if err != nil {
		return a.siteOptions(r, err)
	}
	err = a.Admin.SetOptions(r.Ctx, r.Viewer, r.Int("version"), func(o *policy.Options) {
		o.Name, o.LogoID = r.Form.Get("name"), logo
		o.SignUp, o.OneDevice = r.Form.Get("sign_up"), r.Form.Has("one_device")
		o.Description = r.Form.Get("description")
		o.About, o.Rules, o.Footer = r.Form.Get("about"), r.Form.Get("rules"), r.Form.Get("footer")
	})
	if err != nil {
		return a.siteOptions(r, err)
	}
	return r.Redirect("/admin/site", "saved")
}

func (a Area) putSection(r *ui.Request) error {
	if err := fault.Within("place", r.Int("place"), 0, maxSectionPlace); err != nil {
		return a.sections(r, err)
	}
	section := post.Section{Slug: r.Form.Get("slug"), NameEn: r.Form.Get("name_en"), NameZh: r.Form.Get("name_zh")}
	limit, err := id.ParseOptional("tier_id", r.Form.Get("tier_id"))
	if err != nil {
		return a.sections(r, err)
	}
	section.StaffOnly, section.Tier = r.Form.Has("staff_only"), limit
	if err := a.Admin.PutSection(r.Ctx, r.Viewer, section, r.Int("place")); err != nil {
		return a.sections(r, err)
	}
	return r.Redirect("/admin/sections", "saved")
}

func (a Area) jobs(r *ui.Request) error {
	jobs, err := a.Admin.Jobs(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	return renderSettings(r, ui.Form{}, jobsPage(r.View(), jobs))
}

func (a Area) sections(r *ui.Request, refusal error) error {
	form := newForm(r, refusal, r.HTTP.URL.Query())
	tiers, err := a.Tiers.By(r.Ctx, r.Viewer.ID)
	if err != nil {
		return err
	}
	// A program may have limited the section to another creator's tier.
	if other, err := a.Tiers.Peek(r.Ctx, id.OrNone(form.Get("tier_id"))); err == nil && other.Creator != r.Viewer.ID {
		tiers = append(slices.Clone(tiers), other)
	}
	return renderSettings(r, form, sectionsPage(r.View(), form, tiers))
}

func (a Area) filters(r *ui.Request, refusal error) error {
	rules, err := a.Admin.Rules(r.Ctx, r.Viewer)
	if err != nil {
		return err
	}
	form := newForm(r, refusal, r.HTTP.URL.Query())
	return a.render(r, form, filtersPage(r.View(), rules, form))
}
