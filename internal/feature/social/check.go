package social

import (
	"context"
	"errors"
	"slices"

	"plaza/internal/core/audit"
	"plaza/internal/feature/account"
	"plaza/internal/feature/social/internal/store"
)

// checkCounts recounts every member's follows.
func (s *Service) checkCounts(ctx context.Context) ([]audit.Mismatch, error) {
	followers, err1 := store.New(s.db).WrongFollowerCounts(ctx)
	following, err2 := store.New(s.db).WrongFollowingCounts(ctx)
	return slices.Concat(
		audit.Mismatches("followers of member", followers,
			s.accounts.Repair(func(by int64) account.Counts { return account.Counts{Followers: by} })),
		audit.Mismatches("follows by member", following,
			s.accounts.Repair(func(by int64) account.Counts { return account.Counts{Following: by} })),
	), errors.Join(err1, err2)
}
