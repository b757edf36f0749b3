package message

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/live"
)

// Badge is Unread for the frame of every page. It may miss, for a few seconds, a block or
// a message that another node took. A page's socket brings the exact count as it opens.
func (s *Service) Badge(ctx context.Context, v access.Viewer) (int64, error) {
	return s.badges.Get(ctx, v.ID)
}

func (s *Service) loadBadge(ctx context.Context, member id.ID) (int64, error) {
	return s.Unread(ctx, access.Viewer{ID: member})
}

// hint tells a member's pages of a change to their inbox, once it is committed.
func (s *Service) hint(tx *db.Tx, member id.ID, hint live.Hint) {
	tx.AfterCommit(func() {
		s.badges.Drop(member)
		s.hub.Send(member, hint)
	})
}
