// Package payment takes money through Stripe Checkout, and sends it back. It keeps
// no state, and every call can be repeated.
package payment

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/webhook"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
)

const (
	timeout = 10 * time.Second
	// orderKey is the metadata by which a webhook finds its order.
	orderKey = "plaza_order"
)

// ErrTooSmall refuses a price below Stripe's minimum, which depends on the account's own currency.
var ErrTooSmall = fault.New(fault.Conflict, "price_below_minimum",
	"This price is below the least that Stripe can charge, so it cannot be paid. Tell the seller.")

// Status is where a checkout or a refund stands.
type Status int

// The statuses. The zero value is none of them.
const (
	Open     Status = iota + 1 // the buyer can still pay
	Pending                    // the bank has not answered yet
	Paid                       // a checkout's money has arrived
	Closed                     // a checkout will never be paid
	Refunded                   // a refund's money has left
	Failed                     // a refund did not work
)

// Sale is what a checkout is for.
type Sale struct {
	Order     id.ID
	Title     string
	Price     money.Money
	ReturnURL string
	// Attempt must change with any other field, and after a failure: for a day,
	// Stripe refuses a repeat that differs and replays an error.
	Attempt string
}

// Checkout is a buyer's chance to pay.
type Checkout struct {
	ID, URL string
	Status  Status
	Intent  string // names the payment, for a refund
}

// Refund is money on its way back.
type Refund struct {
	ID     string
	Status Status
	Reason string // of a failure
}

// Options name a Stripe account.
type Options struct {
	Key, WebhookSecret string
	URL                string // of the API, if it is not Stripe's own
}

// Stripe is the operator's account.
type Stripe struct {
	// A stripe.Client would bring all of Stripe's API into the program, and into the build of each importer.
	api                stripe.Backend
	key, webhookSecret string
	origins            string
}

// NewStripe makes no call.
func NewStripe(opts Options) *Stripe {
	config := &stripe.BackendConfig{
		HTTPClient: &http.Client{Timeout: timeout}, EnableTelemetry: new(false), MaxNetworkRetries: new(int64(0)),
		LeveledLogger: &stripe.LeveledLogger{Level: stripe.LevelNull},
	}
	if opts.URL != "" {
		config.URL = &opts.URL
	}
	return &Stripe{
		api: stripe.GetBackendWithConfig(stripe.APIBackend, config), key: opts.Key, webhookSecret: opts.WebhookSecret,
		origins: strings.TrimSpace("https://checkout.stripe.com " + opts.URL),
	}
}

// call sends a request, and decodes the answer into reply.
func (s *Stripe) call(
	ctx context.Context, method, path string, params stripe.ParamsContainer, reply stripe.LastResponseSetter,
) error {
	params.GetParams().Context = ctx
	return s.api.Call(method, path, s.key, params, reply)
}

// Origins are where buyers may be sent to pay, with spaces between them.
func (s *Stripe) Origins() string { return s.origins }

// Start opens a checkout, or returns the one that the same attempt has opened.
func (s *Stripe) Start(ctx context.Context, sale Sale) (Checkout, error) {
	order, session := sale.Order.String(), new(stripe.CheckoutSession)
	err := s.call(ctx, http.MethodPost, "/v1/checkout/sessions", &stripe.CheckoutSessionCreateParams{
		Params: stripe.Params{IdempotencyKey: new("checkout-" + order + "-" + sale.Attempt)},
		Mode:   new(string(stripe.CheckoutSessionModePayment)), ClientReferenceID: &order,
		Metadata:   map[string]string{orderKey: order},
		SuccessURL: new(sale.ReturnURL + "?returned=1"), CancelURL: &sale.ReturnURL,
		LineItems: []*stripe.CheckoutSessionCreateLineItemParams{{
			Quantity: new(int64(1)),
			PriceData: &stripe.CheckoutSessionCreateLineItemPriceDataParams{
				Currency: new(strings.ToLower(sale.Price.Currency)), UnitAmount: &sale.Price.Amount,
				ProductData: &stripe.CheckoutSessionCreateLineItemPriceDataProductDataParams{Name: &sale.Title},
			},
		}},
	}, session)
	if e, ok := errors.AsType[*stripe.Error](err); ok && e.Code == stripe.ErrorCodeAmountTooSmall {
		return Checkout{}, ErrTooSmall
	}
	return checkoutOf(session, err)
}

// Fetch returns a checkout as it is now.
func (s *Stripe) Fetch(ctx context.Context, checkout string) (Checkout, error) {
	session := new(stripe.CheckoutSession)
	err := s.call(ctx, http.MethodGet, stripe.FormatURLPath("/v1/checkout/sessions/%s", checkout),
		&stripe.CheckoutSessionRetrieveParams{Expand: []*string{new("payment_intent")}}, session)
	return checkoutOf(session, err)
}

// Close ends a checkout. That fails if it has been paid, and then Close says so.
func (s *Stripe) Close(ctx context.Context, checkout string) (Checkout, error) {
	session := new(stripe.CheckoutSession)
	err := s.call(ctx, http.MethodPost, stripe.FormatURLPath("/v1/checkout/sessions/%s/expire", checkout),
		&stripe.CheckoutSessionExpireParams{}, session)
	if err == nil {
		return checkoutOf(session, nil)
	}
	return s.Fetch(ctx, checkout)
}

func checkoutOf(session *stripe.CheckoutSession, err error) (Checkout, error) {
	if err != nil {
		return Checkout{}, explain(err)
	}
	c, intent := Checkout{ID: session.ID, URL: session.URL, Status: Pending}, new(stripe.PaymentIntent)
	if session.PaymentIntent != nil {
		intent = session.PaymentIntent
	}
	c.Intent = intent.ID
	switch {
	case session.PaymentStatus == stripe.CheckoutSessionPaymentStatusPaid:
		c.Status = Paid
	case session.Status == stripe.CheckoutSessionStatusOpen:
		c.Status = Open
	case session.Status == stripe.CheckoutSessionStatusExpired,
		intent.Status == stripe.PaymentIntentStatusRequiresPaymentMethod,
		intent.Status == stripe.PaymentIntentStatusCanceled:
		c.Status = Closed
	}
	return c, nil
}

// Refund sends all of a payment back. The same attempt again makes no second refund.
func (s *Stripe) Refund(ctx context.Context, order id.ID, intent string, attempt int64) (Refund, error) {
	refund := new(stripe.Refund)
	err := s.call(ctx, http.MethodPost, "/v1/refunds", &stripe.RefundCreateParams{
		Params:        stripe.Params{IdempotencyKey: new(fmt.Sprintf("refund-%s-%d", order, attempt))},
		PaymentIntent: &intent, Metadata: map[string]string{orderKey: order.String()},
	}, refund)
	if e, ok := errors.AsType[*stripe.Error](err); ok {
		switch {
		case e.Code == stripe.ErrorCodeChargeAlreadyRefunded: // by the operator, at Stripe
			return Refund{Status: Refunded}, nil
		case e.HTTPStatusCode == http.StatusBadRequest || e.HTTPStatusCode == http.StatusPaymentRequired:
			return Refund{Status: Failed, Reason: e.Msg}, nil
		}
	}
	return refundOf(refund, err)
}

// FetchRefund returns a refund as it is now.
func (s *Stripe) FetchRefund(ctx context.Context, refundID string) (Refund, error) {
	refund := new(stripe.Refund)
	err := s.call(ctx, http.MethodGet, stripe.FormatURLPath("/v1/refunds/%s", refundID),
		&stripe.RefundRetrieveParams{}, refund)
	return refundOf(refund, err)
}

func refundOf(refund *stripe.Refund, err error) (Refund, error) {
	if err != nil {
		return Refund{}, explain(err)
	}
	r := Refund{ID: refund.ID, Status: Pending, Reason: string(refund.FailureReason)}
	switch refund.Status {
	case stripe.RefundStatusSucceeded:
		r.Status = Refunded
	case stripe.RefundStatusFailed, stripe.RefundStatusCanceled:
		r.Status = Failed
	default:
	}
	return r, nil
}

// explain shortens the library's error, which is a whole JSON document.
func explain(err error) error {
	if e, ok := errors.AsType[*stripe.Error](err); ok {
		return fmt.Errorf("stripe answered %d: %s", e.HTTPStatusCode, e.Msg)
	}
	return err
}

var errSignature = fault.New(fault.Malformed, "invalid_signature",
	"This event is not signed with the site's webhook secret, or is too old.")

// ParseWebhook verifies a webhook and returns the order that it is about, or 0. It reads
// nothing else, so it works with the events of every API release.
func (s *Stripe) ParseWebhook(body []byte, signature string) (id.ID, error) {
	var event struct {
		Data struct {
			Object struct {
				Metadata map[string]string `json:"metadata"`
			} `json:"object"`
		} `json:"data"`
	}
	if webhook.ValidatePayload(body, signature, s.webhookSecret) != nil || json.Unmarshal(body, &event) != nil {
		return 0, errSignature
	}
	return id.OrNone(event.Data.Object.Metadata[orderKey]), nil
}
