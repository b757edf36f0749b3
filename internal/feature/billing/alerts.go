package billing

import (
	"context"
	"fmt"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/account"
	"plaza/internal/feature/billing/internal/store"
	"plaza/internal/feature/notify"
	"plaza/internal/infra/db"
)

// alertKind is the notification that tells a seller of trouble with money. It cannot be switched off.
const alertKind = "billing"

// The causes of an alert.
const (
	buyerRefused = "buyer_refused" // Stripe will not open a checkout or the portal
	refundFailed = "refund_failed"
	cancelFailed = "cancel_failed"
	checkFailed  = "check_failed"
)

var disputeAlerts = map[string]string{DisputeOpen: "disputed", DisputeWon: "dispute_won", DisputeLost: "dispute_lost"}

func alertWording(cause string) string { return "billing_alert." + cause }

func (s *Service) registerAlerts() {
	s.notify.Register(
		notify.Kind{Name: alertKind, Message: alertWording(checkFailed), Icon: "flag", AcrossBlocks: true},
		alertWording(buyerRefused), alertWording(refundFailed), alertWording(cancelFailed))
	for _, cause := range disputeAlerts {
		s.notify.AddWordings(alertWording(cause))
	}
	s.notify.OnLoad(s.describeAlerts)
}

// alertDaily is alert for trouble that repeats. It is told once a day for each product.
func (s *Service) alertDaily(ctx context.Context, tx *db.Tx, sale Sale, cause, reason string) error {
	told, err := store.New(tx).AlertedSince(ctx, store.AlertedSinceParams{
		SellerID: sale.Seller, At: tx.Now() - day.Milliseconds(), ProductID: sale.Product, Cause: cause,
	})
	if err != nil {
		return fmt.Errorf("look for an earlier alert: %w", err)
	}
	if told {
		return nil
	}
	return s.alert(ctx, tx, sale, cause, reason)
}

// alert notifies and mails the seller, unless they have left.
func (s *Service) alert(ctx context.Context, tx *db.Tx, sale Sale, cause, reason string) error {
	row := store.BillingAlert{
		ID: tx.NewID(), SellerID: sale.Seller, Kind: sale.Kind, PurchaseID: sale.Purchase, ProductID: sale.Product,
		Title: sale.Title, Cause: cause, Reason: reason, At: tx.Now(),
	}
	sent, err := s.notify.Send(ctx, tx, notify.Notice{
		ID: row.ID, Kind: alertKind, Recipient: sale.Seller, Actor: sale.Buyer, Subject: row.ID, At: row.At,
	})
	if !sent {
		return err
	}
	if err := store.New(tx).InsertAlert(ctx, store.InsertAlertParams(row)); err != nil {
		return fmt.Errorf("store an alert: %w", err)
	}
	mail := account.Notice{
		Subject: "mail.billing_alert", Lines: []string{alertWording(cause)}, Button: "mail.see_payment",
		Path: s.alertPath(row), Data: map[string]string{"Title": sale.Title, "Reason": reason},
	}
	if reason != "" {
		mail.Lines = append(mail.Lines, "mail.billing_reason")
	}
	return s.accounts.Mail(ctx, tx, sale.Seller, mail)
}

func (s *Service) alertPath(alert store.BillingAlert) string {
	if alert.Cause == refundFailed {
		return site.Income // which lists every refund that is due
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
