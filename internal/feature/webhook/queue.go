package webhook

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/webhook/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// anyOrder stands for the types of an order's changes, until a job has read them.
const anyOrder = "order"

// perWrite is how many events get their deliveries in one transaction.
const perWrite = 100

// happened says that some webhook may want to hear of something. Only orders come with several subjects.
type happened struct {
	ID       id.ID   `json:"id"`
	Type     string  `json:"type"`
	Subjects []id.ID `json:"subjects"`
	At       int64   `json:"at"`
}

func (happened) Topic() string { return "webhook.happened" }

func (s *Service) observe() {
	outbox.Observe(s.outbox, func(ctx context.Context, tx *db.Tx, e event.Change) error {
		return s.note(ctx, tx, e.Kind, e.Subject)
	})
	outbox.Observe(s.outbox, func(ctx context.Context, tx *db.Tx, e event.MemberDeleted) error {
		return s.note(ctx, tx, memberDeleted, e.Member)
	})
	outbox.Observe(s.outbox, func(ctx context.Context, tx *db.Tx, e event.SubscriptionChanged) error {
		return s.note(ctx, tx, subscriptionChanged, e.Change)
	})
	outbox.Observe(s.outbox, func(ctx context.Context, tx *db.Tx, e event.OrdersChanged) error {
		return s.note(ctx, tx, anyOrder, e.Changes...)
	})
}

// note runs in the transaction of a change. Where no webhook wants that, it mostly costs one look at a cache.
func (s *Service) note(ctx context.Context, tx *db.Tx, eventType string, subjects ...id.ID) (err error) {
	wanted, cached := s.wanted.Peek(struct{}{})
	if !cached { // a transaction must not wait for a connection of the readers
		wanted, err = wantedIn(ctx, tx)
		if err != nil {
			return err
		}
		tx.AfterCommit(func() { go s.cacheWanted() }) // beside the write, whose invalidations must not wait for it
	}
	if !slices.ContainsFunc(wanted, func(t string) bool { return t == eventType || subjectOf(t) == eventType }) {
		return nil
	}
	return s.outbox.Emit(ctx, tx, happened{ID: tx.NewID(), Type: eventType, Subjects: subjects, At: tx.Now()})
}

func (s *Service) cacheWanted() {
	_, _ = s.wanted.Get(s.closed, struct{}{}) // if it fails, the next change asks SQL too
}

func wantedIn(ctx context.Context, q db.Querier) ([]string, error) {
	lists, err := store.New(q).WantedEvents(ctx)
	if err != nil {
		return nil, fmt.Errorf("read which events the webhooks take: %w", err)
	}
	return slices.Compact(slices.Sorted(strings.FieldsSeq(strings.Join(lists, " ")))), nil
}

// queue makes a delivery of each event for each webhook that takes it. A repeat adds none.
func (s *Service) queue(ctx context.Context, events []happened) error {
	var deliveries []store.InsertDeliveryParams
	for _, e := range events {
		some, err := s.deliveriesOf(ctx, e)
		if err != nil {
			return err
		}
		deliveries = append(deliveries, some...)
	}
	slices.SortStableFunc(deliveries, func(a, b store.InsertDeliveryParams) int { // a batch comes in no order
		return cmp.Compare(a.EventID, b.EventID)
	})
	webhooks, err := store.New(s.db).All(ctx)
	if err != nil {
		return fmt.Errorf("list the webhooks: %w", err)
	}
	for _, webhook := range webhooks {
		taken := slices.DeleteFunc(slices.Clone(deliveries), func(d store.InsertDeliveryParams) bool {
			return !takes(webhook, d.EventType) || d.HappenedAt < webhook.CreatedAt
		})
		for some := range slices.Chunk(taken, perWrite) {
			err := s.db.Write(ctx, func(tx *db.Tx) error { return s.addDeliveries(ctx, tx, webhook.ID, some) })
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// deliveriesOf returns an event's deliveries, without a webhook.
func (s *Service) deliveriesOf(ctx context.Context, e happened) (all []store.InsertDeliveryParams, err error) {
	d := store.InsertDeliveryParams{EventID: e.ID, EventType: e.Type, HappenedAt: e.At, DueAt: e.At}
	if e.Type != anyOrder {
		d.SubjectID = e.Subjects[0]
		return []store.InsertDeliveryParams{d}, nil
	}
	changes, err := store.New(s.db).OrderChanges(ctx, e.Subjects)
	if err != nil {
		return nil, fmt.Errorf("read the changes of orders: %w", err)
	}
	for _, change := range changes {
		for _, eventType := range orderTypes(change) {
			d.EventID, d.SubjectID, d.EventType = change.ID, change.ID, eventType
			all = append(all, d)
		}
	}
	return all, nil
}

func orderTypes(change store.OrderChangesRow) (types []string) {
	if change.PreviousState == "" {
		types = append(types, orderCreated)
	}
	switch {
	case change.State != change.PreviousState && change.State != drop.Held && change.State != drop.Refunding:
		types = append(types, "order."+change.State)
	case change.Cause == drop.Shipped:
		types = append(types, orderShipped)
	case change.PreviousState != "":
		types = append(types, orderUpdated)
	}
	return types
}

func (s *Service) addDeliveries(ctx context.Context, tx *db.Tx, to id.ID, all []store.InsertDeliveryParams) error {
	q := store.New(tx)
	webhook, err := q.Lock(ctx, to)
	if err != nil || webhook.Stopped != "" {
		return db.OrAbsent(err, nil)
	}
	for _, d := range all {
		d.ID, d.WebhookID = tx.NewID(), to
		if err := q.InsertDelivery(ctx, d); err != nil {
			return fmt.Errorf("store a delivery: %w", err)
		}
	}
	return s.wake(ctx, tx, webhook, tx.Now())
}
