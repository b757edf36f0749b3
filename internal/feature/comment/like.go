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

var commentLikes = limit.Rule{Name: "like-comment", Count: 300, Per: 2 * time.Minute}

// SetLike likes or unlikes a comment, and returns its counts. Saying
// the same twice changes nothing.
func (s *Service) SetLike(ctx context.Context, v access.Viewer, comment id.ID, on bool) (counts Counts, err error) {
	if err := s.limits.Admit(commentLikes, v); err != nil {
		return counts, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		locked, err := q.Lock(ctx, comment)
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		if _, err := post.Reach(ctx, tx, v, locked.PostID); err != nil {
			return err
		}
		if rel, err := social.RelationIn(ctx, tx, v.ID, locked.AuthorID); err != nil || rel.Blocked() {
			return fault.ErrNotFound.Unless(err)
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
			return err
		}
		return s.outbox.Emit(ctx, tx, event.CommentLikeChanged{Comment: comment, Member: v.ID})
	})
	return counts, err
}
