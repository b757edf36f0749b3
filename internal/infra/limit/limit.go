// Package limit counts actions against rates, by member, by address or by any
// other key, in bounded memory and, on a site with Redis, across its nodes.
package limit

import (
	"context"
	"math"
	"net/netip"
	"time"

	"github.com/maypok86/otter/v2"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/infra/redis"
)

// ErrRate refuses an action that is over its rate.
var ErrRate = fault.New(fault.TooMany, "rate_limited",
	"That was too many tries in a short time. Wait {seconds} s and try again.")

const maxCounters = 200_000

// Rule allows Count actions at once, and gives them back evenly over Per.
type Rule struct {
	Name  string
	Count int
	Per   time.Duration
	// Newcomers is the Count for new accounts, if that is lower.
	Newcomers int
}

func (r Rule) interval() time.Duration { return r.Per / time.Duration(r.Count) }

// Limiter applies rules. A nil Limiter allows everything.
type Limiter struct {
	now func() time.Time
	// full holds, for each counter, the time at which all of its allowance is
	// back (the generic cell rate algorithm).
	full  counters
	redis *redis.Client
}

// counters is the part of an otter.Cache that is used. With that generic type
// as a field, every package that names a Limiter would compile it again.
type counters interface {
	Compute(key counter, update func(time.Time, bool) (time.Time, otter.ComputeOp)) (time.Time, bool)
	ComputeIfPresent(key counter, update func(time.Time) (time.Time, otter.ComputeOp)) (time.Time, bool)
	GetIfPresent(key counter) (time.Time, bool)
	StopAllGoroutines() bool
}

type counter struct{ rule, key string }

// New returns a limiter that keeps its counters in memory.
func New(now func() time.Time) *Limiter {
	return &Limiter{now: now, full: otter.Must(&otter.Options[counter, time.Time]{
		MaximumSize: maxCounters,
		ExpiryCalculator: otter.ExpiryWritingFunc(func(e otter.Entry[counter, time.Time]) time.Duration {
			return max(e.Value.Sub(now()), time.Second)
		}),
	})}
}

// Take spends one action of key's allowance, or says how long to wait.
func (l *Limiter) Take(rule Rule, key string) error {
	if l == nil {
		return nil
	}
	now := l.now()
	var wait time.Duration
	l.full.Compute(counter{rule.Name, key}, func(full time.Time, _ bool) (time.Time, otter.ComputeOp) {
		if full.Before(now) {
			full = now
		}
		full = full.Add(rule.interval())
		wait = full.Sub(now) - rule.Per
		if wait > 0 {
			return full, otter.CancelOp
		}
		return full, otter.WriteOp
	})
	if wait <= 0 {
		wait = l.shared(rule, key, 1, true)
		if wait > 0 {
			l.giveBack(rule, key)
		}
	}
	return refusal(wait)
}

// Check is Take without spending anything.
func (l *Limiter) Check(rule Rule, key string) error {
	if l == nil {
		return nil
	}
	if full, counted := l.full.GetIfPresent(counter{rule.Name, key}); counted {
		if err := refusal(full.Sub(l.now()) + rule.interval() - rule.Per); err != nil {
			return err
		}
	}
	return refusal(l.shared(rule, key, 1, false))
}

func refusal(wait time.Duration) error {
	if wait > 0 {
		return ErrRate.After(wait).With("seconds", int(math.Ceil(wait.Seconds())))
	}
	return nil
}

// Refund gives back one action. Taking first and refunding on success counts
// only failures, and stays exact when attempts run at the same time.
func (l *Limiter) Refund(rule Rule, key string) {
	if l != nil {
		l.giveBack(rule, key)
		l.shared(rule, key, -1, true)
	}
}

func (l *Limiter) giveBack(rule Rule, key string) {
	l.full.ComputeIfPresent(counter{rule.Name, key}, func(full time.Time) (time.Time, otter.ComputeOp) {
		return full.Add(-rule.interval()), otter.WriteOp
	})
}

// Admit lets a signed-in viewer do one action under the rule.
func (l *Limiter) Admit(rule Rule, v access.Viewer) error {
	if err := v.Require(); err != nil || l == nil {
		return err
	}
	if v.Newcomer && rule.Newcomers > 0 {
		rule.Count = rule.Newcomers
	}
	return l.Take(rule, v.ID.String())
}

// Close stops the limiter's housekeeping.
func (l *Limiter) Close() {
	if l != nil {
		l.full.StopAllGoroutines()
	}
}

// Address returns the key for a client address. One IPv6 customer has a whole
// /64, so that counts as one address.
func Address(addr netip.Addr) string {
	addr = addr.Unmap()
	if addr.Is6() {
		return netip.PrefixFrom(addr.WithZone(""), 64).Masked().String()
	}
	return addr.String()
}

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
