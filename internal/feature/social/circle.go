package social

import (
	"context"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/social/internal/store"
)

// maxCircle follows and blocks, given and received, fit in a member's digest.
const maxCircle = 2000

// circle is everyone to whom a member stands in some relation.
type circle struct {
	TooLarge                                   bool
	Following, FollowedBy, Blocking, BlockedBy id.Set
}

func (s *Service) loadCircle(ctx context.Context, member id.ID) (*circle, error) {
	rows, err := store.New(s.db).Circle(ctx, store.CircleParams{Viewer: member, N: maxCircle + 1})
	if len(rows) > maxCircle {
		return &circle{TooLarge: true}, err
	}
	given, received := map[string][]id.ID{}, map[string][]id.ID{}
	for _, row := range rows {
		if row.MemberID == member {
			given[row.Kind] = append(given[row.Kind], row.OtherID)
		} else {
			received[row.Kind] = append(received[row.Kind], row.MemberID)
		}
	}
	return &circle{
		Following: id.NewSet(given[follow]), FollowedBy: id.NewSet(received[follow]),
		Blocking: id.NewSet(given[block]), BlockedBy: id.NewSet(received[block]),
	}, err
}

// loadRelations serves one viewer, as every call of People has.
func (s *Service) loadRelations(ctx context.Context, pairs []pair) (map[pair]access.Relation, error) {
	c, err := s.circles.Get(ctx, pairs[0].Viewer)
	if err != nil {
		return nil, err
	}
	if c == nil || c.TooLarge {
		return s.queryRelations(ctx, pairs)
	}
	relations := make(map[pair]access.Relation, len(pairs))
	for _, p := range pairs {
		relations[p] = access.Relation{
			Following: c.Following.Has(p.Other), FollowedBy: c.FollowedBy.Has(p.Other),
			Blocking: c.Blocking.Has(p.Other), BlockedBy: c.BlockedBy.Has(p.Other),
		}
	}
	return relations, nil
}
