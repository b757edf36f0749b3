package readership

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/agent"
	"plaza/internal/core/id"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/post"
	"plaza/internal/feature/readership/internal/store"
	"plaza/internal/infra/db"
)

const (
	// SavePeriod is how often views are saved, and so the most that a crash loses.
	SavePeriod = time.Second
	// postsPerWrite keeps a transaction short, since members' writes wait behind it.
	postsPerWrite = 50
)

// Visit is one request for a post's page.
type Visit struct {
	UserAgent, Referrer string
	Prefetch            bool // a browser loading ahead, which counts as a bot
}

// view is a visit as it waits in memory.
type view struct {
	period

	userAgent, host string
	prefetch        bool
}

// period is one post on one day.
type period struct {
	post id.ID
	day  int64
}

// Viewed counts a view of a post, unless it is its author's. It neither waits nor touches the database.
func (s *Service) Viewed(v access.Viewer, p *post.Post, visit Visit) {
	if p.ManagedBy(v) {
		return
	}
	s.views.Add(view{
		period:    period{post: p.ID, day: traffic.Day(s.db.Now())},
		userAgent: agent.Shorten(visit.UserAgent), host: traffic.Host(visit.Referrer), prefetch: visit.Prefetch,
	})
}

// Dropped returns how many views this process has had no room for.
func (s *Service) Dropped() int64 { return s.views.Dropped() }

// tally is the views of a period that have not been saved yet.
type tally struct {
	Counts

	referrers map[string]int64
}

// SaveViews writes out the views that have gathered. Those that it fails to write wait for the next call.
func (s *Service) SaveViews(ctx context.Context) error {
	s.saving.Lock()
	defer s.saving.Unlock()
	views := s.views.Take()
	tallies := s.tally(views)
	periods := slices.SortedFunc(maps.Keys(tallies), func(a, b period) int { // the order of locks
		return cmp.Or(cmp.Compare(a.post, b.post), cmp.Compare(a.day, b.day))
	})
	for some := range slices.Chunk(periods, postsPerWrite) {
		err := s.db.Write(ctx, func(tx *db.Tx) error {
			for _, p := range some {
				err := save(ctx, store.New(tx), p, tallies[p])
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			s.views.Add(slices.DeleteFunc(views, func(v view) bool { return tallies[v.period] == nil })...)
			return err
		}
		for _, p := range some {
			delete(tallies, p)
		}
	}
	return nil
}

func (s *Service) tally(views []view) map[period]*tally {
	tallies := map[period]*tally{}
	for _, v := range views {
		t := tallies[v.period]
		if t == nil {
			t = &tally{referrers: map[string]int64{}}
			tallies[v.period] = t
		}
		if v.prefetch || s.agents.Parse(v.userAgent).Bot {
			t.Bots++
			continue
		}
		t.Views++
		t.referrers[traffic.Source(v.host)]++
	}
	return tallies
}

// save adds a tally to its post, day and month. Anyone can claim any referrer, so a month takes only traffic.MaxNames.
func save(ctx context.Context, q *store.Queries, p period, t *tally) error {
	added, err := q.AddToTotal(ctx, store.AddToTotalParams{PostID: p.post, Views: t.Views, Bots: t.Bots})
	if err != nil {
		return fmt.Errorf("add to a post's total: %w", err)
	}
	if added == 0 { // deleted meanwhile
		return nil
	}
	err = q.AddViews(ctx, store.AddViewsParams{PostID: p.post, Day: p.day, Views: t.Views, Bots: t.Bots})
	if err != nil {
		return fmt.Errorf("add to a post's views: %w", err)
	}
	if t.Views == 0 { // seen only by bots
		return nil
	}
	month := traffic.Month(p.day)
	known, err := q.Hosts(ctx, store.HostsParams{PostID: p.post, Month: month})
	if err != nil {
		return fmt.Errorf("list a post's referrers: %w", err)
	}
	counts := map[string]int64{}
	for _, share := range traffic.Rank(t.referrers) {
		switch {
		case share.Name == traffic.Direct || slices.Contains(known, share.Name):
		case len(known) < traffic.MaxNames:
			known = append(known, share.Name)
		default:
			share.Name = traffic.Other
		}
		counts[share.Name] += share.Count
	}
	for host, n := range counts {
		err := q.AddReferrer(ctx, store.AddReferrerParams{PostID: p.post, Month: month, Host: host, Views: n})
		if err != nil {
			return fmt.Errorf("add to a post's referrers: %w", err)
		}
	}
	return nil
}
