package api

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/policy"
)

// Site is what admins have decided about the site.
type Site struct {
	Name        string       `json:"name"`
	Tagline     string       `json:"tagline"`
	LogoID      id.ID        `json:"logo_id,omitempty" doc:"Served at /media/{logo_id}"`
	IconID      id.ID        `json:"icon_id,omitempty" doc:"For tabs and home screens, in place of the logo"`
	ImageID     id.ID        `json:"image_id,omitempty" doc:"For link previews"`
	Accent      string       `json:"accent" doc:"A colour such as #1d4f91"`
	Menu        []MenuItem   `json:"menu"`
	Description string       `json:"description" doc:"One line, for link previews and search engines"`
	About       string       `json:"about" doc:"Markdown"`
	Rules       string       `json:"rules" doc:"Markdown"`
	Footer      string       `json:"footer" doc:"Markdown"`
	Kind        string       `json:"kind" enum:"community,publication"`
	AuthorIDs   []string     `json:"author_ids" doc:"Of a publication. Readers subscribe to the first"`
	FeaturedIDs []string     `json:"featured_ids" doc:"The posts that lead a publication's front page"`
	SignUp      string       `json:"sign_up" enum:"open,invitation,approval,closed"`
	MembersOnly bool         `json:"members_only" doc:"Reading needs an account"`
	Publishers  string       `json:"publishers" enum:"members,sellers,staff"`
	Features    SiteFeatures `json:"features"`
	OneDevice   bool         `json:"one_device"`
	Version     int64        `json:"version"`
}

// MenuItem is a link in the site's own menu.
type MenuItem struct {
	Label string `json:"label"`
	URL   string `json:"url" doc:"A path on the site, or an http, https or mailto address"`
}

// SiteFeatures say what the site has. The routes of one that is false answer 404.
type SiteFeatures struct {
	Videos   bool `json:"videos"`
	Drops    bool `json:"drops"`
	Links    bool `json:"links"`
	Messages bool `json:"messages"`
}

// SiteFeaturesChange switches those that are given.
type SiteFeaturesChange struct {
	Videos   *bool `json:"videos,omitempty"`
	Drops    *bool `json:"drops,omitempty"`
	Links    *bool `json:"links,omitempty"`
	Messages *bool `json:"messages,omitempty"`
}

// SiteChange sets the fields that are given.
type SiteChange struct {
	Name        *string            `json:"name,omitempty"`
	Tagline     *string            `json:"tagline,omitempty"`
	LogoID      *string            `json:"logo_id,omitempty"`
	IconID      *string            `json:"icon_id,omitempty"`
	ImageID     *string            `json:"image_id,omitempty"`
	Accent      *string            `json:"accent,omitempty"`
	Menu        []MenuItem         `json:"menu,omitempty" maxItems:"8"`
	Description *string            `json:"description,omitempty"`
	About       *string            `json:"about,omitempty"`
	Rules       *string            `json:"rules,omitempty"`
	Footer      *string            `json:"footer,omitempty"`
	Kind        *string            `json:"kind,omitempty"`
	AuthorIDs   []string           `json:"author_ids,omitempty" maxItems:"20"`
	FeaturedIDs []string           `json:"featured_ids,omitempty" maxItems:"4"`
	SignUp      *string            `json:"sign_up,omitempty"`
	MembersOnly *bool              `json:"members_only,omitempty"`
	Publishers  *access.Publishers `json:"publishers,omitempty"`
	Features    SiteFeaturesChange `json:"features,omitzero"`
	OneDevice   *bool              `json:"one_device,omitempty"`
	Version     int64              `json:"version,omitempty" minimum:"0" maximum:"9007199254740991"`
}

func siteOf(o *policy.Options) Site {
	kind := policy.Community
	if o.IsPublication() {
		kind = policy.Publication
	}
	return Site{
		Name: o.Name, Tagline: o.Tagline, Description: o.Description, About: o.About, Rules: o.Rules, Footer: o.Footer,
		LogoID: o.LogoID, IconID: o.IconID, ImageID: o.ImageID, Accent: o.Colour().String(),
		Menu: each(o.Menu, func(m policy.MenuItem) MenuItem { return MenuItem(m) }),
		Kind: kind, AuthorIDs: each(o.Authors, id.ID.String), FeaturedIDs: each(o.Featured, id.ID.String),
		SignUp: o.SignUp, MembersOnly: o.MembersOnly, Publishers: string(o.Publishers), OneDevice: o.OneDevice,
		Features: SiteFeatures{
			Videos: o.Has(access.Videos), Drops: o.Has(access.Drops), Links: o.Has(access.Links),
			Messages: o.Has(access.Messages),
		},
		Version: o.Version,
	}
}

// parse returns the function that makes the change.
func (c SiteChange) parse() (func(*policy.Options), error) {
	logo, err := changedID("logo_id", c.LogoID)
	if err != nil {
		return nil, err
	}
	icon, err := changedID("icon_id", c.IconID)
	if err != nil {
		return nil, err
	}
	image, err := changedID("image_id", c.ImageID)
	if err != nil {
		return nil, err
	}
	authors, err := id.ParseAll("author_ids", c.AuthorIDs)
	if err != nil {
		return nil, err
	}
	featured, err := id.ParseAll("featured_ids", c.FeaturedIDs)
	if err != nil {
		return nil, err
	}
	return func(o *policy.Options) {
		c.setValues(o)
		set(&o.LogoID, logo)
		set(&o.IconID, icon)
		set(&o.ImageID, image)
		if c.AuthorIDs != nil {
			o.Authors = authors
		}
		if c.FeaturedIDs != nil {
			o.Featured = featured
		}
	}, nil
}

func (c SiteChange) setValues(o *policy.Options) {
	set(&o.Name, c.Name)
	set(&o.Tagline, c.Tagline)
	set(&o.Accent, c.Accent)
	set(&o.Description, c.Description)
	set(&o.About, c.About)
	set(&o.Rules, c.Rules)
	set(&o.Footer, c.Footer)
	set(&o.Kind, c.Kind)
	set(&o.SignUp, c.SignUp)
	set(&o.MembersOnly, c.MembersOnly)
	set(&o.Publishers, c.Publishers)
	set(&o.OneDevice, c.OneDevice)
	if c.Menu != nil {
		o.Menu = each(c.Menu, func(m MenuItem) policy.MenuItem { return policy.MenuItem(m) })
	}
	for part, on := range map[access.Part]*bool{
		access.Videos: c.Features.Videos, access.Drops: c.Features.Drops, access.Links: c.Features.Links,
		access.Messages: c.Features.Messages,
	} {
		if on != nil {
			o.Switch(part, *on)
		}
	}
}

func (a *API) optionRoutes() {
	site := oneOfViewer(a.Admin.Options, siteOf)
	handle(a, forAnyone("get-site", "GET /site", "Get the site's name, look, rules and features"), site)
	handle(a, forAdmins("edit-site", "PATCH /admin/site", "Change the site's options").largeBody(),
		func(ctx context.Context, v access.Viewer, in *withBody[SiteChange]) (*reply[Site], error) {
			change, err := in.Body.parse()
			if err != nil {
				return nil, err
			}
			if err := a.Admin.SetOptions(ctx, v, in.Body.Version, change); err != nil {
				return nil, err
			}
			return site(ctx, v, nil)
		})
}
