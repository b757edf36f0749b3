package social

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/audit"
	"plaza/internal/feature/account"
	"plaza/internal/feature/social/internal/store"
)

// checkCounts recounts every member's follows.
func (s *Service) checkCounts(ctx context.Context) ([]audit.Mismatch, error) {
	followers, err := store.New(s.db).WrongFollowerCounts(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount followers: %w", err)
	}
	following, err := store.New(s.db).WrongFollowingCounts(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount follows: %w", err)
	}
	return slices.Concat(
		audit.Mismatches("followers of member", followers,
			s.accounts.Repair(func(by int64) account.Counts { return account.Counts{Followers: by} })),
		audit.Mismatches("follows by member", following,
			s.accounts.Repair(func(by int64) account.Counts { return account.Counts{Following: by} })),
	), nil
}
