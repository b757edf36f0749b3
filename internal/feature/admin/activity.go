package admin

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/admin/internal/store"
	"plaza/internal/infra/outbox"
)

// ActivityDays is how far back Activity looks.
const ActivityDays = 30

// Day counts what was new on one day, in UTC. Posts are the public ones.
type Day struct {
	Date                                      time.Time
	Members, Posts, Comments, Orders, Reports int64
}

// Activity returns every one of the last days, the oldest first.
func (s *Service) Activity(ctx context.Context, v access.Viewer) ([]Day, error) {
	if err := v.RequireStaff(); err != nil {
		return nil, err
	}
	const day = 24 * time.Hour
	since := s.db.Now().UTC().Truncate(day).Add(-(ActivityDays - 1) * day)
	days := make([]Day, ActivityDays)
	for i := range days {
		days[i].Date = since.AddDate(0, 0, i)
	}
	q := store.New(s.db.Standby())
	rows, err := q.Activity(ctx, store.ActivityParams{First: id.FirstAt(since), Since: since.UnixMilli()})
	if err != nil {
		return nil, fmt.Errorf("read activity: %w", err)
	}
	for _, row := range rows {
		if i := row.Day - since.UnixMilli()/day.Milliseconds(); i >= 0 && i < ActivityDays {
			d := &days[i]
			*map[string]*int64{
				"members": &d.Members, "posts": &d.Posts, "comments": &d.Comments, "orders": &d.Orders,
				"reports": &d.Reports,
			}[row.What] = row.N
		}
	}
	return days, nil
}

// Waiting counts the open reports, and the members who wait to be approved.
func (s *Service) Waiting(ctx context.Context, v access.Viewer) (reports, applicants int64, err error) {
	if err := v.RequireStaff(); err != nil {
		return 0, 0, err
	}
	row, err := store.New(s.db).Waiting(ctx)
	if err != nil {
		return 0, 0, fmt.Errorf("count what waits for staff: %w", err)
	}
	return row.Reports, row.Applicants, nil
}

// Jobs lists the first 200 background jobs that are failing or parked.
func (s *Service) Jobs(ctx context.Context, v access.Viewer) ([]outbox.Failure, error) {
	if err := v.RequireAdmin(); err != nil {
		return nil, err
	}
	return s.outbox.Failures(ctx, 200)
}

// RetryJobs gives the parked jobs a fresh set of attempts, and says how many there were.
func (s *Service) RetryJobs(ctx context.Context, v access.Viewer) (int64, error) {
	if err := v.RequireAdmin(); err != nil {
		return 0, err
	}
	n, err := s.outbox.Unpark(ctx)
	if err != nil {
		return 0, err
	}
	return n, s.of.Moderation.Record(ctx, v, entry{Action: RetryJobs, Detail: strconv.FormatInt(n, 10)})
}
