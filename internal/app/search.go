package app

import (
	"context"
	"log/slog"
	"sync"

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

// maintainIndex rebuilds the index in the background whenever it has been lost.
func (s *Site) maintainIndex(ctx context.Context) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { s.Search.Maintain(ctx) })
	s.stops = append(s.stops, func() error { cancel(); running.Wait(); return nil })
}
