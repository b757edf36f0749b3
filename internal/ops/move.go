package ops

import (
	"context"
	"errors"
	"fmt"
	"os"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/redis"
)

// Destination is where a site moves to.
type Destination struct {
	DatabaseURL     string `name:"to-database-url" placeholder:"URL" help:"The PostgreSQL database, which must hold no site."`
	DatabaseURLFile string `name:"to-database-url-file" placeholder:"FILE" help:"Read that URL from a file."`
	S3URL           string `name:"to-s3-url" placeholder:"URL" help:"The bucket for the uploads. Without it they stay where they are."`
	S3URLFile       string `name:"to-s3-url-file" placeholder:"FILE" help:"Read that URL from a file."`
}

// Steps is called with each step of a move and its size, and returns the function to call for each piece.
type Steps func(name string, total int) func(n int)

// Moved is what a move has verified.
type Moved struct {
	Rows, Files int
	// Mismatches counts the uploads whose rows and files disagree, as they did at the source.
	Mismatches int
}

// Move copies a stopped site from its data folder, which it only reads. The destination
// cannot be opened until all is there and verified. After a failure, Move can run again.
func Move(
	ctx context.Context, settings config.Settings, env app.Env, to Destination, steps Steps,
) (_ Moved, err error) {
	settings, err = settings.WithSecrets()
	if err != nil {
		return Moved{}, err
	}
	to, err = to.resolve(settings)
	if err != nil {
		return Moved{}, err
	}
	source, err := datadir.LockStopped(settings.Data)
	if err != nil {
		return Moved{}, err
	}
	defer func() { err = errors.Join(err, source.Unlock()) }()

	// Even to read a database SQLite writes beside it, and this one may need an upgrade.
	work, err := os.MkdirTemp("", "plaza-move-")
	if err != nil {
		return Moved{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(work)) }()
	if err := source.CopyDatabase(work); err != nil {
		return Moved{}, err
	}
	m := &move{source: source, to: to, settings: settings, env: env, steps: steps}
	m.settings.Data = work
	err = m.run(ctx)
	return m.moved, err
}

// resolve reads the URLs' files. The site's own settings may name the destination
// already, as they do in a container that is set up to serve it.
func (d Destination) resolve(site config.Settings) (Destination, error) {
	if err := config.ReadSecret("--to-database-url", &d.DatabaseURL, &d.DatabaseURLFile); err != nil {
		return d, err
	}
	if err := config.ReadSecret("--to-s3-url", &d.S3URL, &d.S3URLFile); err != nil {
		return d, err
	}
	switch {
	case d.DatabaseURL == "":
		return d, errors.New("name the PostgreSQL database with --to-database-url")
	case site.DatabaseURL != "" && site.DatabaseURL != d.DatabaseURL:
		return d, errors.New("PLAZA_DATABASE_URL says that this site is on PostgreSQL already; unset it to move the " +
			"site in the data folder")
	case site.S3URL != "" && d.S3URL != "" && site.S3URL != d.S3URL:
		return d, errors.New("PLAZA_S3_URL says that this site's uploads are in a bucket already; leave out " +
			"--to-s3-url to keep them there")
	}
	return d, nil
}

type move struct {
	source   *datadir.Stopped
	to       Destination
	settings config.Settings // whose data folder has the working copy of the database
	env      app.Env
	steps    Steps
	moved    Moved
}

func (m *move) run(ctx context.Context) (err error) {
	identity, err := m.identify(ctx)
	if err != nil {
		return err
	}
	target, err := db.OpenCopyTarget(ctx, m.to.DatabaseURL, identity)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, target.Close()) }()
	files, err := planFiles(ctx, m.source.Folder, m.to.S3URL, target.Files)
	if err != nil {
		return err
	}
	defer files.close()
	if err := target.Begin(ctx, files.place); err != nil {
		return err
	}
	if err := m.fill(ctx, target, files); err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return fmt.Errorf("the move stopped, and can safely be run again: %w", err)
	}
	return nil
}

// identify upgrades the working copy, verifies the secret key, and returns an id that is unique to this site.
func (m *move) identify(ctx context.Context) (_ string, err error) {
	database, err := db.Open(ctx, db.Options{Folder: m.settings.Data, Now: m.env.Now, Log: m.env.Log})
	if err != nil {
		return "", fmt.Errorf("the copy of the database in %s: %w", m.source.Folder, err)
	}
	defer func() { err = errors.Join(err, database.Close()) }()
	keys, err := keyring.Open(ctx, database, m.settings.SecretKey)
	if err != nil {
		return "", err
	}
	key, err := keys.Key(ctx, keyring.Cursor, func() ([]byte, error) {
		return nil, fmt.Errorf("the database in %s is empty", m.source.Folder)
	})
	return key.ID, err
}

// fill starts with the files, because they take longest and are not sent twice.
func (m *move) fill(ctx context.Context, target *db.CopyTarget, files *filePlan) (err error) {
	if err := files.send(ctx, m.steps); err != nil {
		return err
	}
	rows, err := db.OpenCopySource(ctx, m.settings.Data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	m.moved.Rows, m.moved.Files = rows.Rows, len(files.files)
	if err := target.Copy(ctx, rows, m.steps("Copying rows", rows.Rows)); err != nil {
		return err
	}
	if err := target.Verify(ctx, rows, m.steps("Verifying rows", rows.Rows)); err != nil {
		return err
	}
	if err := m.rebuild(ctx); err != nil {
		return err
	}
	if err := m.source.RequireUnchanged(); err != nil {
		return err
	}
	return target.Finish(ctx)
}

// rebuild opens the copy as a site, and makes what is derived from its rows. OpenSearch
// is left to the first server, which fills it from the index made here.
func (m *move) rebuild(ctx context.Context) (err error) {
	settings, env := m.settings, m.env
	settings.ClusterSettings, env.Copying = config.ClusterSettings{}, true
	settings.DatabaseURL, settings.S3URL = m.to.DatabaseURL, m.to.S3URL
	a, err := app.Open(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	// Redis may have copies from an empty site that ran on this database.
	if err := a.DB.Write(ctx, func(tx *db.Tx) error { return redis.EndEpoch(ctx, tx) }); err != nil {
		return err
	}
	if m.to.S3URL != "" {
		found, err := a.Media.Check(ctx)
		if err != nil {
			return err
		}
		m.moved.Mismatches = len(found)
	}
	total, err := a.Search.Total(ctx)
	if err != nil {
		return err
	}
	return a.Search.Rebuild(ctx, m.steps("Indexing", total))
}
