package payment_test

import (
	"os"
	"testing"

	"plaza/internal/core/money"
	"plaza/internal/infra/payment"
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
	checkout, err := stripe.Start(ctx, payment.Sale{
		Order: 1, Title: "签名版画", Price: money.Money{Amount: 9900, Currency: "CNY"},
		ReturnURL: "https://example.com/orders/1",
	})
	check("start", checkout.ID, err)
	fetched, err := stripe.Fetch(ctx, checkout.ID)
	check("fetch", fetched.ID, err)
	closed, err := stripe.Close(ctx, checkout.ID)
	check("close", closed.ID, err)
	refund, err := stripe.Refund(ctx, 1, "pi_1", 0)
	check("refund", refund.ID, err)
	refund, err = stripe.FetchRefund(ctx, refund.ID)
	check("fetch refund", refund.ID, err)

	if _, err := payment.NewStripe(payment.Options{Key: "wrong", URL: address}).Fetch(ctx, checkout.ID); err == nil {
		t.Error("the mock refuses nothing")
	}
}
