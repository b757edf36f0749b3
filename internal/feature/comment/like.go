package comment

import (
	"context"
	"errors"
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

var commentLikes = limit.Rule{Name: "like-comment", Count: 300, Per: 2 * time.Minute}

// SetLike likes or unlikes a comment, and returns its counts. Saying
// the same twice changes nothing. A like on a comment that is now hidden is
// taken back too, and the comment is not found.
func (s *Service) SetLike(ctx context.Context, v access.Viewer, comment id.ID, on bool) (counts Counts, err error) {
	if err := s.limits.Admit(commentLikes, v); err != nil {
		return counts, err
	}
	var hidden bool
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		locked, err := q.Lock(ctx, comment)
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		err = requireVisibleComment(ctx, tx, v, locked)
		hidden = !on && errors.Is(err, fault.ErrNotFound)
		if err != nil && !hidden {
			return err
		}
		var by int64
		if on {
			by, err = q.InsertLike(ctx, store.InsertLikeParams{CommentID: comment, MemberID: v.ID, CreatedAt: tx.Now()})
		} else {
			by, err = q.DeleteLike(ctx, store.DeleteLikeParams{CommentID: comment, MemberID: v.ID})
			by = -by
		}
		counts = Counts{Replies: locked.ReplyCount, Likes: locked.LikeCount + by}
		if by == 0 || err != nil {
			return err
		}
		if err := q.AddCounts(ctx, store.AddCountsParams{ID: comment, Likes: by}); err != nil {
			return fmt.Errorf("update the counts: %w", err)
		}
		if err := s.posts.DiscussionChanged(ctx, tx, locked.PostID); err != nil {
			return err
		}
		return s.outbox.Emit(ctx, tx, event.CommentLikeChanged{Comment: comment, Member: v.ID})
	})
	if hidden {
		return Counts{}, fault.ErrNotFound.Unless(err)
	}
	return counts, err
}

func requireVisibleComment(ctx context.Context, tx *db.Tx, v access.Viewer, c store.LockRow) error {
	err := requireReader(ctx, tx, v, c.PostID)
	if err != nil {
		return err
	}
	return requireAnswerable(ctx, tx, v, access.Comment{Author: c.AuthorID, Moderation: c.Moderation},
		fault.ErrNotFound)
}

// requireReader hides a post's comments from whoever cannot read all of it.
func requireReader(ctx context.Context, tx *db.Tx, v access.Viewer, postID id.ID) error {
	_, err := post.RequireVisible(ctx, tx, v, postID, access.Whole)
	if errors.Is(err, post.ErrLocked) {
		return fault.ErrNotFound
	}
	return err
}

// requireAnswerable returns the refusal unless the viewer may like a comment or reply to it.
func requireAnswerable(ctx context.Context, tx *db.Tx, v access.Viewer, c access.Comment, refusal *fault.Error) error {
	rel, err := social.WholeRelationIn(ctx, tx, v.ID, c.Author)
	if err != nil || !c.TakesAnswers(rel) {
		return refusal.Unless(err)
	}
	return nil
}
