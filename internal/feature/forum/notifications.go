package forum

import (
	"context"
	"fmt"
	"strings"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature"
	"plaza/internal/feature/forum/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// The kinds of notification that followers get.
const (
	DiscussionKind = "followed_comment"
	topicKind      = "followed_post"
)

// followersPerJob are notified by one bulk job, which leaves the rest to another.
const followersPerJob = 500

// followersDue says that those who follow a subject, from some member on, are to be told of a post or its comment.
type followersDue struct {
	Kind    string `json:"kind"`
	Subject string `json:"subject"`
	Post    id.ID  `json:"post"`
	Comment id.ID  `json:"comment,omitempty"`
	At      int64  `json:"at"` // whoever followed later is not told
	Author  id.ID  `json:"author"`
	After   id.ID  `json:"after,omitempty"`
}

func (followersDue) Topic() string { return "followers.due" }

func (s *Service) registerNotifications() {
	s.of.Notifications.Register(notify.Kind{
		Name: DiscussionKind, Message: "notification.followed_comment", Icon: "comment", Switch: 7, Grouped: true,
	})
	s.of.Notifications.Register(notify.Kind{
		Name: topicKind, Message: "notification.followed_post", Icon: "hash", Switch: 7, Grouped: true,
	})
	const consumer = "forum.followers"
	outbox.Subscribe(s.outbox, outbox.Notification, consumer, s.commentsChanged)
	outbox.Subscribe(s.outbox, outbox.Notification, consumer, feature.EachEvent(s.postPublished))
	outbox.Subscribe(s.outbox, outbox.Bulk, consumer, feature.EachEvent(s.notifyFollowers))
}

func (s *Service) commentsChanged(ctx context.Context, batch []event.CommentChanged) error {
	followed := map[id.ID]bool{}
	var due []followersDue
	for _, e := range batch {
		job := followersDue{Kind: Discussion, Subject: e.Post.String(), Post: e.Post, Comment: e.Comment}
		if _, known := followed[e.Post]; !known {
			job.At = s.db.Now().UnixMilli()
			first, err := s.followers(ctx, job, 1)
			if err != nil {
				return err
			}
			followed[e.Post] = len(first) > 0
		}
		if !followed[e.Post] {
			continue
		}
		written, err := store.New(s.db).CommentTime(ctx, e.Comment)
		if db.IsAbsent(err) {
			continue
		}
		if err != nil {
			return fmt.Errorf("read a comment's time: %w", err)
		}
		job.At = written
		due = append(due, job)
	}
	return s.schedule(ctx, due...)
}

// postPublished also serves a post that is held, or in a limited section. Its notifications show only while their
// recipients can see it.
func (s *Service) postPublished(ctx context.Context, e event.PostPublished) error {
	if e.Imported {
		return nil
	}
	p, err := store.New(s.db).Publication(ctx, e.Post)
	if err != nil {
		return db.OrAbsent(err, nil)
	}
	subjects := []Subject{{Section, p.Section}}
	for tag := range strings.SplitSeq(p.Tags, ",") {
		subjects = append(subjects, Subject{Tag, post.TagKey(tag)})
	}
	var due []followersDue
	for _, subject := range subjects {
		job := followersDue{
			Kind: subject.Kind, Subject: subject.Name, Post: e.Post, At: p.PublishedAt, Author: p.AuthorID,
		}
		first, err := s.followers(ctx, job, 1)
		if err != nil {
			return err
		}
		if len(first) > 0 {
			due = append(due, job)
		}
	}
	return s.schedule(ctx, due...)
}

func (s *Service) schedule(ctx context.Context, jobs ...followersDue) error {
	if len(jobs) == 0 {
		return nil
	}
	return feature.WriteEach(ctx, s.db, jobs, func(tx *db.Tx, job followersDue) error {
		return s.outbox.Emit(ctx, tx, job)
	})
}

func (s *Service) followers(ctx context.Context, job followersDue, n int64) ([]id.ID, error) {
	members, err := store.New(s.db).Followers(ctx, store.FollowersParams{
		Kind: job.Kind, Subject: job.Subject, After: job.After, Since: job.At, N: n,
	})
	if err != nil {
		return nil, fmt.Errorf("list followers: %w", err)
	}
	return members, nil
}

func (s *Service) notifyFollowers(ctx context.Context, job followersDue) error {
	members, err := s.followers(ctx, job, followersPerJob)
	if err != nil {
		return err
	}
	if job.Comment != 0 {
		err = s.of.Comments.Notify(ctx, job.Comment, members, DiscussionKind)
	} else {
		causes := make([]notify.Cause, len(members))
		for i, member := range members {
			causes[i] = notify.Cause{Recipient: member, Actor: job.Author, Post: job.Post, Kinds: []string{topicKind}}
		}
		err = s.of.Notifications.Record(ctx, causes)
	}
	if err != nil || len(members) < followersPerJob {
		return err
	}
	job.After = members[len(members)-1]
	return s.schedule(ctx, job)
}
