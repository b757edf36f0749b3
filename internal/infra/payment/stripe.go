// Package payment takes money through Stripe, once or by subscription, and sends it back. It keeps no state, and every
// call can be repeated.
package payment

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/stripe/stripe-go/v85"
	"github.com/stripe/stripe-go/v85/form"
)

const (
	timeout = 10 * time.Second
	// purchaseKey is the metadata by which a webhook finds its order or subscription.
	purchaseKey = "plaza_order"
)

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
	}
}

// call sends a request, and decodes the answer into reply. Any failure is an *Error.
func (s *Stripe) call(
	ctx context.Context, method, path string, params stripe.ParamsContainer, reply stripe.LastResponseSetter,
) error {
	params.GetParams().Context = ctx
	return errorOf(s.api.Call(method, path, s.key, params, reply))
}

// list is call for the first page of a list, whose parameters the library's Call cannot take.
func (s *Stripe) list(
	ctx context.Context, path string, params stripe.ListParamsContainer, reply stripe.LastResponseSetter,
) error {
	query := new(form.Values)
	form.AppendTo(query, params)
	err := s.api.CallRaw(http.MethodGet, path, s.key, []byte(query.Encode()), &stripe.Params{Context: ctx}, reply)
	return errorOf(err)
}

// Probe reads one dispute at most, to see that Stripe takes the key. Its error does not quote the key.
func (s *Stripe) Probe(ctx context.Context) error {
	params := &stripe.DisputeListParams{ListParams: stripe.ListParams{Limit: new(int64(1))}}
	err := s.list(ctx, "/v1/disputes", params, new(stripe.APIResource))
	if e, is := errors.AsType[*Error](err); is && e.status != 0 {
		return fmt.Errorf("stripe answered %d %s", e.status, http.StatusText(e.status))
	}
	return err
}

func errorOf(err error) error {
	if err == nil {
		return nil
	}
	answer, answered := errors.AsType[*stripe.Error](err)
	if !answered {
		return &Error{cause: err}
	}
	return &Error{status: answer.HTTPStatusCode, code: answer.Code, message: answer.Msg}
}

// Error is a call that failed.
type Error struct {
	status  int // 0 if there was no answer
	code    stripe.ErrorCode
	message string
	cause   error
}

func (e *Error) Error() string {
	if e.cause != nil {
		return "call Stripe: " + e.cause.Error()
	}
	return fmt.Sprintf("stripe answered %d: %s", e.status, e.message)
}

func (e *Error) Unwrap() error { return e.cause }

// Permanent reports whether the same call will fail until somebody changes something.
func (e *Error) Permanent() bool {
	return e.status >= http.StatusBadRequest && e.status < http.StatusInternalServerError &&
		e.status != http.StatusConflict && e.status != http.StatusTooManyRequests
}

// TooSmall reports whether the amount is below Stripe's minimum.
func (e *Error) TooSmall() bool { return e.code == stripe.ErrorCodeAmountTooSmall }

// Reason explains the failure to a seller. Stripe's own words about a key quote part of it, so they are left out.
func (e *Error) Reason() string {
	switch {
	case e.status == 0:
		return "Stripe did not answer."
	case e.status == http.StatusUnauthorized || e.status == http.StatusForbidden:
		return fmt.Sprintf("Stripe refused the site's key (%d). Tell the site's operator.", e.status)
	case !e.Permanent() || e.message == "":
		return fmt.Sprintf("Stripe answered with error %d.", e.status)
	}
	return e.message
}

func hasCode(err error, code stripe.ErrorCode) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.code == code
}
