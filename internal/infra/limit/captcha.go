package limit

import (
	"context"
	"net/netip"
)

// Many people can share one address. When its allowance is spent, each of them can solve a
// captcha for a pass, and is then counted by that pass.

type passKey struct{}

// WithPass marks a request as coming from the holder of a pass that has been verified.
func WithPass(ctx context.Context, pass string) context.Context {
	return context.WithValue(ctx, passKey{}, pass)
}

// Visitor returns the key for someone who is not signed in: their pass, or else their address.
func Visitor(ctx context.Context, addr netip.Addr) string {
	if pass, has := ctx.Value(passKey{}).(string); has {
		return "pass " + pass
	}
	return Address(addr)
}

// CaptchaError is a refusal that a new pass would lift.
type CaptchaError struct {
	cause error
}

func (e *CaptchaError) Error() string { return e.cause.Error() }
func (e *CaptchaError) Unwrap() error { return e.cause }

// OfferCaptcha marks the refusal, if any, of a rule that is counted under a key from Visitor.
func OfferCaptcha(refusal error) error {
	if refusal == nil {
		return nil
	}
	return &CaptchaError{refusal}
}
