// Package readership counts the views of posts, by day and by referrer, for their authors. It never sees a reader's
// address, and keeps nothing that tells one reader from another.
package readership

import (
	"context"
	"fmt"
	"sync"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/agent"
	"plaza/internal/core/audit"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/traffic"
	"plaza/internal/feature"
	"plaza/internal/feature/post"
	"plaza/internal/feature/readership/internal/store"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

var errNotAuthor = fault.New(fault.Forbidden, "not_author_of_stats", "Only its author can see a post's statistics.")

// Service is the readership feature.
type Service struct {
	db    *db.DB
	posts *post.Service
	views traffic.Buffer[view]

	saving sync.Mutex
	agents agent.Cache // guarded by saving
}

// New returns the service.
func New(d feature.Deps, posts *post.Service) *Service {
	s := &Service{db: d.DB, posts: posts}
	outbox.Subscribe(d.Outbox, outbox.Bulk, "readership.erase", feature.EachEvent(s.erase))
	d.Takeout.Register(s.export)
	d.Checks.Register(audit.Count("views of post", s.wrongViews, s.repairViews))
	return s
}

// Counts are the views of some span of time.
type Counts struct {
	Views int64 // by people
	Bots  int64
}

// Day is a day, in UTC, that had views.
type Day struct {
	Counts

	Date time.Time
}

// Stats are all that is known of a post's views. Only the Counts include quarters that were archived.
type Stats struct {
	Counts

	Post      *post.Post
	Days      []Day           // the oldest first
	Referrers []traffic.Share // from large to small
}

// Stats returns the statistics of a post of the viewer's.
func (s *Service) Stats(ctx context.Context, v access.Viewer, postID id.ID) (*Stats, error) {
	p, err := s.posts.Peek(ctx, v, postID)
	if err != nil {
		return nil, err
	}
	if !p.ManagedBy(v) {
		return nil, errNotAuthor
	}
	stats, err := s.read(ctx, postID)
	if err != nil {
		return nil, err
	}
	stats.Post = p
	return stats, nil
}

func (s *Service) read(ctx context.Context, postID id.ID) (*Stats, error) {
	total, err := store.New(s.db).Total(ctx, postID)
	if err != nil && !db.IsAbsent(err) {
		return nil, fmt.Errorf("read a post's total: %w", err)
	}
	q, stats := store.New(s.db.Standby()), &Stats{Counts: Counts(total)}
	days, err := q.Days(ctx, postID)
	if err != nil {
		return nil, fmt.Errorf("read a post's views: %w", err)
	}
	for _, row := range days {
		stats.Days = append(stats.Days, Day{Date: traffic.Date(row.Day), Counts: Counts{row.Views, row.Bots}})
	}
	referrers, err := q.Referrers(ctx, postID)
	if err != nil {
		return nil, fmt.Errorf("read a post's referrers: %w", err)
	}
	counts := map[string]int64{}
	for _, row := range referrers {
		counts[row.Host] += row.Views
	}
	traffic.Trim(counts)
	stats.Referrers = traffic.Rank(counts)
	return stats, nil
}

func (s *Service) erase(ctx context.Context, e event.PostDeleted) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		if err := q.EraseTotal(ctx, e.Post); err != nil {
			return fmt.Errorf("erase a post's total: %w", err)
		}
		if err := q.EraseDays(ctx, e.Post); err != nil {
			return fmt.Errorf("erase a post's views: %w", err)
		}
		return q.EraseReferrers(ctx, e.Post)
	})
}

func (s *Service) wrongViews(ctx context.Context) ([]store.WrongViewsRow, error) {
	return store.New(s.db).WrongViews(ctx, s.db.Partitioned())
}

func (s *Service) repairViews(ctx context.Context, postID id.ID, by int64) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		_, err := store.New(tx).AddToTotal(ctx, store.AddToTotalParams{PostID: postID, Views: by})
		return err
	})
}

// export writes a record for each of the member's posts that has had views.
func (s *Service) export(ctx context.Context, a *takeout.Archive) error {
	viewed, err := store.New(s.db).ViewedPosts(ctx, a.Viewer.ID)
	if err != nil {
		return fmt.Errorf("list the posts that have had views: %w", err)
	}
	next := func(takeout.Record) ([]takeout.Record, error) {
		if len(viewed) == 0 {
			return nil, nil
		}
		postID := viewed[0]
		viewed = viewed[1:]
		stats, err := s.read(ctx, postID)
		if err != nil {
			return nil, err
		}
		days, referrers := map[string]int64{}, map[string]int64{}
		for _, day := range stats.Days {
			days[day.Date.Format(time.DateOnly)] = day.Views
		}
		for _, share := range stats.Referrers {
			referrers[share.Name] = share.Count
		}
		return []takeout.Record{{"post_id": postID, "views": stats.Views, "by_day": days, "referrers": referrers}}, nil
	}
	return takeout.WriteList(a, "post_views.json", next, func(r takeout.Record) takeout.Record { return r })
}
