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
	"plaza/internal/feature/social"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errNotYours = fault.New(fault.Forbidden, "not_your_comment",
		"Only its author or the post's author can delete a comment.")

	deletions = limit.Rule{Name: "delete-comment", Count: 300, Per: 2 * time.Minute}
)

// Delete erases a comment's text and likes, and returns the id of its post. Its replies stay.
func (s *Service) Delete(ctx context.Context, v access.Viewer, comment id.ID) (postID id.ID, err error) {
	err = s.limits.Admit(deletions, v)
	if err != nil {
		return 0, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		head, err := store.New(tx).Head(ctx, comment)
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		c := access.Comment{Author: head.AuthorID, PostAuthor: head.PostAuthorID, Moderation: head.Moderation}
		if !c.ManagedBy(v) {
			return refuseDeletion(ctx, tx, v, head.PostID, c)
		}
		postID = head.PostID
		return s.remove(ctx, tx, comment)
	})
	return postID, err
}

func (s *Service) remove(ctx context.Context, tx *db.Tx, comment id.ID) error {
	q := store.New(tx)
	head, err := s.lock(ctx, tx, comment)
	if err != nil {
		return err
	}
	err = s.posts.AddCounts(ctx, tx, head.PostID, post.Counts{Comments: -counted(head.Moderation, head.AuthorHidden)})
	if err != nil {
		return err
	}
	if blanked, err := q.MarkDeleted(ctx, comment); blanked == 0 {
		return fault.ErrNotFound.Unless(err)
	}
	if err := q.DeleteLikes(ctx, comment); err != nil {
		return fmt.Errorf("delete likes: %w", err)
	}
	if err := prune(ctx, q, comment); err != nil {
		return err
	}
	if err := summarize(ctx, tx, head.PostID); err != nil {
		return err
	}
	if err := s.media.Release(ctx, tx, comment); err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.CommentChanged{Post: head.PostID, Comment: comment, Member: head.AuthorID})
}

// refuseDeletion admits that a comment exists only to those who see it.
func refuseDeletion(ctx context.Context, tx *db.Tx, v access.Viewer, postID id.ID, c access.Comment) error {
	err := requireReader(ctx, tx, v, postID)
	if err != nil {
		return err
	}
	rel, err := social.WholeRelationIn(ctx, tx, v.ID, c.Author)
	if err != nil || c.Sight(v, rel) != access.Whole {
		return fault.ErrNotFound.Unless(err)
	}
	return errNotYours
}

// prune removes a deleted comment that has no replies, and then each deleted
// ancestor that stayed only for its sake.
func prune(ctx context.Context, q *store.Queries, comment id.ID) error {
	for {
		parent, err := q.Prune(ctx, comment)
		if err != nil || parent == 0 {
			return db.OrAbsent(err, nil)
		}
		if err := q.AddCounts(ctx, store.AddCountsParams{ID: parent, Replies: -1}); err != nil {
			return fmt.Errorf("update the counts: %w", err)
		}
		comment = parent
	}
}

func (s *Service) erase(ctx context.Context, e event.PostDeleted) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		q := store.New(tx)
		err := q.EraseImportedKeys(ctx, e.Post)
		if err != nil {
			return 0, fmt.Errorf("erase the keys of imported comments: %w", err)
		}
		erased, err := q.EraseSome(ctx, e.Post)
		if err != nil {
			return 0, fmt.Errorf("erase a post's comments: %w", err)
		}
		for _, c := range erased {
			if c.PictureID == 0 {
				continue
			}
			if err := s.media.Release(ctx, tx, c.ID); err != nil {
				return 0, err
			}
		}
		return int64(len(erased)), nil
	})
}
