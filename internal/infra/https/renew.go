package https

import (
	"context"
	"slices"
	"time"

	"plaza/internal/infra/timer"
)

const (
	// ordersPerHour stays below the five failed validations an hour that Let's Encrypt allows a name.
	ordersPerHour = 4
	// checkPeriod bounds a sleep, during which the clock may be set or the machine suspended.
	checkPeriod    = time.Minute
	attemptTimeout = 2 * time.Minute
)

// retryWaits follow the first failure in a row, the second, and so on. The last one repeats.
var retryWaits = []time.Duration{2 * time.Minute, 10 * time.Minute, 30 * time.Minute, time.Hour, 3 * time.Hour}

// history is stored, so that a server which keeps restarting still keeps within the authority's limits.
type history struct {
	Issued   time.Time   `json:"issued,omitzero"` // by this machine's clock
	Orders   []time.Time `json:"orders,omitempty"`
	Failures int         `json:"failures,omitempty"`
	Problem  *Problem    `json:"problem,omitempty"`
}

// nextOrder is the earliest time at which another order keeps within ordersPerHour.
func (h history) nextOrder(now time.Time) time.Time {
	past := slices.DeleteFunc(slices.Clone(h.Orders), now.Before) // the clock may have been set back
	if len(past) < ordersPerHour {
		return time.Time{}
	}
	return past[len(past)-ordersPerHour].Add(time.Hour)
}

// renewAt leaves a third of the certificate's life. It counts from the issue by this machine's clock, or a clock that
// is ahead would find each new certificate due at once.
func (d *domain) renewAt(now time.Time) time.Time {
	certificate := d.certificate.Load()
	if certificate == nil {
		return time.Time{}
	}
	leaf := certificate.Leaf
	from := leaf.NotBefore
	if issued := d.history.Issued; issued.After(from) && !issued.After(now) {
		from = issued
	}
	return from.Add(leaf.NotAfter.Sub(leaf.NotBefore) / 3 * 2)
}

// dueAt lets a new process try at once, since the operator may have mended the cause, unless a limit forbids that.
func (d *domain) dueAt(now time.Time) time.Time {
	times := []time.Time{d.renewAt(now), d.history.nextOrder(now)}
	if p := d.history.Problem; p != nil && (d.tried || p.Cause == RateLimited) {
		times = append(times, p.RetryAt)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// Maintain renews the certificates until ctx ends.
func (m *Manager) Maintain(ctx context.Context) {
	for {
		m.Renew(ctx)
		now, wait := m.opts.Now(), checkPeriod
		for _, d := range m.domains {
			wait = min(wait, d.dueAt(now).Sub(now))
		}
		if timer.Sleep(ctx, max(wait, time.Second)) != nil {
			return
		}
	}
}

// Renew makes one attempt for each name that is due.
func (m *Manager) Renew(ctx context.Context) {
	for _, d := range m.domains {
		if now := m.opts.Now(); !d.dueAt(now).After(now) && ctx.Err() == nil {
			m.attempt(ctx, d)
		}
	}
}

func (m *Manager) attempt(ctx context.Context, d *domain) {
	limited, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	err := m.obtain(limited, d)
	if err != nil && ctx.Err() != nil {
		return // the server is stopping
	}
	now := m.opts.Now()
	d.tried = true
	if err == nil {
		d.history = history{Issued: now}
		m.opts.Log.Info("got a certificate", "name", d.name, "expires", d.expires())
	} else {
		problem := explain(err, now)
		wait := retryWaits[min(d.history.Failures, len(retryWaits)-1)]
		problem.RetryAt = slices.MaxFunc([]time.Time{problem.RetryAt, now.Add(wait), d.history.nextOrder(now)},
			time.Time.Compare)
		d.history.Failures++
		d.history.Problem = problem
		m.opts.Log.Error("could not get a certificate", "name", d.name, "error", problem.Explain(d.name))
	}
	if err := m.store.saveHistory(d); err != nil {
		m.opts.Log.Error("could not record the attempt to get a certificate", "error", err)
	}
	if err != nil && m.opts.OnFailure != nil {
		m.opts.OnFailure(ctx, d.status())
	}
}
