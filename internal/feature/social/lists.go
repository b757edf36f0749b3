package social

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/social/internal/store"
	"plaza/internal/infra/db"
)

// Followers lists who follows a person, the latest first.
func (s *Service) Followers(
	ctx context.Context, v access.Viewer, of *Person, req page.Request,
) (page.List[*Person], error) {
	return s.listOf(ctx, v, of, req, "followers", func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db.Standby()).Followers(ctx, store.FollowersParams{
			MemberID: of.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
		}))
	})
}

// Following lists whom a person follows, the latest first.
func (s *Service) Following(
	ctx context.Context, v access.Viewer, of *Person, req page.Request,
) (page.List[*Person], error) {
	return s.listOf(ctx, v, of, req, "following", s.outgoing(ctx, of.ID, follow))
}

// Blocked lists whom the viewer blocks, the latest first.
func (s *Service) Blocked(ctx context.Context, v access.Viewer, req page.Request) (page.List[*Person], error) {
	if err := v.Require(); err != nil {
		return page.List[*Person]{}, err
	}
	return page.Fill(s.cursors, req, page.Source[Person]{
		Scope: "blocked " + v.ID.String(), Start: page.Top, Keys: s.outgoing(ctx, v.ID, block),
		Load: func(ids []id.ID) ([]*Person, error) {
			return s.filter(ctx, v, ids, func(p *Person) bool { return p.Relation.Blocking })
		},
	})
}

// Contacts returns up to n people whom the viewer follows, those who follow back first.
func (s *Service) Contacts(ctx context.Context, v access.Viewer, n int64) ([]*Person, error) {
	ids, err := store.New(s.db).Contacts(ctx, store.ContactsParams{MemberID: v.ID, N: n})
	if err != nil {
		return nil, fmt.Errorf("read contacts: %w", err)
	}
	people, err := s.Visible(ctx, v, ids)
	return slices.DeleteFunc(people, func(p *Person) bool { return p == nil }), err
}

// Visible returns one person per id, nil where a ban or a block hides what they wrote.
func (s *Service) Visible(ctx context.Context, v access.Viewer, ids []id.ID) ([]*Person, error) {
	return s.filter(ctx, v, ids, func(p *Person) bool { return p.Sight(v) == access.Whole })
}

// listOf is list for a person's follows, which are empty unless the viewer sees their whole profile.
func (s *Service) listOf(
	ctx context.Context, v access.Viewer, of *Person, req page.Request, name string, keys page.KeyFunc,
) (page.List[*Person], error) {
	if of.Sight(v) != access.Whole {
		keys = page.NoKeys
	}
	return s.list(ctx, v, req, name+" "+of.ID.String(), keys)
}

func (s *Service) list(
	ctx context.Context, v access.Viewer, req page.Request, scope string, keys page.KeyFunc,
) (page.List[*Person], error) {
	return page.Fill(s.cursors, req, page.Source[Person]{
		Scope: scope, Start: page.Top, Keys: keys,
		Load: func(ids []id.ID) ([]*Person, error) { return s.Visible(ctx, v, ids) },
	})
}

func (s *Service) outgoing(ctx context.Context, member id.ID, kind string) page.KeyFunc {
	return func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db.Standby()).Outgoing(ctx, store.OutgoingParams{
			MemberID: member, Kind: kind, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
		}))
	}
}

func (s *Service) filter(
	ctx context.Context, v access.Viewer, ids []id.ID, wanted func(*Person) bool,
) ([]*Person, error) {
	people, err := s.People(ctx, v, ids)
	if err != nil {
		return nil, err
	}
	kept := make([]*Person, len(people))
	for i := range people {
		if people[i].Member != nil && wanted(&people[i]) {
			kept[i] = &people[i]
		}
	}
	return kept, nil
}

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
	return s.list(ctx, v, req, "unapproved "+v.ID.String(), func(after page.Key, n int) ([]page.Key, error) {
		return page.Keys(store.New(s.db).Unapproved(ctx, store.UnapprovedParams{
			MemberID: v.ID, Rank: after.Rank, ID: int64(after.ID), N: int64(n),
		}))
	})
}

// AnyUnapproved reports whether a follower of the viewer's waits for approval.
func (s *Service) AnyUnapproved(ctx context.Context, v access.Viewer) (bool, error) {
	list, err := s.Unapproved(ctx, v, page.Request{Limit: 1})
	return len(list.Items) > 0, err
}
