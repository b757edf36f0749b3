package app

import (
	"cmp"
	"context"
	"io/fs"
	"time"

	"plaza/internal/config"
	"plaza/internal/core/audit"
	"plaza/internal/core/event"
	"plaza/internal/core/lang"
	"plaza/internal/core/markdown"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/address"
	"plaza/internal/feature/admin"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/digest"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/drop/desk"
	"plaza/internal/feature/erasure"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/forum"
	"plaza/internal/feature/link"
	"plaza/internal/feature/media"
	"plaza/internal/feature/message"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/newsletter"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/profile"
	"plaza/internal/feature/reaction"
	"plaza/internal/feature/readership"
	"plaza/internal/feature/redirect"
	"plaza/internal/feature/search"
	"plaza/internal/feature/sitepage"
	"plaza/internal/feature/social"
	"plaza/internal/feature/subscription"
	"plaza/internal/feature/takeout"
	"plaza/internal/feature/tier"
	"plaza/internal/feature/upkeep"
	"plaza/internal/feature/webhook"
	"plaza/internal/importer"
	"plaza/internal/importer/job"
	"plaza/internal/infra/fetch"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/outbox"
	"plaza/internal/infra/repeat"
	"plaza/internal/infra/timeline"
	"plaza/internal/server/web"
)

// openFeatures builds each feature after those that it calls.
func (a *App) openFeatures(ctx context.Context, settings config.Settings, env Env, baseURL string) error {
	if err := keyring.Rotate(ctx, a.DB, settings.PreviousSecretKey, settings.SecretKey); err != nil {
		return err
	}
	keys, err := keyring.Open(ctx, a.DB, settings.SecretKey)
	if err != nil {
		return err
	}
	d, err := a.openDeps(ctx, keys, env)
	if err != nil {
		return err
	}
	accountOptions, err := a.accountOptions(ctx, settings, env, keys, baseURL)
	if err != nil {
		return err
	}
	mediaOptions, err := a.mediaOptions(ctx, settings, env, keys)
	if err != nil {
		return err
	}
	dropOptions, err := a.dropOptions(ctx, env, keys)
	if err != nil {
		return err
	}
	stripe, err := settings.Stripe()
	if err != nil {
		return err
	}
	renderer := markdown.New(markdown.Options{
		BaseURL: baseURL, AssetURL: settings.AssetBase(), RemoteImages: settings.RemoteImages == "show",
	})
	tuning := cmp.Or(env.Feeds, feed.DefaultTuning())

	a.Policy = policy.New(d)
	a.Filter = filter.New(d)
	a.Accounts = account.New(d, keys, a.Policy, a.Filter, accountOptions)
	a.Social = social.New(d, a.Accounts)
	a.Media = media.New(d, a.Policy, a.Accounts, a.Filter, mediaOptions)
	a.Notifications = notify.New(d, a.Social)
	a.Moderation = moderation.New(d, a.Accounts, a.Media, a.Notifications)
	profile.Register(d, a.Accounts, a.Media, a.Notifications, a.Moderation)
	a.Upkeep = upkeep.New(d, a.Accounts, a.Notifications, a.Moderation, env.Log)
	a.Billing = billing.New(d, a.Notifications, a.Accounts, billing.Options{
		Stripe: stripe, BaseURL: baseURL, Log: env.Log,
	})
	a.Tiers = tier.New(d, a.Social, a.Media, a.Filter, tier.Options{
		MayUseStripe: a.Billing.MayUseStripe, CheckStripe: a.Billing.CheckStripe,
	})
	a.Subscriptions = subscription.New(d, a.Notifications, a.Accounts, a.Social, a.Tiers, a.Billing)
	a.Posts = post.New(
		d, a.Notifications, a.Moderation, renderer, a.Memory, a.Accounts, a.Social, a.Media, a.Filter, a.Tiers,
		a.Policy,
	)
	a.Readership = readership.New(d, a.Posts)
	a.Reactions = reaction.New(d, a.Notifications, a.Accounts, a.Posts)
	a.Comments = comment.New(d, a.Notifications, a.Moderation, a.Social, a.Posts, a.Media, a.Filter)
	a.Addresses = address.New(d, a.Accounts)
	a.Drops = drop.New(
		d, a.Notifications, a.Moderation, a.Accounts, a.Social, a.Media, a.Posts, a.Filter, a.Tiers, a.Billing,
		a.Addresses, a.Policy, dropOptions,
	)
	a.Desk = desk.New(d, a.Drops)
	a.Messages = message.New(d, a.Moderation, a.Accounts, a.Social, a.Posts, a.Media, a.Filter)
	a.Digests = digest.New(d, a.Policy, a.Accounts, a.Notifications, a.Messages, digest.Options{
		BaseURL: baseURL, Mails: settings.SMTPURL != "",
	})
	a.Links, err = link.New(d, a.Moderation, a.Accounts, a.Social, a.Filter, link.Options{
		BaseURL: baseURL, ShortURL: settings.ShortURL, Blocked: settings.BlockedDomains,
	})
	if err != nil {
		return err
	}
	a.Newsletters = newsletter.New(d, newsletter.Features{
		Policy: a.Policy, Accounts: a.Accounts, Social: a.Social, Posts: a.Posts, Notifications: a.Notifications,
		Moderation: a.Moderation,
	}, newsletter.Options{
		BaseURL: baseURL, SMTP: a.bulkMailer(env, baseURL), Connections: a.mailers.BulkConnections,
		Interval: a.mailers.BulkInterval, Tickets: accountOptions.Tickets, Log: env.Log,
	})
	a.Feeds = feed.New(d, a.Accounts, a.Social, a.Posts, timeline.New(a.Redis, tuning.Limits, env.Now), tuning.Fame)
	a.Forum = forum.New(d, forum.Features{
		Notifications: a.Notifications, Moderation: a.Moderation, Social: a.Social, Posts: a.Posts,
		Comments: a.Comments, Feeds: a.Feeds,
	})
	a.Search = search.New(d, a.Index, a.Mirror, a.Social, a.Posts, env.Log)
	a.Admin = admin.New(d, admin.Features{
		Moderation: a.Moderation, Policy: a.Policy, Filter: a.Filter, Accounts: a.Accounts, Media: a.Media,
		Posts: a.Posts, Messages: a.Messages, Billing: a.Billing, Drops: a.Drops,
	})
	a.Pages = sitepage.New(d, a.Policy, a.Moderation, a.Media, a.Posts)
	a.Redirects = redirect.New(d, a.Moderation, a.Social, a.Posts, redirect.Options{
		BaseURL: baseURL, IsRouted: a.routeFinder(env),
	})
	fetchable, err := settings.FetchRanges()
	if err != nil {
		return err
	}
	a.Webhooks = webhook.New(d, webhook.Features{
		Accounts: a.Accounts, Notifications: a.Notifications, Moderation: a.Moderation, Posts: a.Posts, Drops: a.Drops,
		Subscriptions: a.Subscriptions,
	}, webhook.Options{BaseURL: baseURL, Client: fetch.New(fetchable), Sealer: accountOptions.Sealer, Log: env.Log})
	a.Importer = importer.New(d, importer.Features{
		Accounts: a.Accounts, Media: a.Media, Tiers: a.Tiers, Posts: a.Posts, Comments: a.Comments,
		Redirects: a.Redirects,
	}, fetch.New(fetchable), mediaOptions.Scratch)
	a.Imports = job.New(d, a.Files, a.Importer, a.Accounts, a.Moderation, env.Log)
	if env.Extension != nil {
		env.Extension.Open(d, a.Features)
	}
	return nil
}

// openDeps builds what all features share.
func (a *App) openDeps(ctx context.Context, keys *keyring.Ring, env Env) (feature.Deps, error) {
	cursorKey, err := keys.Key(ctx, keyring.Cursor, keyring.Random)
	if err != nil {
		return feature.Deps{}, err
	}
	cursors, err := page.NewCodec(cursorKey.Material)
	if err != nil {
		return feature.Deps{}, err
	}
	a.Strings = env.Strings
	if a.Strings == nil {
		a.Strings, err = LoadStrings()
		if err != nil {
			return feature.Deps{}, err
		}
	}
	a.Takeout = takeout.New(a.limits, a.DB.Now)
	a.Erasure = erasure.New(a.DB, a.Outbox)
	a.Checks = new(audit.Registry)
	a.Repeats = repeat.New(a.DB)
	a.Outbox.Every(outbox.Bulk, "expire-repeats", time.Hour, a.Repeats.Expire)
	if a.DB.Partitioned() {
		a.Outbox.Every(outbox.Bulk, "add-quarters", time.Hour, a.DB.AddQuarters)
	}
	outbox.Subscribe(a.Outbox, outbox.Deadline, "caches.flush", func(context.Context, []event.CachesStale) error {
		a.Caches.Flush()
		return nil
	})
	return feature.Deps{
		DB: a.DB, Outbox: a.Outbox, Caches: a.Caches, Limits: a.limits, Cursors: cursors, Live: a.Live,
		Strings: a.Strings, Takeout: a.Takeout, Erasure: a.Erasure, Checks: a.Checks,
	}, nil
}

// LoadStrings reads the strings of the features and the pages, and any more that are given.
func LoadStrings(more ...fs.FS) (*lang.Catalog, error) {
	return lang.Load(append([]fs.FS{feature.Strings, web.Strings}, more...)...)
}
