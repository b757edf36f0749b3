package tier

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/tier/internal/store"
	"plaza/internal/infra/db"
)

var errNotPayer = fault.New(fault.Forbidden, "not_a_payer",
	"A private feed is for those who pay for this creator's posts.")

// MayHaveFeed reports whether a member has a tier or a series of a creator's, and so may have a private Atom address.
func (s *Service) MayHaveFeed(ctx context.Context, member, creator id.ID) (bool, error) {
	if member == 0 {
		return false, nil
	}
	all, err := s.entitlements.Get(ctx, member)
	now := s.db.Now().UnixMilli()
	return slices.ContainsFunc(all, func(e entitlement) bool {
		return e.CreatorID == creator && (e.Series != 0 || e.EndsAt > now)
	}), err
}

// FeedToken returns the secret in the viewer's private Atom address for a creator whom they pay.
func (s *Service) FeedToken(ctx context.Context, v access.Viewer, creator id.ID) (string, error) {
	if may, err := s.MayHaveFeed(ctx, v.ID, creator); !may {
		return "", errNotPayer.Unless(err)
	}
	token, err := store.New(s.db).FeedToken(ctx, store.FeedTokenParams{MemberID: v.ID, CreatorID: creator})
	if !db.IsAbsent(err) {
		return token, err
	}
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		q := store.New(tx)
		err := q.InsertFeedToken(ctx, store.InsertFeedTokenParams{
			MemberID: v.ID, CreatorID: creator, Token: rand.Text(),
		})
		if err != nil {
			return fmt.Errorf("store a feed token: %w", err)
		}
		token, err = q.FeedToken(ctx, store.FeedTokenParams{MemberID: v.ID, CreatorID: creator})
		return err
	})
	return token, err
}

// RevokeFeedToken ends the viewer's private Atom address for a creator. FeedToken then makes a new one.
func (s *Service) RevokeFeedToken(ctx context.Context, v access.Viewer, creator id.ID) error {
	if err := s.limits.Admit(edits, v); err != nil {
		return err
	}
	return s.db.Write(ctx, func(tx *db.Tx) error {
		return store.New(tx).DeleteFeedToken(ctx, store.DeleteFeedTokenParams{MemberID: v.ID, CreatorID: creator})
	})
}

// FeedReader returns the viewer for whom a private Atom address reads a creator's posts. The address outlives a
// subscription, and gives teasers until the next one.
func (s *Service) FeedReader(ctx context.Context, token string, creator id.ID) (access.Viewer, error) {
	const longest = 64
	if text.Check("token", token, longest) != nil {
		return access.Viewer{}, fault.ErrNotFound
	}
	member, err := store.New(s.db).FeedReader(ctx, store.FeedReaderParams{Token: token, CreatorID: creator})
	if err != nil {
		return access.Viewer{}, db.OrAbsent(err, fault.ErrNotFound)
	}
	return access.Viewer{ID: member}, s.requireVisible(ctx, access.Viewer{}, member) // not banned or deleted
}
