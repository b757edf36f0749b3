package api

import (
	"cmp"
	"context"
	"strings"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/postal"
	"plaza/internal/feature/drop"
	"plaza/internal/infra/captcha"
)

// Order is one buyer's claim on some units of one variant.
type Order struct {
	ID            id.ID         `json:"id"`
	DropID        id.ID         `json:"drop_id"`
	Title         string        `json:"title" doc:"Of the drop"`
	State         string        `json:"state" enum:"held,paid,expired,cancelled,refunding,refunded"`
	Buyer         User          `json:"buyer"`
	Variant       Variant       `json:"variant"`
	Quantity      int64         `json:"quantity"`
	Price         Money         `json:"price" doc:"Of a unit"`
	Postage       Money         `json:"postage"`
	Total         Money         `json:"total" doc:"What the buyer pays"`
	Address       *Address      `json:"address,omitempty" doc:"In a drop that ships, until it is erased"`
	Shipment      *Shipment     `json:"shipment,omitempty"`
	Payment       string        `json:"payment" enum:"free,manual,stripe"`
	Note          string        `json:"note"`
	CreatedAt     time.Time     `json:"created_at"`
	ExpiresAt     time.Time     `json:"expires_at" doc:"The deadline, which matters only while it is held"`
	Claimed       bool          `json:"claimed" doc:"The buyer says that they have paid"`
	ClaimRejected bool          `json:"claim_rejected,omitempty" doc:"They said so, and the seller found no payment"`
	Withdrawn     int64         `json:"withdrawn,omitempty" doc:"The units that did not go back on sale when it was refunded"`
	RefundOwed    bool          `json:"refund_owed"`
	RefundFailure string        `json:"refund_failure,omitempty"`
	Processing    bool          `json:"processing,omitempty" doc:"The buyer has paid, and their bank has not answered"`
	Dispute       string        `json:"dispute,omitempty" enum:"open,won,lost" doc:"Won or lost by the seller"`
	Instructions  string        `json:"instructions,omitempty" doc:"While it is held"`
	PaymentQRURL  *string       `json:"payment_qr_url,omitempty" doc:"While it is held"`
	Delivery      string        `json:"delivery,omitempty" doc:"While it is paid"`
	Code          string        `json:"code,omitempty" doc:"One line for each unit, while it is paid, and afterwards for the seller"`
	File          *Media        `json:"file,omitempty" doc:"While it is paid. Its url lasts for an hour at least"`
	SeriesID      id.ID         `json:"series_id,omitempty" doc:"The series that it has opened, while it is paid"`
	Suspended     bool          `json:"suspended,omitempty" doc:"Moderators have taken the drop or its seller off the site"`
	History       []OrderChange `json:"history,omitempty" doc:"Left out of lists, and of the answer to ordering"`
}

// OrderChange is one step of an order's history.
type OrderChange struct {
	State string    `json:"state"`
	Cause string    `json:"cause"`
	At    time.Time `json:"at"`
}

// Parcel says how an order is sent.
type Parcel struct {
	Carrier  string `json:"carrier,omitempty"`
	Tracking string `json:"tracking,omitempty"`
}

// Shipment says how an order was sent.
type Shipment struct {
	Carrier  string    `json:"carrier"`
	Tracking string    `json:"tracking"`
	At       time.Time `json:"shipped_at"`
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

// NewOrder asks for units.
type NewOrder struct {
	Choice

	Pass  string `json:"pass"`
	Note  string `json:"note,omitempty" doc:"For the seller"`
	Price *Money `json:"price,omitempty" doc:"The one that I saw; 409 if the drop has another"`
	Total *Money `json:"total,omitempty" doc:"Likewise, with the quantity and the postage"`
}

func (a *API) orderRoutes() {
	handle(a, forMembers("get-pass", "POST /drops/{id}/pass", "Get a pass while the sale is on"),
		func(ctx context.Context, v access.Viewer, in *PassQuery) (*reply[Pass], error) {
			return oneOf(func(pass string) Pass { return Pass{pass} })(
				a.Drops.Pass(ctx, v, in.id(), captcha.Proof{Challenge: in.CaptchaID, Answer: in.Captcha}))
		})
	handle(a, forMembers("place-order", "POST /drops/{id}/orders",
		"Order; 200 with the order that the same request has placed already").created(),
		func(ctx context.Context, v access.Viewer, in *byIDWith[NewOrder]) (*createdOrFound[Order], error) {
			choice, err := in.Body.parse()
			if err != nil {
				return nil, err
			}
			o, fresh, err := a.Drops.Buy(ctx, v, in.id(), drop.Request{
				Choice: choice, Pass: in.Body.Pass, Note: in.Body.Note, Price: (*money.Money)(in.Body.Price),
				Total: (*money.Money)(in.Body.Total),
			})
			if err != nil {
				return nil, err
			}
			return answer(a.order(o), fresh), nil
		})
	handle(a, forMembers("list-my-orders", "GET /me/orders", "List my orders"), listOfViewer(a.Drops.MyOrders, a.order))

	handle(a, forMembers("get-order", "GET /orders/{id}", "Get an order, as its buyer or seller"),
		oneOn[ByID](a.Drops.Order, a.order))
	handle(a, forMembers("cancel-order", "POST /orders/{id}/cancel",
		"Give held units back, or as the seller reject a claim of payment"),
		oneOn[ByID](a.Drops.Cancel, a.order))
	handle(a, forMembers("claim-paid", "POST /orders/{id}/claim-paid",
		"Say that I have paid by hand, which extends the hold once"), oneOn[ByID](a.Drops.Claim, a.order))
	handle(a, forMembers("mark-paid", "POST /orders/{id}/mark-paid", "Record a manual payment, as the seller"),
		oneOn[ByID](a.Drops.MarkPaid, a.order))
	handle(a, forMembers("refund-order", "POST /orders/{id}/refund", "Refund an order, as the seller"),
		oneOn[ByID](a.Drops.Refund, a.order))
	handle(a, forMembers("ship-order", "POST /orders/{id}/ship", "Record that a paid order is on its way"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[*Parcel]) (*reply[Order], error) {
			parcel := cmp.Or(in.Body, &Parcel{})
			return oneOf(a.order)(a.Drops.Ship(ctx, v, in.id(), parcel.Carrier, parcel.Tracking))
		})
	handle(a, forMembers("correct-order-address", "PUT /orders/{id}/address",
		"Correct an order's address before it is shipped, as its buyer or seller"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[Address]) (*reply[Order], error) {
			return oneOf(a.order)(a.Drops.CorrectAddress(ctx, v, in.id(), postal.Address(in.Body)))
		})
	handle(a, forMembers("start-checkout", "POST /orders/{id}/checkout", "Get the address at which to pay by Stripe"),
		oneOn[ByID](a.Drops.Checkout, checkoutAt))
	handle(a, forMembers("settle-order", "POST /orders/{id}/settle",
		"Record that an order was paid or refunded outside the site"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[Settlement]) (*reply[Order], error) {
			return oneOf(a.order)(a.Drops.Settle(ctx, v, in.id(), in.Body.Outcome))
		})
}

func (a *API) order(o *drop.Order) Order {
	order := Order{
		ID: o.ID, DropID: o.Sale.ID, Title: o.Sale.Title, State: o.State, Buyer: a.user(&o.Buyer),
		Price: Money(o.Sale.Price), Payment: o.Sale.Payment, Note: o.Note, CreatedAt: o.CreatedAt,
		ExpiresAt: o.ExpiresAt, Claimed: o.Claimed, RefundOwed: o.Owed, RefundFailure: o.Payment.RefundFailure,
		Processing: o.Processing, Dispute: o.Payment.Dispute,
		Instructions: o.Instructions, PaymentQRURL: a.coverURL(o.PaymentQR), Delivery: o.Delivery,
		Code: strings.Join(o.Codes, "\n"), File: optional(o.File, a.media), Variant: variantOf(o.Variant),
		Quantity: o.Quantity, Postage: Money(o.Postage), Total: Money(o.Total), Address: optionalAddress(o.Address),
		ClaimRejected: o.Rejected, Withdrawn: o.Withdrawn, Shipment: (*Shipment)(o.Shipment),
		Suspended: o.Suspended, History: each(o.History, func(c drop.Change) OrderChange { return OrderChange(c) }),
	}
	if o.SeriesTitle != "" {
		order.SeriesID = o.Sale.SeriesID
	}
	return order
}
