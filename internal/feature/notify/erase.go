package notify

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
)

// How long a notification is kept after its last cause.
const (
	ReadLife   = 180 * 24 * time.Hour
	UnreadLife = 365 * 24 * time.Hour
)

// expire deletes old notifications. One that comes once per post leaves a silent row.
func (s *Service) expire(ctx context.Context) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		q := store.New(tx)
		old, err := q.Expired(ctx, store.ExpiredParams{
			ReadBefore: tx.Now() - ReadLife.Milliseconds(), UnreadBefore: tx.Now() - UnreadLife.Milliseconds(),
		})
		if err != nil {
			return 0, fmt.Errorf("find old notifications: %w", err)
		}
		for _, n := range old {
			done, err := s.expireOne(ctx, tx, n)
			if err != nil {
				return 0, fmt.Errorf("expire notification %s: %w", n.ID, err)
			}
			if n.Unread {
				s.refreshBadges(tx, n.RecipientID)
			}
			if !done {
				break
			}
		}
		return int64(len(old)), nil
	})
}

// causesPerWrite bounds the transaction that expires a notification of very many likes.
const causesPerWrite = 500

func (s *Service) expireOne(ctx context.Context, tx *db.Tx, n store.Notification) (done bool, err error) {
	q := store.New(tx)
	erased, err := q.EraseSomeCauses(ctx, store.EraseSomeCausesParams{NotificationID: n.ID, N: causesPerWrite})
	if err != nil {
		return false, fmt.Errorf("erase a notification's causes: %w", err)
	}
	if erased == causesPerWrite {
		return false, q.RecountActors(ctx, n.ID)
	}
	err = q.Erase(ctx, n.ID)
	if err != nil || !s.kinds[n.Kind].OncePerPost || n.CommentID != 0 || n.Actors == 0 {
		return true, err
	}
	return true, silence(ctx, tx, Cause{Recipient: n.RecipientID, Actor: n.ActorID, Post: n.PostID})
}

// ErasePost deletes the notifications about a post.
func (s *Service) ErasePost(ctx context.Context, post id.ID) error {
	return s.erase(ctx, func(q *store.Queries) ([]id.ID, error) { return q.EraseSomeOfPost(ctx, post) })
}

// EraseComment deletes the notifications about a comment.
func (s *Service) EraseComment(ctx context.Context, post, comment id.ID) error {
	return s.erase(ctx, func(q *store.Queries) ([]id.ID, error) {
		return q.EraseOfComment(ctx, store.EraseOfCommentParams{PostID: post, CommentID: comment})
	})
}

func (s *Service) erase(ctx context.Context, some func(*store.Queries) (recipients []id.ID, err error)) error {
	return s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		recipients, err := some(store.New(tx))
		s.refreshBadges(tx, recipients...)
		return int64(len(recipients)), err
	})
}

// eraseMember deletes a member's own notifications. What they caused for others goes with its causes.
func eraseMember(ctx context.Context, tx *db.Tx, member id.ID) (int, error) {
	erased, err := store.New(tx).EraseSomeOfMember(ctx, member)
	if erased > 0 || err != nil {
		return int(erased), err
	}
	return 0, store.New(tx).EraseSettings(ctx, member)
}
