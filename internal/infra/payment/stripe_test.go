package payment_test

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"plaza/internal/core/money"
	"plaza/internal/infra/payment"
	"plaza/internal/infra/payment/paymenttest"
)

// stripe-mock checks each request against Stripe's own OpenAPI description.
func TestRequestsHaveTheShapeThatStripeDescribes(t *testing.T) {
	t.Parallel()
	address := os.Getenv("PLAZA_TEST_STRIPE_MOCK")
	if address == "" {
		t.Skip("this test needs PLAZA_TEST_STRIPE_MOCK, which `make test-cluster` sets")
	}
	stripe, ctx := payment.NewStripe(payment.Options{Key: "sk_test_plaza", URL: address}), t.Context()
	check := func(call, id string, err error) {
		t.Helper()
		if id == "" || err != nil {
			t.Errorf("%s: got %q, %v", call, id, err)
		}
	}
	for _, interval := range []string{"", "month", "year"} {
		checkout, err := stripe.Start(ctx, payment.Sale{
			Purchase: 1, Title: "签名版画", Price: money.Money{Amount: 9900, Currency: "CNY"}, Interval: interval,
			PaidURL: "https://example.com/orders/1?returned=1", CancelURL: "https://example.com/orders/1",
		})
		check("start "+interval, checkout.ID, err)
	}
	fetched, err := stripe.Fetch(ctx, "cs_1")
	check("fetch", fetched.ID, err)
	closed, err := stripe.Close(ctx, "cs_1")
	check("close", closed.ID, err)

	check("probe", "none", stripe.Probe(ctx))
	check("refund", "none", stripe.Refund(ctx, "pi_1", "1-0"))
	reversals, err := stripe.Reversals(ctx, "pi_1")
	if err != nil || reversals.Refunded == 0 {
		t.Errorf("reversals: got %+v, %v", reversals, err)
	}

	subscription, err := stripe.Subscription(ctx, "sub_1")
	check("subscription", subscription.Customer, err)
	subscription, err = stripe.Cancel(ctx, "sub_1")
	check("cancel", subscription.Customer, err)
	invoices, err := stripe.PaidInvoices(ctx, "sub_1")
	if err != nil || len(invoices) == 0 || invoices[0].Until.IsZero() {
		t.Errorf("invoices: got %+v, %v", invoices, err)
	}
	portal, err := stripe.Portal(ctx, "cus_1", "https://example.com/subscriptions/1")
	check("portal", portal, err)

	if _, err := payment.NewStripe(payment.Options{Key: "wrong", URL: address}).Fetch(ctx, "cs_1"); err == nil {
		t.Error("the mock refuses nothing")
	}
}

func TestAWebhookIsReadInTheShapeOfAnyRelease(t *testing.T) {
	t.Parallel()
	stripe := payment.NewStripe(payment.Options{WebhookSecret: paymenttest.WebhookSecret})
	const tag = `{"metadata": {"plaza_order": "7"}}`
	for about, want := range map[string]payment.Subject{
		tag: {Purchase: 7},
		`{"parent": {"subscription_details": ` + tag + `}}`:               {Purchase: 7},
		`{"subscription_details": ` + tag + `, "payment_intent": "pi_1"}`: {Purchase: 7, Intent: "pi_1"},
		`{"parent": "of another type", "payment_intent": "pi_1"}`:         {Intent: "pi_1"},
		`{"metadata": {"plaza_order": "no id"}, "payment_intent": null}`:  {},
	} {
		event := paymenttest.Sign(`{"data": {"object": `+about+`}}`, time.Now())
		if got, err := stripe.ParseWebhook([]byte(event.Body), event.Signature); got != want || err != nil {
			t.Errorf("%s: got %+v, %v", about, got, err)
		}
	}
}

func TestAFailureSaysWhetherItLastsAndQuotesNoKey(t *testing.T) {
	t.Parallel()
	standIn := paymenttest.Start(t)
	stripe := payment.NewStripe(payment.Options{Key: paymenttest.Key, URL: standIn.URL})
	for status, permanent := range map[int]bool{400: true, 401: true, 403: true, 409: false, 429: false, 500: false} {
		standIn.Fail("GET /v1/checkout/sessions/{id}", status, "sk_test_1234")
		_, err := stripe.Fetch(t.Context(), "cs_1")
		failure, ok := errors.AsType[*payment.Error](err)
		if !ok || failure.Permanent() != permanent || strings.Contains(failure.Reason(), "sk_test") != (status == 400) {
			t.Errorf("%d: got %v", status, err)
		}
	}
}
