// Package ops holds what an operator does to a whole site: backing it up, restoring, repairing and moving it.
package ops

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/core/audit"
	"plaza/internal/feature/media"
	"plaza/internal/feature/newsletter"
	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/blob"
	"plaza/internal/infra/blob/folder"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/infra/keyring"
	"plaza/internal/infra/mail"
	"plaza/internal/ops/archive"
)

// incompleteSuffix names an archive that lacks uploads, and so may not take the place of a whole one.
const incompleteSuffix = ".incomplete"

var errNotEmbedded = errors.New("this command is for a site in its data folder; for PostgreSQL and S3, use their own " +
	"tools, as docs/operators/backups.md describes")

// Progress is called with the total number of bytes, and returns the function to call for each piece.
type Progress func(total int64) func(bytes int)

// Backup writes a site's database and uploads as they were at one moment, while
// the site may be busy. The file appears only once it is whole.
func Backup(ctx context.Context, settings config.Settings, env app.Env, file string, progress Progress) (err error) {
	if !settings.Embedded() {
		return errNotEmbedded
	}
	err = settings.VerifyDatabase(ctx) // a copy of a damaged database can be sound, and lack rows
	if err != nil {
		return err
	}
	a, err := app.OpenExisting(ctx, settings, env)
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
	frozen, err := datadir.TempFolder(settings.Data)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(frozen)) }()

	backup, err := recordBackup(ctx, a, 0)
	if err != nil {
		return err
	}
	err = freeze(ctx, a, settings.Data, frozen, func(int64) error { return nil })
	if err != nil {
		return err
	}
	data := settings.Data
	settings.Data = frozen
	lost := 0
	err = reconcileUploads(ctx, a, settings, env, func() error {
		lost++
		return nil
	})
	if err != nil {
		return err
	}
	err = scrub(ctx, frozen, env)
	if err != nil {
		return err
	}
	err = db.Verify(ctx, frozen)
	if err != nil {
		return fmt.Errorf("%s was left as it is, since the copy failed its check: %w", file, err)
	}
	total, err := archive.Size(os.DirFS(frozen), db.FileName, datadir.Media)
	if err != nil {
		return err
	}
	label, err := newLabel(ctx, a, data, backup)
	if err != nil {
		return err
	}
	err = archive.Pack(ctx, out, label, os.DirFS(frozen), progress(total), db.FileName, datadir.Media)
	err = errors.Join(err, out.Sync(), out.Close())
	if err != nil {
		return fmt.Errorf("write the archive: %w", err)
	}

	if lost > 0 {
		err = renameDurably(out.Name(), file+incompleteSuffix)
		if err != nil {
			return err
		}
		return fmt.Errorf("%d uploads lack their files, so %s was left as it is, and the rest went into %[2]s%s; "+
			"is the media folder mounted? If they are lost for good, run `plaza check --repair`",
			lost, file, incompleteSuffix)
	}
	kept, err := renameForeign(ctx, a, file)
	if err != nil {
		return fmt.Errorf("examine the earlier archive: %w", err)
	}
	if kept != "" {
		env.Log.Warn("the earlier archive may hold what this site lacks, so it is kept", "as", kept)
	}
	return renameDurably(out.Name(), file)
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
	_, isArchive := archive.ReadLabel(in)
	if info.Size() > 0 && !isArchive {
		return refusal
	}
	return nil
}

// freeze copies the database and links the uploads, whose files never change. It links
// them before the copy, for those that are deleted meanwhile, and after it, for the new ones.
// room is asked before each, since a file system without links has them copied.
func freeze(ctx context.Context, a *app.App, data, frozen string, room func(bytes int64) error) error {
	link := func() error {
		return folder.New(data, "", nil, a.DB.Now).Walk(datadir.Media+"/", func(f blob.File) error {
			to := filepath.Join(frozen, filepath.FromSlash(f.Key))
			if _, err := os.Stat(to); !errors.Is(err, fs.ErrNotExist) {
				return nil
			}
			if err := errors.Join(ctx.Err(), room(f.Size)); err != nil {
				return err
			}
			if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
				return err
			}
			err := a.Files.Fetch(ctx, f.Key, to)
			if errors.Is(err, blob.ErrAbsent) {
				return nil
			}
			return err
		})
	}
	if err := link(); err != nil {
		return err
	}
	if err := db.Snapshot(ctx, data, filepath.Join(frozen, db.FileName)); err != nil {
		return err
	}
	return link()
}

// reconcileUploads makes a frozen site's rows and files agree: it leaves out uploads that are
// newer than the database, and marks any whose files were gone already. It calls onLost for
// each of those that the live site has lost, as opposed to deleted a moment ago.
func reconcileUploads(
	ctx context.Context, a *app.App, settings config.Settings, env app.Env, onLost func() error,
) (err error) {
	env.NoSync = true // what is packed is a snapshot of this copy
	frozen, err := app.Open(ctx, settings, env)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, frozen.Close()) }()
	return frozen.Media.CheckEach(ctx, func(found audit.Mismatch) error {
		err := Repair(ctx, frozen, []audit.Mismatch{found}, true)
		if err != nil || found.Count != media.LostFiles {
			return err
		}
		ready, err := a.Media.IsReady(ctx, found.ID)
		if err != nil || !ready {
			return err
		}
		return onLost()
	})
}

// scrub takes out of a copy of the database whatever would let its reader sign in, to the site that it came from or to
// one that is restored from it. Logins stay, since only hashes of their secrets are stored. It also stops the
// mailings, which a restored site would otherwise send again.
func scrub(ctx context.Context, data string, env app.Env) error {
	database, err := db.Open(ctx, db.Options{Folder: data, Now: env.Now, Log: env.Log})
	if err != nil {
		return err
	}
	err = database.Write(ctx, func(tx *db.Tx) error {
		for _, table := range []string{"codes", "repeats"} { // short codes, and the answers to recent sign-ins
			_, err := tx.ExecContext(ctx, "DELETE FROM "+table)
			if err != nil {
				return err
			}
		}
		if err := keyring.DropSigningKeys(ctx, tx); err != nil {
			return err
		}
		if err := newsletter.StopAll(ctx, tx); err != nil {
			return err
		}
		if err := upkeep.ForgetRuns(ctx, tx); err != nil {
			return err
		}
		return mail.DropCodes(ctx, tx)
	})
	err = errors.Join(err, database.Close())
	if err != nil {
		return fmt.Errorf("remove the secrets from the copy: %w", err)
	}
	// Deleted rows stay in the file's free pages, but not in a snapshot of it.
	clean := filepath.Join(data, "clean.db")
	err = db.Snapshot(ctx, data, clean)
	if err != nil {
		return err
	}
	return os.Rename(clean, filepath.Join(data, db.FileName))
}
