package newsletter

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

// The states of a mailing.
const (
	Planned = "planned" // it begins when its post comes out
	Sending = "sending"
	Paused  = "paused" // it is stored as Sending, and goes on by itself once the mail server takes mail again
	Sent    = "sent"
	Stopped = "stopped"
)

// Why a mailing was stopped.
const (
	byAuthor   = "author"
	byPost     = "post"        // it was deleted, withheld or given a smaller audience
	bySanction = "sanction"    // its author was muted or banned
	byServer   = "server"      // the mail server took nothing for days
	byRestore  = "restore"     // it may have gone on after the backup was made
	byDowntime = "interrupted" // no server ran it for days, so the database may be an old copy
)

// Mailing is the sending of one post to its author's subscribers.
type Mailing struct {
	ID, PostID id.ID
	Post       *post.Post // without its text; nil if it is deleted
	State      string
	StopReason string
	Reply      string // the mail server's, if it has paused or stopped the mailing; empty if it was not reached
	Counts     Counts

	StartedAt, EndedAt time.Time // each may be zero
	// Expired says that its deliveries have been deleted, which happens DeliveriesKept after its end.
	Expired bool
}

// Counts are a mailing's deliveries by their state.
type Counts struct {
	Waiting int64
	Sent    int64 // the mail server has taken them
	Failed  int64 // refused, or put off too often
	Bounced int64 // the address takes no mail
	Skipped int64 // unsubscribed, removed, blocked or suppressed by the time of their turn
}

// Total is the size of the list when the mailing began.
func (c Counts) Total() int64 { return c.Waiting + c.Sent + c.Failed + c.Bounced + c.Skipped }

// Active reports whether the mailing will go on by itself.
func (m *Mailing) Active() bool { return m.State != Sent && m.State != Stopped }

// Resumable reports whether Resume would do anything.
func (m *Mailing) Resumable() bool {
	return !m.Expired && m.Post != nil &&
		(m.State == Stopped || m.State == Paused || m.State == Sent && m.Counts.Failed > 0)
}

func mailingOf(row store.Mailing, p *post.Post) *Mailing {
	m := &Mailing{
		ID: row.ID, PostID: row.PostID, Post: p, State: row.State, StopReason: row.StopReason, Expired: row.Expired,
		StartedAt: db.TimeOrZero(row.StartedAt), EndedAt: db.TimeOrZero(row.EndedAt),
		Counts: Counts{
			Waiting: row.Waiting, Sent: row.Sent, Failed: row.Failed, Bounced: row.Bounced, Skipped: row.Skipped,
		},
	}
	if row.State == Sending && row.PausedAt != 0 {
		m.State = Paused
	}
	if m.State == Paused || m.StopReason == byServer {
		m.Reply = row.Reply
	}
	return m
}

func (s *Service) present(ctx context.Context, v access.Viewer, rows ...store.Mailing) ([]*Mailing, error) {
	posts, err := s.posts.Load(ctx, v, id.Map(rows, func(m store.Mailing) id.ID { return m.PostID }), access.ByRecord)
	if err != nil {
		return nil, err
	}
	all := make([]*Mailing, len(rows))
	for i, row := range rows {
		all[i] = mailingOf(row, posts[i])
	}
	return all, nil
}

// Mailing returns that of a post of the viewer's.
func (s *Service) Mailing(ctx context.Context, v access.Viewer, post id.ID) (*Mailing, error) {
	row, err := store.New(s.db).MailingOfPost(ctx, store.MailingOfPostParams{PostID: post, OwnerID: v.ID})
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	all, err := s.present(ctx, v, row)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// Mailings lists the viewer's, the latest first.
func (s *Service) Mailings(
	ctx context.Context, v access.Viewer, req page.Request,
) (list page.List[*Mailing], err error) {
	err = v.Require()
	if err != nil {
		return list, err
	}
	rows, err := newestFirst(s.cursors, req, "mailings", func(m store.Mailing) id.ID { return m.ID },
		func(before id.ID, n int64) ([]store.Mailing, error) {
			return store.New(s.db).ListMailings(ctx, store.ListMailingsParams{OwnerID: v.ID, Before: before, N: n})
		})
	if err != nil {
		return list, err
	}
	list.Next = rows.Next
	list.Items, err = s.present(ctx, v, rows.Items...)
	return list, err
}

// Refusal is a delivery that the mail server did not take.
type Refusal struct {
	Email string // empty if it has been removed from the list since
	State string // waiting, failed or bounced
	Reply string
}

// Refusals returns the latest ten of each state, for a mailing that Mailing has returned.
func (s *Service) Refusals(ctx context.Context, m *Mailing) (all []Refusal, err error) {
	for _, state := range []string{failed, bounced, waiting} {
		rows, err := store.New(s.db).LatestRefusals(ctx, store.LatestRefusalsParams{MailingID: m.ID, State: state})
		if err != nil {
			return nil, fmt.Errorf("list the refusals: %w", err)
		}
		for _, row := range rows {
			all = append(all, Refusal(row))
		}
	}
	return all, nil
}

// changeMailing stores what change does to a mailing's state and times, under the lock of its row.
func changeMailing(ctx context.Context, tx *db.Tx, mailing id.ID, change func(*store.Mailing) error) error {
	m, err := store.New(tx).LockMailing(ctx, mailing)
	if db.IsAbsent(err) {
		return nil // its plan was dropped, or its author erased
	}
	if err != nil {
		return fmt.Errorf("lock the mailing: %w", err)
	}
	err = change(&m)
	if err != nil {
		return err
	}
	err = store.New(tx).SetProgress(ctx, store.SetProgressParams{
		ID: m.ID, State: m.State, StopReason: m.StopReason, Reply: m.Reply, PausedAt: m.PausedAt, DueAt: m.DueAt,
		EndedAt: m.EndedAt, Refusals: m.Refusals,
	})
	if err != nil {
		return fmt.Errorf("store the mailing's state: %w", err)
	}
	return nil
}
