package media

import (
	"context"
	"fmt"

	"plaza/internal/core/id"
	"plaza/internal/feature/media/internal/store"
	"plaza/internal/infra/db"
)

// evidencePass starts a pass that also opens the uploads of a banned or deleted member.
const evidencePass = "e"

// Evidence returns the uploads that are ready among some, for staff. Their addresses open whatever has become of
// their owner.
func (s *Service) Evidence(ctx context.Context, ids []id.ID) ([]*View, error) {
	all, err := s.cache.GetMany(ctx, ids)
	if err != nil {
		return nil, err
	}
	var views []*View
	for _, m := range all {
		if m != nil && m.State == Ready {
			views = append(views, m.view("", "?pass="+s.pass(m, evidencePass)))
		}
	}
	return views, nil
}

// UsedBy lists the uploads that some holders use, in the order of their ids.
func UsedBy(ctx context.Context, q db.Querier, holders ...id.ID) ([]id.ID, error) {
	uploads, err := store.New(q).UsedBy(ctx, holders)
	if err != nil {
		return nil, fmt.Errorf("list the uploads in use: %w", err)
	}
	return uploads, nil
}
