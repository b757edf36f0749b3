// Package notify owns notifications. It makes them from other features' events,
// and takes them back when their cause is gone.
//
// To add a kind, list it in Kinds and subscribe a handler that turns the event
// into causes; record does the rest.
package notify

import (
	"time"

	"plaza/internal/feature"

	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/account"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/outbox"
)

// The kinds of notification.
const (
	Like       = "like" // of a post or a comment
	Comment    = "comment"
	Reply      = "reply"
	Mention    = "mention"
	Follow     = "follow"
	Order      = "order"
	Moderation = "moderation" // which has no switch either
	Drop       = "drop"       // a reminder, which has no switch since each is asked for
)

// Kinds lists the kinds that a member can switch off.
func Kinds() []string { return []string{Like, Comment, Reply, Mention, Follow, Order} }

// Notification is what one or more people did, as its recipient sees it.
type Notification struct {
	ID      id.ID
	Kind    string
	Actor   *social.Person // the latest
	Actors  int64          // how many, the latest included
	Post    *post.Post     // nil for a follow
	Comment id.ID          // 0 unless it is about a comment
	Excerpt string         // of that comment
	Subject *Subject       // nil unless it is about a drop
	Ruling  *Ruling        // nil unless its kind is Moderation
	Unread  bool
	At      time.Time
}

// Service is the notification feature.
type Service struct {
	db       *db.DB
	limits   *limit.Limiter
	cursors  *page.Codec
	hub      *live.Hub
	accounts *account.Service
	social   *social.Service
	posts    *post.Service

	badges *cache.Cache[id.ID, int64]
}

// New returns the service.
func New(d feature.Deps, accounts *account.Service, people *social.Service, posts *post.Service) *Service {
	s := &Service{db: d.DB, limits: d.Limits, cursors: d.Cursors, hub: d.Live, accounts: accounts, social: people, posts: posts}
	s.badges = cache.New(d.Caches, cache.Spec[id.ID, int64]{Name: "badges", Capacity: 20_000, Load: cache.Each(s.loadBadge)})
	const consumer = "notify"
	outbox.Subscribe(d.Outbox, outbox.Notification, consumer, s.liked)
	outbox.Subscribe(d.Outbox, outbox.Notification, consumer, s.commentLiked)
	outbox.Subscribe(d.Outbox, outbox.Notification, consumer, s.commented)
	outbox.Subscribe(d.Outbox, outbox.Notification, consumer, s.published)
	outbox.Subscribe(d.Outbox, outbox.Notification, consumer, s.edited)
	outbox.Subscribe(d.Outbox, outbox.Bulk, consumer, s.deleted)
	outbox.Subscribe(d.Outbox, outbox.Notification, consumer, s.related)
	outbox.Subscribe(d.Outbox, outbox.Notification, consumer, s.ordersChanged)
	outbox.Subscribe(d.Outbox, outbox.Notification, consumer, s.dropStarting)
	outbox.Subscribe(d.Outbox, outbox.Notification, consumer, s.staffActed)
	outbox.Subscribe(d.Outbox, outbox.Notification, consumer, s.videosSettled)
	d.Outbox.Every(outbox.Bulk, "expire-notifications", time.Hour, s.expire)

	d.Takeout.Register(s.exportSettings, "notification_settings")
	d.Takeout.Omit("they only point at what others did", "notifications", "notification_causes")
	d.Erasure.Register(consumer, s.eraseMember, "notification_settings")
	d.Erasure.Retained("what they caused for others is hidden until it expires", "notifications", "notification_causes")
	d.Checks.Register(s.checkCounts)
	return s
}
