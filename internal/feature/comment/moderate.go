package comment

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

// counted is what a comment adds to its post's count.
func counted(m access.Moderation, authorHidden bool) int64 {
	if m == "" && !authorHidden {
		return 1
	}
	return 0
}

// lock holds a comment's post, which every change of a comment's state does first.
func (s *Service) lock(ctx context.Context, tx *db.Tx, comment id.ID) (head store.HeadRow, err error) {
	q := store.New(tx)
	head, err = q.Head(ctx, comment)
	if err != nil {
		return head, db.OrAbsent(err, fault.ErrNotFound)
	}
	if err := s.posts.AddCounts(ctx, tx, head.PostID, post.Counts{}); err != nil {
		return head, err
	}
	head, err = q.Head(ctx, comment)
	return head, db.OrAbsent(err, fault.ErrNotFound)
}

// setModeration withholds a comment from everyone but its author, or shows it again.
func (s *Service) setModeration(ctx context.Context, tx *db.Tx, comment id.ID, to access.Moderation) error {
	head, err := s.lock(ctx, tx, comment)
	if err != nil {
		return err
	}
	by := counted(to, head.AuthorHidden) - counted(head.Moderation, head.AuthorHidden)
	if err := s.posts.AddCounts(ctx, tx, head.PostID, post.Counts{Comments: by}); err != nil {
		return err
	}
	if err := store.New(tx).Moderate(ctx, store.ModerateParams{ID: comment, Moderation: to}); err != nil {
		return fmt.Errorf("moderate the comment: %w", err)
	}
	return s.outbox.Emit(ctx, tx, event.CommentChanged{Post: head.PostID, Comment: comment, Member: head.AuthorID})
}

// eraseMember leaves the comments under deleted posts to those posts' own erasure.
func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	q := store.New(tx)
	liked, err := q.DeleteSomeLikesBy(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("delete a member's likes: %w", err)
	}
	for _, comment := range liked {
		if err := q.AddCounts(ctx, store.AddCountsParams{ID: comment, Likes: -1}); err != nil {
			return 0, fmt.Errorf("update the counts: %w", err)
		}
		if err := s.outbox.Emit(ctx, tx, event.CommentLikeChanged{Comment: comment, Member: member}); err != nil {
			return 0, err
		}
	}
	written, err := q.SomeBy(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("list a member's comments: %w", err)
	}
	for _, comment := range written {
		if err := s.remove(ctx, tx, comment); err != nil && !errors.Is(err, fault.ErrNotFound) {
			return 0, err
		}
	}
	return len(liked) + len(written), nil
}
