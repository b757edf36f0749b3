package payment

import (
	"context"
	"net/http"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"plaza/internal/core/id"
	"plaza/internal/core/money"
)

// Status is where a checkout or a subscription stands.
type Status int

// The statuses. The zero value is none of them.
const (
	Open       Status = iota + 1 // the buyer can still pay
	Processing                   // the bank has not answered yet
	Paid                         // a checkout's money has arrived
	Declined                     // the bank has refused a checkout's payment
	Closed                       // it will not be paid, or not again
	Renewing                     // a subscription will be charged again
	Failing                      // its last charge failed, and Stripe may retry
	Ending                       // it was cancelled in the portal, and runs to the end of its period
)

// slowMethods are the bank debits, transfers and vouchers. They take days, which no hold or grace allows.
var slowMethods = []string{
	"acss_debit", "au_becs_debit", "bacs_debit", "boleto", "customer_balance", "konbini", "multibanco",
	"nz_bank_account", "oxxo", "sepa_debit", "sofort", "us_bank_account",
}

// Sale is what a checkout is for.
type Sale struct {
	Purchase id.ID // an order or a subscription, which webhooks will name
	Title    string
	Price    money.Money
	Interval string // "month" or "year" to charge again and again, and empty to charge once
	// The buyer comes back to one of these.
	PaidURL, CancelURL string
	// Attempt must change with any other field, and after a failure: for a day,
	// Stripe refuses a repeat that differs and replays an error.
	Attempt string
}

// Checkout is a buyer's chance to pay.
type Checkout struct {
	ID, URL      string
	Status       Status
	Intent       string // names a single payment
	Subscription string // names the subscription that it has started
}

// Start opens a checkout, or returns the one that the same attempt has opened. It offers the methods that are switched
// on in Stripe's dashboard, except for the slow ones.
func (s *Stripe) Start(ctx context.Context, sale Sale) (Checkout, error) {
	metadata := map[string]string{purchaseKey: sale.Purchase.String()}
	price := &stripe.CheckoutSessionCreateLineItemPriceDataParams{
		Currency: new(strings.ToLower(sale.Price.Currency)), UnitAmount: &sale.Price.Amount,
		ProductData: &stripe.CheckoutSessionCreateLineItemPriceDataProductDataParams{Name: &sale.Title},
	}
	params := &stripe.CheckoutSessionCreateParams{
		Params:            stripe.Params{IdempotencyKey: new("checkout-" + sale.Attempt)},
		ClientReferenceID: new(sale.Purchase.String()), Metadata: metadata,
		SuccessURL: &sale.PaidURL, CancelURL: &sale.CancelURL,
		LineItems: []*stripe.CheckoutSessionCreateLineItemParams{
			{Quantity: new(int64(1)), PriceData: price},
		},
		ExcludedPaymentMethodTypes: stripe.StringSlice(slowMethods),
	}
	if sale.Interval == "" {
		params.Mode = new(string(stripe.CheckoutSessionModePayment))
		params.PaymentMethodOptions = &stripe.CheckoutSessionCreatePaymentMethodOptionsParams{
			WeChatPay: &stripe.CheckoutSessionCreatePaymentMethodOptionsWeChatPayParams{Client: new("web")},
		}
	} else {
		params.Mode = new(string(stripe.CheckoutSessionModeSubscription))
		params.SubscriptionData = &stripe.CheckoutSessionCreateSubscriptionDataParams{Metadata: metadata}
		price.Recurring = &stripe.CheckoutSessionCreateLineItemPriceDataRecurringParams{Interval: &sale.Interval}
	}
	return s.session(ctx, http.MethodPost, "/v1/checkout/sessions", params)
}

// Fetch returns a checkout as it is now.
func (s *Stripe) Fetch(ctx context.Context, checkout string) (Checkout, error) {
	return s.session(ctx, http.MethodGet, stripe.FormatURLPath("/v1/checkout/sessions/%s", checkout),
		&stripe.CheckoutSessionRetrieveParams{Expand: []*string{new("payment_intent")}})
}

// Close ends a checkout. That fails if it has been paid, and then Close says so.
func (s *Stripe) Close(ctx context.Context, checkout string) (Checkout, error) {
	closed, err := s.session(ctx, http.MethodPost, stripe.FormatURLPath("/v1/checkout/sessions/%s/expire", checkout),
		&stripe.CheckoutSessionExpireParams{})
	if err != nil {
		return s.Fetch(ctx, checkout)
	}
	return closed, nil
}

func (s *Stripe) session(ctx context.Context, method, path string, params stripe.ParamsContainer) (Checkout, error) {
	session := new(stripe.CheckoutSession)
	if err := s.call(ctx, method, path, params, session); err != nil {
		return Checkout{}, err
	}
	intent := new(stripe.PaymentIntent)
	if session.PaymentIntent != nil {
		intent = session.PaymentIntent
	}
	c := Checkout{ID: session.ID, URL: session.URL, Status: Processing, Intent: intent.ID}
	if session.Subscription != nil {
		c.Subscription = session.Subscription.ID
	}
	switch {
	case session.PaymentStatus == stripe.CheckoutSessionPaymentStatusPaid:
		c.Status = Paid
	case session.Status == stripe.CheckoutSessionStatusOpen:
		c.Status = Open
	case session.Status == stripe.CheckoutSessionStatusExpired:
		c.Status = Closed
	case intent.Status == stripe.PaymentIntentStatusRequiresPaymentMethod,
		intent.Status == stripe.PaymentIntentStatusCanceled:
		c.Status = Declined
	}
	return c, nil
}
