package ops

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"plaza/internal/app"
	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/ops/archive"
)

// siteIDFile holds the id that a site's backups carry, and then that of the site which it was restored from, if any.
// It is not in the database, so that it outlives a damaged one, and a restored copy does not pass for its original.
const siteIDFile = "site-id"

// readSiteIDs returns none for a site that has never been backed up or restored.
func readSiteIDs(data string) ([]string, error) {
	content, err := os.ReadFile(filepath.Join(data, siteIDFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read the site's id: %w", err)
	}
	return strings.Fields(string(content)), nil
}

func newSiteID(data, restoredFrom string) (string, error) {
	file, err := os.CreateTemp(data, siteIDFile+".part-")
	if err != nil {
		return "", fmt.Errorf("store the site's id: %w", err)
	}
	site := rand.Text()
	_, err = fmt.Fprintln(file, site, restoredFrom)
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		return "", errors.Join(fmt.Errorf("store the site's id: %w", err), os.Remove(file.Name()))
	}
	return site, renameDurably(file.Name(), filepath.Join(data, siteIDFile))
}

// recordOrigin keeps the id of a site that has gone back to a backup of its own, and gives any other a new one.
func recordOrigin(data string, restored archive.Label) error {
	ids, err := readSiteIDs(data)
	if err != nil || slices.Contains(ids, restored.Site) {
		return err
	}
	_, err = newSiteID(data, restored.Site)
	return err
}

func newLabel(ctx context.Context, a *app.App, data string, backup id.ID) (label archive.Label, err error) {
	options, err := a.Policy.Options(ctx)
	if err != nil {
		return label, err
	}
	label.Backup, label.Name = backup.String(), options.Name
	err = a.DB.QueryRowContext(ctx,
		"SELECT username FROM members WHERE role = 'admin' AND NOT deleted ORDER BY id LIMIT 1").Scan(&label.Admin)
	if err != nil && !db.IsAbsent(err) {
		return label, fmt.Errorf("find the first admin: %w", err)
	}
	label.Folder, err = filepath.Abs(data)
	if err != nil {
		return label, err
	}
	ids, err := readSiteIDs(data)
	if err != nil {
		return label, err
	}
	if len(ids) > 0 {
		label.Site = ids[0]
		return label, nil
	}
	label.Site, err = newSiteID(data, "")
	return label, err
}
