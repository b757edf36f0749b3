package link

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/link/internal/store"
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
)

// Counts are the clicks of some span of time.
type Counts struct {
	Clicks   int64 // by people
	Bots     int64
	Visitors int64 // distinct people on each day, summed over the days
}

// Period is a day or a month, in UTC, that had clicks.
type Period struct {
	Counts

	Start time.Time
}

// Stats are all that is known of a link's clicks. Shares go from large to small. Only the Counts include quarters
// that were archived.
type Stats struct {
	Counts

	Imported     int64    // the total that an import brought along, which is in no other figure
	Months, Days []Period // the oldest first; a click is in one or the other

	Referrers, Devices, Browsers, Countries []traffic.Share
}

// Stats returns the statistics of a link of the viewer's.
func (s *Service) Stats(ctx context.Context, v access.Viewer, code string) (*Stats, error) {
	link, err := s.own(ctx, v, code)
	if err != nil {
		return nil, err
	}
	rows, err := store.New(s.db.Standby()).Periods(ctx, link.ID)
	if err != nil {
		return nil, fmt.Errorf("read periods: %w", err)
	}
	lifetime, err := store.New(s.db).Total(ctx, link.ID)
	if err != nil && !db.IsAbsent(err) {
		return nil, fmt.Errorf("read a link's total: %w", err)
	}
	stats, total := &Stats{Counts: Counts(lifetime), Imported: link.Imported}, newTally()
	for _, row := range rows {
		if err := total.add(row.Clicks, row.Bots, row.Detail); err != nil {
			return nil, err
		}
		p := Period{Counts{Clicks: row.Clicks, Bots: row.Bots, Visitors: row.Visitors}, traffic.Date(row.Day)}
		if row.Monthly {
			stats.Months = append(stats.Months, p)
		} else {
			stats.Days = append(stats.Days, p)
		}
	}
	total.trim()
	stats.Referrers, stats.Devices = traffic.Rank(total.Referrers), traffic.Rank(total.Devices)
	stats.Browsers, stats.Countries = traffic.Rank(total.Browsers), traffic.Rank(total.Countries)
	return stats, nil
}

// Sharer is a member whose links have brought readers to a post or a drop.
type Sharer struct {
	Person *social.Person
	Clicks int64
}

// Sharers lists the hundred who brought the most readers, for the subject's author alone.
func (s *Service) Sharers(ctx context.Context, v access.Viewer, subject id.ID) (sharers []Sharer, err error) {
	q := store.New(s.db)
	if own, err := q.IsAuthor(ctx, store.IsAuthorParams{ID: subject, MemberID: v.ID}); !own {
		return nil, fault.ErrNotFound.Unless(err)
	}
	rows, err := q.Shares(ctx, subject)
	if err != nil {
		return nil, fmt.Errorf("read shares: %w", err)
	}
	people, err := s.social.Visible(ctx, v, id.Map(rows, func(row store.SharesRow) id.ID { return row.OwnerID }))
	if err != nil {
		return nil, err
	}
	for i, person := range people {
		if person != nil {
			sharers = append(sharers, Sharer{Person: person, Clicks: rows[i].Clicks})
		}
	}
	return sharers, nil
}
