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
	"plaza/internal/feature/drop"
	"plaza/internal/infra/captcha"
	"plaza/internal/server"
)

// Order is one buyer's claim on one unit.
type Order struct {
	ID            id.ID         `json:"id"`
	DropID        id.ID         `json:"drop_id"`
	Title         string        `json:"title" doc:"Of the drop"`
	State         string        `json:"state" enum:"held,paid,expired,cancelled,refunding,refunded"`
	Buyer         User          `json:"buyer"`
	Price         Money         `json:"price"`
	Payment       string        `json:"payment" enum:"free,manual,stripe"`
	Note          string        `json:"note"`
	CreatedAt     time.Time     `json:"created_at"`
	ExpiresAt     time.Time     `json:"expires_at" doc:"The deadline, which matters only while it is held"`
	Claimed       bool          `json:"claimed" doc:"The buyer says that they have paid"`
	RefundOwed    bool          `json:"refund_owed"`
	RefundFailure string        `json:"refund_failure,omitempty"`
	Instructions  string        `json:"instructions,omitempty" doc:"While it is held"`
	PaymentQRURL  *string       `json:"payment_qr_url,omitempty" doc:"While it is held"`
	Delivery      string        `json:"delivery,omitempty" doc:"While it is paid"`
	Code          string        `json:"code,omitempty" doc:"While it is paid"`
	Suspended     bool          `json:"suspended,omitempty" doc:"Moderators have taken the drop or its seller off the site"`
	History       []OrderChange `json:"history,omitempty" doc:"Left out of lists, and of the answer to ordering"`
}

// OrderChange is one step of an order's history.
type OrderChange struct {
	State string    `json:"state"`
	Cause string    `json:"cause"`
	At    time.Time `json:"at"`
}

// Pass lets one buyer order from one drop.
type Pass struct {
	Pass string `json:"pass"`
}

// PassQuery answers a captcha, if the drop asks for one.
type PassQuery struct {
	ByID

	CaptchaID string `query:"captcha_id"`
	Captcha   string `query:"captcha"`
}

// NewOrder asks for a unit.
type NewOrder struct {
	Pass  string `json:"pass"`
	Note  string `json:"note,omitempty" doc:"For the seller"`
	Price *Money `json:"price,omitempty" doc:"The one that I saw; 409 if the drop has another"`
}

// Checkout is where to pay.
type Checkout struct {
	URL string `json:"url"`
}

// OrderQuery chooses among a drop's orders.
type OrderQuery struct {
	ByID
	Paging

	State string `query:"state" doc:"A state, or claimed or owed"`
}

// madeOrFound answers 201 for something new, and 200 for what was there already.
type madeOrFound[T any] struct {
	Status int
	Body   T
}

func answer[T any](body T, fresh bool) *madeOrFound[T] {
	if fresh {
		return &madeOrFound[T]{Status: http.StatusCreated, Body: body}
	}
	return &madeOrFound[T]{Status: http.StatusOK, Body: body}
}

func (a *API) orderRoutes() {
	handle(a, operation{
		id: "get-pass", route: "POST /drops/{id}/pass", who: server.Members, summary: "Get a pass while the sale is on",
	}, func(ctx context.Context, v access.Viewer, in *PassQuery) (*reply[Pass], error) {
		return oneOf(func(pass string) Pass { return Pass{pass} })(
			a.Drops.Pass(ctx, v, in.id(), captcha.Proof{Challenge: in.CaptchaID, Answer: in.Captcha}))
	})
	handle(a, operation{
		id: "place-order", route: "POST /drops/{id}/orders", who: server.Members, status: http.StatusCreated,
		summary: "Order a unit; 200 with the live order that I have already",
	}, func(ctx context.Context, v access.Viewer, in *byIDWith[NewOrder]) (*madeOrFound[Order], error) {
		o, fresh, err := a.Drops.Buy(ctx, v, in.id(), drop.Request{
			Pass: in.Body.Pass, Note: in.Body.Note, Price: (*money.Money)(in.Body.Price),
		})
		if err != nil {
			return nil, err
		}
		return answer(a.order(o), fresh), nil
	})
	handle(a, operation{
		id: "list-drop-orders", route: "GET /drops/{id}/orders", who: server.Members,
		summary: "List the orders of a drop of mine",
	}, func(ctx context.Context, v access.Viewer, in *OrderQuery) (*reply[List[Order]], error) {
		return listOf(a.order)(a.Drops.Orders(ctx, v, in.id(), in.State, in.request()))
	})
	handle(a, operation{id: "list-my-orders", route: "GET /me/orders", who: server.Members, summary: "List my orders"},
		listOfViewer(a.Drops.MyOrders, a.order))

	for _, action := range []struct {
		id, route, summary string
		do                 func(context.Context, access.Viewer, id.ID) (*drop.Order, error)
	}{
		{"get-order", "GET /orders/{id}", "Get an order, as its buyer or seller", a.Drops.Order},
		{"cancel-order", "POST /orders/{id}/cancel", "Give a held unit back", a.Drops.Cancel},
		{
			"claim-paid", "POST /orders/{id}/claim-paid", "Say that I have paid by hand, which extends the hold once",
			a.Drops.Claim,
		},
		{"mark-paid", "POST /orders/{id}/mark-paid", "Record a manual payment, as the seller", a.Drops.MarkPaid},
		{"refund-order", "POST /orders/{id}/refund", "Refund an order, as the seller", a.Drops.Refund},
	} {
		handle(a, operation{id: action.id, route: action.route, who: server.Members, summary: action.summary},
			func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Order], error) {
				return oneOf(a.order)(action.do(ctx, v, in.id()))
			})
	}
	a.download(operation{
		id: "export-orders", route: "GET /drops/{id}/orders/export", summary: "Get a drop's orders as CSV",
	}, "orders.csv",
		func(r *http.Request) (server.Download, error) {
			return a.Drops.Export(r.Context(), server.Viewer(r.Context()), id.OrNone(r.PathValue("id")))
		})
	a.stripeRoutes()
}

func (a *API) stripeRoutes() {
	handle(a, operation{
		id: "start-checkout", route: "POST /orders/{id}/checkout", who: server.Members,
		summary: "Get the address at which to pay by Stripe",
	}, func(ctx context.Context, v access.Viewer, in *ByID) (*reply[Checkout], error) {
		return oneOf(func(url string) Checkout { return Checkout{url} })(a.Drops.Checkout(ctx, v, in.id()))
	})
	for _, side := range []struct{ method, verb string }{{http.MethodPut, "Enable"}, {http.MethodDelete, "Disable"}} {
		handle(a, operation{
			id: strings.ToLower(side.verb) + "-stripe", route: side.method + " /admin/users/{username}/stripe",
			who: server.Admins, summary: side.verb + " Stripe for a seller",
		}, func(ctx context.Context, v access.Viewer, in *ByUsername) (*none, error) {
			return &none{}, a.Admin.SetStripe(ctx, v, in.Username, side.method == http.MethodPut)
		})
	}
	a.huma.OpenAPI().AddOperation(&huma.Operation{
		OperationID: "stripe-webhook", Method: http.MethodPost, Path: "/webhooks/stripe", Tags: []string{"webhooks"},
		Summary:   "Take an event that Stripe has signed",
		Responses: map[string]*huma.Response{"200": {Description: "It is recorded"}},
	})
	a.server.Handle(server.Route{Pattern: "POST " + Prefix + "/webhooks/stripe", Who: server.Anonymous}, a.surface,
		func(w http.ResponseWriter, r *http.Request) {
			body, err := server.ReadBody(w, r, server.MaxBody)
			if err == nil {
				err = a.Drops.Webhook(r.Context(), body, r.Header.Get("Stripe-Signature"))
			}
			if err != nil {
				writeProblem(w, r, err)
			}
		})
}

func (a *API) order(o *drop.Order) Order {
	out := Order{
		ID: o.ID, DropID: o.Sale.ID, Title: o.Sale.Title, State: o.State, Buyer: a.user(&o.Buyer),
		Price: Money(o.Sale.Price), Payment: o.Sale.Payment, Note: o.Note, CreatedAt: o.CreatedAt,
		ExpiresAt: o.ExpiresAt, Claimed: o.Claimed, RefundOwed: o.Owed, RefundFailure: o.RefundFailure,
		Instructions: o.Instructions, PaymentQRURL: a.coverURL(o.PaymentQR), Delivery: o.Delivery, Code: o.Code,
		Suspended: o.Suspended,
	}
	for _, change := range o.History {
		out.History = append(out.History, OrderChange(change))
	}
	return out
}
