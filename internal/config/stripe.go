package config

import (
	"errors"
	"net/url"

	"plaza/internal/infra/payment"
)

// StripeSettings name the operator's Stripe account.
type StripeSettings struct {
	StripeKey               string `env:"PLAZA_STRIPE_KEY" placeholder:"KEY" help:"Take payments on the Stripe account with this secret key."`
	StripeKeyFile           string `env:"PLAZA_STRIPE_KEY_FILE" placeholder:"FILE" help:"Read the Stripe key from a file."`
	StripeWebhookSecret     string `env:"PLAZA_STRIPE_WEBHOOK_SECRET" placeholder:"SECRET" help:"The signing secret of Stripe's webhook."`
	StripeWebhookSecretFile string `env:"PLAZA_STRIPE_WEBHOOK_SECRET_FILE" placeholder:"FILE" help:"Read the webhook secret from a file."`
	StripeURL               string `env:"PLAZA_STRIPE_URL" placeholder:"URL" help:"Call this instead of Stripe's API, such as a proxy."`
}

// Stripe returns a client of the account, or nil if the site has none.
func (s StripeSettings) Stripe() (*payment.Stripe, error) {
	address, err := url.Parse(s.StripeURL)
	switch {
	case s.StripeKey == "" && s.StripeWebhookSecret == "":
		return nil, nil
	case s.StripeKey == "" || s.StripeWebhookSecret == "":
		return nil, errors.New("set both PLAZA_STRIPE_KEY and PLAZA_STRIPE_WEBHOOK_SECRET, or neither")
	case s.StripeURL != "" && (err != nil || address.Host == ""):
		return nil, errors.New("PLAZA_STRIPE_URL must be like https://api.stripe.com")
	}
	return payment.NewStripe(payment.Options{
		Key: s.StripeKey, WebhookSecret: s.StripeWebhookSecret, URL: s.StripeURL,
	}), nil
}
