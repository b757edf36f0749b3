package ops

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"plaza/internal/app"
	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/ops/archive"
)

// recordBackup stores a backup's id, or a new one for 0. The archive carries it, and so does every later state of
// this database.
func recordBackup(ctx context.Context, a *app.App, given id.ID) (backup id.ID, err error) {
	err = a.DB.Write(ctx, func(tx *db.Tx) error {
		backup = cmp.Or(given, tx.NewID())
		_, err := tx.ExecContext(ctx, "INSERT INTO backups (id) VALUES ($1) ON CONFLICT DO NOTHING", backup)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("record the backup: %w", err)
	}
	return backup, nil
}

// clearBackupRecords makes the next backup keep the existing archives instead of replacing them.
func clearBackupRecords(ctx context.Context, a *app.App) error {
	return a.DB.Write(ctx, func(tx *db.Tx) error {
		_, err := tx.ExecContext(ctx, "DELETE FROM backups")
		return err
	})
}

// renameForeign renames an archive that this database does not descend from: one of another site, or of a later state
// of this one. It returns the new name, or nothing if the file may be replaced.
func renameForeign(ctx context.Context, a *app.App, file string) (kept string, err error) {
	in, err := os.Open(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	label, isArchive := archive.ReadLabel(in)
	err = in.Close()
	if err != nil || !isArchive {
		return "", err
	}
	var known bool
	err = a.DB.QueryRowContext(ctx, "SELECT EXISTS (SELECT 1 FROM backups WHERE id = $1)", id.OrNone(label.Backup)).
		Scan(&known)
	if err != nil || known {
		return "", err
	}
	kept = file + ".kept-" + a.DB.Now().UTC().Format("20060102T150405.000")
	return kept, os.Rename(file, kept)
}

// renameDurably returns once the new name would survive a power cut.
func renameDurably(from, to string) error {
	err := os.Rename(from, to)
	if err != nil || runtime.GOOS == "windows" { // it cannot sync a folder, and journals names itself
		return err
	}
	folder, err := os.Open(filepath.Dir(to))
	if err != nil {
		return err
	}
	_ = folder.Sync() // some network file systems cannot, and the file itself is synced
	return folder.Close()
}
