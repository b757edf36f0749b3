package comment

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errNotAsker = fault.New(fault.Forbidden, "not_post_author",
		"Only the post's author can accept an answer or pin a comment.")
	errNotQuestion = fault.New(fault.Conflict, "not_a_question", "Only a question can have an accepted answer.")
	errNoAnswer    = fault.New(fault.NotFound, "answer_not_found", "This post has no such comment.").On("comment_id")

	marks = limit.Rule{Name: "mark-comment", Count: 120, Per: 2 * time.Minute}
)

// Accept makes a comment the answer to a question of the viewer's, in place of any other.
func (s *Service) Accept(ctx context.Context, v access.Viewer, question, comment id.ID) error {
	return s.mark(ctx, v, question, func(tx *db.Tx, target post.Target) error {
		if !target.Question {
			return errNotQuestion
		}
		author, err := requireMarkable(ctx, tx, v, question, comment, errNoAnswer)
		if err != nil {
			return err
		}
		q := store.New(tx)
		if err := q.ClearAccepted(ctx, question); err != nil {
			return fmt.Errorf("take back the earlier answer: %w", err)
		}
		if err := q.SetAccepted(ctx, comment); err != nil {
			return fmt.Errorf("accept the answer: %w", err)
		}
		return s.outbox.Emit(ctx, tx, event.CommentChanged{Post: question, Comment: comment, Member: author})
	})
}

// Unaccept leaves a question of the viewer's without an answer. Given a comment, it does so only if that is the answer.
func (s *Service) Unaccept(ctx context.Context, v access.Viewer, question, comment id.ID) error {
	return s.mark(ctx, v, question, func(tx *db.Tx, _ post.Target) error {
		return store.New(tx).Unaccept(ctx, store.UnacceptParams{PostID: question, Comment: int64(comment)})
	})
}

// SetPinned puts a comment above the others under a post of the viewer's, in place of any other, or undoes that.
func (s *Service) SetPinned(ctx context.Context, v access.Viewer, comment id.ID, on bool) error {
	head, err := store.New(s.db).Head(ctx, comment)
	if err != nil {
		return db.OrAbsent(err, fault.ErrNotFound)
	}
	if author, err := s.posts.AuthorOf(ctx, head.PostID); author != v.ID {
		if err == nil {
			_, _, err = s.Get(ctx, v, comment) // so that the refusal does not tell of a hidden comment
		}
		return errNotAsker.Unless(err)
	}
	return s.mark(ctx, v, head.PostID, func(tx *db.Tx, _ post.Target) error {
		q := store.New(tx)
		if on {
			if err := v.May(access.Publish); err != nil {
				return err
			}
			if _, err := requireMarkable(ctx, tx, v, head.PostID, comment, fault.ErrNotFound); err != nil {
				return err
			}
			if err := q.ClearPinned(ctx, head.PostID); err != nil {
				return fmt.Errorf("unpin the earlier comment: %w", err)
			}
		}
		return q.SetPinned(ctx, store.SetPinnedParams{ID: comment, Pinned: on})
	})
}

// mark lets change alter which comments are marked under a post of the viewer's.
func (s *Service) mark(
	ctx context.Context, v access.Viewer, postID id.ID, change func(*db.Tx, post.Target) error,
) error {
	if err := s.limits.Admit(marks, v); err != nil {
		return err
	}
	return s.db.WriteOn(ctx, postID, func(tx *db.Tx) error {
		target, err := post.RequireVisible(ctx, tx, v, postID, access.Teaser)
		if err != nil || target.Author != v.ID {
			return errNotAsker.Unless(err)
		}
		if err := s.posts.AddCounts(ctx, tx, postID, post.Counts{}); err != nil { // locks the post
			return err
		}
		if err := change(tx, target); err != nil {
			return err
		}
		return summarize(ctx, tx, postID)
	})
}

// requireMarkable returns the author of a comment that everyone sees under a post, and else the refusal.
func requireMarkable(
	ctx context.Context, tx *db.Tx, v access.Viewer, postID, comment id.ID, refusal *fault.Error,
) (author id.ID, err error) {
	head, err := store.New(tx).Head(ctx, comment)
	if err != nil || head.PostID != postID {
		return 0, refusal.Unless(db.OrAbsent(err, nil))
	}
	c := access.Comment{Author: head.AuthorID, Moderation: head.Moderation}
	return head.AuthorID, requireAnswerable(ctx, tx, v, c, refusal)
}

// summarize tells a locked post which of the comments that it shows are the last, the answer and the pinned one.
func summarize(ctx context.Context, tx *db.Tx, postID id.ID) error {
	q := store.New(tx)
	last, err := q.Last(ctx, postID)
	if err != nil && !db.IsAbsent(err) {
		return fmt.Errorf("find the last comment: %w", err)
	}
	if err := post.SetLastComment(ctx, tx, postID, last.ID, last.CreatedAt); err != nil {
		return err
	}
	marked, err := q.Marked(ctx, postID)
	if err != nil {
		return fmt.Errorf("find the marked comments: %w", err)
	}
	var answer, pinned id.ID
	for _, c := range marked {
		shown := counted(c.Moderation, c.AuthorHidden) == 1
		if shown && c.Accepted {
			answer = c.ID
		}
		if shown && c.Pinned {
			pinned = c.ID
		}
	}
	return post.SetMarkedComments(ctx, tx, postID, answer, pinned)
}

func (s *Service) repairSummary(ctx context.Context, postID id.ID, _ int64) error {
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.posts.AddCounts(ctx, tx, postID, post.Counts{}); err != nil {
			return err
		}
		return summarize(ctx, tx, postID)
	})
}
