package app

import (
	"log/slog"

	"plaza/internal/feature/search"
	"plaza/internal/infra/db"
	"plaza/internal/infra/index"
	"plaza/internal/infra/index/fts5"
	"plaza/internal/infra/index/postgres"
)

// newIndex keeps the search index beside the data. Either engine waits for its
// first use, so a command that does not search never opens it.
func newIndex(settings Settings, database *db.DB, log *slog.Logger) index.Index {
	if settings.DatabaseURL != "" {
		return postgres.New(database, search.Format)
	}
	return fts5.New(settings.Data, search.Format, log)
}
