// Package message owns one-to-one conversations.
package message

import (
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/account"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
	"plaza/internal/infra/outbox"
)

// The kinds of message.
const (
	Text   = "text"
	Shared = "post"   // a post, perhaps with a few words
	System = "system" // a notice from the site
)

// Message is a message as one of its two people sees it.
type Message struct {
	ID        id.ID
	Number    int64 // its place in the conversation, the same for both
	Kind      string
	Body      string     // plain text
	Post      *post.Post // nil if none is shared, or the viewer may not see it
	Sender    *social.Person
	With      *social.Person // the other person, whoever sent it
	ClientKey string         // only for its sender
	SentAt    time.Time
	// Moderation, if there is any, keeps its body and its post from its recipient.
	Moderation access.Moderation
}

// Conversation is the viewer's side of a conversation.
type Conversation struct {
	Last     *Message
	Unread   int64
	ReadUpTo int64 // a message's number
}

// Service is the message feature.
type Service struct {
	db      *db.DB
	limits  *limit.Limiter
	cursors *page.Codec
	hub     *live.Hub
	social  *social.Service
	posts   *post.Service
	filter  *filter.Service
	recent  recent
	badges  *cache.Cache[id.ID, int64]
}

// New returns the service.
func New(database *db.DB, events *outbox.Outbox, caches *cache.Group, limits *limit.Limiter, cursors *page.Codec, hub *live.Hub,
	people *social.Service, posts *post.Service, rules *filter.Service,
) *Service {
	s := &Service{db: database, limits: limits, cursors: cursors, hub: hub, social: people, posts: posts, filter: rules}
	s.badges = cache.New(caches, cache.Spec[id.ID, int64]{Name: "message-badges", Capacity: 20_000, Load: cache.Each(s.loadBadge)})
	account.OnDeletion(database, events, "message.erase", s.eraseMember)
	return s
}
