package siteadmin

import (
	"errors"
	"net/url"
	"slices"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

const (
	sectionsPath    = "/admin/sections"
	maxSectionPlace = 1000
)

var errSectionExists = fault.New(fault.Conflict, "section_exists",
	"A section has this slug already. Choose another, or edit that section.").On("slug")

// sections has one form, for a new section or for the one that the query names.
func (a Area) sections(r *ui.Request, refusal error) error {
	all, err := a.Posts.Sections(r.Ctx)
	if err != nil {
		return err
	}
	values := url.Values{}
	if i := slices.IndexFunc(all, func(s post.Section) bool { return s.Slug == r.Query("edit") }); i >= 0 {
		values = sectionValues(all[i], i+1)
	}
	form := r.FormOr(refusal, values)
	tiers, err := a.Tiers.By(r.Ctx, r.Viewer.ID)
	if err != nil {
		return err
	}
	// A program may have limited the section to another creator's tier.
	if other, err := a.Tiers.Peek(r.Ctx, id.OrNone(form.Get("tier_id"))); err == nil && other.Creator != r.Viewer.ID {
		tiers = append(slices.Clone(tiers), other)
	}
	return r.RenderForm(form, sectionsPage(r.View(), form, tiers))
}

func sectionValues(s post.Section, place int) url.Values {
	values := url.Values{
		"edit": {s.Slug}, "name_en": {s.NameEn}, "name_zh": {s.NameZh}, "place": {ui.Number(int64(place))},
	}
	if s.StaffOnly {
		values.Set("staff_only", "1")
	}
	if s.Tier != 0 {
		values.Set("tier_id", s.Tier.String())
	}
	return values
}

func (a Area) putSection(r *ui.Request) error {
	section, err := a.readSection(r)
	if err == nil {
		err = a.Admin.PutSection(r.Ctx, r.Viewer, section, r.Int("place"))
	}
	if err != nil {
		return a.sections(r, err)
	}
	return r.Redirect(sectionsPath, "saved")
}

// readSection keeps the slug of a section that is edited, since its posts and links name it.
func (a Area) readSection(r *ui.Request) (section post.Section, err error) {
	if err := fault.Within("place", r.Int("place"), 0, maxSectionPlace); err != nil {
		return section, err
	}
	section.Slug = r.Form.Get("edit")
	if section.Slug == "" {
		section.Slug = r.Form.Get("slug")
		if _, err := a.Posts.Section(r.Ctx, section.Slug); !errors.Is(err, fault.ErrNotFound) {
			return section, errSectionExists.Unless(err)
		}
	}
	section.NameEn, section.NameZh = r.Form.Get("name_en"), r.Form.Get("name_zh")
	section.StaffOnly = r.Form.Has("staff_only")
	section.Tier, err = id.ParseOptional("tier_id", r.Form.Get("tier_id"))
	return section, err
}

func (a Area) deleteSection(r *ui.Request) error {
	if err := a.Admin.DeleteSection(r.Ctx, r.Viewer, r.PathValue("slug")); err != nil {
		return a.sections(r, err)
	}
	return r.Redirect(sectionsPath, "deleted")
}
