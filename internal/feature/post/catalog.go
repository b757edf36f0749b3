package post

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
)

// CatalogPage is how many posts one page of the catalog lists.
const CatalogPage = 2000

// Listed is a public post, as the sitemap lists it.
type Listed struct {
	ID        id.ID
	UpdatedAt time.Time
}

// CatalogPages returns the number of pages that the public posts fill.
func (s *Service) CatalogPages(ctx context.Context) (int64, error) {
	n, err := store.New(s.db).CountPublic(ctx)
	if err != nil {
		return 0, fmt.Errorf("count public posts: %w", err)
	}
	return (n + CatalogPage - 1) / CatalogPage, nil
}

// Catalog returns one page of the public posts, counted from 1. Crawlers want
// numbered pages, and with the oldest post first a new one changes only the last.
func (s *Service) Catalog(ctx context.Context, number int32) ([]Listed, error) {
	if number < 1 {
		return nil, fault.ErrNotFound
	}
	const addressBytes = 128
	err := budget.Expect(ctx, CatalogPage*addressBytes)
	if err != nil {
		return nil, err
	}
	rows, err := store.New(s.db).OldestPublic(ctx, store.OldestPublicParams{
		N: CatalogPage, Skip: int64(number-1) * CatalogPage,
	})
	if len(rows) == 0 {
		return nil, fault.ErrNotFound.Unless(err)
	}
	authors, err := s.accounts.Members(ctx, id.Map(rows, func(row store.OldestPublicRow) id.ID { return row.AuthorID }))
	if err != nil {
		return nil, err
	}
	var listed []Listed
	for i, row := range rows {
		if authors[i] != nil {
			listed = append(listed, Listed{ID: row.ID, UpdatedAt: db.Time(row.UpdatedAt)})
		}
	}
	return listed, nil
}
