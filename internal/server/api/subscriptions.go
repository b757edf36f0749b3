package api

import (
	"context"
	"net/http"
	"time"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/billing"
	"plaza/internal/feature/social"
	"plaza/internal/feature/subscription"
	"plaza/internal/feature/tier"
	"plaza/internal/server"
)

// Subscription is what one member pays for one tier.
type Subscription struct {
	ID          id.ID      `json:"id"`
	State       string     `json:"state" enum:"pending,active,past_due,ended"`
	Version     int64      `json:"version" doc:"Goes up with each step of its history"`
	Tier        Tier       `json:"tier"`
	Member      User       `json:"member"`
	Creator     User       `json:"creator"`
	CreatedAt   time.Time  `json:"created_at"`
	PaidUntil   *time.Time `json:"paid_until" doc:"The end of its last period, or null if it has none"`
	AccessUntil *time.Time `json:"access_until" doc:"That with any grace"`
	Free        bool       `json:"free" doc:"The time that it runs on was given by the creator"`
	Renews      bool       `json:"renews" doc:"Stripe will charge a card again"`
	RenewsAt    *time.Time `json:"renews_at,omitempty" doc:"When, unless the card is failing"`
	Processing  bool       `json:"processing" doc:"A bank has yet to answer a payment"`
	Stopped     string     `json:"stopped,omitempty" doc:"Why it will not go on, such as cancelled; more causes may come"`
	Claim       string     `json:"claim,omitempty" enum:"claimed,declined" doc:"What became of the member's word that they have paid"`
	Note        string     `json:"note,omitempty" doc:"Of the last claim"`

	Instructions string               `json:"instructions,omitempty" doc:"For its member, while it can be paid by hand"`
	PaymentQRURL *string              `json:"payment_qr_url,omitempty" doc:"Likewise"`
	CheckoutURL  string               `json:"checkout_url,omitempty" doc:"Where to pay by Stripe; only in the answer to subscribing"`
	Payments     []Payment            `json:"payments,omitempty" doc:"The oldest first; left out of lists"`
	History      []SubscriptionChange `json:"history,omitempty" doc:"The latest 50, the newest first; left out of lists"`
}

// SubscriptionChange is one step of a subscription's history.
type SubscriptionChange struct {
	Cause string    `json:"cause"`
	At    time.Time `json:"at"`
}

// HowToPay chooses between Stripe's two ways.
type HowToPay struct {
	Once bool `json:"once,omitempty" doc:"Buy one period, also by Alipay or WeChat Pay, and do not renew"`
}

// PaymentClaim says that I have paid by hand.
type PaymentClaim struct {
	Note string `json:"note,omitempty" doc:"Helps the creator to find the payment"`
}

// AsSeen ties an action to the subscription as its sender saw it.
type AsSeen struct {
	Version   *int64     `json:"version,omitempty" minimum:"0" maximum:"9007199254740991" doc:"The one that I saw; 409 if the subscription has another"`
	PaidUntil *time.Time `json:"paid_until,omitempty" doc:"Likewise, but a date can come back after a refund"`
}

func (in AsSeen) seen() subscription.Seen { return subscription.Seen(in) }

// SubscriptionRefund ends a subscription and returns its money.
type SubscriptionRefund struct {
	AsSeen

	DirectReturned bool `json:"direct_returned,omitempty" doc:"On a Stripe tier: I have returned what was paid directly"`
}

// SubscriptionSettlement says what has happened outside the site.
type SubscriptionSettlement struct {
	Settlement
	AsSeen
}

// Gift is a free period.
type Gift struct {
	Username string `json:"username"`
	Months   int64  `json:"months" minimum:"1" maximum:"120"`
}

// PayerQuery chooses among my payers.
type PayerQuery struct {
	Paging

	State string `query:"state" doc:"A state, or claimed"`
}

// PayerSummary is how my tiers are doing.
type PayerSummary struct {
	Payers   int64   `json:"payers" doc:"Members who have a tier of mine now, also as a gift"`
	Awaiting int64   `json:"awaiting_confirmation"`
	Monthly  []Money `json:"monthly" doc:"Recurring income, in each currency"`
}

// byIDWithOptional is the input of a route about one thing whose body may be left out.
type byIDWithOptional[T any] struct {
	ByID

	Body *T
}

func (in *byIDWithOptional[T]) body() (body T) {
	set(&body, in.Body)
	return body
}

func (a *API) subscriptionRoutes() {
	subs, one := a.Subscriptions, oneOf(a.subscription)
	handle(a, forMembers("subscribe-to-tier", "POST /tiers/{id}/subscriptions",
		"Ask for a tier; 200 with the subscription that I have already").created(), a.subscribeToTier)
	handle(a, forMembers("list-my-subscriptions", "GET /me/subscriptions", "List the tiers that I pay for"),
		listOfViewer(subs.Mine, a.subscription))
	handle(a, forMembers("get-subscription", "GET /subscriptions/{id}", "Get a subscription, as its member or creator"),
		oneOn[ByID](subs.Get, a.subscription))
	handle(a, forMembers("start-subscription-checkout", "POST /subscriptions/{id}/checkout",
		"Get the address at which to pay by Stripe"),
		func(ctx context.Context, v access.Viewer, in *byIDWithOptional[HowToPay]) (*reply[Checkout], error) {
			return oneOf(checkoutAt)(subs.Checkout(ctx, v, in.id(), !in.body().Once, ""))
		})
	handle(a, forMembers("open-portal", "POST /subscriptions/{id}/portal",
		"Get the address of Stripe's customer portal"), oneOn[ByID](subs.Portal, checkoutAt))
	handle(a, forMembers("claim-subscription-paid", "POST /subscriptions/{id}/claim-paid",
		"Say that I have paid by hand"),
		func(ctx context.Context, v access.Viewer, in *byIDWithOptional[PaymentClaim]) (*reply[Subscription], error) {
			return one(subs.Claim(ctx, v, in.id(), in.body().Note))
		})
	handle(a, forMembers("cancel-subscription", "POST /subscriptions/{id}/cancel",
		"Stop a subscription, as its member or creator; what was paid for stays"),
		oneOn[ByID](subs.Cancel, a.subscription))
	a.payerRoutes()
}

func (a *API) payerRoutes() {
	subs, one := a.Subscriptions, oneOf(a.subscription)
	handle(a, forMembers("mark-subscription-paid", "POST /subscriptions/{id}/mark-paid",
		"Record a manual payment for one period, as the creator"),
		func(ctx context.Context, v access.Viewer, in *byIDWithOptional[AsSeen]) (*reply[Subscription], error) {
			return one(subs.MarkPaid(ctx, v, in.id(), in.body().seen()))
		})
	handle(a, forMembers("decline-claim", "POST /subscriptions/{id}/decline",
		"Say that I have not found the payment that a member claims"),
		func(ctx context.Context, v access.Viewer, in *byIDWithOptional[AsSeen]) (*reply[Subscription], error) {
			return one(subs.Decline(ctx, v, in.id(), in.body().seen()))
		})
	handle(a, forMembers("refund-subscription", "POST /subscriptions/{id}/refund",
		"End a subscription now and refund it, as the creator"),
		func(
			ctx context.Context, v access.Viewer, in *byIDWithOptional[SubscriptionRefund],
		) (*reply[Subscription], error) {
			return one(subs.Refund(ctx, v, in.id(), in.body().seen(), in.body().DirectReturned))
		})
	handle(a, forMembers("settle-subscription", "POST /subscriptions/{id}/settle",
		"Record that a subscription was paid or refunded outside the site"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[SubscriptionSettlement]) (*reply[Subscription], error) {
			return one(subs.Settle(ctx, v, in.id(), in.Body.Outcome, in.Body.seen()))
		})
	handle(a, forMembers("give-period", "POST /tiers/{id}/gifts", "Give a member free months of a tier of mine"),
		func(ctx context.Context, v access.Viewer, in *byIDWith[Gift]) (*reply[Subscription], error) {
			return one(subs.Give(ctx, v, in.id(), in.Body.Username, in.Body.Months))
		})
	handle(a, forMembers("list-payers", "GET /me/payers", "List the subscriptions to my tiers"),
		func(ctx context.Context, v access.Viewer, in *PayerQuery) (*reply[List[Subscription]], error) {
			return listOf(a.subscription)(subs.Payers(ctx, v, in.State, in.request()))
		})
	handle(a, forMembers("summarize-payers", "GET /me/payers/summary", "Count my payers and my recurring income"),
		oneOfViewer(subs.Summary, func(s subscription.Summary) PayerSummary {
			return PayerSummary{Payers: s.Payers, Awaiting: s.Awaiting, Monthly: each(s.Monthly, moneyOf)}
		}))
	a.download(forMembers("export-payers", "GET /me/payers/export", "Get my payers as CSV"), "payers.csv",
		func(r *http.Request) (server.Download, error) {
			return subs.ExportPayers(r.Context(), server.Viewer(r.Context()))
		})
}

func (a *API) subscribeToTier(
	ctx context.Context, v access.Viewer, in *byIDWithOptional[HowToPay],
) (*createdOrFound[Subscription], error) {
	sub, fresh, err := a.Subscriptions.Subscribe(ctx, v, in.id())
	if err != nil {
		return nil, err
	}
	out := a.subscription(sub)
	if sub.Tier.Payment == tier.Stripe && sub.State == subscription.Pending && sub.Payable {
		out.CheckoutURL, err = a.Subscriptions.Checkout(ctx, v, sub.ID, !in.body().Once, "")
	}
	return answer(out, fresh), err
}

func (a *API) subscription(s *subscription.Subscription) Subscription {
	return Subscription{
		ID: s.ID, State: s.State, Tier: publicTier(s.Tier), Member: a.user(&social.Person{Member: s.Member}),
		Creator: a.user(&social.Person{Member: s.Creator}), CreatedAt: s.CreatedAt, PaidUntil: nonZero(s.PaidUntil),
		AccessUntil: nonZero(s.AccessUntil), Free: s.Free, Renews: s.Renewal != "", Processing: s.Processing,
		Stopped: s.Stopped, Claim: s.Claim, Note: s.Note, Instructions: s.Instructions,
		PaymentQRURL: a.coverURL(s.PaymentQR), Version: s.Version, RenewsAt: nonZero(s.NextCharge),
		Payments: each(s.Payments, func(p billing.Payment) Payment { return paymentOf(&p) }),
		History:  each(s.History, func(c subscription.Change) SubscriptionChange { return SubscriptionChange(c) }),
	}
}
