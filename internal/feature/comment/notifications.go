package comment

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/feature/post"
	"plaza/internal/infra/budget"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// The kinds of notification that comments send, besides likes and mentions.
const (
	commentKind  = "comment"
	replyKind    = "reply"
	acceptedKind = "answer_accepted"
)

const (
	likedMessage  = "notification.liked_comment"
	excerptLength = 140
)

func (s *Service) registerNotifications(events *outbox.Outbox) {
	s.notify.Register(notify.Kind{
		Name: commentKind, Message: "notification.commented", Icon: "comment", Switch: 2, Grouped: true,
	})
	s.notify.Register(notify.Kind{
		Name: replyKind, Message: "notification.replied", Icon: "comment", Switch: 3, Grouped: true,
	})
	s.notify.Register(notify.Kind{Name: acceptedKind, Message: "notification.accepted", Icon: "check", Grouped: true})
	s.notify.AddWordings(likedMessage)
	s.notify.OnLoad(s.describeNotifications)
	s.notify.OnShow(s.addExcerpts)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, s.notifyOfComments)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, s.notifyOfLikes)
}

// describeNotifications serves every kind that is about a comment. Its post has been described already.
func (s *Service) describeNotifications(
	ctx context.Context, _ access.Viewer, all []*notify.Notification, _ bool,
) error {
	about, ids := notify.Select(all, commentOf)
	if len(ids) == 0 {
		return nil
	}
	shown, err := store.New(s.db).VisibleComments(ctx, ids)
	if err != nil {
		return fmt.Errorf("find the comments: %w", err)
	}
	for _, n := range about {
		p, onPost := n.Details.(*post.Post)
		if !onPost || p.Locked || !slices.Contains(shown, n.Comment) ||
			n.Kind == acceptedKind && p.Answer != n.Comment {
			n.Hidden = true
			continue
		}
		n.Path = p.WithKey(site.Comment(n.Comment))
		if n.Kind == post.Like {
			n.Message = likedMessage
		}
	}
	return nil
}

func (s *Service) addExcerpts(ctx context.Context, shown []*notify.Notification) error {
	about, ids := notify.Select(shown, commentOf)
	if len(ids) == 0 {
		return nil
	}
	if err := budget.Expect(ctx, len(ids)*MaxBody); err != nil {
		return err
	}
	comments, err := store.New(s.db).Bodies(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the comments: %w", err)
	}
	excerpts := make(map[id.ID]string, len(comments))
	for _, c := range comments {
		words, err := s.posts.PlainText(ctx, c.Body)
		if err != nil {
			return err
		}
		excerpts[c.ID] = text.Excerpt(words, excerptLength)
	}
	for _, n := range about {
		n.Excerpt = excerpts[n.Comment]
	}
	return nil
}

func commentOf(n *notify.Notification) id.ID { return n.Comment }

func (s *Service) liveComments(ctx context.Context, ids db.IDs) (map[id.ID]store.LiveCommentsRow, error) {
	rows, err := store.New(s.db).LiveComments(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read the comments: %w", err)
	}
	comments := make(map[id.ID]store.LiveCommentsRow, len(rows))
	for _, row := range rows {
		comments[row.ID] = row
	}
	return comments, nil
}

func (s *Service) notifyOfLikes(ctx context.Context, batch []event.CommentLikeChanged) error {
	comments, err := s.liveComments(ctx, id.Map(batch, func(e event.CommentLikeChanged) id.ID { return e.Comment }))
	if err != nil {
		return err
	}
	var causes []notify.Cause
	for _, e := range batch {
		if c, exists := comments[e.Comment]; exists {
			causes = append(causes, notify.Cause{
				Recipient: c.AuthorID, Actor: e.Member, Post: c.PostID, Comment: c.ID, Kinds: []string{post.Like},
				Applies: func(tx *db.Tx, _ access.Relation) (bool, error) {
					return store.New(tx).HasLiked(ctx, store.HasLikedParams{CommentID: c.ID, MemberID: e.Member})
				},
			})
		}
	}
	return s.notify.Record(ctx, causes)
}

// notifyOfComments may add a notification for a comment that is being deleted. Such a
// one is never shown, since reading checks that the comment is there.
func (s *Service) notifyOfComments(ctx context.Context, batch []event.CommentChanged) error {
	comments, err := s.liveComments(ctx, id.Map(batch, func(e event.CommentChanged) id.ID { return e.Comment }))
	if err != nil {
		return err
	}
	var causes []notify.Cause
	for _, e := range batch {
		c, exists := comments[e.Comment]
		if !exists {
			if err := s.notify.EraseComment(ctx, e.Post, e.Comment); err != nil {
				return fmt.Errorf("erase a comment's notifications: %w", err)
			}
			continue
		}
		mentioned, err := s.posts.Mentioned(ctx, c.Body)
		if err != nil {
			return err
		}
		for recipient, kinds := range recipientsOf(c, mentioned) {
			cause := notify.Cause{Recipient: recipient, Actor: c.AuthorID, Post: c.PostID, Comment: c.ID, Kinds: kinds}
			if slices.Contains(kinds, post.MentionKind) { // in an unlisted post, that gives them its address
				cause.OnNotify = func(tx *db.Tx) error { return post.GrantKey(ctx, tx, c.PostID, recipient) }
			}
			causes = append(causes, cause)
		}
		if c.Accepted {
			causes = append(causes, notify.Cause{
				Recipient: c.AuthorID, Actor: c.PostAuthorID, Post: c.PostID, Comment: c.ID,
				Kinds: []string{acceptedKind},
			})
		}
	}
	return s.notify.Record(ctx, causes)
}

// Notify tells some members of a comment by a kind of the caller's. Whoever it concerns anyway is still told only once.
func (s *Service) Notify(ctx context.Context, comment id.ID, members []id.ID, kind string) error {
	comments, err := s.liveComments(ctx, db.IDs{comment})
	c, exists := comments[comment]
	if !exists {
		return err
	}
	mentioned, err := s.posts.Mentioned(ctx, c.Body)
	if err != nil {
		return err
	}
	concerned := recipientsOf(c, mentioned)
	causes := make([]notify.Cause, len(members))
	for i, member := range members {
		causes[i] = notify.Cause{
			Recipient: member, Actor: c.AuthorID, Post: c.PostID, Comment: c.ID, Kinds: append(concerned[member], kind),
		}
	}
	return s.notify.Record(ctx, causes)
}

// recipientsOf returns what a comment can count as for each member whom it concerns, the best first.
func recipientsOf(c store.LiveCommentsRow, mentioned []id.ID) map[id.ID][]string {
	kinds := map[id.ID][]string{}
	if parent := id.ID(c.ParentAuthor); parent != 0 {
		kinds[parent] = []string{replyKind}
	}
	kinds[c.PostAuthorID] = append(kinds[c.PostAuthorID], commentKind)
	for _, member := range mentioned {
		kinds[member] = append(kinds[member], post.MentionKind)
	}
	return kinds
}
