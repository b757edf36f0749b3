package doctor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"plaza/internal/feature/upkeep"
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
		if _, err := os.Stat(filepath.Dir(b.Folder)); err != nil { // the server makes only the folder itself
			return append(found, problem("folder_failed", b.Folder, err)...)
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
	for _, status := range statuses {
		judged := d.judgeBackups(status)
		if status.Kind == upkeep.Database {
			judged = about("PLAZA_DATA", judged)
		}
		found = append(found, judged...)
	}
	return found
}

func (d *Doctor) judgeBackups(status upkeep.Status) []finding {
	switch {
	case status.Failing():
		return problem("backup_failed", status.Place, errors.New(status.Last.Failure))
	case status.Good == nil && status.Every == 0:
		return nil
	case status.Good == nil:
		return advice("backup_none", status.Place)
	case status.Every > 0 && d.now().Sub(status.Good.At) > 2*status.Every+time.Hour:
		return advice("backup_old", status.Good.Name)
	}
	return fine("backup_ok", status.Good.Name)
}
