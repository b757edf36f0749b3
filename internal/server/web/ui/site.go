package ui

import (
	"cmp"
	"errors"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature/policy"
)

// These say whether the site has a part, so that pages link to none that is switched off.
func (v *View) HasVideos() bool   { return v.Site.Has(access.Videos) }
func (v *View) HasDrops() bool    { return v.Site.Has(access.Drops) }
func (v *View) HasLinks() bool    { return v.Site.Has(access.Links) }
func (v *View) HasMessages() bool { return v.Site.Has(access.Messages) }

// HasFeeds reports whether there are Atom feeds for anyone to read.
func (v *View) HasFeeds() bool { return !v.Site.MembersOnly }

// HasOrders reports whether the reader has a list of orders. Buyers keep theirs after drops are switched off.
func (v *View) HasOrders() bool {
	if v.HasDrops() {
		return true
	}
	r := v.request
	_, err := r.router.features.Drops.MyOrders(r.Ctx, r.Viewer, page.Request{Limit: 1})
	if !errors.Is(err, fault.ErrNotFound) {
		r.LogError(err)
	}
	return err == nil
}

// MayPublish reports whether to offer the editor. A visitor gets what a new member would.
func (v *View) MayPublish() bool {
	role := access.Member
	if v.Me != nil {
		role = v.Me.Role
	}
	return v.Site.MayPublish(role) == nil
}

// TakesSignUps reports whether someone without an invitation can ask for an account.
func (v *View) TakesSignUps() bool {
	return v.Site.SignUp == policy.Open || v.Site.SignUp == policy.Approval
}

// menu leaves out the links to parts that are switched off.
func (v *View) menu() []policy.MenuItem {
	switch {
	case v.isOutsider():
		return nil
	case len(v.Site.Off) == 0:
		return v.Site.Menu
	}
	return slices.DeleteFunc(slices.Clone(v.Site.Menu), func(item policy.MenuItem) bool {
		return !v.Site.Has(v.request.router.server.PartsAt(item.URL)...)
	})
}

// isOutsider reports whether the frame must show nothing of the site but its name and look.
func (v *View) isOutsider() bool { return v.Site.MayRead(v.request.Viewer) != nil }

// LogoURL is the address of the site's logo. A site with a name or a colour of its own, and no logo, shows its initial.
func (v *View) LogoURL() string {
	switch upload := cmp.Or(v.Site.LogoID, v.Site.IconID); {
	case upload != 0:
		return v.Assets.Public(site.Media(upload))
	case v.Site.Name != policy.DefaultName || v.Site.Accent != "":
		return v.IconURL(SmallIcon)
	}
	return v.Assets.url("ui/logo.svg")
}

// FaviconURL is the address of the picture on a browser's tab.
func (v *View) FaviconURL() string {
	if v.Site.IconID != 0 {
		return v.Assets.Public(site.Media(v.Site.IconID))
	}
	return v.LogoURL()
}

// ImageURL is the picture for link previews of a page that has none of its own.
func (v *View) ImageURL() string {
	if v.Site.ImageID != 0 {
		return v.Assets.Public(site.Media(v.Site.ImageID))
	}
	return "/preview.png"
}

// FrontURL is the address of a publication's front page. A member has their own feed at the root.
func (v *View) FrontURL() string {
	if v.Me == nil {
		return "/"
	}
	return "/front"
}
