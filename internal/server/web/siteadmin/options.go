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

func (a Area) valuesOf(r *ui.Request, o *policy.Options) (url.Values, error) {
	values := url.Values{
		"name": {o.Name}, "tagline": {o.Tagline}, "description": {o.Description},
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

// The fields of each form.
var (
	basicFields      = strings.Fields("name tagline kind")
	generalFields    = strings.Fields("name tagline description about rules footer")
	appearanceFields = strings.Fields("accent logo_id icon_id image_id")
	accessFields     = strings.Fields("kind authors publishers sign_up members_only one_device " +
		"videos drops links messages")
	menuFields = []string{"up " + strings.Join(menuRows(), " ")}
)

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
