package app

import (
	"context"
	"log/slog"
	"path/filepath"

	"plaza/internal/infra/datadir"
)

// warnOfMissingMedia tells of a media folder that has none of the uploads, as when its disk is not mounted.
func (a *App) warnOfMissingMedia(ctx context.Context, folder string, log *slog.Logger) error {
	if a.folder == nil || datadir.HasUploads(folder) {
		return nil
	}
	uploads, err := a.Media.CountReady(ctx)
	if err != nil {
		return err
	}
	if uploads > 0 {
		log.Warn("the media folder is missing or empty, so no upload can be served; is its disk mounted?",
			"folder", filepath.Join(folder, datadir.Media), "uploads", uploads)
	}
	return nil
}
