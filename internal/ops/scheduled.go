package ops

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"plaza/internal/app"
	"plaza/internal/config"
	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/db"
	"plaza/internal/infra/disk"
	"plaza/internal/ops/archive"
)

// archiver writes the backups that a server takes by itself.
type archiver struct {
	app      *app.App
	settings config.Settings
	backups  config.Backups
	env      app.Env
}

// NewArchiver is what app.Env takes for a server's backups.
func NewArchiver(a *app.App, settings config.Settings, backups config.Backups, env app.Env) upkeep.Archiver {
	return &archiver{app: a, settings: settings, backups: backups, env: env}
}

// Write implements upkeep.Archiver.
func (ar *archiver) Write(ctx context.Context, run upkeep.Run, followsGood bool) (bytes int64, err error) {
	bytes, err = ar.write(ctx, run, followsGood)
	if _, isKnown := errors.AsType[upkeep.CauseError](err); err == nil || isKnown {
		return bytes, err
	}
	return 0, errors.New(ar.settings.Redact(err.Error(), ar.backups.BucketURL)) // it is stored, shown and mailed
}

func (ar *archiver) write(ctx context.Context, run upkeep.Run, followsGood bool) (bytes int64, err error) {
	to, err := ar.openPlace(ctx, run)
	if err != nil {
		return 0, err
	}
	defer to.close()
	err = to.prepare(followsGood)
	if err != nil {
		return 0, err
	}
	withUploads := run.Kind == upkeep.Archive && ar.settings.Embedded()
	frozen := datadir.BackupScratch(ar.settings.Data, withUploads)
	err = os.MkdirAll(frozen, 0o700)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(frozen)) }()
	room := func(bytes int64) error { return requireRoom(frozen, bytes, to.sharesDisk(frozen)) }
	err = ar.freeze(ctx, run, frozen, withUploads, room)
	if err != nil {
		return 0, err
	}
	size, err := archive.Size(os.DirFS(frozen), db.FileName, datadir.Media)
	if err != nil {
		return 0, err
	}
	recipients := ar.backups.Recipients
	if run.Kind == upkeep.Database {
		recipients = nil // it lies beside the database itself
	}
	label, err := newLabel(ctx, ar.app, ar.settings.Data, run.ID)
	if err != nil {
		return 0, err
	}
	return store(ctx, to, run, label, frozen, size, recipients)
}

// freeze fills a folder with the site as it is at one moment.
func (ar *archiver) freeze(
	ctx context.Context, run upkeep.Run, frozen string, withUploads bool, room func(bytes int64) error,
) error {
	data := ar.settings.Data
	size, err := db.UsedBytes(ctx, ar.app.DB)
	if err != nil {
		return err
	}
	err = room(2 * size) // the copy, and that again without its secrets
	if err != nil {
		return err
	}
	err = ar.settings.VerifyDatabase(ctx) // a copy of a damaged database can be sound, and lack rows
	if err != nil {
		return err
	}
	_, err = recordBackup(ctx, ar.app, run.ID)
	if err != nil {
		return err
	}
	if withUploads {
		err = ar.freezeWhole(ctx, frozen, room)
	} else {
		err = db.Snapshot(ctx, data, filepath.Join(frozen, db.FileName))
	}
	if err != nil {
		return err
	}
	err = scrub(ctx, frozen, ar.env)
	if err != nil {
		return err
	}
	err = db.Verify(ctx, frozen)
	if err != nil {
		return fmt.Errorf("the copy failed its check: %w", err)
	}
	return nil
}

func (ar *archiver) freezeWhole(ctx context.Context, frozen string, room func(bytes int64) error) error {
	err := freeze(ctx, ar.app, ar.settings.Data, frozen, room)
	if err != nil {
		return err
	}
	settings := ar.settings
	settings.Data = frozen
	return reconcileUploads(ctx, ar.app, settings, ar.env, func() error {
		return upkeep.CauseError{Key: upkeep.UploadsMissing}
	})
}

// Delete implements upkeep.Archiver.
func (ar *archiver) Delete(ctx context.Context, run upkeep.Run) error {
	to, err := ar.openPlace(ctx, run)
	if err != nil {
		return err
	}
	defer to.close()
	return to.delete(ctx, run.Name)
}

// Files implements upkeep.Archiver.
func (ar *archiver) Files(ctx context.Context, kind upkeep.Kind) ([]string, error) {
	return ar.backups.Files(ctx, kind, ar.settings.Data)
}

// requireRoom refuses to write so many bytes if that would take the disk's reserve.
func requireRoom(folder string, bytes int64, holdsBackups bool) error {
	usage, err := disk.Measure(folder)
	if err != nil {
		return err
	}
	if short := bytes + usage.Reserve() - usage.Free; short > 0 {
		return &upkeep.NoRoomError{Folder: folder, Short: short, HoldsBackups: holdsBackups}
	}
	return nil
}
