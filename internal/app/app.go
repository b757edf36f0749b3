// Package app builds the program from its settings. It alone knows which
// backends run.
package app

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"plaza/internal/config"
	"plaza/internal/core/audit"
	"plaza/internal/core/event"
	"plaza/internal/core/lang"
	"plaza/internal/feature"
	"plaza/internal/feature/erasure"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/upkeep"
	"plaza/internal/importer"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/blob/folder"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/infra/broker"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/infra/https"
	"plaza/internal/infra/index"
	"plaza/internal/infra/index/mirror"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/outbox"
	"plaza/internal/infra/redis"
	"plaza/internal/server"
	"plaza/internal/server/api"
	"plaza/internal/server/web/ui"
)

// Env is what the program takes from its surroundings, and tests replace.
type Env struct {
	Log *slog.Logger
	Now func() time.Time
	// Feeds may be left out.
	Feeds feed.Tuning

	// Strings may be left out. See LoadStrings.
	Strings *lang.Catalog
	// Extension, unless nil, is one more feature.
	Extension Extension

	// Archiver returns what writes a server's backups. That opens a copy of the site, and so lives above this package.
	// Without it, the server takes none.
	Archiver func(*App, config.Settings, config.Backups, Env) upkeep.Archiver

	// Paused keeps a server from running jobs by itself.
	Paused bool
	// NoSync is as in db.Options.
	NoSync bool

	// Locked says that this process holds the server's lock on the data folder.
	Locked bool
	// KeepSchema is as in db.Options.
	KeepSchema bool
	// Copying says that the site is being moved into this database.
	Copying bool

	scratch string // if not the server's
	serving bool
	demo    bool // it is being filled with samples
}

// Extension is a feature that a test adds. Its methods stand for a feature's lines in openFeatures, api.Mount and
// web.Mount.
type Extension interface {
	Open(feature.Deps, server.Features)
	Routes(*api.API)
	ui.Area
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

	Erasure  *erasure.Registry
	Checks   *audit.Registry
	Importer *importer.Service

	Redis *redis.Client // nil without one, and in commands

	certificates *https.Manager // nil unless this server speaks HTTPS

	limits  *limit.Limiter
	mailers config.Mailers
	folder  *folder.Store // Files, unless they are in a bucket
	bucket  *s3.Store     // Files, if they are
}

// Open opens the site for a command, which may run beside the server, and makes
// it if there is none. Whatever the command changes, the server learns through
// the outbox.
func Open(ctx context.Context, settings config.Settings, env Env) (*App, error) {
	env.scratch = datadir.CommandScratch
	a, err := open(ctx, settings, env, nil, "")
	if err != nil {
		return nil, err
	}
	a.Caches.Announce = func(ctx context.Context, tx *db.Tx) error {
		if err := redis.EndEpoch(ctx, tx); err != nil {
			return err
		}
		return a.Outbox.Emit(ctx, tx, event.CachesStale{})
	}
	return a, nil
}

// OpenExisting is Open for commands that make no sense on a new site, where a
// mistyped folder should be an error.
func OpenExisting(ctx context.Context, settings config.Settings, env Env) (*App, error) {
	if err := settings.RequireSite(); err != nil {
		return nil, err
	}
	return Open(ctx, settings, env)
}

func open(ctx context.Context, settings config.Settings, env Env, limits *limit.Limiter, baseURL string) (*App, error) {
	settings, err := settings.WithSecrets()
	if err != nil {
		return nil, err
	}
	if err := settings.CheckAssetURL(baseURL); err != nil {
		return nil, err
	}
	if err := settings.CheckLinks(baseURL); err != nil {
		return nil, err
	}
	if err := settings.CheckStandbys(); err != nil {
		return nil, err
	}
	if !settings.OnPostgres() {
		err = datadir.RefuseLostDatabase(settings.Data)
		if err != nil {
			return nil, err
		}
		datadir.WarnOfRescued(settings.Data, env.Log)
	}
	options := db.Options{
		URL: settings.DatabaseURL, Folder: settings.Data, Now: env.Now, Log: env.Log, NoSync: env.NoSync,
		Copying: env.Copying, KeepSchema: env.KeepSchema,
	}
	if env.serving { // a command reads from the primary
		options.StandbyURL = settings.DatabaseReplicaURL
	}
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
	a.limits.Share(a.Redis)
	err = errors.Join(err, a.openIndex(settings, env.Log), a.openBroker(settings, env.Log))
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	if err := a.openFeatures(ctx, settings, env, baseURL); err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// Close closes the site.
func (a *App) Close() error {
	a.Webhooks.Close()
	a.Broker.Close()
	a.Live.Close()
	a.limits.Close()
	a.mailers.Close()
	if a.bucket != nil {
		a.bucket.Close()
	}
	return errors.Join(a.Redis.Close(), a.Mirror.Close(), a.Index.Close(), a.DB.Close())
}
