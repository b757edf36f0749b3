package notify

import (
	"context"
	"slices"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop"
	"plaza/internal/feature/notify/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/live"
)

// Subject is the drop, and perhaps the change of an order, that a notification is about.
type Subject struct {
	Drop         id.ID
	Title        string
	Order        id.ID  // 0 for a reminder
	State, Cause string // as the order's history has them
}

// Each of these notifications takes the id of what caused it, so it is made once.

func (s *Service) ordersChanged(ctx context.Context, events []event.OrdersChanged) error {
	var changes []id.ID
	for _, e := range events {
		changes = append(changes, e.Changes...)
	}
	for batch := range slices.Chunk(changes, subjectBatch) {
		err := s.db.Write(ctx, func(tx *db.Tx) error {
			buyers, err := store.New(tx).TellBuyers(ctx, batch)
			if err != nil {
				return err
			}
			if err := s.mailBuyers(ctx, tx, buyers); err != nil {
				return err
			}
			sellers, err := store.New(tx).TellSellers(ctx, batch)
			hintMade(s, tx, buyers)
			hintMade(s, tx, sellers)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

const subjectBatch = 128

func (s *Service) dropStarting(ctx context.Context, events []event.DropStarting) error {
	for _, e := range events {
		if err := s.remind(ctx, e.Drop); err != nil {
			return err
		}
	}
	return nil
}

// remind tells those who asked, some hundreds at a time, if the start is really near.
func (s *Service) remind(ctx context.Context, sale id.ID) error {
	for after := id.ID(0); ; {
		err := s.db.Write(ctx, func(tx *db.Tx) error {
			told, err := store.New(tx).Remind(ctx, store.RemindParams{DropID: sale, After: after, Now: tx.Now(), Soon: tx.Now() + drop.RemindBefore.Milliseconds()})
			hintMade(s, tx, told)
			return err
		})
		if err == nil {
			after, err = store.New(s.db).ReminderAfter(ctx, store.ReminderAfterParams{DropID: sale, After: after})
		}
		if err != nil {
			return db.OrAbsent(err, nil)
		}
	}
}

// made is a new notification.
type made = struct{ ID, RecipientID id.ID }

func hintMade[R ~made](s *Service, tx *db.Tx, rows []R) {
	tx.AfterCommit(func() {
		for _, row := range rows {
			s.hint(made(row).RecipientID, live.Hint{Topic: live.Notification, ID: made(row).ID})
		}
	})
}

// subjects returns what some notifications are about, by their subject's id.
func (s *Service) subjects(ctx context.Context, rows []store.Notification) (map[id.ID]*Subject, error) {
	ids := slices.DeleteFunc(idsOf(rows, func(n store.Notification) id.ID { return n.SubjectID }), func(each id.ID) bool { return each == 0 })
	if len(ids) == 0 {
		return nil, nil
	}
	subjects := map[id.ID]*Subject{}
	changes, err := store.New(s.db).OrderChanges(ctx, ids)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		subjects[c.ID] = &Subject{Drop: c.DropID, Title: c.Title, Order: c.OrderID, State: c.State, Cause: c.Cause}
	}
	warned, err := store.New(s.db).OrderTitles(ctx, ids)
	if err != nil {
		return nil, err
	}
	for _, o := range warned {
		subjects[o.ID] = &Subject{Drop: o.DropID, Title: o.Title, Order: o.ID, State: drop.Held, Cause: Suspended}
	}
	drops, err := store.New(s.db).DropTitles(ctx, ids)
	for _, d := range drops {
		subjects[d.DropID] = &Subject{Drop: d.DropID, Title: d.Title}
	}
	return subjects, err
}
