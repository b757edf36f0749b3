package post

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/audit"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// checkCounts recounts every member's public posts.
func (s *Service) checkCounts(ctx context.Context) ([]audit.Mismatch, error) {
	rows, err := store.New(s.db).WrongPostCounts(ctx)
	if err != nil {
		return nil, fmt.Errorf("recount posts: %w", err)
	}
	return audit.Mismatches("posts of member", rows,
		s.accounts.Repair(func(by int64) account.Counts { return account.Counts{Posts: by} })), nil
}

// Repair returns a function that corrects the one count that pick sets.
func (s *Service) Repair(pick func(by int64) Counts) func(context.Context, id.ID, int64) error {
	return func(ctx context.Context, post id.ID, by int64) error {
		return s.db.Write(ctx, func(tx *db.Tx) error {
			err := s.AddCounts(ctx, tx, post, pick(by))
			if errors.Is(err, fault.ErrNotFound) {
				return nil // deleted since the check, and its counts with it
			}
			return err
		})
	}
}
