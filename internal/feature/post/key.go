package post

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// WithKey adds the post's key, if it needs one, to the address of something that belongs to it.
func (c *Card) WithKey(address string) string { return site.WithKey(address, c.AddressKey()) }

// AddressKey is the key that the post's addresses carry, or empty.
func (c *Card) AddressKey() string {
	if c.Chosen != access.Unlisted || c.Key == access.NoKey {
		return ""
	}
	return c.Key
}

// ResetKey gives a post of the viewer's a new key. Whoever has only the old address can no longer open it.
func (s *Service) ResetKey(ctx context.Context, v access.Viewer, post id.ID) (*Post, error) {
	err := s.manage(ctx, v, post, func(tx *db.Tx, locked store.LockRow) error {
		err := store.New(tx).SetLinkKey(ctx, store.SetLinkKeyParams{ID: post, LinkKey: newKey()})
		if err != nil {
			return fmt.Errorf("store a post's key: %w", err)
		}
		// Narrowing the audience for a moment ends the signed addresses of its uploads too.
		audience := media.AudienceOf(access.Post{Author: v.ID, State: locked.State, Visibility: locked.Visibility})
		for _, each := range []media.Audience{media.Owner, audience} {
			err = s.media.Show(ctx, tx, v.ID, post, each)
			if err != nil {
				return err
			}
		}
		return s.cards.Invalidate(ctx, tx, post)
	})
	if err != nil {
		return nil, err
	}
	return s.Get(ctx, v, post)
}

// newKey has 100 random bits.
func newKey() string { return strings.ToLower(rand.Text()[:20]) }

// assignKey gives a post its key when it first becomes unlisted. One that had none loses that right with the audience.
func assignKey(ctx context.Context, tx *db.Tx, post id.ID, chosen access.Visibility) error {
	change := store.ReplaceLinkKeyParams{ID: post, OldKey: access.NoKey}
	if chosen == access.Unlisted {
		change = store.ReplaceLinkKeyParams{ID: post, NewKey: newKey()}
	}
	if err := store.New(tx).ReplaceLinkKey(ctx, change); err != nil {
		return fmt.Errorf("replace link key: %w", err)
	}
	return nil
}

// GrantKey records that a member was given a post's present address, if it is unlisted. Their own lists then show it.
func GrantKey(ctx context.Context, tx *db.Tx, post, member id.ID) error {
	return store.New(tx).GrantKey(ctx, store.GrantKeyParams{PostID: post, MemberID: int64(member)})
}

// grantedKeys returns the keys that the viewer was given to some posts.
func (s *Service) grantedKeys(ctx context.Context, v access.Viewer, cards []*Card) (map[id.ID]string, error) {
	var ids db.IDs
	for _, card := range cards {
		if card != nil && card.NeedsKey() && !card.ManagedBy(v) {
			ids = append(ids, card.ID)
		}
	}
	if len(ids) == 0 {
		return nil, nil
	}
	rows, err := store.New(s.db).GrantedKeys(ctx, store.GrantedKeysParams{MemberID: v.ID, IDs: ids})
	if err != nil {
		return nil, fmt.Errorf("read the keys that a member was given: %w", err)
	}
	keys := make(map[id.ID]string, len(rows))
	for _, row := range rows {
		keys[row.PostID] = row.LinkKey
	}
	return keys, nil
}
