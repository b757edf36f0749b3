package api

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/page"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/social"
	"plaza/internal/server"
)

// Checkout is where to pay.
type Checkout struct {
	URL string `json:"url"`
}

// Payment is money that a seller has received, for an order or a subscription.
type Payment struct {
	ID            id.ID     `json:"id"`
	Kind          string    `json:"kind" doc:"order or subscription"`
	PurchaseID    id.ID     `json:"purchase_id" doc:"Of the order or the subscription"`
	Title         string    `json:"title"`
	Amount        Money     `json:"amount"`
	Kept          Money     `json:"kept" doc:"The amount less refunds and disputes"`
	Method        string    `json:"method" enum:"manual,stripe"`
	PaidAt        time.Time `json:"paid_at"`
	Refund        string    `json:"refund,omitempty" enum:"owed,requested,pending" doc:"While one is due; owed is for the seller to act on"`
	RefundFailure string    `json:"refund_failure,omitempty"`
	Dispute       string    `json:"dispute,omitempty" enum:"open,won,lost" doc:"Won or lost by the seller"`
}

// LedgerEntry is one movement of my money.
type LedgerEntry struct {
	ID      id.ID     `json:"id"`
	Type    string    `json:"type" doc:"payment, refund, refund_failed, dispute, dispute_won or correction"`
	Amount  Money     `json:"amount" doc:"Negative if it left me"`
	Method  string    `json:"method" enum:"manual,stripe"`
	At      time.Time `json:"at"`
	Buyer   User      `json:"buyer"`
	Payment Payment   `json:"payment" doc:"As it is now"`
}

// Income is what I have received in one currency, less refunds and disputes, before any fees.
type Income struct {
	Net           Money `json:"net"`
	Subscriptions Money `json:"subscriptions"`
	Orders        Money `json:"orders"`
}

// IncomeQuery chooses a span of time.
type IncomeQuery struct {
	Since time.Time `query:"since" doc:"All time if left out"`
}

// Settlement says what has happened outside the site.
type Settlement struct {
	Outcome string `json:"outcome" doc:"paid or refunded"`
}

func (a *API) billingRoutes() {
	handle(a, forMembers("get-payment", "GET /payments/{id}", "Get a payment, as its buyer or seller"),
		oneOn[ByID](a.Billing.Payment, paymentOf))
	handle(a, forMembers("refund-payment", "POST /payments/{id}/refund", "Refund one payment, as the seller"),
		oneOn[ByID](a.Billing.RefundPayment, paymentOf))
	handle(a, forMembers("settle-payment", "POST /payments/{id}/settle",
		"Record that I have returned a payment outside the site"), oneOn[ByID](a.Billing.SettlePayment, paymentOf))
	handle(a, forMembers("list-refunds-due", "GET /me/refunds-due", "List the payments that I have yet to return"),
		listOfViewer(a.Billing.RefundsDue, paymentOf))
	handle(a, forMembers("list-ledger", "GET /me/ledger", "List the payments, refunds and disputes of all that I sell"),
		listOfViewer(a.Billing.Ledger, a.ledgerEntry))
	a.download(forMembers("export-ledger", "GET /me/ledger/export", "Get my ledger as CSV"), "ledger.csv",
		func(r *http.Request) (server.Download, error) {
			return a.Billing.ExportLedger(r.Context(), server.Viewer(r.Context()))
		})
	handle(a, forMembers("get-income", "GET /me/income", "Add up my ledger in each currency"),
		func(ctx context.Context, v access.Viewer, in *IncomeQuery) (*reply[List[Income]], error) {
			all, err := a.Billing.Income(ctx, v, in.Since)
			return listOf(incomeOf)(page.List[billing.Income]{Items: all}, err)
		})
	a.stripeRoutes()
}

func (a *API) stripeRoutes() {
	for _, side := range []struct{ method, verb string }{{http.MethodPut, "Enable"}, {http.MethodDelete, "Disable"}} {
		handle(a, forAdmins(strings.ToLower(side.verb)+"-stripe", side.method+" /admin/users/{username}/stripe",
			side.verb+" Stripe for a seller"),
			func(ctx context.Context, v access.Viewer, in *ByUsername) (*none, error) {
				return &none{}, a.Admin.SetStripe(ctx, v, in.Username, side.method == http.MethodPut)
			})
	}
	a.huma.OpenAPI().AddOperation(&huma.Operation{
		OperationID: "stripe-webhook", Method: http.MethodPost, Path: "/webhooks/stripe", Tags: []string{"webhooks"},
		Summary:   "Take an event that Stripe has signed",
		Metadata:  map[string]any{"who": server.Anonymous},
		Responses: map[string]*huma.Response{"200": {Description: "It is recorded"}},
	})
	a.serve(server.Route{Pattern: "POST " + Prefix + "/webhooks/stripe", Who: server.Anonymous},
		func(w http.ResponseWriter, r *http.Request) error {
			body, err := server.ReadBody(w, r, server.MaxBody)
			if err != nil {
				return err
			}
			return a.Billing.Webhook(r.Context(), body, r.Header.Get("Stripe-Signature"))
		})
}

func checkoutAt(url string) Checkout { return Checkout{url} }
func moneyOf(m money.Money) Money    { return Money(m) }

func paymentOf(p *billing.Payment) Payment {
	return Payment{
		ID: p.ID, Kind: p.Kind, PurchaseID: p.Purchase, Title: p.Title, Amount: Money(p.Price), Kept: Money(p.Kept()),
		Method: p.Method, PaidAt: p.PaidAt, Refund: p.Refund, RefundFailure: p.RefundFailure, Dispute: p.Dispute,
	}
}

func (a *API) ledgerEntry(e *billing.Entry) LedgerEntry {
	return LedgerEntry{
		ID: e.ID, Type: e.Type, Amount: Money(e.Amount), Method: e.Method, At: e.At,
		Buyer: a.user(&social.Person{Member: e.Buyer}), Payment: paymentOf(&e.Payment),
	}
}

func incomeOf(i billing.Income) Income {
	return Income{Net: Money(i.Net()), Subscriptions: Money(i.Subscriptions), Orders: Money(i.Orders)}
}
