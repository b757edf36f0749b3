package ops

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/infra/blob/folder"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/ops/archive"
)

// RestoreOptions say what to restore, and how.
type RestoreOptions struct {
	From     string `arg:"" name:"archive" help:"An archive's file or S3 URL, or the folder or URL that holds them, for the latest."`
	Identity string `placeholder:"FILE" help:"The file with the secret key of an encrypted archive."`
	Replace  bool   `help:"Set the site's present database aside, and keep its uploads."`
}

// Restored describes a restore that has succeeded.
type Restored struct {
	From    string // the archive's name
	APIKeys int    // how many work
}

// Restore makes an empty site what a backup holds. It touches nothing until the whole
// archive has been read and its database checked, and leaves the site ready to start.
func Restore(
	ctx context.Context, settings config.Settings, env app.Env, opts RestoreOptions, progress Progress,
) (done Restored, err error) {
	if settings.OnPostgres() {
		return done, errNotEmbedded
	}
	running, err := datadir.ServerRuns(settings.Data)
	if err != nil {
		return done, fmt.Errorf("PLAZA_DATA: %w", err)
	}
	if running {
		return done, fmt.Errorf("another Plaza server is using the data folder %s; stop that server, and restore again",
			settings.Data)
	}
	choice := chooser{identityFile: opts.Identity, log: env.Log}
	if opts.Replace || !datadir.HasDatabase(settings.Data) { // any other site here must be empty
		choice.own, err = readSiteIDs(settings.Data)
		if err != nil {
			return done, err
		}
	}
	in, err := openSource(ctx, opts.From, choice)
	if err != nil {
		return done, err
	}
	defer in.Close()
	done.From = in.name
	err = restore(ctx, settings, env, in, opts, progress, &done)
	return done, err
}

func restore(
	ctx context.Context, settings config.Settings, env app.Env, in source, opts RestoreOptions, progress Progress,
	done *Restored,
) (err error) {
	file := in.name
	label, err := in.label(opts.Identity)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	content, size, err := in.content(opts.Identity)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	unlock, err := datadir.LockServer(settings.Data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	env.Locked = true
	if !opts.Replace {
		if err := requireEmpty(ctx, settings, env); err != nil {
			return err
		}
	}
	staged := settings
	staged.Data, err = datadir.TempFolder(settings.Data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staged.Data)) }()
	if err := archive.Unpack(ctx, content, staged.Data, progress(size)); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	err = datadir.RequireSite(staged.Data)
	if err != nil {
		return err
	}
	hasUploads := datadir.HasUploads(staged.Data)
	if hasUploads && !settings.Embedded() {
		return fmt.Errorf("%s holds uploads, which a restore does not put into a bucket; leave out PLAZA_S3_URL", file)
	}
	err = db.Verify(ctx, staged.Data)
	if err != nil {
		return fmt.Errorf("nothing was restored from %s: %w; try an earlier archive", file, err)
	}
	err = scrub(ctx, staged.Data, env) // of an archive that an earlier version made
	if err != nil {
		return err
	}
	a, err := app.Open(ctx, staged, env)
	if err != nil {
		return err
	}
	lost, err := countLostUploads(ctx, a)
	uploads, countErr := a.Media.CountReady(ctx)
	keysErr := a.DB.QueryRowContext(ctx, "SELECT count(*) FROM api_keys WHERE expires_at = 0 OR expires_at > $1",
		env.Now().UnixMilli()).Scan(&done.APIKeys)
	err = errors.Join(err, countErr, keysErr, a.Search.Rebuild(ctx, func(int) {}), a.Close())
	if err != nil {
		return err
	}
	err = moveIn(ctx, staged.Data, settings.Data, opts.Replace, env)
	if err != nil {
		return err
	}
	err = recordOrigin(settings.Data, label)
	if err != nil {
		return err
	}
	if lost > 0 {
		env.Log.Warn("the archive is incomplete: some uploads lack their files; "+
			"if you have those, put them into the media folder and run `plaza check --repair`", "uploads", lost)
	}
	if uploads > 0 && !hasUploads {
		env.Log.Warn("this backup holds the database alone, so the site needs the media folder or bucket that it had; "+
			"then run `plaza check`, which lists the uploads that were added or deleted since", "uploads", uploads)
	}
	datadir.WarnOfRescued(settings.Data, env.Log)
	return nil
}

func requireEmpty(ctx context.Context, settings config.Settings, env app.Env) (err error) {
	if !datadir.HasDatabase(settings.Data) {
		return nil
	}
	a, err := app.Open(ctx, settings, env)
	if err != nil {
		return err
	}
	used, err := a.Accounts.Any(ctx)
	if used {
		err = fmt.Errorf("the site in %s has data; restore into an empty folder, with --data, "+
			"or set this database aside, with --replace", settings.Data)
	}
	return errors.Join(err, a.Close())
}

// moveIn replaces an empty site's files. The database goes last, so that a site which
// has it is whole.
func moveIn(ctx context.Context, staged, data string, replace bool, env app.Env) error {
	kept := "before-restore-" + env.Now().UTC().Format("20060102T150405.000")
	err := moveMediaIn(ctx, staged, data, kept, env)
	if err != nil {
		return err
	}
	if replace {
		err = keepDatabase(data, kept, env)
		if err != nil {
			return fmt.Errorf("set the present database aside: %w", err)
		}
	}
	err = keepOrphanedWAL(data, kept, env)
	if err != nil {
		return fmt.Errorf("keep the lost database's WAL: %w", err)
	}
	for _, pattern := range []string{db.FileName, db.FileName + "-wal", db.FileName + "-shm", "search.db*"} {
		old, _ := fs.Glob(os.DirFS(data), pattern) // the patterns are valid
		for _, name := range old {
			if err := os.Remove(filepath.Join(data, name)); err != nil {
				return err
			}
		}
	}
	names, err := fs.Glob(os.DirFS(staged), "search.db*")
	if err != nil {
		return err
	}
	for _, name := range append(names, db.FileName) {
		err := renameDurably(filepath.Join(staged, name), filepath.Join(data, name))
		if err != nil {
			return err
		}
	}
	return nil
}

// keepDatabase moves a database away without opening it, since it may be damaged. Its WAL is then an orphan.
func keepDatabase(data, kept string, env app.Env) error {
	if !datadir.HasDatabase(data) {
		return nil
	}
	err := os.MkdirAll(filepath.Join(data, kept), 0o700)
	if err != nil {
		return err
	}
	to := filepath.Join(data, kept, db.FileName)
	env.Log.Warn("the database that was here is kept", "as", to)
	return os.Rename(filepath.Join(data, db.FileName), to)
}

// keepOrphanedWAL moves away the WAL of a database that is gone. It may hold the only copy of the last writes.
func keepOrphanedWAL(data, kept string, env app.Env) error {
	const wal = db.FileName + "-wal"
	_, err := os.Stat(filepath.Join(data, wal))
	if datadir.HasDatabase(data) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err = os.MkdirAll(filepath.Join(data, kept), 0o700)
	if err != nil {
		return err
	}
	to := filepath.Join(data, kept, wal)
	env.Log.Warn("the lost database left its WAL, so it is kept", "as", to)
	return os.Rename(filepath.Join(data, wal), to)
}

// moveMediaIn adds an archive's uploads to the media folder, which may hold files, or be a link or a disk of its own.
// A file that differs from the archive's is first copied below kept, a name in the data folder.
func moveMediaIn(ctx context.Context, staged, data, kept string, env app.Env) error {
	files, err := folder.New(staged, "", nil, env.Now).List(ctx, datadir.Media+"/")
	if err != nil || len(files) == 0 {
		return err
	}
	_, err = os.Lstat(filepath.Join(data, datadir.Media))
	if errors.Is(err, fs.ErrNotExist) {
		return os.Rename(filepath.Join(staged, datadir.Media), filepath.Join(data, datadir.Media))
	}
	store := folder.New(data, filepath.Join(staged, datadir.ServerScratch), nil, env.Now)
	for _, file := range files {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		from, to := filepath.Join(staged, file.Key), filepath.Join(data, file.Key)
		same, err := sameContent(to, from)
		switch {
		case same:
			continue
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return fmt.Errorf("compare %s with the archive's: %w", to, err)
		default:
			err = store.Copy(ctx, file.Key, kept+"/"+file.Key)
			if err != nil {
				return fmt.Errorf("keep a copy of %s: %w", to, err)
			}
			env.Log.Warn("a file differs from the archive's, so it is kept", "as", filepath.Join(data, kept, file.Key))
		}
		err = store.Put(ctx, file.Key, from, "")
		if err != nil {
			return fmt.Errorf("restore %s: %w", to, err)
		}
	}
	return nil
}

func sameContent(one, other string) (bool, error) {
	first, err := checksum(one)
	if err != nil {
		return false, err
	}
	second, err := checksum(other)
	if err != nil {
		return false, err
	}
	return bytes.Equal(first, second), nil
}

func checksum(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}

// countLostUploads counts those that a repair or an incomplete backup has found without all their files.
func countLostUploads(ctx context.Context, a *app.App) (lost int, err error) {
	err = a.DB.QueryRowContext(ctx,
		"SELECT count(*) FROM media WHERE files_before_loss <> '' AND state IN ('ready', 'failed')").Scan(&lost)
	if err != nil {
		return 0, fmt.Errorf("count the lost uploads: %w", err)
	}
	return lost, nil
}
