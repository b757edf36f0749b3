package payment

import (
	"encoding/json"

	"github.com/stripe/stripe-go/v85/webhook"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
)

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
