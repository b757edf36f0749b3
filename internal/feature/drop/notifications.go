package drop

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// The kinds of notification that drops send.
const (
	orderKind    = "order"
	reminderKind = "drop" // it has no switch, since each is asked for
)

// Suspended is the cause of a warning not to pay. Its subject is the order itself.
const Suspended = "suspended"

// notifyBatch keeps a transaction short.
const notifyBatch = 128

// News is what a notification says of a drop, and perhaps of an order in it.
type News struct {
	Drop         id.ID
	Title        string
	Order        id.ID  // 0 for a reminder
	State, Cause string // as the order's history has them
}

func (s *Service) registerNotifications(events *outbox.Outbox) {
	var wordings []string
	for _, cause := range []string{
		Placed, Placed + free, Offered, Offered + free, Claimed, PaidFor, Lapsed, ByBuyer, BySeller, PaymentFailed,
		TooLate, RefundStarted, RefundDone, TakenBack, Suspended,
	} {
		wordings = append(wordings, "order_news."+cause)
	}
	s.notify.Register(notify.Kind{
		Name: orderKind, Message: "order_news.buyer_claimed", Icon: "ticket", Switch: 6, AcrossBlocks: true,
	}, wordings...)
	s.notify.Register(notify.Kind{Name: reminderKind, Message: "order_news.starting", Icon: "clock"})
	s.notify.OnLoad(s.describeNotifications)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, s.notifyOfOrders)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, feature.EachEvent(s.sendReminders))
	outbox.Subscribe(events, outbox.Notification, "drop.warn", feature.EachEvent(s.warnBuyers))
}

const free = "_free"

// CauseWording returns the name under which a change of an order is worded. An order that costs nothing has its own.
func CauseWording(state, cause string) string {
	if state == Paid && (cause == Placed || cause == Offered) {
		return cause + free
	}
	return cause
}

// describeNotifications gives each its *News as details.
func (s *Service) describeNotifications(
	ctx context.Context, _ access.Viewer, all []*notify.Notification, _ bool,
) error {
	about, ids := notify.Select(all, notify.SubjectsOf(orderKind, reminderKind))
	if len(ids) == 0 {
		return nil
	}
	subjects, err := s.loadNews(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the drops: %w", err)
	}
	for _, n := range about {
		news := subjects[n.Subject]
		if news == nil {
			n.Hidden = true
			continue
		}
		n.Details, n.Title, n.Path = news, news.Title, site.Order(news.Order)
		switch {
		case n.Kind == reminderKind:
			n.Impersonal, n.Path = true, site.Drop(news.Drop)
		case n.ID != news.Order: // the one notification of the seller has the order's id
			n.Impersonal, n.Message = true, "order_news."+CauseWording(news.State, news.Cause)
		}
	}
	return nil
}

// loadNews takes the ids of changes, orders and drops.
func (s *Service) loadNews(ctx context.Context, ids []id.ID) (map[id.ID]*News, error) {
	q, news := store.New(s.db), map[id.ID]*News{}
	changes, err := q.ChangeTitles(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read change titles: %w", err)
	}
	for _, c := range changes {
		news[c.ID] = &News{Drop: c.DropID, Title: c.Title, Order: c.OrderID, State: c.State, Cause: c.Cause}
	}
	warned, err := q.OrderTitles(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read order titles: %w", err)
	}
	for _, o := range warned {
		news[o.ID] = &News{Drop: o.DropID, Title: o.Title, Order: o.ID, State: Held, Cause: Suspended}
	}
	drops, err := q.DropTitles(ctx, ids)
	if err != nil {
		return nil, fmt.Errorf("read drop titles: %w", err)
	}
	for _, d := range drops {
		news[d.DropID] = &News{Drop: d.DropID, Title: d.Title}
	}
	return news, nil
}

// sendReminders notifies those who asked, if the start is really near.
func (s *Service) sendReminders(ctx context.Context, e event.DropStarting) error {
	next := store.DueRemindersParams{DropID: e.Drop, N: notifyBatch}
	for {
		next.Now = s.db.Now().UnixMilli()
		next.Soon = next.Now + RemindBefore.Milliseconds()
		reminders, err := store.New(s.db).DueReminders(ctx, next)
		if err != nil || len(reminders) == 0 {
			return err
		}
		err = writeEach(ctx, s.db, reminders, func(tx *db.Tx, r store.DueRemindersRow) error {
			_, err := s.notify.Send(ctx, tx, notify.Notice{
				ID: r.ID, Kind: reminderKind, Recipient: r.MemberID, Actor: r.SellerID, Subject: e.Drop, At: tx.Now(),
			})
			return err
		})
		if err != nil {
			return err
		}
		next.After = reminders[len(reminders)-1].MemberID
	}
}

// writeEach handles some rows in one transaction.
func writeEach[Row any](ctx context.Context, database *db.DB, rows []Row, write func(*db.Tx, Row) error) error {
	return database.Write(ctx, func(tx *db.Tx) error {
		for _, row := range rows {
			if err := write(tx, row); err != nil {
				return err
			}
		}
		return nil
	})
}
