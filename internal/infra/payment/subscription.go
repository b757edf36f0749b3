package payment

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/stripe/stripe-go/v85"

	"plaza/internal/core/money"
)

// recentInvoices is how many are read at once: two years of months.
const recentInvoices = 24

// Subscription is Stripe's side of a subscription that renews by itself.
type Subscription struct {
	Status   Status
	Customer string
}

// Invoice is a period that has been paid for.
type Invoice struct {
	ID          string
	Intent      string // empty if no money went through Stripe, as with a coupon
	Amount      money.Money
	PaidAt      time.Time
	From, Until time.Time
}

// Subscription returns a subscription as it is now.
func (s *Stripe) Subscription(ctx context.Context, subscription string) (Subscription, error) {
	return s.subscription(ctx, http.MethodGet, subscription, &stripe.SubscriptionRetrieveParams{})
}

// Cancel ends a subscription at once, without a credit or a last invoice. One that has ended already is no error.
func (s *Stripe) Cancel(ctx context.Context, subscription string) (Subscription, error) {
	cancelled, refusal := s.subscription(ctx, http.MethodDelete, subscription, &stripe.SubscriptionCancelParams{})
	if refusal == nil {
		return cancelled, nil
	}
	if now, err := s.Subscription(ctx, subscription); err == nil && now.Status == Closed {
		return now, nil
	}
	return Subscription{}, refusal
}

func (s *Stripe) subscription(
	ctx context.Context, method, subscription string, params stripe.ParamsContainer,
) (Subscription, error) {
	reply := new(stripe.Subscription)
	err := s.call(ctx, method, stripe.FormatURLPath("/v1/subscriptions/%s", subscription), params, reply)
	if err != nil {
		return Subscription{}, err
	}
	found := Subscription{Status: statusOf(reply)}
	if reply.Customer != nil {
		found.Customer = reply.Customer.ID
	}
	return found, nil
}

func statusOf(sub *stripe.Subscription) Status {
	switch sub.Status {
	case stripe.SubscriptionStatusCanceled, stripe.SubscriptionStatusIncompleteExpired:
		return Closed
	case stripe.SubscriptionStatusIncomplete:
		return Processing
	case stripe.SubscriptionStatusActive, stripe.SubscriptionStatusTrialing:
		if endsWithPeriod(sub) {
			return Ending
		}
		return Renewing
	default:
		return Failing
	}
}

// endsWithPeriod reads both fields, because the portal sets only cancel_at in Stripe's flexible billing mode.
func endsWithPeriod(sub *stripe.Subscription) bool {
	if sub.CancelAt == 0 || sub.Items == nil || len(sub.Items.Data) == 0 {
		return sub.CancelAtPeriodEnd
	}
	return sub.CancelAt <= sub.Items.Data[0].CurrentPeriodEnd
}

// PaidInvoices returns a subscription's recent paid invoices, the oldest first.
func (s *Stripe) PaidInvoices(ctx context.Context, subscription string) ([]Invoice, error) {
	list := new(stripe.InvoiceList)
	err := s.list(ctx, "/v1/invoices", &stripe.InvoiceListParams{
		ListParams: stripe.ListParams{Limit: new(int64(recentInvoices))}, Subscription: &subscription,
		Status: new(string(stripe.InvoiceStatusPaid)), Expand: []*string{new("data.payments")},
	}, list)
	if err != nil {
		return nil, err
	}
	var invoices []Invoice
	for _, invoice := range slices.Backward(list.Data) {
		invoices = append(invoices, invoiceOf(invoice))
	}
	return invoices, nil
}

func invoiceOf(in *stripe.Invoice) Invoice {
	out := Invoice{
		ID: in.ID, Amount: money.Money{Amount: in.AmountPaid, Currency: strings.ToUpper(string(in.Currency))},
	}
	if in.StatusTransitions != nil {
		out.PaidAt = time.Unix(in.StatusTransitions.PaidAt, 0)
	}
	// The invoice's own period is the one before. What was bought is on its lines.
	if in.Lines != nil {
		for _, line := range in.Lines.Data {
			if line.Period != nil && time.Unix(line.Period.End, 0).After(out.Until) {
				out.From, out.Until = time.Unix(line.Period.Start, 0), time.Unix(line.Period.End, 0)
			}
		}
	}
	if in.Payments != nil {
		for _, p := range in.Payments.Data {
			if p.Status == "paid" && p.Payment != nil && p.Payment.PaymentIntent != nil {
				out.Intent = p.Payment.PaymentIntent.ID
			}
		}
	}
	return out
}

// Portal returns a short-lived address at which a customer changes their card, reads their invoices or cancels.
func (s *Stripe) Portal(ctx context.Context, customer, returnURL string) (string, error) {
	session := new(stripe.BillingPortalSession)
	err := s.call(ctx, http.MethodPost, "/v1/billing_portal/sessions",
		&stripe.BillingPortalSessionCreateParams{Customer: &customer, ReturnURL: &returnURL}, session)
	return session.URL, err
}
