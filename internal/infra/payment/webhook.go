package payment

import (
	"cmp"
	"encoding/json"

	"github.com/stripe/stripe-go/v85/webhook"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
)

var errSignature = fault.New(fault.Malformed, "invalid_signature",
	"This event is not signed with the site's webhook secret, or is too old.")

// Subject is what a webhook is about. Either part may be missing.
type Subject struct {
	Purchase id.ID
	Intent   string
}

// ParseWebhook verifies a webhook and returns what it is about. It reads nothing else, so it works with the events of
// every API release.
func (s *Stripe) ParseWebhook(body []byte, signature string) (Subject, error) {
	type tagged struct {
		Metadata map[string]string `json:"metadata"`
	}
	// An invoice has its subscription's metadata in one of two places, depending on the release.
	type invoice struct {
		Subscription tagged `json:"subscription_details"`
	}
	var event struct {
		Data struct {
			Object struct {
				tagged
				invoice

				Parent invoice `json:"parent"`
				Intent string  `json:"payment_intent"`
			} `json:"object"`
		} `json:"data"`
	}
	if webhook.ValidatePayload(body, signature, s.webhookSecret) != nil || !json.Valid(body) {
		return Subject{}, errSignature
	}
	// In other kinds of object these names have other types. Unmarshal skips such a field, and reads the rest.
	_ = json.Unmarshal(body, &event)
	about := event.Data.Object
	purchase := cmp.Or(about.Metadata[purchaseKey], about.Parent.Subscription.Metadata[purchaseKey],
		about.Subscription.Metadata[purchaseKey])
	return Subject{Purchase: id.OrNone(purchase), Intent: about.Intent}, nil
}
