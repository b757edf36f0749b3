package social

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/social/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/limit"
)

var (
	errSelf    = fault.New(fault.Invalid, "self_relation", "You cannot follow or block yourself.").On("username")
	errBlocked = fault.New(fault.Forbidden, "blocked",
		"You cannot follow this member while one of you blocks the other.")

	relationChanges = limit.Rule{Name: "relate", Count: 300, Per: 10 * time.Minute}
)

// SetFollow follows or unfollows a member. Saying the same twice changes nothing.
func (s *Service) SetFollow(ctx context.Context, v access.Viewer, username string, on bool) error {
	return s.relate(ctx, v, username, func(tx *db.Tx, other id.ID, rel access.Relation) (bool, error) {
		switch {
		case on == rel.Following:
			return false, nil
		case !rel.InTouch():
			return false, errBlocked
		}
		return true, s.set(ctx, tx, v.ID, other, follow, on)
	})
}

// SetBlock blocks or unblocks a member. A block ends the follows in both
// directions, and lifting it does not bring them back.
func (s *Service) SetBlock(ctx context.Context, v access.Viewer, username string, on bool) error {
	return s.relate(ctx, v, username, func(tx *db.Tx, other id.ID, rel access.Relation) (bool, error) {
		if on == rel.Blocking {
			return false, nil
		}
		if rel.Following {
			if err := s.set(ctx, tx, v.ID, other, follow, false); err != nil {
				return false, err
			}
		}
		if rel.FollowedBy {
			if err := s.set(ctx, tx, other, v.ID, follow, false); err != nil {
				return false, err
			}
		}
		return true, s.set(ctx, tx, v.ID, other, block, on)
	})
}

// relate lets change decide from the current relation. The pair is locked
// first: no unique key could keep a follow from crossing the other's block.
func (s *Service) relate(
	ctx context.Context, v access.Viewer, username string,
	change func(*db.Tx, id.ID, access.Relation) (changed bool, err error),
) error {
	if err := s.limits.Admit(relationChanges, v); err != nil {
		return err
	}
	other, err := s.accounts.Find(ctx, username)
	if err != nil {
		return err
	}
	if other.ID == v.ID {
		return errSelf
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		if err := s.accounts.LockPair(ctx, tx, v.ID, other.ID); err != nil {
			return err
		}
		rel, err := RelationIn(ctx, tx, v.ID, other.ID)
		if err != nil {
			return err
		}
		changed, err := change(tx, other.ID, rel)
		if err != nil {
			return err
		}
		if !changed { // the request that changed it may not have reached the caches yet
			return s.invalidate(ctx, tx, v.ID, other.ID)
		}
		return s.outbox.Emit(ctx, tx, event.RelationChanged{Member: v.ID, Other: other.ID})
	})
}

// set adds or removes one relation that is known to be absent or present.
func (s *Service) set(ctx context.Context, tx *db.Tx, member, other id.ID, kind string, on bool) (err error) {
	err = s.invalidate(ctx, tx, member, other)
	if err != nil {
		return err
	}
	by := int64(1)
	if on {
		err = store.New(tx).Insert(ctx, store.InsertParams{
			MemberID: member, OtherID: other, Kind: kind, CreatedAt: tx.Now(),
		})
	} else {
		by, err = store.New(tx).Delete(ctx, store.DeleteParams{MemberID: member, OtherID: other, Kind: kind})
		by = -by
	}
	if err != nil || kind != follow {
		return err
	}
	if err := s.accounts.AddCounts(ctx, tx, member, account.Counts{Following: by}); err != nil {
		return err
	}
	return s.accounts.AddCounts(ctx, tx, other, account.Counts{Followers: by})
}

func (s *Service) invalidate(ctx context.Context, tx *db.Tx, member, other id.ID) error {
	if err := s.relationSets.Invalidate(ctx, tx, member, other); err != nil {
		return err
	}
	return s.relations.Invalidate(ctx, tx, pair{member, other}, pair{other, member})
}

func (s *Service) eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	relations, err := store.New(tx).RelationsToErase(ctx, member)
	if err != nil {
		return 0, fmt.Errorf("list a member's relations: %w", err)
	}
	for _, r := range relations {
		if err := s.set(ctx, tx, r.MemberID, r.OtherID, r.Kind, false); err != nil {
			return 0, err
		}
		if err := s.outbox.Emit(ctx, tx, event.RelationChanged{Member: r.MemberID, Other: r.OtherID}); err != nil {
			return 0, err
		}
	}
	return len(relations), nil
}
