package reaction

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/audit"
	"plaza/internal/feature/account"
	"plaza/internal/feature/reaction/internal/store"
)

// checkCounts recounts every post's likes and bookmarks, and the likes that every
// member has received.
func (s *Service) checkCounts(ctx context.Context) ([]audit.Mismatch, error) {
	likes, err := store.New(s.db).WrongPostLikes(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount likes: %w", err)
	}
	bookmarks, err := store.New(s.db).WrongPostBookmarks(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount bookmarks: %w", err)
	}
	received, err := store.New(s.db).WrongMemberLikes(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount the likes that members have received: %w", err)
	}
	return slices.Concat(
		audit.Mismatches("likes of post", likes, s.posts.Repair(Like.counts)),
		audit.Mismatches("bookmarks of post", bookmarks, s.posts.Repair(Bookmark.counts)),
		audit.Mismatches("likes received by member", received,
			s.accounts.Repair(func(by int64) account.Counts { return account.Counts{Likes: by} })),
	), nil
}
