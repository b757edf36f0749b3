package social

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/social/internal/store"
	"plaza/internal/infra/db"
)

// Approve lets a follower of the viewer's see their posts for followers.
func (s *Service) Approve(ctx context.Context, v access.Viewer, username string) error {
	return s.relate(ctx, v, username, func(tx *db.Tx, other id.ID, rel access.Relation) (bool, error) {
		if !rel.FollowedBy {
			return false, fault.ErrNotFound
		}
		err := store.New(tx).Approve(ctx, store.ApproveParams{MemberID: other, OtherID: v.ID})
		if err != nil {
			return false, fmt.Errorf("approve a follower: %w", err)
		}
		return rel.NeedsApproval(), s.invalidate(ctx, tx, v.ID, other)
	})
}

// RemoveFollower ends a member's follow of the viewer, if there is one. They can follow again, and then wait for
// approval like anyone new.
func (s *Service) RemoveFollower(ctx context.Context, v access.Viewer, username string) error {
	return s.relate(ctx, v, username, func(tx *db.Tx, other id.ID, rel access.Relation) (bool, error) {
		if !rel.FollowedBy {
			return false, nil
		}
		return true, s.set(ctx, tx, other, v.ID, follow, false)
	})
}

// Unapproved lists the viewer's followers who wait for approval, the latest first.
func (s *Service) Unapproved(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Person], error) {
	return page.Fill(s.cursors, req, page.Source[Person]{
		Scope: "unapproved " + v.ID.String(), Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(store.New(s.db).Unapproved(ctx, store.UnapprovedParams{
				MemberID: v.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
			}))
		},
		Load: func(ids []id.ID) ([]*Person, error) { return s.Visible(ctx, v, ids) },
	})
}

// AnyUnapproved reports whether a follower of the viewer's waits for approval.
func (s *Service) AnyUnapproved(ctx context.Context, v access.Viewer) (bool, error) {
	list, err := s.Unapproved(ctx, v, page.Request{Limit: 1})
	return len(list.Items) > 0, err
}
