// Package message owns one-to-one conversations.
package message

import (
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/cache"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/live"
)

// The kinds of message.
const (
	Text   = "text"   // words, a picture or both
	Shared = "post"   // a post, perhaps with a few words
	System = "system" // a notice from the site
)

// Message is a message as one of its two people sees it.
type Message struct {
	ID        id.ID
	Number    int64 // its place in the conversation, the same for both
	Kind      string
	Body      string      // plain text
	Post      *post.Post  // nil if none is shared, or the viewer may not see it
	Picture   *media.View // or nil
	Sender    *social.Person
	With      *social.Person // the other person, whoever sent it
	ClientKey string         // only for its sender
	SentAt    time.Time
	// Moderation, if there is any, keeps its body, its picture and its post from its recipient.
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
	db       *db.DB
	limits   *limit.Limiter
	cursors  *page.Codec
	hub      *live.Hub
	accounts *account.Service
	social   *social.Service
	posts    *post.Service
	media    *media.Service
	filter   *filter.Service
	recent   recent
	badges   cache.Cache[id.ID, int64]
}

// New returns the service.
func New(
	d feature.Deps, reports *moderation.Service,
	accounts *account.Service, people *social.Service, posts *post.Service, uploads *media.Service,
	rules *filter.Service,
) *Service {
	s := &Service{
		db: d.DB, limits: d.Limits, cursors: d.Cursors, hub: d.Live, accounts: accounts, social: people, posts: posts,
		media: uploads, filter: rules,
	}
	s.badges = cache.New(d.Caches, cache.Spec[id.ID, int64]{
		Name: "message-badges", Capacity: 20_000, Load: cache.Each(s.loadBadge),
	})

	reports.Register(s.targetType())
	d.Takeout.Register(takeout.Rows("messages.json", s.exportedMessages), "messages", "message_copies", "conversations")
	d.Takeout.Register(s.exportSettings, "message_settings")
	d.Erasure.Register("message.erase", s.eraseMember, "messages", "message_copies", "conversations",
		"message_settings")
	d.Checks.Register(s.checkCounts)
	return s
}
