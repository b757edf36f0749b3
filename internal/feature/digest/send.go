package digest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/lang"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/digest/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/mail"
)

const (
	// Period is how often the due digests are looked for.
	Period = 10 * time.Minute
	// Delay is how long something must have stayed unread to cause a mail.
	Delay = 30 * time.Minute
	// MaxItems are listed in one mail.
	MaxItems = 20

	// lookback is the age beyond which nothing is mailed. It covers the wait for a daily mail, and a day's outage.
	lookback = 2 * 24 * time.Hour
	// membersPerRun bounds a run. The next takes the rest.
	membersPerRun = 5000
)

// item is one unread thing.
type item struct {
	at      time.Time
	heading func(*lang.Language) string
	excerpt string
	path    string
}

// mailDue goes on past a member whose digest fails.
func (s *Service) mailDue(ctx context.Context) error {
	if !s.opts.Mails {
		return nil
	}
	now := s.db.Now()
	ago := func(d time.Duration) int64 { return now.Add(-d).UnixMilli() }
	due, err := store.New(s.db).Due(ctx, store.DueParams{
		Oldest: ago(lookback), Newest: ago(Delay), HourAgo: ago(time.Hour), DayAgo: ago(24 * time.Hour),
		N: membersPerRun,
	})
	if err != nil {
		return fmt.Errorf("find whose digests are due: %w", err)
	}
	var failure error
	for _, member := range due {
		if err := s.mail(ctx, member.ID, member.CoveredUntil, now); err != nil {
			failure = fmt.Errorf("mail the digest of member %s: %w", member.ID, err)
		}
		if ctx.Err() != nil {
			break
		}
	}
	return failure
}

// mail sends all that is unread, also what has only just come, if any of it has waited for Delay.
func (s *Service) mail(ctx context.Context, member id.ID, covered int64, now time.Time) error {
	items, err := s.unread(ctx, member, max(covered, now.Add(-lookback).UnixMilli()), now.UnixMilli())
	if err != nil {
		return err
	}
	waited := now.Add(-Delay)
	worthMailing := len(items) > MaxItems ||
		slices.ContainsFunc(items, func(i item) bool { return !i.at.After(waited) })
	return s.db.Write(ctx, func(tx *db.Tx) error {
		row, err := lock(ctx, tx, member)
		// Another run may have been first, or the member may have just unsubscribed.
		if err != nil || row.CoveredUntil != covered || row.Frequency == Never {
			return db.OrAbsent(err, nil)
		}
		cover := store.CoverParams{MemberID: member, CoveredUntil: waited.UnixMilli(), SentAt: row.SentAt}
		if worthMailing {
			cover.CoveredUntil, cover.SentAt = now.UnixMilli(), now.UnixMilli()
			if err := s.accounts.Mail(ctx, tx, member, s.notice(items, row.Token)); err != nil {
				return err
			}
		}
		return store.New(tx).Cover(ctx, cover)
	})
}

// unread returns what a member would see as unread on the site, the latest first. A hidden member has nothing.
func (s *Service) unread(ctx context.Context, member id.ID, after, until int64) ([]item, error) {
	if shown, err := s.accounts.Members(ctx, []id.ID{member}); err != nil || shown[0] == nil {
		return nil, err
	}
	v := access.Viewer{ID: member}
	notifications, err := s.unreadNotifications(ctx, v, after, until)
	if err != nil {
		return nil, err
	}
	messages, err := s.unreadMessages(ctx, v, after, until)
	items := slices.Concat(messages, notifications)
	slices.SortStableFunc(items, func(a, b item) int { return b.at.Compare(a.at) })
	return items, err
}

// looked is how many of each sort are loaded. Some may turn out to be hidden.
const looked = 3 * MaxItems

func (s *Service) unreadNotifications(ctx context.Context, v access.Viewer, after, until int64) ([]item, error) {
	ids, err := store.New(s.db).UnreadNotifications(ctx, store.UnreadNotificationsParams{
		RecipientID: v.ID, After: after, Until: until, N: looked,
	})
	if err != nil {
		return nil, fmt.Errorf("list the unread notifications: %w", err)
	}
	var items []item
	for _, each := range ids {
		n, err := s.notify.Get(ctx, v, each)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		items = append(items, item{at: n.At, excerpt: n.Excerpt, path: n.Path, heading: func(in *lang.Language) string {
			return in.T("digest.notification", map[string]string{
				"Name": n.Actor.DisplayName, "Did": in.T(n.Message), "Title": n.Title,
			})
		}})
	}
	return items, nil
}

// unreadMessages says who has written, but not what: mail is less private than a conversation.
func (s *Service) unreadMessages(ctx context.Context, v access.Viewer, after, until int64) ([]item, error) {
	allowed, err := s.policy.Site(ctx)
	if err != nil || !allowed.Has(access.Messages) {
		return nil, err
	}
	rows, err := store.New(s.db).UnreadConversations(ctx, store.UnreadConversationsParams{
		MemberID: v.ID, After: after, Until: until, N: looked,
	})
	if err != nil {
		return nil, fmt.Errorf("list the unread conversations: %w", err)
	}
	var items []item
	for _, row := range rows {
		m, err := s.messages.Get(ctx, v, row.LastMessageID)
		if errors.Is(err, fault.ErrNotFound) {
			continue
		}
		if err != nil {
			return nil, err
		}
		heading := func(in *lang.Language) string {
			return in.T("digest.from", map[string]string{
				"Name": m.With.DisplayName, "Messages": in.Count("digest.messages", row.Unread),
			})
		}
		items = append(items, item{at: m.SentAt, heading: heading, path: site.Chat(m.With.Username)})
	}
	return items, nil
}

func (s *Service) notice(items []item, token string) account.Notice {
	n := account.Notice{Subject: "digest.subject", Button: "digest.open", Path: "/notifications"}
	if len(items) > MaxItems {
		items, n.Lines = items[:MaxItems], []string{"digest.only_latest"}
	}
	n.Complete = func(in *lang.Language, m *mail.Message) {
		for _, each := range items {
			m.Items = append(m.Items, mail.Item{
				Heading: each.heading(in), Text: each.excerpt, URL: s.opts.BaseURL + each.path,
			})
		}
		m.Unsubscribe = &mail.Item{
			Heading: in.T("digest.unsubscribe"), Text: in.T("digest.reason"),
			URL: s.opts.BaseURL + UnsubscribePath + "?token=" + token,
		}
	}
	return n
}
