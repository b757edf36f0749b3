package app

import (
	"fmt"
	"log/slog"

	"plaza/internal/config"
	"plaza/internal/feature/search"
	"plaza/internal/infra/index/fts5"
	"plaza/internal/infra/index/mirror"
	"plaza/internal/infra/index/opensearch"
	"plaza/internal/infra/index/postgres"
)

// openIndex keeps the search index beside the data, and a copy in OpenSearch if
// there is one. Every engine waits for its first use, so a command that does
// not search never opens it.
func (a *App) openIndex(settings config.Settings, log *slog.Logger) error {
	if settings.DatabaseURL == "" {
		a.Index = fts5.New(settings.Data, search.Format, log)
		return settings.CheckOpenSearch()
	}
	origin := postgres.New(a.DB, search.Format)
	a.Index = origin
	if settings.OpenSearchURL == "" {
		return nil
	}
	replica, err := opensearch.New(settings.OpenSearchURL, search.Format)
	if err != nil {
		return fmt.Errorf("PLAZA_OPENSEARCH_URL: %w", err)
	}
	a.Mirror = mirror.New(origin, replica, log)
	return nil
}
