package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"plaza/internal/infra/db"
)

// RequireSite fails if the database is to be in the data folder, and is not there.
func (s Settings) RequireSite() error {
	if s.onPostgres() {
		return nil
	}
	return requireSite(s.Data)
}

func requireSite(folder string) error {
	if hasDatabase(folder) {
		return nil
	}
	err := refuseLostDatabase(folder)
	if err != nil {
		return err
	}
	return fmt.Errorf("there is no site in %s; name its folder with --data or PLAZA_DATA", folder)
}

// hasDatabase leaves any trouble but absence for whoever opens the file to report.
func hasDatabase(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, db.FileName))
	return !errors.Is(err, fs.ErrNotExist)
}

// refuseLostDatabase keeps a new, empty site out of a folder that shows signs of an earlier one.
func refuseLostDatabase(folder string) error {
	if hasDatabase(folder) {
		return nil
	}
	path := filepath.Join(folder, db.FileName)
	rescued := db.Rescued(folder)
	if len(rescued) > 0 {
		return fmt.Errorf("%[1]s is missing, but a server saved a copy as %[2]s. Stop any server that still runs, "+
			"rename the copy (the newest, if there are several) to %[1]s, and delete %[1]s-wal and %[1]s-shm. "+
			"For a new site, use another folder", path, strings.Join(rescued, " and "))
	}
	if hasUploads(folder) {
		return fmt.Errorf("%s is missing, but %s holds a site's uploads. Put the database back, "+
			"or run `plaza restore`. For a new site, use another folder", path, filepath.Join(folder, mediaFolder))
	}
	return nil
}

// warnOfRescued names the copies that may hold writes which the database lacks.
func warnOfRescued(folder string, log *slog.Logger) {
	for _, file := range db.Rescued(folder) {
		log.Warn("a server saved this copy when its database was deleted or replaced, and it may hold newer data; "+
			"with the server stopped, put it in place of plaza.db and delete plaza.db-wal and plaza.db-shm, "+
			"or move it away", "file", file)
	}
}

// VerifyDatabase fails if a site's SQLite database is missing or damaged. It does nothing on PostgreSQL.
func (s Settings) VerifyDatabase(ctx context.Context) error {
	if s.onPostgres() {
		return nil
	}
	err := requireSite(s.Data)
	if err != nil {
		return err
	}
	err = db.Verify(ctx, s.Data)
	if errors.Is(err, db.ErrDamaged) {
		return fmt.Errorf("%s: %w. Nothing was changed. Stop the server, keep this folder, "+
			"and restore a backup into another", filepath.Join(s.Data, db.FileName), err)
	}
	return err
}

// hasUploads looks for one file like media/005/5/a.jpg, so that an empty disk's lost+found does not count.
func hasUploads(folder string) (found bool) {
	// What cannot be read cannot be served, and counts as absent.
	_ = fs.WalkDir(os.DirFS(folder), mediaFolder, func(name string, entry fs.DirEntry, err error) error {
		found = err == nil && !entry.IsDir() && strings.Count(name, "/") == 3
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// warnOfMissingMedia tells of a media folder that has none of the uploads, as when its disk is not mounted.
func (a *App) warnOfMissingMedia(ctx context.Context, folder string, log *slog.Logger) error {
	if a.folder == nil || hasUploads(folder) {
		return nil
	}
	var uploads int
	err := a.DB.QueryRowContext(ctx, "SELECT count(*) FROM media WHERE state = 'ready'").Scan(&uploads)
	if err != nil {
		return fmt.Errorf("count the uploads: %w", err)
	}
	if uploads > 0 {
		log.Warn("the media folder is missing or empty, so no upload can be served; is its disk mounted?",
			"folder", filepath.Join(folder, mediaFolder), "uploads", uploads)
	}
	return nil
}
