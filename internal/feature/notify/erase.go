package notify

import (
	"context"

	"plaza/internal/core/id"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
)

// ErasePost deletes the notifications about a post.
func (s *Service) ErasePost(ctx context.Context, post id.ID) error {
	return s.erase(ctx, func(q *store.Queries) ([]id.ID, error) { return q.EraseSomeOfPost(ctx, post) })
}

// EraseComment deletes the notifications about a comment.
func (s *Service) EraseComment(ctx context.Context, post, comment id.ID) error {
	return s.erase(ctx, func(q *store.Queries) ([]id.ID, error) {
		return q.EraseOfComment(ctx, store.EraseOfCommentParams{PostID: post, CommentID: comment})
	})
}

func (s *Service) erase(ctx context.Context, some func(*store.Queries) (recipients []id.ID, err error)) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		recipients, err := some(store.New(tx))
		s.refreshBadges(tx, recipients...)
		return int64(len(recipients)), err
	})
}

// eraseMember deletes a member's own notifications. What they caused for others goes with its causes.
func eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	erased, err := store.New(tx).EraseSomeOfMember(ctx, member)
	if erased > 0 || err != nil {
		return int(erased), err
	}
	return 0, store.New(tx).EraseSettings(ctx, member)
}
