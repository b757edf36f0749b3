// Package web is the site's pages. They are rendered on the server and work without JavaScript;
// the scripts call the same routes and ask for JSON.
//
// Each folder below is an area of the site, with its handlers, templates, styles, scripts and strings.
// All of them build on package ui. To add an area, add its line to Mount.
package web

import (
	"embed"

	"plaza/internal/server"
	"plaza/internal/server/web/about"
	"plaza/internal/server/web/admin"
	"plaza/internal/server/web/auth"
	"plaza/internal/server/web/browse"
	"plaza/internal/server/web/comment"
	"plaza/internal/server/web/crawler"
	"plaza/internal/server/web/desk"
	"plaza/internal/server/web/developers"
	"plaza/internal/server/web/draw"
	"plaza/internal/server/web/editor"
	"plaza/internal/server/web/forum"
	"plaza/internal/server/web/importing"
	"plaza/internal/server/web/install"
	"plaza/internal/server/web/link"
	"plaza/internal/server/web/message"
	"plaza/internal/server/web/newsletter"
	"plaza/internal/server/web/notification"
	"plaza/internal/server/web/people"
	"plaza/internal/server/web/post"
	"plaza/internal/server/web/report"
	"plaza/internal/server/web/search"
	"plaza/internal/server/web/series"
	"plaza/internal/server/web/settings"
	"plaza/internal/server/web/shop"
	"plaza/internal/server/web/siteadmin"
	"plaza/internal/server/web/studio"
	"plaza/internal/server/web/subscription"
	"plaza/internal/server/web/tier"
	"plaza/internal/server/web/ui"
	"plaza/internal/server/web/upkeep"
	"plaza/internal/server/web/upload"
	"plaza/internal/server/web/video"
	"plaza/internal/server/web/webhook"
)

// Strings holds the wording of every area.
//
//go:embed */*.toml ui/strings
var Strings embed.FS

//go:embed */*.css */*.js ui/css ui/js ui/*.svg
var assets embed.FS

// Options configures the pages.
type Options = ui.Options

// Mount adds the pages' routes. The areas' panels appear in the side column in this order.
func Mount(srv *server.Server, f server.Features, opts Options, more ...ui.Area) error {
	topics := forum.Area{Forum: f.Forum, Posts: f.Posts, Tiers: f.Tiers}
	comments := comment.Area{Comments: f.Comments, Notifications: f.Notifications, Posts: f.Posts, Topics: topics}
	tiers := tier.Area{Posts: f.Posts, Tiers: f.Tiers, Subscriptions: f.Subscriptions}
	staff := admin.Area{Accounts: f.Accounts, Admin: f.Admin, Moderation: f.Moderation}
	newsletters := newsletter.Area{
		Accounts: f.Accounts, Newsletters: f.Newsletters, Posts: f.Posts, RenderForStaff: staff.Render,
	}
	areas := []ui.Area{
		shop.Area{
			Drops: f.Drops, Addresses: f.Addresses, Billing: f.Billing, Admin: f.Admin, Posts: f.Posts,
		},
		draw.Area{Drops: f.Drops},
		desk.Area{Drops: f.Drops, Desk: f.Desk},
		browse.Area{
			Feeds: f.Feeds, Newsletters: newsletters, Posts: f.Posts, Reactions: f.Reactions, Social: f.Social,
			Tiers: f.Tiers, Topics: topics,
		},
		topics,
		search.Area{Search: f.Search},
		post.Area{
			Comments: comments, Feeds: f.Feeds, Posts: f.Posts, Reactions: f.Reactions, Readership: f.Readership,
			Newsletters: newsletters, Search: f.Search, Tiers: tiers,
		},
		tiers,
		studio.Area{
			Billing: f.Billing, Drops: f.Drops, Links: f.Links, Newsletters: f.Newsletters, Readership: f.Readership,
			Social: f.Social, Subscriptions: f.Subscriptions,
		},
		series.Area{Posts: f.Posts, Social: f.Social, Tiers: f.Tiers},
		comments,
		newsletters,
		editor.Area{Newsletters: f.Newsletters, Posts: f.Posts, Search: f.Search, Social: f.Social, Tiers: f.Tiers},
		upload.Area{Media: f.Media},
		video.Area{Feeds: f.Feeds, Posts: f.Posts},
		people.Area{Accounts: f.Accounts, Newsletters: newsletters, Posts: f.Posts, Social: f.Social},
		auth.Area{Accounts: f.Accounts, Drops: f.Drops, Policy: f.Policy, Subscriptions: f.Subscriptions},
		settings.Area{
			Accounts: f.Accounts, Feeds: f.Feeds, Media: f.Media, Messages: f.Messages, Notifications: f.Notifications,
			Social: f.Social, Takeout: f.Takeout, Digests: f.Digests,
		},
		link.Area{Drops: f.Drops, Links: f.Links, Posts: f.Posts},
		subscription.Area{
			Billing: f.Billing, Newsletters: newsletters, Social: f.Social, Subscriptions: f.Subscriptions,
			Tiers: f.Tiers,
		},
		message.Area{
			Accounts: f.Accounts, Messages: f.Messages, Admin: f.Admin, Posts: f.Posts, Social: f.Social,
		},
		notification.Area{Notifications: f.Notifications, Social: f.Social},
		report.Area{Links: f.Links, Messages: f.Messages, Moderation: f.Moderation},
		staff,
		siteadmin.Area{
			Accounts: f.Accounts, Admin: f.Admin, Billing: f.Billing, Pages: f.Pages, Policy: f.Policy, Posts: f.Posts,
			Tiers: f.Tiers, Upkeep: f.Upkeep,
		},
		importing.Area{Jobs: f.Imports, Redirects: f.Redirects},
		webhook.Area{Webhooks: f.Webhooks},
		developers.Area{Document: f.APIDocument},
		upkeep.Area{Upkeep: f.Upkeep},
		about.Area{Pages: f.Pages},
		install.Area{Media: f.Media},
		crawler.Area{Pages: f.Pages, Policy: f.Policy, Posts: f.Posts, Tiers: f.Tiers},
	}
	return ui.Mount(srv, f, opts, assets, append(areas, more...)...)
}
