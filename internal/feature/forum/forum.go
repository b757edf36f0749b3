// Package forum shows posts as topics, and owns what brings a member back to them: which comments they have not read,
// and the discussions, tags and sections that they follow. Staff move, lock and pin topics here.
package forum

import (
	"context"
	"fmt"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/comment"
	"plaza/internal/feature/feed"
	"plaza/internal/feature/forum/internal/store"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
)

// Features are those that the forum calls.
type Features struct {
	Notifications *notify.Service
	Moderation    *moderation.Service
	Social        *social.Service
	Posts         *post.Service
	Comments      *comment.Service
	Feeds         *feed.Service
}

// Service is the forum feature.
type Service struct {
	of      Features
	db      *db.DB
	outbox  *outbox.Outbox
	limits  *limit.Limiter
	cursors *page.Codec
}

// New returns the service.
func New(d feature.Deps, of Features) *Service {
	s := &Service{of: of, db: d.DB, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors}
	s.registerNotifications()
	s.announceActions()
	of.Feeds.OnHistoryCleared(s.eraseVisits)
	outbox.Subscribe(d.Outbox, outbox.Bulk, "forum.erase", feature.EachEvent(s.erasePost))

	q := store.New(d.DB)
	d.Takeout.Register(takeout.Rows("topics-read.json", q.ExportVisits), "topic_visits")
	d.Takeout.Register(takeout.Rows("topics-followed.json", q.ExportFollows), "topic_follows")
	d.Erasure.Register("forum.erase", eraseMember, "topic_visits", "topic_follows")
	return s
}

func (s *Service) erasePost(ctx context.Context, e event.PostDeleted) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		q := store.New(tx)
		visits, err := q.EraseVisitsOfPost(ctx, e.Post)
		if err != nil {
			return 0, fmt.Errorf("erase a post's visits: %w", err)
		}
		follows, err := q.EraseFollowers(ctx, store.EraseFollowersParams{Kind: Discussion, Subject: e.Post.String()})
		if err != nil {
			return 0, fmt.Errorf("erase a post's followers: %w", err)
		}
		return visits + follows, nil
	})
}

func eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	q := store.New(tx)
	if err := q.EraseFollowsOfMember(ctx, member); err != nil {
		return 0, fmt.Errorf("erase what a member follows: %w", err)
	}
	visits, err := q.EraseVisitsOfMember(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("erase a member's visits: %w", err)
	}
	return int(visits), nil
}
