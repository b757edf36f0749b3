package billing

import (
	"context"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/infra/db"
)

// alertKind is the notification that tells a seller or an admin of trouble with money. It cannot be switched off.
const alertKind = "billing"

// The causes of an alert.
const (
	buyerRefused  = "buyer_refused" // Stripe will not open a checkout or the portal
	refundFailed  = "refund_failed"
	cancelFailed  = "cancel_failed"
	checkFailed   = "check_failed"
	checkBroken   = "check_broken" // for a cause that is not Stripe's
	notCollected  = "not_collected"
	returnedTwice = "returned_twice"
)

var disputeAlerts = map[string]string{DisputeOpen: "disputed", DisputeWon: "dispute_won", DisputeLost: "dispute_lost"}

func alertWording(cause string) string { return "billing_alert." + cause }

func (s *Service) registerAlerts() {
	s.notify.Register(
		notify.Kind{Name: alertKind, Message: alertWording(checkFailed), Icon: "flag", AcrossBlocks: true},
		alertWording(buyerRefused), alertWording(refundFailed), alertWording(cancelFailed),
		alertWording(checkBroken), alertWording(notCollected), alertWording(returnedTwice))
	for _, cause := range disputeAlerts {
		s.notify.AddWordings(alertWording(cause))
	}
	s.notify.OnLoad(s.describeAlerts)
}

// repeating are the causes that one fault can bring about for many purchases at once.
var repeating = []string{buyerRefused, cancelFailed, checkFailed, checkBroken, notCollected}

// alert notifies and mails a sale's seller. The admins are told too of what takes Stripe's dashboard to put right, and
// of everything once the seller is off the site.
func (s *Service) alert(ctx context.Context, tx *db.Tx, sale Sale, cause, reason string) error {
	row := store.BillingAlert{
		RecipientID: sale.Seller, Kind: sale.Kind, PurchaseID: sale.Purchase, ScopeID: sale.Product, Title: sale.Title,
		Cause: cause, Reason: reason,
	}
	if err := s.send(ctx, tx, row); err != nil {
		return err
	}
	gone, err := account.HiddenIn(ctx, tx, sale.Seller, tx.Now())
	if err != nil || !gone && !slices.Contains(repeating, cause) && cause != disputeAlerts[DisputeOpen] {
		return err
	}
	admins, err := account.AdminsIn(ctx, tx)
	if err != nil {
		return err
	}
	for _, admin := range slices.DeleteFunc(admins, func(admin id.ID) bool { return admin == sale.Seller }) {
		row.RecipientID, row.ScopeID = admin, 0
		if err := s.send(ctx, tx, row); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) send(ctx context.Context, tx *db.Tx, row store.BillingAlert) error {
	q := store.New(tx)
	told, err := q.AlertedSince(ctx, store.AlertedSinceParams{
		RecipientID: row.RecipientID, At: tx.Now() - day.Milliseconds(), ScopeID: row.ScopeID, Cause: row.Cause,
	})
	if err != nil {
		return fmt.Errorf("look for an earlier alert: %w", err)
	}
	if told && slices.Contains(repeating, row.Cause) {
		return nil
	}
	row.ID, row.At = tx.NewID(), tx.Now()
	// The recipient is their own actor, so that the alert outlives the buyer's account.
	sent, err := s.notify.Send(ctx, tx, notify.Notice{
		ID: row.ID, Kind: alertKind, Recipient: row.RecipientID, Actor: row.RecipientID, Subject: row.ID, At: row.At,
	})
	if !sent {
		return err
	}
	if err := q.InsertAlert(ctx, store.InsertAlertParams(row)); err != nil {
		return fmt.Errorf("store an alert: %w", err)
	}
	mail := account.Notice{
		Subject: "mail.billing_alert", Lines: []string{alertWording(row.Cause)}, Button: "mail.see_payment",
		Path: s.alertPath(row), Data: map[string]string{"Title": row.Title, "Reason": row.Reason},
	}
	if row.Reason != "" {
		mail.Lines = append(mail.Lines, "mail.billing_reason")
	}
	return s.accounts.Mail(ctx, tx, row.RecipientID, mail)
}

// alertAlone is alert in a transaction of its own.
func (s *Service) alertAlone(ctx context.Context, sale Sale, cause, reason string) error {
	return s.db.Write(ctx, func(tx *db.Tx) error { return s.alert(ctx, tx, sale, cause, reason) })
}

func (s *Service) alertPath(alert store.BillingAlert) string {
	if alert.Cause == refundFailed && alert.ScopeID != 0 {
		return site.Income // which lists every refund that a seller owes
	}
	return s.kinds[alert.Kind].Path(alert.PurchaseID)
}

func (s *Service) describeAlerts(ctx context.Context, _ access.Viewer, all []*notify.Notification, _ bool) error {
	about, ids := notify.Select(all, notify.SubjectsOf(alertKind))
	if len(ids) == 0 {
		return nil
	}
	rows, err := store.New(s.db).Alerts(ctx, ids)
	if err != nil {
		return fmt.Errorf("read alerts: %w", err)
	}
	alerts := make(map[id.ID]store.BillingAlert, len(rows))
	for _, row := range rows {
		alerts[row.ID] = row
	}
	for _, n := range about {
		alert, found := alerts[n.Subject]
		if !found {
			n.Hidden = true
			continue
		}
		n.Message, n.Title, n.Reason, n.Path = alertWording(alert.Cause), alert.Title, alert.Reason, s.alertPath(alert)
		n.Impersonal, n.FromSite = true, true
		n.Details = &Alert{
			Kind: alert.Kind, Purchase: alert.PurchaseID, Title: alert.Title, Cause: alert.Cause, Reason: alert.Reason,
		}
	}
	return nil
}

// Alert is what a notification says of trouble with money.
type Alert struct {
	Kind                 string
	Purchase             id.ID
	Title, Cause, Reason string
}
