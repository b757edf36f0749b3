package notify

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/live"
)

// Badge is Unread for the frame of every page, which cannot afford to load a hundred
// notifications each time. It may miss, for a few seconds, what another node has recorded or
// what has been hidden. A page's socket brings the exact count as it opens.
func (s *Service) Badge(ctx context.Context, v access.Viewer) (int64, error) {
	return s.badges.Get(ctx, v.ID)
}

func (s *Service) loadBadge(ctx context.Context, member id.ID) (int64, error) {
	return s.Unread(ctx, access.Viewer{ID: member})
}

// RefreshBadge has a member's unread notifications counted again, for when what they may see has changed.
func (s *Service) RefreshBadge(member id.ID) {
	s.badges.InvalidateLocal(member)
	s.hub.Send(member, live.Hint{Topic: live.Badges})
}

func (s *Service) refreshBadges(tx *db.Tx, members ...id.ID) {
	tx.AfterCommit(func() {
		for _, member := range members {
			s.RefreshBadge(member)
		}
	})
}

// announce pushes a new notification to its recipient's open pages once tx has committed.
func (s *Service) announce(tx *db.Tx, recipient, notification id.ID) {
	tx.AfterCommit(func() {
		s.badges.InvalidateLocal(recipient)
		s.hub.Send(recipient, live.Hint{Topic: live.Notification, ID: notification})
	})
}
