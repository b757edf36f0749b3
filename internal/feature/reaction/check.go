package reaction

import (
	"context"
	"errors"
	"slices"

	"plaza/internal/core/audit"
	"plaza/internal/feature/account"
	"plaza/internal/feature/reaction/internal/store"
)

// checkCounts recounts every post's likes and bookmarks, and the likes that every
// member has received.
func (s *Service) checkCounts(ctx context.Context) ([]audit.Mismatch, error) {
	likes, err1 := store.New(s.db).WrongPostLikes(ctx)
	bookmarks, err2 := store.New(s.db).WrongPostBookmarks(ctx)
	received, err3 := store.New(s.db).WrongMemberLikes(ctx)
	return slices.Concat(
		audit.Mismatches("likes of post", likes, s.posts.Repair(Like.counts)),
		audit.Mismatches("bookmarks of post", bookmarks, s.posts.Repair(Bookmark.counts)),
		audit.Mismatches("likes received by member", received,
			s.accounts.Repair(func(by int64) account.Counts { return account.Counts{Likes: by} })),
	), errors.Join(err1, err2, err3)
}
