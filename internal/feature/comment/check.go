package comment

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/audit"
	"plaza/internal/core/id"
	"plaza/internal/feature/comment/internal/store"
	"plaza/internal/feature/post"
	"plaza/internal/infra/db"
)

// checkCounts recounts every post's comments, and every comment's replies and likes.
func (s *Service) checkCounts(ctx context.Context) ([]audit.Mismatch, error) {
	comments, err := store.New(s.db).WrongPostComments(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount comments: %w", err)
	}
	replies, err := store.New(s.db).WrongReplies(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount replies: %w", err)
	}
	likes, err := store.New(s.db).WrongLikes(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount the likes of comments: %w", err)
	}
	return slices.Concat(
		audit.Mismatches("comments of post", comments,
			s.posts.Repair(func(by int64) post.Counts { return post.Counts{Comments: by} })),
		audit.Mismatches("replies to comment", replies, func(ctx context.Context, comment id.ID, by int64) error {
			return s.repair(ctx, store.AddCountsParams{ID: comment, Replies: by})
		}),
		audit.Mismatches("likes of comment", likes, func(ctx context.Context, comment id.ID, by int64) error {
			return s.repair(ctx, store.AddCountsParams{ID: comment, Likes: by})
		}),
	), nil
}

func (s *Service) repair(ctx context.Context, change store.AddCountsParams) error {
	return s.db.Write(ctx, func(tx *db.Tx) error { return store.New(tx).AddCounts(ctx, change) })
}
