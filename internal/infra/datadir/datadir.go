// Package datadir owns the layout of the data folder, its locks, and the checks that it holds a whole site.
package datadir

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

// The subfolders that hold the uploads, the daily copies of the database, and the keys and certificates of HTTPS.
const (
	Media        = "media"
	Backups      = "backups"
	Certificates = "certificates"
)

// RequireSite fails if a folder has no SQLite database.
func RequireSite(folder string) error {
	if HasDatabase(folder) {
		return nil
	}
	err := RefuseLostDatabase(folder)
	if err != nil {
		return err
	}
	return fmt.Errorf("there is no site in %s; name its folder with --data or PLAZA_DATA", folder)
}

// HasDatabase leaves any trouble but absence for whoever opens the file to report.
func HasDatabase(folder string) bool {
	_, err := os.Stat(filepath.Join(folder, db.FileName))
	return !errors.Is(err, fs.ErrNotExist)
}

// RefuseLostDatabase keeps a new, empty site out of a folder that shows signs of an earlier one.
func RefuseLostDatabase(folder string) error {
	if HasDatabase(folder) {
		return nil
	}
	path := filepath.Join(folder, db.FileName)
	rescued := db.Rescued(folder)
	if len(rescued) > 0 {
		return fmt.Errorf("%[1]s is missing, but a server saved a copy as %[2]s. Stop any server that still runs, "+
			"rename the copy (the newest, if there are several) to %[1]s, and delete %[1]s-wal and %[1]s-shm. "+
			"For a new site, use another folder", path, strings.Join(rescued, " and "))
	}
	if HasUploads(folder) {
		return fmt.Errorf("%s is missing, but %s holds a site's uploads. Put the database back, "+
			"or run `plaza restore`. For a new site, use another folder", path, filepath.Join(folder, Media))
	}
	copies, _ := fs.Glob(os.DirFS(folder), Backups+"/database-*.tar.gz") // the pattern is valid
	if len(copies) > 0 {
		return fmt.Errorf("%s is missing, but there is a copy. Put the database back, or run `plaza restore %s`. "+
			"For a new site, use another folder", path, filepath.Join(folder, copies[len(copies)-1]))
	}
	return nil
}

// WarnOfRescued names the copies that may hold writes which the database lacks.
func WarnOfRescued(folder string, log *slog.Logger) {
	for _, file := range db.Rescued(folder) {
		log.Warn("a server saved this copy when its database was deleted or replaced, and it may hold newer data; "+
			"with the server stopped, put it in place of plaza.db and delete plaza.db-wal and plaza.db-shm, "+
			"or move it away", "file", file)
	}
}

// HasUploads looks for one file like media/005/5/a.jpg, so that an empty disk's lost+found does not count.
func HasUploads(folder string) (found bool) {
	// What cannot be read cannot be served, and counts as absent.
	_ = fs.WalkDir(os.DirFS(folder), Media, func(name string, entry fs.DirEntry, err error) error {
		found = err == nil && !entry.IsDir() && strings.Count(name, "/") == 3
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// Verify fails if a folder's SQLite database is missing or damaged.
func Verify(ctx context.Context, folder string) error {
	if err := RequireSite(folder); err != nil {
		return err
	}
	err := db.Verify(ctx, folder)
	if errors.Is(err, db.ErrDamaged) {
		return fmt.Errorf("%s: %w. Nothing was changed. Stop the server, keep this folder, "+
			"and restore a backup into another", filepath.Join(folder, db.FileName), err)
	}
	return err
}
