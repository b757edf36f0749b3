package drop

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/event"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/core/site"
	"plaza/internal/core/when"
	"plaza/internal/feature"
	"plaza/internal/feature/account"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/infra/db"
)

// mailSubjects has the subject of the mail to a buyer for each new state of their order.
var mailSubjects = map[string]string{
	Held: "mail.order_held", Paid: "mail.order_paid", Expired: "mail.order_expired", Cancelled: "mail.order_cancelled",
	Refunding: "mail.order_refunding", Refunded: "mail.order_refunded",
}

// changesPerRead are sorted together.
const changesPerRead = 2048

func (s *Service) notifyOfOrders(ctx context.Context, events []event.OrdersChanged) error {
	var ids []id.ID
	for _, e := range events {
		ids = append(ids, e.Changes...)
	}
	for some := range slices.Chunk(ids, changesPerRead) {
		changes, err := store.New(s.db).ChangesToNotify(ctx, some)
		if err != nil {
			return fmt.Errorf("read the changes of orders: %w", err)
		}
		for batch := range slices.Chunk(changes, notifyBatch) {
			if err := s.db.Write(ctx, func(tx *db.Tx) error { return s.notifyOfChanges(ctx, tx, batch) }); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) notifyOfChanges(ctx context.Context, tx *db.Tx, changes []store.ChangesToNotifyRow) error {
	notices := make([]notify.Notice, 0, len(changes))
	for _, c := range changes {
		toBuyer := notify.Notice{
			ID: c.ID, Kind: orderKind, Recipient: c.BuyerID, Actor: c.SellerID, Subject: c.ID, At: c.At,
		}
		toSeller := toBuyer
		toSeller.Recipient, toSeller.Actor = c.SellerID, c.BuyerID
		switch c.Cause {
		case AddressByBuyer: // the seller may have printed a label with the old one
			notices = append(notices, toSeller)
		case Claimed: // an order is claimed once, so its own id serves
			toSeller.ID = c.OrderID
			notices = append(notices, toBuyer, toSeller)
		default:
			notices = append(notices, toBuyer)
		}
	}
	sent, err := s.notify.SendAll(ctx, tx, notices)
	if err != nil {
		return err
	}
	for _, c := range changes {
		switch {
		case !sent[c.ID] || c.Cause == Claimed:
		case c.Cause == AddressByBuyer:
			err = s.accounts.Mail(ctx, tx, c.SellerID, mailOfChange(c))
		case c.EmailVerified:
			err = s.accounts.Mail(ctx, tx, c.BuyerID, mailOfChange(c))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func mailOfChange(c store.ChangesToNotifyRow) account.Notice {
	if slices.Contains(PaymentCauses(), c.Cause) { // the state alone would mislead
		return orderMail("mail.order_payment", "order_news."+c.Cause, c.OrderID, c.Title)
	}
	switch causeToTell(c.Cause, c.AfterClaim) {
	case ClaimRejected:
		return orderMail("mail.order_payment", "order_news."+ClaimRejected, c.OrderID, c.Title)
	case AddressByBuyer, AddressBySeller:
		return orderMail("mail.order_address", "order_news."+c.Cause, c.OrderID, c.Title)
	case Shipped:
		return shipmentMail(c)
	}
	mail := orderMail(mailSubjects[c.State], "mail.order_title", c.OrderID, c.Title)
	if c.Cause == TooLate {
		mail.Subject = mailSubjects[Refunding]
	}
	zone, err := when.Zone(c.TimeZone)
	if err == nil && c.State == Held {
		mail.Lines = append(mail.Lines, "mail.order_deadline")
		mail.Data["Deadline"] = time.UnixMilli(c.ExpiresAt).In(zone).Format(time.DateTime) + " (" + zone.String() + ")"
	}
	return mail
}

func shipmentMail(c store.ChangesToNotifyRow) account.Notice {
	mail := orderMail("mail.order_shipped", "mail.order_title", c.OrderID, c.Title)
	if parcel := strings.TrimSpace(c.Carrier + " " + c.Tracking); parcel != "" {
		mail.Lines = append(mail.Lines, "mail.order_tracking")
		mail.Data["Tracking"] = parcel
	}
	return mail
}

func orderMail(subject, line string, order id.ID, title string) account.Notice {
	return account.Notice{
		Subject: subject, Lines: []string{line}, Data: map[string]string{"Title": title},
		Button: "mail.see_order", Path: site.Order(order),
	}
}

// warnBuyers tells those with an unpaid order, if staff have removed its drop or banned its seller.
func (s *Service) warnBuyers(ctx context.Context, e event.StaffActed) error {
	return page.Walk(func(last store.BuyersToWarnRow) ([]store.BuyersToWarnRow, error) {
		return store.New(s.db).BuyersToWarn(ctx, store.BuyersToWarnParams{
			ActionID: e.Action, After: last.ID, N: notifyBatch,
		})
	}, func(orders []store.BuyersToWarnRow) error {
		return feature.WriteEach(ctx, s.db, orders, func(tx *db.Tx, order store.BuyersToWarnRow) error {
			return s.warnBuyer(ctx, tx, order)
		})
	})
}

// warnBuyer does nothing while an earlier warning about the order is unread.
func (s *Service) warnBuyer(ctx context.Context, tx *db.Tx, order store.BuyersToWarnRow) error {
	sent, err := s.notify.Send(ctx, tx, notify.Notice{
		ID: tx.NewID(), Kind: orderKind, Recipient: order.BuyerID, Actor: order.SellerID, Subject: order.ID,
		At: tx.Now(), Urgent: true,
	})
	if !sent {
		return err
	}
	mail := orderMail("mail.do_not_pay", "mail.do_not_pay_line", order.ID, order.Title)
	return s.accounts.Mail(ctx, tx, order.BuyerID, mail)
}
