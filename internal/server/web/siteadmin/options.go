package siteadmin

import (
	"cmp"
	"errors"
	"net/url"
	"strings"
	"unicode"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/admin"
	"plaza/internal/feature/policy"
	"plaza/internal/server/web/ui"
)

// optionsForm is a page that changes some of the site's options.
type optionsForm struct {
	path string
	// show renders it. The form holds the options, or what was typed and refused.
	show func(*ui.Request, ui.Form) error
	read func(*ui.Request, *policy.Options) error
}

// show gives a stale form the present version, so that sending it again overrules the other admin.
func (a Area) show(r *ui.Request, page optionsForm, refusal error) error {
	o, err := a.Policy.Options(r.Ctx)
	if err != nil {
		return err
	}
	values, err := a.valuesOf(r, o)
	if err != nil {
		return err
	}
	if errors.Is(refusal, fault.ErrStale) {
		r.Form.Set("version", values.Get("version"))
	}
	return page.show(r, r.FormOr(refusal, values))
}

func (a Area) save(r *ui.Request, page optionsForm) error {
	current, err := a.Policy.Options(r.Ctx)
	if err != nil {
		return err
	}
	next := *current
	if err := page.read(r, &next); err != nil {
		return a.show(r, page, err)
	}
	version := cmp.Or(r.Int("version"), current.Version)
	if version != current.Version {
		return a.show(r, page, fault.ErrStale)
	}
	if err := a.Admin.SetOptions(r.Ctx, r.Viewer, version, func(o *policy.Options) { *o = next }); err != nil {
		return a.show(r, page, err)
	}
	return r.Redirect(page.path, "saved")
}

func (a Area) valuesOf(r *ui.Request, o *policy.Options) (url.Values, error) {
	values := url.Values{
		"version": {ui.Number(o.Version)}, "name": {o.Name}, "tagline": {o.Tagline}, "description": {o.Description},
		"about": {o.About}, "rules": {o.Rules}, "footer": {o.Footer}, "accent": {o.Colour().String()},
		"kind": {cmp.Or(o.Kind, policy.Community)}, "sign_up": {o.SignUp}, "publishers": {string(o.Publishers)},
	}
	for field, upload := range map[string]id.ID{"logo_id": o.LogoID, "icon_id": o.IconID, "image_id": o.ImageID} {
		if upload != 0 {
			values.Set(field, upload.String())
		}
	}
	ticked := map[string]bool{"one_device": o.OneDevice, "members_only": o.MembersOnly}
	for _, part := range access.Parts() {
		ticked[string(part)] = o.Has(part)
	}
	for field, on := range ticked {
		if on {
			values.Set(field, "1")
		}
	}
	for place, item := range o.Menu {
		values.Set(policy.MenuField(place, "label"), item.Label)
		values.Set(policy.MenuField(place, "url"), item.URL)
	}
	authors, err := a.Accounts.Members(r.Ctx, o.Authors)
	var names []string
	for _, author := range authors {
		if author != nil {
			names = append(names, "@"+author.Username)
		}
	}
	values.Set("authors", strings.Join(names, " "))
	return values, err
}

func readBasics(r *ui.Request, o *policy.Options) error {
	o.Name, o.Tagline, o.Kind = r.Form.Get("name"), r.Form.Get("tagline"), r.Form.Get("kind")
	return nil
}

func readGeneral(r *ui.Request, o *policy.Options) error {
	o.Name, o.Tagline, o.Description = r.Form.Get("name"), r.Form.Get("tagline"), r.Form.Get("description")
	o.About, o.Rules, o.Footer = r.Form.Get("about"), r.Form.Get("rules"), r.Form.Get("footer")
	return nil
}

func readAppearance(r *ui.Request, o *policy.Options) (err error) {
	o.Accent = r.Form.Get("accent")
	for field, upload := range map[string]*id.ID{"logo_id": &o.LogoID, "icon_id": &o.IconID, "image_id": &o.ImageID} {
		*upload, err = id.ParseOptional(field, r.Form.Get(field))
		if err != nil {
			return err
		}
	}
	return nil
}

func (a Area) readAccess(r *ui.Request, o *policy.Options) error {
	o.Kind, o.SignUp = r.Form.Get("kind"), r.Form.Get("sign_up")
	o.Publishers = access.Publishers(r.Form.Get("publishers"))
	o.MembersOnly, o.OneDevice = r.Form.Has("members_only"), r.Form.Has("one_device")
	for _, part := range access.Parts() {
		o.Switch(part, r.Form.Has(string(part)))
	}
	names := strings.FieldsFunc(r.Form.Get("authors"), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune("@＠,，、", c)
	})
	o.Authors = nil
	for _, name := range names[:min(len(names), policy.MaxAuthors+1)] { // one too many is enough to be refused
		author, err := a.Accounts.Find(r.Ctx, name)
		if errors.Is(err, fault.ErrNotFound) {
			return admin.ErrUnknownAuthor.With("name", name)
		}
		if err != nil {
			return err
		}
		o.Authors = append(o.Authors, author.ID)
	}
	return nil
}

// readMenu also moves up the link whose button was pressed.
func readMenu(r *ui.Request, o *policy.Options) error {
	o.Menu = make([]policy.MenuItem, policy.MaxMenu)
	for place := range o.Menu {
		o.Menu[place] = policy.MenuItem{
			Label: r.Form.Get(policy.MenuField(place, "label")), URL: r.Form.Get(policy.MenuField(place, "url")),
		}
	}
	if err := o.Clean(); err != nil { // before any link moves, so that the error marks the row that it was typed in
		return err
	}
	if up := int(r.Int("up")); up > 0 && up < len(o.Menu) {
		o.Menu[up-1], o.Menu[up] = o.Menu[up], o.Menu[up-1]
	}
	return nil
}

func (a Area) setFeatured(r *ui.Request) error {
	if err := a.Admin.SetFeatured(r.Ctx, r.Viewer, r.ID(), r.On()); err != nil {
		return err
	}
	if r.On() {
		return r.Redirect(r.Referer("/front"), "featured")
	}
	return r.Redirect(r.Referer("/front"), "unfeatured")
}
