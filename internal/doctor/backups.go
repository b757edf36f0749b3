package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"plaza/internal/feature/media"
	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/db"
	"plaza/internal/infra/disk"
)

func (d *Doctor) checkBackupPlace(ctx context.Context) (found []finding) {
	b := d.backups
	switch {
	case b == nil:
		return nil
	case len(b.Plans) == 0:
		return about("PLAZA_DATABASE_URL", advice("backups_postgres", ""))
	case b.Plans[0].Every == 0:
		found = about("PLAZA_BACKUP_EVERY", advice("backups_off", ""))
	}
	switch {
	case b.BucketURL != "":
		found = append(found, tryBucket(ctx, b.BucketURL)...)
		if len(b.Recipients) == 0 {
			found = append(found, about("PLAZA_BACKUP_RECIPIENTS", advice("backups_plain", ""))...)
		}
	case b.Folder == "":
		return append(found, advice("backups_local", "")...)
	case disk.Same(b.Folder, d.site.Data):
		found = slices.Concat(found, tryFolder(b.Folder), advice("backups_same_disk", b.Folder))
	default:
		_, err := os.Stat(filepath.Dir(b.Folder))
		if errors.Is(err, fs.ErrNotExist) { // the server makes only the folder itself
			return append(found, problem("parent_missing", b.Folder, nil)...)
		}
		found = slices.Concat(found, tryFolder(b.Folder), judgeRoom(b.Folder))
	}
	if d.site.S3URL != "" {
		found = append(found, about("PLAZA_S3_URL", advice("backups_without_uploads", ""))...)
	}
	return found
}

func (d *Doctor) checkBackupRuns(ctx context.Context) (found []finding) {
	if d.backups == nil || len(d.backups.Plans) == 0 {
		return nil
	}
	database, _ := d.inspect(ctx) // checkDatabase reports the error
	if database == nil {
		return nil
	}
	defer database.Close()
	if database.Schema != database.Known {
		return nil
	}
	statuses, err := upkeep.ReadStatuses(ctx, database, d.backups.Plans)
	if err != nil {
		return about("PLAZA_DATA", problem("database_unreadable", d.site.Data, err))
	}
	size, err := d.measure(ctx, database)
	if err != nil {
		return about("PLAZA_DATA", problem("database_unreadable", d.site.Data, err))
	}
	for _, status := range statuses {
		var unlisted error
		if status.Good != nil {
			var files []string
			files, unlisted = d.backups.Files(ctx, status.Kind, d.site.Data)
			status = status.WithFiles(files, unlisted)
		}
		judged := slices.Concat(judgeLastRun(status), d.judgeLastGood(status, unlisted), d.judgeFit(status, size))
		if status.Kind == upkeep.Database {
			judged = about("PLAZA_DATA", judged)
		}
		found = append(found, judged...)
	}
	return found
}

func judgeLastRun(status upkeep.Status) []finding {
	switch {
	case !status.Failing():
		return nil
	case status.Last.Cause.Key == "":
		return problem("backup_failed", status.Place, errors.New(status.Last.Failure))
	}
	return []finding{{Level: upkeep.Problem, Key: "backup_failed", Value: status.Place, Cause: status.Last.Cause}}
}

func (d *Doctor) judgeLastGood(status upkeep.Status, unlisted error) []finding {
	missing := status.Good != nil && status.Good.State == upkeep.Missing
	switch {
	case unlisted != nil:
		return problem("backup_unchecked", status.Place, unlisted)
	case missing && status.Kind == upkeep.Archive:
		return problem("backup_missing", strings.TrimSuffix(status.Place, "/")+"/"+status.Good.Name, nil)
	case status.Failing(), status.Good == nil && status.Every == 0:
		return nil
	case status.Good == nil, missing: // the server replaces a copy of the database by itself
		return advice("backup_none", status.Place)
	case status.Every > 0 && d.now().Sub(status.Good.At) > 2*status.Every+time.Hour:
		return advice("backup_old", status.Good.Name)
	}
	return fine("backup_ok", status.Good.Name)
}

// siteSize is in bytes. It has the uploads only if archives hold them.
type siteSize struct{ database, uploads int64 }

// measure asks the database about the uploads, since walking their folder can take minutes.
func (d *Doctor) measure(ctx context.Context, database *db.Inspection) (size siteSize, err error) {
	size.database, err = db.UsedBytes(ctx, database)
	if err != nil || d.backups.Folder == "" || !d.site.Embedded() {
		return size, err
	}
	err = database.QueryRowContext(ctx, "SELECT coalesce(sum(bytes), 0) FROM media WHERE state = 'ready'").
		Scan(&size.uploads)
	return size, err
}

// judgeFit asks for the room that the server does before it writes a backup.
func (d *Doctor) judgeFit(status upkeep.Status, size siteSize) []finding {
	folder := d.backups.FolderOf(status.Kind, d.site.Data)
	if folder == "" || status.Kind == upkeep.Database && status.Every == 0 {
		return nil
	}
	measured := folder
	if _, err := os.Stat(folder); err != nil { // the server has yet to make it
		measured = filepath.Dir(folder)
	}
	usage, err := disk.Measure(measured)
	if err != nil {
		return nil // checkBackupPlace says why
	}
	needed := size.database + usage.Reserve()
	if status.Kind == upkeep.Archive {
		needed += size.uploads
	}
	if disk.Same(measured, d.site.Data) {
		needed += size.database // the copy that is packed
	}
	if short := needed - usage.Free - status.Reclaimable(); short > 0 {
		return problem("backup_no_room", folder+": "+media.FormatSize(short), nil)
	}
	return nil
}
