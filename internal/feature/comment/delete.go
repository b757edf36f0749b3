package comment

import (
	"context"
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
	errNotYours = fault.New(fault.Forbidden, "not_your_comment", "Only its author or the post's author can delete a comment.")

	deletions = limit.Rule{Name: "delete-comment", Count: 300, Per: 2 * time.Minute}
)

func mayDelete(v access.Viewer, commentAuthor, postAuthor id.ID) bool {
	return v.ID == commentAuthor || v.ID == postAuthor
}

// Delete erases a comment's text and likes. Its replies stay.
func (s *Service) Delete(ctx context.Context, v access.Viewer, comment id.ID) error {
	if err := s.limits.Admit(deletions, v); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		head, err := store.New(tx).Head(ctx, comment)
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		if err := authorizeDelete(ctx, tx, v, head); err != nil {
			return err
		}
		return s.remove(ctx, tx, comment)
	})
}

func (s *Service) remove(ctx context.Context, tx *db.Tx, comment id.ID) error {
	q := store.New(tx)
	head, err := s.lock(ctx, tx, comment)
	if err != nil {
		return err
	}
	if err := s.posts.AddCounts(ctx, tx, head.PostID, post.Counts{Comments: -counted(head.Moderation)}); err != nil {
		return err
	}
	if blanked, err := q.Blank(ctx, comment); blanked == 0 {
		return fault.ErrNotFound.Unless(err)
	}
	if err := q.DeleteLikes(ctx, comment); err != nil {
		return err
	}
	if err := prune(ctx, q, comment); err != nil {
		return err
	}
	return s.outbox.Emit(ctx, tx, event.CommentChanged{Post: head.PostID, Comment: comment, Member: head.AuthorID})
}

// authorizeDelete lets members take back their own words even where they can
// no longer see the post, and a post's author remove those of someone blocked.
func authorizeDelete(ctx context.Context, tx *db.Tx, v access.Viewer, head store.HeadRow) error {
	if v.ID == head.AuthorID {
		return nil
	}
	target, err := post.Reach(ctx, tx, v, head.PostID)
	if err != nil || mayDelete(v, head.AuthorID, target.Author) {
		return err
	}
	if rel, err := social.RelationIn(ctx, tx, v.ID, head.AuthorID); err != nil || rel.Blocked() {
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
			return err
		}
		comment = parent
	}
}

func (s *Service) erase(ctx context.Context, deleted []event.PostDeleted) error {
	for _, e := range deleted {
		if err := s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) { return store.New(tx).EraseSome(ctx, e.Post) }); err != nil {
			return err
		}
	}
	return nil
}
