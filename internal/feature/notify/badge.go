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

func (s *Service) hint(member id.ID, hint live.Hint) {
	s.badges.Drop(member)
	s.hub.Send(member, hint)
}

func (s *Service) hintBadge(member id.ID) { s.hint(member, live.Hint{Topic: live.Badges}) }

func (s *Service) hintBadges(tx *db.Tx, members ...id.ID) {
	tx.AfterCommit(func() {
		for _, member := range members {
			s.hintBadge(member)
		}
	})
}
