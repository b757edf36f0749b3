package newsletter

import (
	"context"
	"fmt"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/email"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/text"
	"plaza/internal/core/traffic"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/infra/db"
)

const day = 24 * time.Hour

// Subscriber is an address on the viewer's list.
type Subscriber struct {
	ID                    id.ID
	Email, Name, Language string
	State                 string    // Subscribed or Unsubscribed
	Source                string    // form, member or import
	Suppressed            bool      // its server has refused it for good, so it is not mailed
	SubscribedAt, EndedAt time.Time // each may be zero
}

// Subscribers lists the viewer's, the latest first. Unless search is empty, their address contains it.
func (s *Service) Subscribers(
	ctx context.Context, v access.Viewer, search string, req page.Request,
) (list page.List[Subscriber], err error) {
	err = v.Require()
	if err != nil {
		return list, err
	}
	err = text.Check("q", search, email.MaxLength)
	if err != nil {
		return list, err
	}
	return newestFirst(s.cursors, req, "subscribers", func(s Subscriber) id.ID { return s.ID },
		func(before id.ID, n int64) ([]Subscriber, error) {
			rows, err := store.New(s.db.Standby()).ListSubscribers(ctx, store.ListSubscribersParams{
				OwnerID: v.ID, Before: before, Part: searchKey(search), N: n,
			})
			all := make([]Subscriber, len(rows))
			for i, row := range rows {
				r := row.Subscriber
				all[i] = Subscriber{
					ID: r.ID, Email: r.Email, Name: r.Name, Language: r.Language, State: r.State, Source: r.Source,
					Suppressed:   row.Suppressed,
					SubscribedAt: db.TimeOrZero(r.SubscribedAt), EndedAt: db.TimeOrZero(r.EndedAt),
				}
			}
			return all, err
		})
}

// searchKey reads a whole address as it was stored, and takes anything else for a part of one.
func searchKey(typed string) string {
	if address, err := email.Parse(typed); err == nil {
		return address.Key()
	}
	return text.Fold(strings.TrimSpace(typed))
}

// Remove takes an address off the viewer's list, and erases it there.
func (s *Service) Remove(ctx context.Context, v access.Viewer, subscriber id.ID) error {
	err := v.Require()
	if err != nil {
		return err
	}
	return s.changeList(ctx, v.ID, func(l lockedList) error {
		row, err := store.New(l.tx).Subscriber(ctx, store.SubscriberParams{ID: subscriber, OwnerID: v.ID})
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		return l.remove(ctx, row)
	})
}

// Summary is a creator's newsletter in figures.
type Summary struct {
	Subscribers int64
	Days        []Day // those with a change, the oldest first
	MailsSent   int64 // by the mailings that began in the last 30 days
}

// Day is how a list changed on one day in UTC.
type Day struct {
	Date         time.Time
	Gained, Lost int64
	Total        int64 // at its end
}

// Summary returns the viewer's.
func (s *Service) Summary(ctx context.Context, v access.Viewer) (sum Summary, err error) {
	err = v.Require()
	if err != nil {
		return sum, err
	}
	days, err := store.New(s.db.Standby()).Days(ctx, v.ID)
	if err != nil {
		return sum, fmt.Errorf("read the subscribers by day: %w", err)
	}
	for _, d := range days {
		sum.Subscribers += d.Gained - d.Lost
		sum.Days = append(sum.Days, Day{
			Date: traffic.Date(d.Day), Gained: d.Gained, Lost: d.Lost, Total: sum.Subscribers,
		})
	}
	sum.MailsSent, err = store.New(s.db.Standby()).SentSince(ctx, store.SentSinceParams{
		OwnerID: v.ID, StartedAt: s.db.Now().Add(-30 * day).UnixMilli(),
	})
	if err != nil {
		return sum, fmt.Errorf("count the mails sent: %w", err)
	}
	return sum, nil
}
