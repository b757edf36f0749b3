package post

import (
	"context"
	"errors"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/media"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/policy"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// MaxScheduleYears is how far ahead a post can be scheduled.
const MaxScheduleYears = 10

var (
	// ErrPastTime is for a form. The service publishes at once when the time has passed, which a person who
	// mistyped the date cannot undo.
	ErrPastTime = fault.New(fault.Invalid, "publish_at_past",
		"This time has passed. Choose a later one, or clear it to publish now.").On("publish_at")

	errFarTime = fault.New(fault.Invalid, "publish_at_too_far",
		"A post can be scheduled at most {max} years ahead.").On("publish_at").With("max", MaxScheduleYears)
	errReschedule = fault.New(fault.Conflict, "schedule_published",
		"This post is out already, so it cannot be scheduled.").On("publish_at")
	errEarly = errors.New("this node's clock has not reached the post's time")
)

// Scheduled reports whether the post waits for its time. A draft may have a time too, but stays a draft.
func (c *Card) Scheduled() bool { return c.State == access.Waiting && !c.PublishAt.IsZero() }

// AwaitsVideo reports whether the post would be out, or scheduled to be, if its video were ready.
func (p *Post) AwaitsVideo() bool {
	video := p.Video()
	return p.State == access.Waiting && (!p.Scheduled() || video != nil && video.State != media.Ready)
}

// schedule makes a post wait if its time lies ahead. A time that has passed is dropped, except from a draft.
func (p *composed) schedule(now time.Time) error {
	switch {
	case p.PublishAt.After(now.AddDate(MaxScheduleYears, 0, 0)):
		return errFarTime
	case p.PublishAt.After(now) && !p.Draft:
		p.state = access.Waiting
	case !p.Draft || p.PublishAt.UnixMilli() <= 0:
		p.PublishAt = time.Time{}
	}
	return nil
}

// hastens reports whether a scheduled post would come out sooner than it was to.
func (p *composed) hastens(old *Card) bool {
	return old.Scheduled() && p.PublishAt.Before(old.PublishAt)
}

// publishAt is the post's time as it is stored.
func (p *composed) publishAt() int64 { return max(p.PublishAt.UnixMilli(), 0) }

// setAlarm stores the job that publishes a scheduled post, unless it has one. old is nil for a new post.
func (s *Service) setAlarm(ctx context.Context, tx *db.Tx, post id.ID, p *composed, old *Card) error {
	if p.state != access.Waiting || p.PublishAt.IsZero() {
		return nil
	}
	if old != nil && old.Scheduled() && old.PublishAt.UnixMilli() == p.publishAt() {
		return nil
	}
	return s.outbox.EmitAt(ctx, tx, event.PostDue{Post: post, At: p.publishAt()}, p.PublishAt)
}

// postDue publishes a post whose time has come, unless it has been given another since.
func (s *Service) postDue(ctx context.Context, e event.PostDue) error {
	if early := db.Time(e.At).Sub(s.db.Now()); early > 0 {
		return outbox.RetryAfter(early, errEarly)
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.release(ctx, tx, e.Post) })
}

// videoReady publishes the posts that were waiting for their video.
func (s *Service) videoReady(ctx context.Context, e event.VideoReady) error {
	waiting, err := store.New(s.db).WaitingFor(ctx, e.Media)
	if err != nil {
		return fmt.Errorf("list the posts that wait for a video: %w", err)
	}
	for _, post := range waiting {
		err := s.db.Write(ctx, func(tx *db.Tx) error { return s.release(ctx, tx, post) })
		if err != nil {
			return err
		}
	}
	return nil
}

// release publishes a waiting post if its time has come and its video is ready.
func (s *Service) release(ctx context.Context, tx *db.Tx, post id.ID) error {
	q := store.New(tx)
	_, err := q.Lock(ctx, post)
	if err != nil {
		return fmt.Errorf("lock the post: %w", err)
	}
	due, err := q.Due(ctx, store.DueParams{ID: post, Now: tx.Now()})
	if db.IsAbsent(err) {
		return nil
	}
	if err != nil {
		return fmt.Errorf("ask whether the post is due: %w", err)
	}
	barred := max(due.MutedUntil, due.BannedUntil) > tx.Now() && due.Visibility != access.Private
	site, err := policy.SiteIn(ctx, tx)
	if err != nil {
		return err
	}
	if due.PublishAt != 0 && (barred || site.MayPublish(due.Role) != nil) {
		return s.withdraw(ctx, tx, post, due.AuthorID)
	}
	date, err := q.Release(ctx, store.ReleaseParams{ID: post, Now: tx.Now()})
	if err != nil {
		return fmt.Errorf("publish the waiting post: %w", err)
	}
	cards, err := q.Cards(ctx, db.IDs{post})
	if err != nil {
		return fmt.Errorf("read cards: %w", err)
	}
	card := cardOf(cards[0])
	to := placement{Post: card.Post, section: card.Section, date: date, imported: date != tx.Now()}
	err = s.replace(ctx, tx, card, placement{}, to)
	if err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.PostPublished{Post: post, Imported: to.imported})
}

// withdraw makes a draft of a scheduled post whose author may not publish when its time comes, and tells them.
func (s *Service) withdraw(ctx context.Context, tx *db.Tx, post, author id.ID) error {
	err := store.New(tx).Withdraw(ctx, post)
	if err != nil {
		return fmt.Errorf("make a draft of the scheduled post: %w", err)
	}
	_, err = s.notify.Send(ctx, tx, notify.Notice{
		ID: tx.NewID(), Kind: withdrawnKind, Recipient: author, Actor: author, Post: post, At: tx.Now(),
	})
	if err != nil {
		return err
	}
	return s.cards.Invalidate(ctx, tx, post)
}
