package account

import (
	"context"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// OnDeletion has a feature erase what it has of each deleted member. some is called, in
// a transaction of its own each time, until it reports that it found nothing.
func OnDeletion(database *db.DB, events *outbox.Outbox, consumer string, some func(ctx context.Context, tx *db.Tx, member id.ID) (found int, err error)) {
	outbox.Subscribe(events, outbox.Bulk, consumer, func(ctx context.Context, deleted []event.MemberDeleted) error {
		for _, e := range deleted {
			err := database.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
				found, err := some(ctx, tx, e.Member)
				return int64(found), err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// BeforeDeletion has a feature take part in the transaction that deletes an account, which its error prevents.
func (s *Service) BeforeDeletion(prepare func(ctx context.Context, tx *db.Tx, member id.ID) error) {
	s.beforeDeletion = append(s.beforeDeletion, prepare)
}
