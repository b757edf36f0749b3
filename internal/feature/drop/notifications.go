package drop

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/feature"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/infra/db"
	"plaza/internal/infra/outbox"
)

// The kinds of notification that drops send.
const (
	orderKind = "order"
	// These have no switch, since each answers something that was asked for.
	reminderKind = "drop"
	closedKind   = "drop_ended" // to those who were still waiting
	notDrawnKind = "not_drawn"
)

// Suspended is the cause of a warning not to pay. Its subject is the order itself.
const Suspended = "suspended"

// notifyBatch keeps a transaction short.
const notifyBatch = 128

// News is what a notification says of a drop, and perhaps of an order in it.
type News struct {
	Drop         id.ID
	Title        string
	Order        id.ID  // 0 if it is about the drop itself
	State, Cause string // as the order's history has them
}

func (s *Service) registerNotifications(events *outbox.Outbox) {
	var wordings []string
	for _, cause := range append(PaymentCauses(),
		Placed, Placed+free, Offered, Offered+free, Drawn, Drawn+free, Claimed, ClaimRejected, PaidFor, Shipped, Lapsed,
		ByBuyer, BySeller, TooLate, RefundStarted, RefundDone, TakenBack, Suspended, AddressByBuyer, AddressBySeller,
	) {
		wordings = append(wordings, "order_news."+cause)
	}
	s.notify.Register(notify.Kind{
		Name: orderKind, Message: "order_news.buyer_claimed", Icon: "ticket", Switch: 6, AcrossBlocks: true,
	}, wordings...)
	s.notify.Register(notify.Kind{Name: reminderKind, Message: "order_news.starting", Icon: "clock"})
	s.notify.Register(notify.Kind{Name: closedKind, Message: "order_news.ended", Icon: "clock", AcrossBlocks: true})
	s.notify.Register(notify.Kind{Name: notDrawnKind, Message: "order_news.not_drawn", Icon: "ticket"})
	s.notify.OnLoad(s.describeNotifications)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, s.notifyOfOrders)
	outbox.Subscribe(events, outbox.Notification, notify.Consumer, feature.EachEvent(s.sendReminders))
	outbox.Subscribe(events, outbox.Notification, "drop.warn", feature.EachEvent(s.warnBuyers))
}

const free = "_free"

// CauseWording returns the name under which a change of an order is worded. An order that costs nothing has its own.
func CauseWording(state, cause string) string {
	if state == Paid && (cause == Placed || cause == Offered || cause == Drawn) {
		return cause + free
	}
	return cause
}

// causeToTell is the cause as the buyer is told it. A seller who cancels after "I have paid" has found no payment.
func causeToTell(cause string, afterClaim bool) string {
	if cause == BySeller && afterClaim {
		return ClaimRejected
	}
	return cause
}

// describeNotifications gives each its *News as details.
func (s *Service) describeNotifications(
	ctx context.Context, _ access.Viewer, all []*notify.Notification, _ bool,
) error {
	about, ids := notify.Select(all, notify.SubjectsOf(orderKind, reminderKind, closedKind, notDrawnKind))
	if len(ids) == 0 {
		return nil
	}
	rows, err := store.New(s.db).NotificationSubjects(ctx, ids)
	if err != nil {
		return fmt.Errorf("read the drops: %w", err)
	}
	subjects := make(map[id.ID]*News, len(rows))
	wordings := make(map[id.ID]string, len(rows))
	for _, r := range rows {
		subjects[r.ID] = &News{Drop: r.DropID, Title: r.Title, Order: r.OrderID, State: r.State, Cause: r.Cause}
		wordings[r.ID] = CauseWording(r.State, causeToTell(r.Cause, r.AfterClaim))
	}
	for _, n := range about {
		news := subjects[n.Subject]
		if news == nil {
			n.Hidden = true
			continue
		}
		n.Details, n.Title, n.Path = news, news.Title, site.Order(news.Order)
		switch {
		case n.Kind != orderKind:
			n.Impersonal, n.Path = true, site.Drop(news.Drop)
		case n.ID != news.Order: // the one notification of the seller has the order's id
			n.Impersonal, n.Message = true, "order_news."+wordings[n.Subject]
		}
	}
	return nil
}

// sendReminders notifies those who asked, if the start is really near.
func (s *Service) sendReminders(ctx context.Context, e event.DropStarting) error {
	return page.Walk(func(last store.DueRemindersRow) ([]store.DueRemindersRow, error) {
		now := s.db.Now().UnixMilli()
		return store.New(s.db).DueReminders(ctx, store.DueRemindersParams{
			DropID: e.Drop, Now: now, Soon: now + RemindBefore.Milliseconds(), After: last.MemberID, N: notifyBatch,
		})
	}, func(reminders []store.DueRemindersRow) error {
		return notify.SendEach(ctx, s.notify, reminders, func(tx *db.Tx, r store.DueRemindersRow) notify.Notice {
			return notify.Notice{
				ID: r.ID, Kind: reminderKind, Recipient: r.MemberID, Actor: r.SellerID, Subject: e.Drop, At: tx.Now(),
			}
		})
	})
}
