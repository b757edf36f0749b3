// Package app builds the program from its settings. It alone knows which
// backends run.
package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/markdown"
	"plaza/internal/core/page"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/link"
	"plaza/internal/feature/message"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post"
	"plaza/internal/feature/reaction"
	"plaza/internal/feature/search"
	"plaza/internal/feature/social"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/blob/folder"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/infra/broker"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/infra/gate"
	"plaza/internal/infra/index"
	"plaza/internal/infra/index/mirror"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/outbox"
	"plaza/internal/infra/redis"
	"plaza/internal/infra/repeat"
	"plaza/internal/infra/timeline"
	"plaza/internal/server"
)

// Env is what the program takes from its surroundings, and tests replace.
type Env struct {
	Log *slog.Logger
	Now func() time.Time
	// Feeds may be left out.
	Feeds feed.Tuning

	// Paused keeps a server from running jobs by itself.
	Paused bool
	// NoSync is as in db.Options.
	NoSync bool

	// Locked says that this process holds the server's lock on the data folder.
	Locked bool
	// Arriving says that the site is being moved into this database.
	Arriving bool

	scratch string // if not the server's
	serving bool
}

// App is an open site.
type App struct {
	server.Features

	DB     *db.DB
	Outbox *outbox.Outbox
	Broker *broker.Broker // nil without NATS
	Caches *cache.Group
	Index  index.Index
	Mirror *mirror.Mirror // of Index, or nil
	Files  blob.Store
	Memory *budget.Budget // shared by all costly work

	Redis *redis.Client // nil without one, and in commands

	limits *limit.Limiter
	folder *folder.Store // Files, unless they are in a bucket
	bucket *s3.Store     // Files, if they are
}

// Open opens the site for a command, which may run beside the server, and makes
// it if there is none. Whatever the command changes, the server learns through
// the outbox.
func Open(ctx context.Context, settings Settings, env Env) (*App, error) {
	env.scratch = datadir.CommandScratch
	a, err := open(ctx, settings, env, nil, "")
	if err != nil {
		return nil, err
	}
	a.Caches.Announce = func(ctx context.Context, tx *db.Tx) error {
		if err := redis.EndEra(ctx, tx); err != nil {
			return err
		}
		return a.Outbox.Emit(ctx, tx, event.CachesStale{})
	}
	return a, nil
}

// OpenExisting is Open for commands that make no sense on a new site, where a
// mistyped folder should be an error.
func OpenExisting(ctx context.Context, settings Settings, env Env) (*App, error) {
	if err := settings.RequireSite(); err != nil {
		return nil, err
	}
	return Open(ctx, settings, env)
}

func open(ctx context.Context, settings Settings, env Env, limits *limit.Limiter, baseURL string) (*App, error) {
	settings, err := settings.WithSecrets()
	if err != nil {
		return nil, err
	}
	if err := settings.checkAssetURL(baseURL); err != nil {
		return nil, err
	}
	if !settings.onPostgres() {
		err = datadir.RefuseLostDatabase(settings.Data)
		if err != nil {
			return nil, err
		}
		datadir.WarnOfRescued(settings.Data, env.Log)
	}
	options := db.Options{URL: settings.DatabaseURL, Folder: settings.Data, Now: env.Now, Log: env.Log, NoSync: env.NoSync, Arriving: env.Arriving}
	if !env.Locked {
		options.MayUpgrade = func() error { return datadir.RequireStopped(settings.Data) }
	}
	database, err := db.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	a := &App{DB: database, Outbox: outbox.New(database, env.Log), limits: limits}
	a.Memory = budget.New(budget.Size, budget.Wait)
	err = a.openRedis(settings, env)
	a.Caches, a.Live = cache.NewGroup(a.Redis), live.NewHub(a.Redis)
	if a.limits.Share(a.Redis); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	if err := a.assemble(ctx, settings, env, baseURL); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

func (a *App) assemble(ctx context.Context, settings Settings, env Env, baseURL string) error {
	if err := errors.Join(a.openIndex(settings, env.Log), a.openBroker(settings, env.Log)); err != nil {
		return err
	}
	err := keyring.Rotate(ctx, a.DB, settings.PreviousSecretKey, settings.SecretKey)
	if err != nil {
		return err
	}
	keys, err := keyring.Open(ctx, a.DB, settings.SecretKey)
	if err != nil {
		return err
	}
	cursorKey, err := keys.Key(ctx, keyring.Cursor, keyring.Random)
	if err != nil {
		return err
	}
	cursors, err := page.NewCodec(cursorKey.Material)
	if err != nil {
		return err
	}
	passKey, err := keys.Key(ctx, "pass", keyring.Random)
	if err != nil {
		return err
	}
	stripe, err := settings.stripe()
	if err != nil {
		return err
	}
	renderer := markdown.New(markdown.Options{BaseURL: baseURL, AssetURL: settings.assetURL(), RemoteImages: settings.RemoteImages == "show"})

	a.Policy, a.Filter = policy.New(a.DB, a.Caches), filter.New(a.DB, a.Outbox, a.Caches)
	if err := a.openAccounts(ctx, settings, env, keys, baseURL); err != nil {
		return err
	}
	a.Social = social.New(a.DB, a.Outbox, a.Caches, a.limits, cursors, a.Accounts)
	if err := a.openMedia(ctx, settings, env, keys); err != nil {
		return err
	}
	a.Posts = post.New(a.DB, a.Outbox, a.Caches, a.limits, cursors, renderer, a.Memory, a.Accounts, a.Social, a.Media, a.Filter)
	a.Reactions = reaction.New(a.DB, a.Outbox, a.limits, a.Accounts, a.Posts)
	a.Comments = comment.New(a.DB, a.Outbox, a.limits, cursors, a.Social, a.Posts, a.Filter)
	a.Drops = drop.New(a.DB, a.Outbox, a.Caches, a.limits, cursors, a.Live, a.Accounts, a.Social, a.Media, a.Posts, a.Filter,
		drop.Options{Secret: passKey.Material, Stripe: stripe, Captchas: a.Captchas, Gates: gate.Maker{Redis: a.Redis, Now: env.Now}, BaseURL: baseURL, Log: env.Log})
	if a.Links, err = link.New(a.DB, a.Outbox, a.Caches, a.limits, cursors, a.Accounts, a.Social, a.Filter, link.Options{
		BaseURL: baseURL, ShortURL: settings.ShortURL, Blocked: settings.BlockedDomains,
	}); err != nil {
		return nameSetting(err)
	}
	a.Messages = message.New(a.DB, a.Outbox, a.Caches, a.limits, cursors, a.Live, a.Social, a.Posts, a.Filter)
	a.Notifications = notify.New(a.DB, a.Outbox, a.Caches, a.limits, cursors, a.Live, a.Accounts, a.Social, a.Posts)
	tuning := cmp.Or(env.Feeds, feed.DefaultTuning())
	a.Feeds = feed.New(a.DB, a.Outbox, a.Caches, a.limits, cursors, a.Accounts, a.Social, a.Posts, timeline.New(a.Redis, tuning.Limits, env.Now), tuning.Fame)
	a.Search = search.New(a.DB, a.Outbox, a.Caches, a.limits, cursors, a.Index, a.Mirror, a.Social, a.Posts, env.Log)
	a.Takeout = takeout.New(a.DB, a.limits, a.Accounts, a.Media, a.Posts, a.Links)
	a.Moderation = moderation.New(a.DB, a.Outbox, a.limits, cursors, moderation.Features{
		Policy: a.Policy, Filter: a.Filter, Accounts: a.Accounts, Media: a.Media, Posts: a.Posts, Comments: a.Comments, Messages: a.Messages, Links: a.Links, Drops: a.Drops,
	})

	a.Repeats = repeat.New(a.DB)
	a.Outbox.Every(outbox.Bulk, "expire-repeats", time.Hour, a.Repeats.Expire)
	outbox.Subscribe(a.Outbox, outbox.Deadline, "caches.flush", func(context.Context, []event.CachesStale) error {
		a.Caches.Flush()
		return nil
	})
	return nil
}

// Close closes the site.
func (a *App) Close() error {
	a.Broker.Close()
	a.Live.Close()
	a.Caches.Close()
	a.limits.Close()
	if a.bucket != nil {
		a.bucket.Close()
	}
	return errors.Join(a.Redis.Close(), a.Mirror.Close(), a.Index.Close(), a.DB.Close())
}
