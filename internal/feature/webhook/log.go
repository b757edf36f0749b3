package webhook

import (
	"context"
	"fmt"
	"slices"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/webhook/internal/store"
	"plaza/internal/infra/db"
)

// The states of a delivery.
const (
	Pending   = "pending"
	Delivered = "delivered"
	Failed    = "failed"  // it has had its last attempt
	Skipped   = "skipped" // what it is about was deleted or hidden before it could be sent
)

// A webhook's log has its newest LogLength deliveries and those that are pending, each for LogLife at most.
const (
	LogLength = 1000
	LogLife   = 30 * 24 * time.Hour
)

var errStopped = fault.New(fault.Conflict, "webhook_disabled", "This webhook is disabled. Enable it first.")

// Delivery is one event for one webhook, with its last attempt.
type Delivery struct {
	ID, Webhook id.ID
	Type, State string
	HappenedAt  time.Time
	DueAt       time.Time // zero unless it is pending
	Attempts    int64
	AttemptedAt time.Time // zero before the first
	Status      int64     // 0 without an answer
	Failure     string    // why there was none
	Took        time.Duration
	// Payload is what an attempt would send now. It is nil in lists, and once its subject is gone.
	Payload []byte
}

func deliveryOf(row store.WebhookDelivery) *Delivery {
	d := &Delivery{
		ID: row.ID, Webhook: row.WebhookID, Type: row.EventType, State: row.State, HappenedAt: db.Time(row.HappenedAt),
		Attempts: row.Attempts, AttemptedAt: db.TimeOrZero(row.AttemptedAt), Status: row.Status, Failure: row.Failure,
		Took: time.Duration(row.Took) * time.Millisecond,
	}
	if row.State == Pending {
		d.DueAt = db.Time(row.DueAt)
	}
	return d
}

// Log lists a webhook's deliveries, the newest first.
func (s *Service) Log(
	ctx context.Context, v access.Viewer, webhook id.ID, req page.Request,
) (page.List[*Delivery], error) {
	if _, err := s.Get(ctx, v, webhook); err != nil {
		return page.List[*Delivery]{}, err
	}
	q := store.New(s.db)
	return page.Fill(s.cursors, req, page.Source[Delivery]{
		Scope: "deliveries " + webhook.String(), Start: page.Top,
		Keys: func(after page.Key, n int) ([]page.Key, error) {
			return page.Keys(q.Log(ctx, store.LogParams{WebhookID: webhook, Before: after.ID, N: int64(n)}))
		},
		Load: func(ids []id.ID) ([]*Delivery, error) {
			rows, err := q.Deliveries(ctx, ids)
			if err != nil {
				return nil, fmt.Errorf("read deliveries: %w", err)
			}
			all := make([]*Delivery, len(ids))
			for _, row := range rows {
				all[slices.Index(ids, row.ID)] = deliveryOf(row)
			}
			return all, nil
		},
	})
}

// Delivery returns one with its payload, which leaves out what the viewer may not see.
func (s *Service) Delivery(ctx context.Context, v access.Viewer, delivery id.ID) (*Delivery, error) {
	if err := v.RequireAdmin(); err != nil {
		return nil, err
	}
	row, err := store.New(s.db).Delivery(ctx, delivery)
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	webhook, err := s.Get(ctx, v, row.WebhookID)
	if err != nil {
		return nil, err
	}
	var reader id.ID // an admin who owns no list
	if webhook.Owner == v.ID {
		reader = v.ID
	}
	d := deliveryOf(row)
	d.Payload, err = s.body(ctx, reader, row)
	return d, err
}

// SendTest queues a test event, which gets one attempt.
func (s *Service) SendTest(ctx context.Context, v access.Viewer, webhook id.ID) (*Delivery, error) {
	return s.send(ctx, v, webhook, func(tx *db.Tx) (id.ID, error) {
		delivery := tx.NewID()
		return delivery, store.New(tx).InsertDelivery(ctx, store.InsertDeliveryParams{
			ID: delivery, WebhookID: webhook, EventID: delivery, EventType: Test, SubjectID: webhook,
			HappenedAt: tx.Now(), DueAt: tx.Now(),
		})
	})
}

// Redeliver queues a delivery again, with the same webhook-id and a fresh set of attempts.
func (s *Service) Redeliver(ctx context.Context, v access.Viewer, delivery id.ID) (*Delivery, error) {
	if err := v.RequireAdmin(); err != nil {
		return nil, err
	}
	row, err := store.New(s.db).Delivery(ctx, delivery)
	if err != nil {
		return nil, db.OrAbsent(err, fault.ErrNotFound)
	}
	return s.send(ctx, v, row.WebhookID, func(tx *db.Tx) (id.ID, error) {
		return delivery, store.New(tx).Requeue(ctx, store.RequeueParams{ID: delivery, DueAt: tx.Now()})
	})
}

// send has queue make a delivery due, and starts a turn for it.
func (s *Service) send(
	ctx context.Context, v access.Viewer, webhook id.ID, queue func(*db.Tx) (id.ID, error),
) (*Delivery, error) {
	if err := s.admit(v); err != nil {
		return nil, err
	}
	var queued store.WebhookDelivery
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		row, err := store.New(tx).Lock(ctx, webhook)
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		if row.Stopped != "" {
			return errStopped
		}
		delivery, err := queue(tx)
		if err != nil {
			return fmt.Errorf("queue a delivery: %w", err)
		}
		queued, err = store.New(tx).Delivery(ctx, delivery)
		if err != nil {
			return db.OrAbsent(err, fault.ErrNotFound)
		}
		return s.wake(ctx, tx, row, tx.Now())
	})
	if err != nil {
		return nil, err
	}
	return deliveryOf(queued), nil
}

// tidy prunes each log. It also looks at each queue, in case a clock that stepped back has made its job come too early.
func (s *Service) tidy(ctx context.Context) error {
	all, err := store.New(s.db).All(ctx)
	if err != nil {
		return fmt.Errorf("list the webhooks: %w", err)
	}
	for _, webhook := range all {
		if err := s.prune(ctx, webhook.ID); err != nil {
			return err
		}
		if err := s.startTurns(ctx, []due{{Webhook: webhook.ID}}); err != nil {
			return err
		}
	}
	return nil
}

// prune bounds a webhook's log and its queue.
func (s *Service) prune(ctx context.Context, webhook id.ID) error {
	oldest, err := store.New(s.db).OldestKept(ctx, store.OldestKeptParams{WebhookID: webhook, N: LogLength - 1})
	if db.OrAbsent(err, nil) != nil {
		return fmt.Errorf("find the end of a webhook's log: %w", err)
	}
	err = s.db.WriteUntilDone(ctx, func(tx *db.Tx) (int64, error) {
		return store.New(tx).Prune(ctx, store.PruneParams{
			WebhookID: webhook, Before: oldest, Expired: tx.Now() - LogLife.Milliseconds(),
		})
	})
	if err != nil {
		return fmt.Errorf("prune a webhook's log: %w", err)
	}
	return s.stopIfSwamped(ctx, webhook)
}
