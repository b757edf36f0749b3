package post

import (
	"context"
	"errors"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/text"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

func checkKey(key string) error { return text.Check("client_key", key, MaxKey) }

// claimKey returns the id for a new post, or that of the post which has the key.
func claimKey(ctx context.Context, tx *db.Tx, author id.ID, key string) (post id.ID, taken bool, err error) {
	q, post := store.New(tx), tx.NewID()
	if key == "" {
		return post, false, nil
	}
	fresh, err := q.InsertKey(ctx, store.InsertKeyParams{AuthorID: author, ClientKey: key, PostID: post})
	if fresh > 0 || err != nil {
		return post, false, err
	}
	row, err := q.ByClientKey(ctx, store.ByClientKeyParams{AuthorID: author, ClientKey: key})
	return row.PostID, true, db.OrAbsent(err, fault.ErrNotFound)
}

// ByClientKey returns the id of the post that the viewer made with a ClientKey.
func (s *Service) ByClientKey(ctx context.Context, v access.Viewer, key string) (id.ID, error) {
	if err := checkKey(key); err != nil {
		return 0, err
	}
	row, err := store.New(s.db).ByClientKey(ctx, store.ByClientKeyParams{AuthorID: v.ID, ClientKey: key})
	return row.PostID, db.OrAbsent(err, fault.ErrNotFound)
}

// Submit is Create for a form, whose text may have changed since a reply was
// lost: a repeat edits the post. It is stale if anything else has edited it.
func (s *Service) Submit(ctx context.Context, v access.Viewer, c Content) (*Post, error) {
	post, repeat, err := s.create(ctx, v, c)
	switch {
	case err != nil:
		return nil, err
	case !repeat:
		return s.Get(ctx, v, post)
	}
	var tried int64
	for range maxRaces {
		row, err := store.New(s.db).ByClientKey(ctx, store.ByClientKeyParams{AuthorID: v.ID, ClientKey: c.ClientKey})
		if err != nil {
			return nil, db.OrAbsent(err, fault.ErrNotFound)
		}
		if row.Version == tried {
			break // it was no other repeat that came between
		}
		tried = row.Version
		change := Replace(c, row.Version)
		change.repeat = true
		if c.Visibility == "" {
			change.Visibility = nil
		}
		if p, err := s.Edit(ctx, v, post, change); !errors.Is(err, fault.ErrStale) {
			return p, err
		}
	}
	return nil, fault.ErrStale
}

// outlives reports whether a repeat must leave a published post alone: it is an
// autosave, or a form that was gone back to and filled with another post.
func (p *Post) outlives(repeat *composed) bool {
	return p.State == access.Published && (repeat.Draft || repeat.Title != p.Title && repeat.Body != p.Text.Body)
}
