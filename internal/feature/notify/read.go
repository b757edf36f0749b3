package notify

import (
	"context"
	"slices"
	"time"

	"plaza/internal/feature/comment"

	"plaza/internal/core/access"
	"plaza/internal/core/audit"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/text"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

// MaxUnread is as far as the badge counts.
const MaxUnread = 1000

const excerptLength = 140

var marking = limit.Rule{Name: "mark-notifications", Count: 300, Per: time.Minute}

// List returns the viewer's notifications, the latest first.
func (s *Service) List(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Notification], error) {
	if err := v.Require(); err != nil {
		return page.List[*Notification]{}, err
	}
	list, err := page.Fill(s.cursors, req, page.Source[Notification]{
		Scope: "notifications " + v.ID.String(), Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(store.New(s.db).Newest(ctx, store.NewestParams{RecipientID: v.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n)}))
		},
		Load: func(ids []id.ID) ([]*Notification, error) { return s.load(ctx, v, ids) },
	})
	if err != nil {
		return list, err
	}
	return list, s.quote(ctx, list.Items)
}

// Get returns one of the viewer's notifications.
func (s *Service) Get(ctx context.Context, v access.Viewer, notification id.ID) (*Notification, error) {
	found, err := s.load(ctx, v, []id.ID{notification})
	if err != nil || found[0] == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return found[0], s.quote(ctx, found)
}

// Unread counts through the same loader as List, so the two cannot disagree.
func (s *Service) Unread(ctx context.Context, v access.Viewer) (int64, error) {
	ids, err := store.New(s.db).Unread(ctx, store.UnreadParams{RecipientID: v.ID, N: MaxUnread})
	if len(ids) == 0 {
		return 0, err
	}
	loaded, err := s.load(ctx, v, ids)
	return int64(len(slices.DeleteFunc(loaded, func(n *Notification) bool { return n == nil }))), err
}

// MarkRead marks some of the viewer's notifications as read or, given nil, all.
func (s *Service) MarkRead(ctx context.Context, v access.Viewer, ids []id.ID) error {
	if err := s.limits.Admit(marking, v); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.badges.Forget(ctx, tx, v.ID); err != nil {
			return err
		}
		s.hintBadges(tx, v.ID)
		if ids == nil {
			return store.New(tx).MarkAllRead(ctx, v.ID)
		}
		return store.New(tx).MarkRead(ctx, store.MarkReadParams{RecipientID: v.ID, IDs: ids})
	})
}

// load returns one notification per id, nil where the viewer may not see its
// actor or its post, or its comment is gone.
func (s *Service) load(ctx context.Context, v access.Viewer, ids []id.ID) ([]*Notification, error) {
	rows, err := store.New(s.db).Notifications(ctx, ids)
	if err != nil {
		return nil, err
	}
	actors, err := s.social.Everyone(ctx, v, idsOf(rows, func(n store.Notification) id.ID { return n.ActorID }))
	if err != nil {
		return nil, err
	}
	posts, err := s.posts.Load(ctx, v, idsOf(rows, func(n store.Notification) id.ID { return n.PostID }), access.ByRecord)
	if err != nil {
		return nil, err
	}
	subjects, err := s.subjects(ctx, rows)
	if err != nil {
		return nil, err
	}
	rulings, err := s.rulings(ctx, rows)
	if err != nil {
		return nil, err
	}
	byID := make(map[id.ID]*Notification, len(rows))
	for i, n := range rows {
		actor, subject := &actors[i], subjects[n.SubjectID]
		shown := actor.Member != nil && (actor.Sight(v) == access.Whole || n.Kind == Order) // nothing hides an order
		if n.RecipientID == v.ID && shown && (n.PostID == 0 || posts[i] != nil) && (n.SubjectID == 0 || subject != nil || n.Kind == Moderation) {
			byID[n.ID] = &Notification{
				ID: n.ID, Kind: n.Kind, Actor: actor, Subject: subject, Ruling: rulings[n.SubjectID], Actors: n.Actors, Post: posts[i], Comment: n.CommentID, Unread: n.Unread, At: db.Time(n.UpdatedAt),
			}
		}
	}
	notifications := make([]*Notification, len(ids))
	for i, each := range ids {
		notifications[i] = byID[each]
	}
	return notifications, nil
}

func (s *Service) quote(ctx context.Context, notifications []*Notification) error {
	ids := idsOf(notifications, func(n *Notification) id.ID { return n.Comment })
	ids = slices.DeleteFunc(ids, func(comment id.ID) bool { return comment == 0 })
	err := budget.Expect(ctx, len(ids)*comment.MaxBody)
	if err != nil {
		return err
	}
	comments, err := store.New(s.db).CommentBodies(ctx, ids)
	for _, c := range comments {
		words, err := s.posts.PlainText(ctx, c.Body)
		if err != nil {
			return err
		}
		excerpt := text.Excerpt(words, excerptLength)
		for _, n := range notifications {
			if n.Comment == c.ID {
				n.Excerpt = excerpt
			}
		}
	}
	return err
}

// checkCounts recounts the people behind every notification.
func (s *Service) checkCounts(ctx context.Context) ([]audit.Mismatch, error) {
	rows, err := store.New(s.db).WrongActors(ctx)
	return audit.Mismatches("people in notification", rows, func(ctx context.Context, notification id.ID, by int64) error {
		return s.db.Write(ctx, func(tx *db.Tx) error {
			return store.New(tx).AddActors(ctx, store.AddActorsParams{ID: notification, By: by})
		})
	}), err
}
