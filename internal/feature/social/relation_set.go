package social

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/social/internal/store"
)

// maxRelationSet follows and blocks, given and received, fit in a member's relationSet.
const maxRelationSet = 2000

// relationSet is all of a member's follows and blocks, in both directions.
type relationSet struct {
	TooLarge                                   bool
	Following, FollowedBy, Blocking, BlockedBy id.Set
	// Of those follows, the given and the received ones that wait for approval.
	Awaiting, Awaited id.Set
}

func (s *Service) loadRelationSet(ctx context.Context, member id.ID) (*relationSet, error) {
	rows, err := store.New(s.db).AllRelations(ctx, store.AllRelationsParams{Viewer: member, N: maxRelationSet + 1})
	if err != nil {
		return nil, fmt.Errorf("read a member's relations: %w", err)
	}
	if len(rows) > maxRelationSet {
		return &relationSet{TooLarge: true}, nil
	}
	const unapproved = "unapproved"
	given, received := map[string][]id.ID{}, map[string][]id.ID{}
	for _, row := range rows {
		side, other := given, row.OtherID
		if row.MemberID != member {
			side, other = received, row.MemberID
		}
		side[row.Kind] = append(side[row.Kind], other)
		if !row.Approved {
			side[unapproved] = append(side[unapproved], other)
		}
	}
	return &relationSet{
		Following: id.NewSet(given[follow]), FollowedBy: id.NewSet(received[follow]),
		Blocking: id.NewSet(given[block]), BlockedBy: id.NewSet(received[block]),
		Awaiting: id.NewSet(given[unapproved]), Awaited: id.NewSet(received[unapproved]),
	}, nil
}

func (c *relationSet) bytes() int {
	return c.Following.Bytes() + c.FollowedBy.Bytes() + c.Blocking.Bytes() + c.BlockedBy.Bytes() +
		c.Awaiting.Bytes() + c.Awaited.Bytes()
}

func (c *relationSet) relationTo(other id.ID) access.Relation {
	following, followedBy := c.Following.Has(other), c.FollowedBy.Has(other)
	return access.Relation{
		Following: following, ApprovedBy: following && !c.Awaiting.Has(other), Blocking: c.Blocking.Has(other),
		FollowedBy: followedBy, Approving: followedBy && !c.Awaited.Has(other), BlockedBy: c.BlockedBy.Has(other),
	}
}

// relationsTo returns a viewer's relation to each of some members.
func (s *Service) relationsTo(ctx context.Context, viewer id.ID, others []id.ID) ([]access.Relation, error) {
	if s.relationSets.Lasts() {
		c, err := s.relationSets.Get(ctx, viewer)
		if err != nil {
			return nil, err
		}
		if !c.TooLarge {
			relations := make([]access.Relation, len(others))
			for i, other := range others {
				relations[i] = c.relationTo(other)
			}
			return relations, nil
		}
	}
	pairs := make([]pair, len(others))
	for i, other := range others {
		pairs[i] = pair{viewer, other}
	}
	return s.relations.GetMany(ctx, pairs)
}
