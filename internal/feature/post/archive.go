package post

import (
	"context"
	"fmt"
	"math"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/page"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
)

// Years lists the years, in UTC, in which a person has published, the latest first.
// For others than that person only public posts count.
func (s *Service) Years(ctx context.Context, v access.Viewer, author *social.Person) (years []int, err error) {
	if author.Sight(v) != access.Whole {
		return nil, nil
	}
	params := store.LastPublishedBeforeParams{AuthorID: author.ID, Before: math.MaxInt64, Own: v.ID == author.ID}
	for {
		last, err := store.New(s.db).LastPublishedBefore(ctx, params)
		if db.IsAbsent(err) {
			return years, nil
		}
		if err != nil {
			return nil, fmt.Errorf("find an author's years: %w", err)
		}
		year := db.Time(last).Year()
		years, params.Before = append(years, year), yearStart(year)
	}
}

// Archive lists a person's posts by date alone, from the end of a year backwards. With 0 it starts from the newest.
func (s *Service) Archive(
	ctx context.Context, v access.Viewer, author *social.Person, year int, req page.Request,
) (page.List[*Post], error) {
	keys := func(after page.Key, n int) ([]page.Key, error) {
		if year != 0 && after.Rank >= yearStart(year+1) {
			after = page.Key{Rank: yearStart(year + 1)}
		}
		return page.Keys(store.New(s.db).Archived(ctx, store.ArchivedParams{
			AuthorID: author.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
		}))
	}
	if author.Sight(v) != access.Whole {
		keys = page.NoKeys
	}
	return s.List(ctx, v, req, "archive "+author.ID.String(), access.ByList, keys)
}

func yearStart(year int) int64 { return time.Date(year, 1, 1, 0, 0, 0, 0, time.UTC).UnixMilli() }
