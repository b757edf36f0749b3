// Package comment owns the discussion under a post: nested comments, their likes and pictures, and which of them
// is pinned or accepted as the answer.
package comment

import (
	"context"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/filter"
	"plaza/internal/feature/media"
	"plaza/internal/feature/moderation"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/feature/social"
	"plaza/internal/feature/takeout"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
	"plaza/internal/infra/outbox"
)

// Comment is a comment as one viewer sees it.
//
// One that is deleted or hidden is shown only while it has replies, and then as
// a placeholder without author, text or likes.
type Comment struct {
	ID, Post         id.ID
	Parent           id.ID          // 0 at the top level
	By               *social.Person // nil for a guest's
	Guest            string         // who wrote it on the post's old site, if it was imported
	Body, HTML       string
	PictureID        id.ID // or 0
	Picture          *media.View
	Version          int64
	CreatedAt        time.Time
	EditedAt         time.Time // zero unless it was edited
	Accepted, Pinned bool      // by the post's author
	Counts           Counts
	Moderation       access.Moderation // only its author sees one that has any
	Liked            bool
	Deletable        bool // by this viewer

	textBytes int // as stored
}

// Counts are a comment's totals. Replies are the direct ones.
type Counts struct {
	Replies, Likes int64
}

// Placeholder reports whether the comment only holds its replies' place.
func (c *Comment) Placeholder() bool { return c.By == nil && c.Guest == "" }

// Answerable returns the member who answers for a comment under a post: its author, or the post's for a guest's.
func (c *Comment) Answerable(p *post.Post) id.ID {
	if c.By == nil {
		return p.Author
	}
	return c.By.ID
}

// AcrossBlock reports whether the viewer sees the comment only because it is under their own post.
func (c *Comment) AcrossBlock() bool { return c.By != nil && c.By.Relation.Blocked() }

// Bytes is the size of the comment's text.
func (c *Comment) Bytes() int { return c.textBytes }

// Service is the comment feature.
type Service struct {
	db      *db.DB
	outbox  *outbox.Outbox
	limits  *limit.Limiter
	cursors *page.Codec
	social  *social.Service
	posts   *post.Service
	media   *media.Service
	notify  *notify.Service
	filter  *filter.Service
}

// New returns the service.
func New(
	d feature.Deps, notifications *notify.Service, reports *moderation.Service,
	people *social.Service, posts *post.Service, uploads *media.Service, rules *filter.Service,
) *Service {
	s := &Service{
		db: d.DB, notify: notifications, outbox: d.Outbox, limits: d.Limits, cursors: d.Cursors, social: people,
		posts: posts, media: uploads, filter: rules,
	}
	outbox.Subscribe(d.Outbox, outbox.Bulk, "comment.erase", feature.EachEvent(s.erase))
	outbox.Subscribe(d.Outbox, outbox.Bulk, "comment.bans", feature.EachEvent(s.followBan))
	outbox.RunAfterCommit(d.Outbox, s.beginFollowingBans)

	s.registerNotifications(d.Outbox)
	reports.Register(s.targetType())
	q := store.New(d.DB)
	d.Takeout.Register(takeout.Rows("comments.json", q.ExportComments), "comments")
	d.Takeout.Register(takeout.Rows("comment-likes.json", q.ExportCommentLikes), "comment_likes")
	d.Erasure.Register("comment.erase", s.eraseMember, "comment_likes")
	d.Erasure.Retained("comments", "author_id", "body || html = ''") // it holds its replies in place
	d.Checks.Register(audit.Count("comments of post", q.WrongPostComments,
		posts.Repair(func(by int64) post.Counts { return post.Counts{Comments: by} })))
	d.Checks.Register(audit.Count("last comment of post", q.WrongLastComments, s.repairSummary))
	d.Checks.Register(audit.Count("replies to comment", q.WrongReplies, s.repairReplies))
	d.Checks.Register(audit.Count("likes of comment", q.WrongLikes, s.repairLikes))
	return s
}

func (s *Service) repairReplies(ctx context.Context, comment id.ID, by int64) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).AddCounts(ctx, store.AddCountsParams{ID: comment, Replies: by})
	})
}

func (s *Service) repairLikes(ctx context.Context, comment id.ID, by int64) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).AddCounts(ctx, store.AddCountsParams{ID: comment, Likes: by})
	})
}
