package notify

import (
	"context"
	"fmt"

	"plaza/internal/core/id"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
)

// Notice is a notification of something that happens once.
type Notice struct {
	// ID is that of its cause, such as a row of a history, so that a repeated event sends nothing.
	ID               id.ID
	Kind             string
	Recipient, Actor id.ID
	Post, Subject    id.ID // either may be 0
	At               int64 // in Unix milliseconds
	// Urgent sends it even if the recipient has switched its kind off.
	Urgent bool
}

// Send stores a notice and reports whether it is new. It is not if it was sent before, if its kind is switched off, if
// its recipient is deleted, or while one about the same subject is unread.
func (s *Service) Send(ctx context.Context, tx *db.Tx, n Notice) (sent bool, err error) {
	kind, known := s.kinds[n.Kind]
	if !known {
		return false, fmt.Errorf("send a notification: the kind %q is not registered", n.Kind)
	}
	added, err := store.New(tx).Send(ctx, store.SendParams{
		ID: int64(n.ID), Recipient: int64(n.Recipient), Kind: n.Kind, Post: int64(n.Post), Subject: int64(n.Subject),
		Actor: int64(n.Actor), At: n.At, Optional: kind.Switch != 0 && !n.Urgent,
	})
	if err != nil {
		return false, fmt.Errorf("send a notification: %w", err)
	}
	if added > 0 {
		s.announce(tx, n.Recipient, n.ID)
	}
	return added > 0, nil
}
