// Package subscription is the pages of paying for a tier and of being paid: subscribing, a subscription, and the
// studio's payers and income.
package subscription

import (
	"plaza/internal/feature/billing"
	"plaza/internal/feature/social"
	"plaza/internal/feature/subscription"
	"plaza/internal/feature/tier"
	"plaza/internal/server"
	newsletterpages "plaza/internal/server/web/newsletter"
	"plaza/internal/server/web/ui"
)

type Area struct {
	Billing       *billing.Service
	Newsletters   newsletterpages.Area
	Social        *social.Service
	Subscriptions *subscription.Service
	Tiers         *tier.Service
}

func (a Area) Mount(router *ui.Router) {
	router.Handle("GET /tiers/{id}/subscribe", server.Members, func(r *ui.Request) error { return a.offer(r, nil) })
	router.Handle("POST /tiers/{id}/subscribe", server.Members, a.subscribe)

	router.Handle("GET /me/subscriptions", server.Members, ui.ListPage(a.Subscriptions.Mine, minePage))
	router.Handle("GET /subscriptions/{id}", server.Members, func(r *ui.Request) error {
		return a.show(r, r.ID(), nil)
	})
	router.Handle("POST /subscriptions/{id}/checkout", server.Members, func(r *ui.Request) error {
		return a.checkout(r, r.ID())
	})
	router.Handle("POST /subscriptions/{id}/portal", server.Members, a.portal)
	router.Handle("POST /subscriptions/{id}/claim-paid", server.Members, a.claim)
	router.Handle("POST /subscriptions/{id}/cancel", server.Members, a.change(a.Subscriptions.Cancel))
	router.Handle("POST /subscriptions/{id}/decline", server.Members, a.changeAsSeen(a.Subscriptions.Decline))
	router.Handle("POST /subscriptions/{id}/mark-paid", server.Members, a.changeAsSeen(a.Subscriptions.MarkPaid))
	router.Handle("GET /subscriptions/{id}/refund", server.Members, a.confirmRefund)
	router.Handle("POST /subscriptions/{id}/refund", server.Members, a.refund)
	router.Handle("POST /subscriptions/{id}/settle", server.Members, a.settle)

	router.Handle("GET /studio/payers", server.Members, func(r *ui.Request) error { return a.payers(r, nil) })
	router.Handle("POST /studio/payers", server.Members, a.give)
	router.HandleDownload("GET /studio/payers.csv", download("payers.csv", a.Subscriptions.ExportPayers))
	router.Handle("GET /studio/income", server.Members, a.income)
	router.HandleDownload("GET /studio/income.csv", download("ledger.csv", a.Billing.ExportLedger))
	router.Handle("GET /payments/{id}/refund", server.Members, func(r *ui.Request) error {
		return a.confirmPaymentRefund(r, nil)
	})
	router.Handle("POST /payments/{id}/refund", server.Members, a.changePayment(a.Billing.RefundPayment))
	router.Handle("POST /payments/{id}/settle", server.Members, a.changePayment(a.Billing.SettlePayment))
}
