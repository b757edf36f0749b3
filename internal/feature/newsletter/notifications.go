package newsletter

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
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
	outbox.Subscribe(s.outbox, outbox.Bulk, "newsletter.alert", feature.EachEvent(s.alertMembers))
}

// alertMembers notifies those who asked for it, if the post would be in their lists. A repeated event adds nothing
// while its notification is unread.
func (s *Service) alertMembers(ctx context.Context, e event.PostPublished) error {
	if e.Imported {
		return nil
	}
	return page.Walk(func(last store.AlertedRow) ([]store.AlertedRow, error) {
		return store.New(s.db).Alerted(ctx, store.AlertedParams{PostID: e.Post, After: last.MemberID})
	}, func(rows []store.AlertedRow) error {
		var readers []store.AlertedRow
		for _, row := range rows {
			err := s.posts.EachVisible(ctx, access.Viewer{ID: row.MemberID}, []id.ID{e.Post}, access.ByList,
				func(int, post.Post) { readers = append(readers, row) })
			if err != nil {
				return err
			}
		}
		return feature.WriteEach(ctx, s.db, readers, func(tx *db.Tx, row store.AlertedRow) error {
			_, err := s.notify.Send(ctx, tx, notify.Notice{
				ID: tx.NewID(), Kind: newPostKind, Recipient: row.MemberID, Actor: row.OwnerID, Post: e.Post,
				At: tx.Now(),
			})
			return err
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
