package newsletter

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature"
	"plaza/internal/feature/newsletter/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

const (
	newPostKind = "new_post"
	troubleKind = "mailing_trouble" // it was stopped, or has been paused for a while
)

// SendPath is the page that sends a post, and shows how that goes.
func SendPath(post id.ID) string { return site.Post(post) + "/send" }

func (s *Service) registerNotifications() {
	s.notify.Register(notify.Kind{Name: newPostKind, Message: "notification.new_post", Icon: "bell", Switch: 8})
	s.notify.Register(notify.Kind{Name: troubleKind, Message: "notification.mailing_trouble", Icon: "mail"})
	s.notify.OnLoad(func(_ context.Context, _ access.Viewer, all []*notify.Notification, _ bool) error {
		for _, n := range all {
			if n.Kind == troubleKind { // the post's loader has done the rest
				n.Path, n.Impersonal = SendPath(n.Post), true
			}
		}
		return nil
	})
	outbox.Subscribe(s.outbox, outbox.Bulk, "newsletter.alert", feature.EachEvent(s.alertOfPublished))
	outbox.Subscribe(s.outbox, outbox.Bulk, "newsletter.alert", feature.EachEvent(s.alertOfApproved))
}

func (s *Service) alertOfPublished(ctx context.Context, e event.PostPublished) error {
	if e.Imported {
		return nil
	}
	_, err := s.posts.Peek(ctx, access.Viewer{}, e.Post)
	if errors.Is(err, fault.ErrNotFound) { // perhaps only until a moderator has looked at it
		err = s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).PutOffAlerts(ctx, e.Post) })
	}
	if err != nil {
		return fmt.Errorf("put off a withheld post's notifications: %w", err)
	}
	return s.alertMembers(ctx, e.Post)
}

// alertOfApproved sends the notifications that waited for a moderator.
func (s *Service) alertOfApproved(ctx context.Context, e event.PostEdited) error {
	visibility, err := store.New(s.db).AlertsPutOff(ctx, e.Post)
	if err != nil || visibility == access.Withheld {
		return db.OrAbsent(err, nil)
	}
	if err := s.alertMembers(ctx, e.Post); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).ForgetPutOffAlerts(ctx, e.Post) })
}

// alertMembers notifies those who asked for it, if the post would be in their lists. A repeated event adds nothing
// while its notification is unread.
func (s *Service) alertMembers(ctx context.Context, postID id.ID) error {
	return page.Walk(func(last store.AlertedRow) ([]store.AlertedRow, error) {
		return store.New(s.db).Alerted(ctx, store.AlertedParams{PostID: postID, After: last.MemberID})
	}, func(rows []store.AlertedRow) error {
		var readers []store.AlertedRow
		for _, row := range rows {
			err := s.posts.EachVisible(ctx, access.Viewer{ID: row.MemberID}, []id.ID{postID}, access.ByList,
				func(int, post.Post) { readers = append(readers, row) })
			if err != nil {
				return err
			}
		}
		return notify.SendEach(ctx, s.notify, readers, func(tx *db.Tx, row store.AlertedRow) notify.Notice {
			return notify.Notice{
				ID: tx.NewID(), Kind: newPostKind, Recipient: row.MemberID, Actor: row.OwnerID, Post: postID,
				At: tx.Now(),
			}
		})
	})
}

func (s *Service) reportTrouble(ctx context.Context, tx *db.Tx, m *store.Mailing, notice id.ID) error {
	_, err := s.notify.Send(ctx, tx, notify.Notice{
		ID: notice, Kind: troubleKind, Recipient: m.OwnerID, Actor: m.OwnerID, Post: m.PostID, At: tx.Now(),
	})
	if err != nil {
		return fmt.Errorf("tell the author of a mailing's trouble: %w", err)
	}
	return nil
}
