package message

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
)

// Badge is Unread for the frame of every page. It may miss, for a few seconds, a block or
// a message that another node took. A page's socket brings the exact count as it opens.
func (s *Service) Badge(ctx context.Context, v access.Viewer) (int64, error) {
	return s.badges.Get(ctx, v.ID)
}

func (s *Service) loadBadge(ctx context.Context, member id.ID) (int64, error) {
	return s.Unread(ctx, access.Viewer{ID: member})
}
