package app

import (
	"context"
	"iter"

	"plaza/internal/importer"
	"plaza/internal/importer/postfile"
)

// ImportPosts calls importer.Importer.Run with this site's services.
func (a *App) ImportPosts(
	ctx context.Context, author string, entries iter.Seq[postfile.Entry], seen func(where string, problem error),
) (importer.Report, error) {
	return importer.Importer{Accounts: a.Accounts, Media: a.Media, Posts: a.Posts}.Run(ctx, author, entries, seen)
}
