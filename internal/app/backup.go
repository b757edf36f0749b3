package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"plaza/internal/app/archive"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/db"
)

// mediaFolder, in the data folder, holds the uploads.
const mediaFolder = "media"

var errNotEmbedded = errors.New("this command is for a site in its data folder; for PostgreSQL and S3, use their own tools, as docs/operating.md describes")

// Progress is told how many bytes there are, and returns the function to tell of each piece.
type Progress func(total int64) func(bytes int)

func (s Settings) embedded() bool { return !s.onPostgres() && s.S3URL == "" && s.S3URLFile == "" }

// Backup writes a site's database, keys and uploads as they were at one moment, while
// the site may be busy. The file appears only once it is whole.
func Backup(ctx context.Context, settings Settings, env Env, file string, progress Progress) (err error) {
	if !settings.embedded() {
		return errNotEmbedded
	}
	a, err := OpenExisting(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	if err := requireReplaceable(file, settings.Data); err != nil {
		return err
	}
	out, err := os.CreateTemp(filepath.Dir(file), filepath.Base(file)+".part-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(out.Name())) }()
	defer out.Close()
	frozen, err := workFolder(settings.Data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(frozen)) }()

	if err := a.freeze(ctx, settings.Data, frozen); err != nil {
		return err
	}
	settings.Data = frozen
	if err := dropStrays(ctx, settings, env); err != nil {
		return err
	}
	total, err := archive.Size(os.DirFS(frozen), db.FileName, mediaFolder)
	if err != nil {
		return err
	}
	if err := cmp.Or(archive.Pack(ctx, out, os.DirFS(frozen), progress(total), db.FileName, mediaFolder), out.Sync(), out.Close()); err != nil {
		return err
	}
	return os.Rename(out.Name(), file)
}

// requireReplaceable lets a backup take the place of an earlier one, or of an empty file, and of nothing else.
func requireReplaceable(file, data string) error {
	info, err := os.Stat(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	refusal := fmt.Errorf("%s exists and is no Plaza backup; choose another name", file)
	// Some of the site's own files are empty at times, and closing one would drop SQLite's locks on it.
	own := func(pattern string) bool {
		names, _ := fs.Glob(os.DirFS(data), pattern) // the pattern is valid
		return slices.ContainsFunc(names, func(name string) bool {
			other, err := os.Stat(filepath.Join(data, name))
			return err == nil && os.SameFile(info, other)
		})
	}
	if !info.Mode().IsRegular() || own("*.db*") || own("*.lock") {
		return refusal
	}
	in, err := os.Open(file)
	if err != nil {
		return err
	}
	defer in.Close()
	if info.Size() > 0 && !archive.Is(in) {
		return refusal
	}
	return nil
}

// workFolder makes a folder on the data folder's file system, where links and renames work.
func workFolder(data string) (string, error) {
	parent := filepath.Join(data, commandScratch)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "")
}

// freeze copies the database and links the uploads, whose files never change. It links
// them before the copy, for those that are deleted meanwhile, and after it, for the new ones.
func (a *App) freeze(ctx context.Context, data, frozen string) error {
	link := func() error {
		files, err := a.Files.List(ctx, mediaFolder+"/")
		for _, f := range files {
			to := filepath.Join(frozen, filepath.FromSlash(f.Key))
			if _, err := os.Stat(to); !errors.Is(err, fs.ErrNotExist) {
				continue
			}
			if err := cmp.Or(os.MkdirAll(filepath.Dir(to), 0o700), a.Files.Fetch(ctx, f.Key, to)); err != nil && !errors.Is(err, blob.ErrAbsent) {
				return err
			}
		}
		return err
	}
	if err := link(); err != nil {
		return err
	}
	if err := db.Snapshot(ctx, data, filepath.Join(frozen, db.FileName)); err != nil {
		return err
	}
	return link()
}

// dropStrays makes a frozen site's rows and files agree: it leaves out uploads that are
// newer than the database, and marks any whose files were gone already.
func dropStrays(ctx context.Context, frozen Settings, env Env) (err error) {
	a, err := Open(ctx, frozen, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	found, err := a.Media.Check(ctx)
	for _, mismatch := range found {
		if mismatch.Stored > mismatch.Actual {
			env.Log.Warn("the backup lacks files that the site has lost", "upload", mismatch.ID)
		}
		err = errors.Join(err, mismatch.Repair(ctx))
	}
	return err
}

// Restore makes an empty site what a backup holds. It touches nothing until the whole
// archive has been read and its database opened, and leaves the site ready to start.
func Restore(ctx context.Context, settings Settings, env Env, file string, progress Progress) (err error) {
	if !settings.embedded() {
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
	guard := &Site{}
	defer func() { err = errors.Join(err, guard.Stop()) }()
	if err := guard.lock(settings.Data); err != nil {
		return err
	}
	env.locked = true
	if err := requireEmpty(ctx, settings, env); err != nil {
		return err
	}
	staged := settings
	if staged.Data, err = workFolder(settings.Data); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(staged.Data)) }()
	if err := archive.Unpack(ctx, in, staged.Data, progress(info.Size())); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	a, err := OpenExisting(ctx, staged, env)
	if err != nil {
		return err
	}
	if err := errors.Join(a.Search.Rebuild(ctx, func(int) {}), a.Close()); err != nil {
		return err
	}
	return moveIn(staged.Data, settings.Data)
}

func requireEmpty(ctx context.Context, settings Settings, env Env) (err error) {
	if _, err := os.Stat(filepath.Join(settings.Data, db.FileName)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	a, err := Open(ctx, settings, env)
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
func moveIn(staged, data string) error {
	for _, pattern := range []string{db.FileName, db.FileName + "-wal", db.FileName + "-shm", "search.db*"} {
		old, err := fs.Glob(os.DirFS(data), pattern)
		for _, name := range old {
			err = errors.Join(err, os.Remove(filepath.Join(data, name)))
		}
		if err != nil {
			return err
		}
	}
	names, err := fs.Glob(os.DirFS(staged), "search.db*")
	if err != nil {
		return err
	}
	for _, name := range append(names, mediaFolder, db.FileName) {
		if err := os.Rename(filepath.Join(staged, name), filepath.Join(data, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
