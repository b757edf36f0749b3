package notify

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
)

const (
	// MaxUnread is as far as unread notifications are counted.
	MaxUnread = 1000
	// maxBadge is as far as a page's frame needs them counted, which shows "99+".
	maxBadge = 100
)

var marking = limit.Rule{Name: "mark-notifications", Count: 300, Per: time.Minute}

// List returns the viewer's notifications, the latest first.
func (s *Service) List(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Notification], error) {
	if err := v.Require(); err != nil {
		return page.List[*Notification]{}, err
	}
	list, err := page.Fill(s.cursors, req, page.Source[Notification]{
		Scope: "notifications " + v.ID.String(), Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(store.New(s.db).Newest(ctx, store.NewestParams{
				RecipientID: v.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
			}))
		},
		Load: func(ids []id.ID) ([]*Notification, error) { return s.load(ctx, v, ids, true) },
	})
	if err != nil {
		return list, err
	}
	return list, s.complete(ctx, list.Items)
}

func (s *Service) complete(ctx context.Context, shown []*Notification) error {
	for _, complete := range s.onShow {
		if err := complete(ctx, shown); err != nil {
			return fmt.Errorf("complete notifications: %w", err)
		}
	}
	return nil
}

// Get returns one of the viewer's notifications.
func (s *Service) Get(ctx context.Context, v access.Viewer, notification id.ID) (*Notification, error) {
	found, err := s.load(ctx, v, []id.ID{notification}, true)
	if err != nil || found[0] == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return found[0], s.complete(ctx, found)
}

// Unread counts through the same loader as List, so the two cannot disagree.
func (s *Service) Unread(ctx context.Context, v access.Viewer) (int64, error) {
	return s.countUnread(ctx, v, MaxUnread)
}

// countUnread looks through up to MaxUnread notifications, and stops once it has found enough that are shown.
func (s *Service) countUnread(ctx context.Context, v access.Viewer, enough int) (count int64, err error) {
	for _, n := range slices.Compact([]int{enough, MaxUnread}) {
		ids, err := store.New(s.db).Unread(ctx, store.UnreadParams{RecipientID: v.ID, N: int64(n)})
		if len(ids) == 0 {
			return 0, err
		}
		loaded, err := s.load(ctx, v, ids, false)
		if err != nil {
			return 0, err
		}
		count = int64(len(slices.DeleteFunc(loaded, func(n *Notification) bool { return n == nil })))
		if len(ids) < n || count == int64(enough) {
			break
		}
	}
	return count, nil
}

// MarkRead marks some of the viewer's notifications as read or, given nil, all.
func (s *Service) MarkRead(ctx context.Context, v access.Viewer, ids []id.ID) error {
	if err := s.limits.Admit(marking, v); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.badges.Invalidate(ctx, tx, v.ID); err != nil {
			return err
		}
		s.refreshBadges(tx, v.ID)
		if ids == nil {
			return store.New(tx).MarkAllRead(ctx, v.ID)
		}
		if err := store.New(tx).MarkRead(ctx, store.MarkReadParams{RecipientID: v.ID, IDs: ids}); err != nil {
			return fmt.Errorf("mark read: %w", err)
		}
		return nil
	})
}

// MarkCommentsRead marks the viewer's notifications about some comments on a post as read, since they have been shown.
func (s *Service) MarkCommentsRead(ctx context.Context, v access.Viewer, post id.ID, comments []id.ID) error {
	ids, err := store.New(s.db).UnreadAbout(ctx, store.UnreadAboutParams{
		RecipientID: v.ID, PostID: post, IDs: comments,
	})
	if len(ids) == 0 {
		return err
	}
	return s.MarkRead(ctx, v, ids)
}

// load returns one notification per id, nil where the viewer may not see it.
func (s *Service) load(ctx context.Context, v access.Viewer, ids []id.ID, whole bool) ([]*Notification, error) {
	rows, err := store.New(s.db).Notifications(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read notifications: %w", err)
	}
	actors, err := s.social.Everyone(ctx, v, id.Map(rows, func(n store.Notification) id.ID { return n.ActorID }))
	if err != nil {
		return nil, err
	}
	var all []*Notification
	for i, n := range rows {
		kind, known := s.kinds[n.Kind]
		actor := &actors[i]
		actorShown := actor.Member != nil && (kind.AcrossBlocks || actor.Sight(v) == access.Whole)
		if known && actorShown && n.RecipientID == v.ID {
			all = append(all, &Notification{
				ID: n.ID, Kind: n.Kind, Actor: actor, Actors: n.Actors, Unread: n.Unread, At: db.Time(n.UpdatedAt),
				Post: n.PostID, Comment: n.CommentID, Subject: n.SubjectID, Message: kind.Message, Icon: kind.Icon,
			})
		}
	}
	for _, load := range s.loaders {
		if err := load(ctx, v, all, whole); err != nil {
			return nil, fmt.Errorf("describe notifications: %w", err)
		}
		all = slices.DeleteFunc(all, func(n *Notification) bool { return n.Hidden })
	}
	byID := make(map[id.ID]*Notification, len(all))
	for _, n := range all {
		byID[n.ID] = n
	}
	notifications := make([]*Notification, len(ids))
	for i, each := range ids {
		notifications[i] = byID[each]
	}
	return notifications, nil
}

// Select returns those of a loader's notifications for which key is not 0, and their keys.
func Select(all []*Notification, key func(*Notification) id.ID) (selected []*Notification, keys []id.ID) {
	for _, n := range all {
		if k := key(n); k != 0 {
			selected, keys = append(selected, n), append(keys, k)
		}
	}
	return selected, keys
}

// SubjectsOf is a key for Select: the subject of each notification of some kinds.
func SubjectsOf(kinds ...string) func(*Notification) id.ID {
	return func(n *Notification) id.ID {
		if slices.Contains(kinds, n.Kind) {
			return n.Subject
		}
		return 0
	}
}

// Badge is Unread for the frame of every page, which cannot afford to load a hundred
// notifications each time. It may miss, for a few seconds, what another node has recorded or
// what has been hidden. A page's socket brings the exact count as it opens.
func (s *Service) Badge(ctx context.Context, v access.Viewer) (int64, error) {
	return s.badges.Get(ctx, v.ID)
}

func (s *Service) loadBadge(ctx context.Context, member id.ID) (int64, error) {
	return s.countUnread(ctx, access.Viewer{ID: member}, maxBadge)
}

// RefreshBadge has a member's unread notifications counted again, for when what they may see has changed.
func (s *Service) RefreshBadge(member id.ID) {
	s.badges.InvalidateLocal(member)
	s.hub.Send(member, live.Hint{Topic: live.Badges})
}

func (s *Service) refreshBadges(tx *db.Tx, members ...id.ID) {
	tx.AfterCommit(func() {
		for _, member := range members {
			s.RefreshBadge(member)
		}
	})
}

// announce pushes a new notification to its recipient's open pages once tx has committed.
func (s *Service) announce(tx *db.Tx, recipient, notification id.ID) {
	tx.AfterCommit(func() {
		s.badges.InvalidateLocal(recipient)
		s.hub.Send(recipient, live.Hint{Topic: live.Notification, ID: notification})
	})
}
