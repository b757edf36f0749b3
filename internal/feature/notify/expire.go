package notify

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
)

// How long a notification is kept after its last cause.
const (
	ReadLife   = 180 * 24 * time.Hour
	UnreadLife = 365 * 24 * time.Hour
)

// expire deletes old notifications. The mention in a post is silenced instead, or the next edit would repeat it.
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
			done, err := expireOne(ctx, tx, n)
			if err != nil {
				return 0, fmt.Errorf("expire notification %s: %w", n.ID, err)
			}
			if n.Unread {
				s.hintBadges(tx, n.RecipientID)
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

func expireOne(ctx context.Context, tx *db.Tx, n store.Notification) (done bool, err error) {
	q := store.New(tx)
	erased, err := q.EraseSomeCauses(ctx, store.EraseSomeCausesParams{NotificationID: n.ID, N: causesPerWrite})
	if err != nil {
		return false, err
	}
	if erased == causesPerWrite {
		return false, q.RecountActors(ctx, n.ID)
	}
	err = q.Erase(ctx, n.ID)
	if err != nil || n.Kind != Mention || n.CommentID != 0 || n.Actors == 0 {
		return true, err
	}
	return true, silence(ctx, tx, cause{recipient: n.RecipientID, actor: n.ActorID, post: n.PostID})
}
