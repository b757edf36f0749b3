package ops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"plaza/internal/app"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/ops/archive"
)

// Restore makes an empty site what a backup holds. It touches nothing until the whole
// archive has been read and its database checked, and leaves the site ready to start.
func Restore(ctx context.Context, settings app.Settings, env app.Env, file string, progress Progress) (err error) {
	if !settings.Embedded() {
		return errNotEmbedded
	}
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	unlock, err := datadir.LockServer(settings.Data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	env.Locked = true
	if err := requireEmpty(ctx, settings, env); err != nil {
		return err
	}
	staged := settings
	staged.Data, err = datadir.TempFolder(settings.Data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staged.Data)) }()
	if err := archive.Unpack(ctx, in, staged.Data, progress(info.Size())); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	err = datadir.RequireSite(staged.Data)
	if err != nil {
		return err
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
	err = errors.Join(err, a.Search.Rebuild(ctx, func(int) {}), a.Close())
	if err != nil {
		return err
	}
	err = moveIn(ctx, staged.Data, settings.Data, env)
	if err != nil {
		return err
	}
	if lost > 0 {
		env.Log.Warn("the archive is incomplete: some uploads lack their files; "+
			"if you have those, put them into the media folder and run `plaza check --repair`", "uploads", lost)
	}
	datadir.WarnOfRescued(settings.Data, env.Log)
	return nil
}

func requireEmpty(ctx context.Context, settings app.Settings, env app.Env) (err error) {
	if !datadir.HasDatabase(settings.Data) {
		return nil
	}
	a, err := app.Open(ctx, settings, env)
	if err != nil {
		return err
	}
	used, err := a.Accounts.Any(ctx)
	if used {
		err = fmt.Errorf("the site in %s has data; restore into an empty folder, with --data", settings.Data)
	}
	return errors.Join(err, a.Close())
}

// moveIn replaces an empty site's files. The database goes last, so that a site which
// has it is whole.
func moveIn(ctx context.Context, staged, data string, env app.Env) error {
	kept := "before-restore-" + env.Now().UTC().Format("20060102T150405.000")
	err := moveMediaIn(ctx, staged, data, kept, env)
	if err != nil {
		return err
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
