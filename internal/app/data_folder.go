package app

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"

	"plaza/internal/infra/datadir"
)

// RequireSite fails if the database is to be in the data folder, and is not there.
func (s Settings) RequireSite() error {
	if s.onPostgres() {
		return nil
	}
	return datadir.RequireSite(s.Data)
}

// VerifyDatabase fails if a site's SQLite database is missing or damaged. It does nothing on PostgreSQL.
func (s Settings) VerifyDatabase(ctx context.Context) error {
	if s.onPostgres() {
		return nil
	}
	return datadir.Verify(ctx, s.Data)
}

// warnOfMissingMedia tells of a media folder that has none of the uploads, as when its disk is not mounted.
func (a *App) warnOfMissingMedia(ctx context.Context, folder string, log *slog.Logger) error {
	if a.folder == nil || datadir.HasUploads(folder) {
		return nil
	}
	var uploads int
	err := a.DB.QueryRowContext(ctx, "SELECT count(*) FROM media WHERE state = 'ready'").Scan(&uploads)
	if err != nil {
		return fmt.Errorf("count the uploads: %w", err)
	}
	if uploads > 0 {
		log.Warn("the media folder is missing or empty, so no upload can be served; is its disk mounted?",
			"folder", filepath.Join(folder, datadir.Media), "uploads", uploads)
	}
	return nil
}
