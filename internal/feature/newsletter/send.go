package newsletter

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errAudience = fault.New(fault.Conflict, "not_mailable",
		"Only a public or a paid post can be mailed. Change its audience, or do not send it.")
	errWithheld = fault.New(fault.Conflict, "mail_withheld", "A post cannot be mailed while it is under moderation.")
	errDraft    = fault.New(fault.Conflict, "mail_draft", "A draft cannot be mailed. Publish or schedule it first.")
	errEdited   = fault.New(fault.Conflict, "mail_outdated",
		"The post has been edited since this page was loaded. Check it, and send it again.")
	errExpired = fault.New(fault.Conflict, "mailing_expired", "This mailing ended too long ago to go on.")

	sends = limit.Rule{Name: "newsletter-send", Count: 50, Per: day, Newcomers: 5}
)

// mailingPlanned says that a post is to be mailed once it is out. Together with event.PostPublished it covers both
// orders of the two: whichever is handled last finds the plan and the published post.
type mailingPlanned struct {
	Post id.ID `json:"post"`
}

func (mailingPlanned) Topic() string { return "mailing.planned" }

// Mailable returns why posts for an audience cannot be mailed, or nil. Anyone may subscribe, so it must be one
// that shows everyone something.
func Mailable(audience access.Visibility) error {
	switch audience {
	case access.Public, access.Paid:
		return nil
	case access.Withheld:
		return errWithheld
	default:
		return errAudience
	}
}

// ownPost returns a post that the viewer has written, if they and the site may send mail.
func (s *Service) ownPost(ctx context.Context, v access.Viewer, post id.ID) (*post.Post, error) {
	p, err := s.posts.Own(ctx, v, post)
	if err != nil {
		return nil, err
	}
	err = v.May(access.Publish)
	if err != nil {
		return nil, err
	}
	return p, s.requireMail()
}

// Send mails a post to its author's subscribers: now, or when it comes out if it is scheduled. A post is mailed once,
// and a repeat returns that mailing. version, unless nil, is the one that the author saw.
func (s *Service) Send(ctx context.Context, v access.Viewer, post id.ID, version *int64) (*Mailing, error) {
	m, err := s.Mailing(ctx, v, post)
	if !errors.Is(err, fault.ErrNotFound) {
		return m, err
	}
	p, err := s.ownPost(ctx, v, post)
	if err != nil {
		return nil, err
	}
	switch {
	case p.State == access.Draft:
		return nil, errDraft
	case version != nil && *version != p.Version:
		return nil, errEdited
	}
	err = Mailable(p.Visibility)
	if err != nil {
		return nil, err
	}
	err = s.plan(ctx, v, post)
	if err != nil {
		return nil, err
	}
	return s.Mailing(ctx, v, post)
}

// Plan is Send for the editor, where a draft can carry the choice too. Its audience is checked when it comes out.
func (s *Service) Plan(ctx context.Context, v access.Viewer, post id.ID) error {
	_, err := s.Mailing(ctx, v, post)
	if !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	_, err = s.ownPost(ctx, v, post)
	if err != nil {
		return err
	}
	return s.plan(ctx, v, post)
}

func (s *Service) plan(ctx context.Context, v access.Viewer, post id.ID) error {
	err := s.limits.Admit(sends, v)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		err := store.New(tx).InsertMailing(ctx, store.InsertMailingParams{ID: tx.NewID(), OwnerID: v.ID, PostID: post})
		if err != nil {
			return fmt.Errorf("store the mailing: %w", err)
		}
		return s.startNowOrLater(ctx, tx, post)
	})
}

func (s *Service) startNowOrLater(ctx context.Context, tx *db.Tx, post id.ID) error {
	started, err := s.start(ctx, tx, post)
	if err != nil || started {
		return err
	}
	return s.outbox.Emit(ctx, tx, mailingPlanned{Post: post})
}

// start begins a planned mailing whose post is out, and not under moderation.
func (s *Service) start(ctx context.Context, tx *db.Tx, post id.ID) (started bool, err error) {
	n, err := store.New(tx).StartIfPublished(ctx, store.StartIfPublishedParams{PostID: post, Now: tx.Now()})
	if err != nil {
		return false, fmt.Errorf("start the mailing: %w", err)
	}
	if n == 0 {
		return false, nil
	}
	return true, s.outbox.Emit(ctx, tx, bulkMailDue{})
}

func (s *Service) mailingPlanned(ctx context.Context, e mailingPlanned) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		_, err := s.start(ctx, tx, e.Post)
		return err
	})
}

func (s *Service) postPublished(ctx context.Context, e event.PostPublished) error {
	if e.Imported {
		return nil
	}
	return s.mailingPlanned(ctx, mailingPlanned{Post: e.Post})
}

// postEdited starts a mailing that has waited for a moderator.
func (s *Service) postEdited(ctx context.Context, e event.PostEdited) error {
	return s.mailingPlanned(ctx, mailingPlanned{Post: e.Post})
}

// postDeleted drops a mailing that never began. One that did stays on record, and stops at its next mail.
func (s *Service) postDeleted(ctx context.Context, e event.PostDeleted) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := store.New(tx).ForgetPutOffAlerts(ctx, e.Post); err != nil {
			return fmt.Errorf("drop a deleted post's notifications: %w", err)
		}
		return store.New(tx).DeleteUnstarted(ctx, e.Post)
	})
}

// Unplan drops the plan to mail a post of the viewer's, if that has not begun.
func (s *Service) Unplan(ctx context.Context, v access.Viewer, post id.ID) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).Unplan(ctx, store.UnplanParams{PostID: post, OwnerID: v.ID})
	})
}

// Stop ends a mailing after the mails that are in flight, or drops its plan.
func (s *Service) Stop(ctx context.Context, v access.Viewer, post id.ID) error {
	m, err := s.Mailing(ctx, v, post)
	if err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		err := store.New(tx).Unplan(ctx, store.UnplanParams{PostID: post, OwnerID: v.ID})
		if err != nil {
			return fmt.Errorf("drop the plan: %w", err)
		}
		return changeMailing(ctx, tx, m.ID, func(m *store.Mailing) error {
			if m.State == Sending {
				m.State, m.StopReason, m.EndedAt = Stopped, byAuthor, tx.Now()
			}
			return nil
		})
	})
}

// Resume goes on with a mailing that is stopped or paused, and tries its failed mails again. Nobody who has the
// mail gets it twice.
func (s *Service) Resume(ctx context.Context, v access.Viewer, post id.ID) (*Mailing, error) {
	m, err := s.Mailing(ctx, v, post)
	if err != nil {
		return nil, err
	}
	p, err := s.ownPost(ctx, v, post)
	if err != nil {
		return nil, err
	}
	err = Mailable(p.Visibility)
	if err != nil {
		return nil, err
	}
	err = s.limits.Admit(sends, v)
	if err != nil {
		return nil, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		err := changeMailing(ctx, tx, m.ID, func(m *store.Mailing) error { return s.resume(ctx, tx, m) })
		if err != nil {
			return err
		}
		return s.startNowOrLater(ctx, tx, post)
	})
	if err != nil {
		return nil, err
	}
	return s.Mailing(ctx, v, post)
}

func (s *Service) resume(ctx context.Context, tx *db.Tx, m *store.Mailing) error {
	if m.Expired || m.StartedAt != 0 && m.EndedAt != 0 && tx.Now()-m.EndedAt > DeliveriesKept.Milliseconds() {
		return errExpired
	}
	requeued, err := store.New(tx).RequeueFailed(ctx, m.ID)
	if err != nil {
		return fmt.Errorf("queue the failed mails again: %w", err)
	}
	err = store.New(tx).CountRequeued(ctx, store.CountRequeuedParams{ID: m.ID, Requeued: requeued})
	if err != nil {
		return fmt.Errorf("count the mails that wait again: %w", err)
	}
	if m.State == Sent && requeued == 0 {
		return nil
	}
	m.State, m.StopReason, m.PausedAt, m.Refusals, m.DueAt, m.EndedAt = Sending, "", 0, 0, tx.Now(), 0
	if m.StartedAt == 0 {
		m.State = Planned
	}
	return s.outbox.Emit(ctx, tx, bulkMailDue{})
}
