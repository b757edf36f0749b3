package post

import (
	"context"
	"errors"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/post/internal/store"
	"plaza/internal/infra/db"
)

// SetPinned puts a post at the top of the viewer's profile, in place of any
// other, or takes it from there.
func (s *Service) SetPinned(ctx context.Context, v access.Viewer, post id.ID, on bool) error {
	return s.manage(ctx, v, post, func(tx *db.Tx, locked store.LockRow) (err error) {
		q := store.New(tx)
		var unpinned []id.ID
		if on {
			if locked.State != access.Published {
				return errDraft
			}
			err = v.May(access.Publish)
			if err != nil {
				return err
			}
			unpinned, err = q.Unpin(ctx, v.ID)
			if err != nil {
				return fmt.Errorf("unpin the earlier post: %w", err)
			}
		}
		err = q.SetPinned(ctx, store.SetPinnedParams{ID: post, Pinned: on})
		if db.IsDuplicate(err) {
			return fault.ErrStale // another post was pinned this very moment; manage tries again
		}
		if err != nil {
			return fmt.Errorf("pin the post: %w", err)
		}
		if err := s.cards.Invalidate(ctx, tx, append(unpinned, post)...); err != nil {
			return err
		}
		return s.tops.Invalidate(ctx, tx, listing{Author: v.ID})
	})
}

// Delete erases a post's text at once. Its comments and reactions, which may
// be millions, are erased in the background by the features that own them.
func (s *Service) Delete(ctx context.Context, v access.Viewer, post id.ID) error {
	return s.manage(ctx, v, post, func(tx *db.Tx, locked store.LockRow) error {
		return s.erase(ctx, tx, v.ID, post, locked)
	})
}

func (s *Service) erase(ctx context.Context, tx *db.Tx, author, post id.ID, locked store.LockRow) error {
	q := store.New(tx)
	if err := q.MarkDeleted(ctx, store.MarkDeletedParams{ID: post, UpdatedAt: tx.Now()}); err != nil {
		return fmt.Errorf("mark deleted: %w", err)
	}
	if err := q.DeleteText(ctx, post); err != nil {
		return fmt.Errorf("delete text: %w", err)
	}
	err := s.pruneRevisions(ctx, tx, post, 0)
	if err != nil {
		return err
	}
	err = s.putInSeries(ctx, tx, author, post, 0)
	if err != nil {
		return err
	}
	if err := q.DeleteKey(ctx, post); err != nil {
		return fmt.Errorf("delete key: %w", err)
	}
	if err := s.accounts.AddCounts(ctx, tx, author, account.Counts{Likes: -locked.LikeCount}); err != nil {
		return err
	}
	from := placement{
		Post: access.Post{Author: author, State: locked.State, Visibility: locked.Visibility}, section: locked.Section,
	}
	err = s.move(ctx, tx, post, nil, from, placement{Post: access.Post{Author: author, State: access.Deleted}})
	if err != nil {
		return err
	}
	for _, holder := range []id.ID{teaserHolder(post), post} {
		if err := s.media.Release(ctx, tx, holder); err != nil {
			return err
		}
	}
	return s.outbox.Emit(ctx, tx, event.PostDeleted{Post: post})
}

// manage runs fn on a locked post of the viewer's.
func (s *Service) manage(ctx context.Context, v access.Viewer, post id.ID, fn func(*db.Tx, store.LockRow) error) error {
	if err := s.limits.Admit(edits, v); err != nil {
		return err
	}
	p, err := s.Peek(ctx, v, post)
	if err != nil {
		return err
	}
	if !p.ManagedBy(v) {
		return errNotAuthor
	}
	for try := 1; ; try++ {
		err := s.db.Write(ctx, func(tx *db.Tx) error {
			locked, err := store.New(tx).Lock(ctx, post)
			if err != nil || locked.State == access.Deleted {
				return fault.ErrNotFound.Unless(err)
			}
			return fn(tx, locked)
		})
		if !errors.Is(err, fault.ErrStale) || try == maxRaces {
			return err
		}
	}
}
