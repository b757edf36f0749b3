package mirror

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"plaza/internal/infra/timer"
)

// leaseSpan is how long the work of a node that was killed waits for another.
const leaseSpan = 15 * time.Second

var errTaken = errors.New("another node is updating OpenSearch")

// runExclusive runs work on one node at a time, and cancels it if the lease is lost.
func (m *Mirror) runExclusive(ctx context.Context, work func(context.Context) error) error {
	holder := rand.Text()
	lease := func(span time.Duration) error {
		// A statement that was cancelled might still take the lease, with nobody to give it up.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), leaseSpan/3)
		defer cancel()
		held, err := m.origin.Lease(ctx, holder, span)
		if !held && err == nil {
			return errTaken
		}
		return err
	}
	if err := lease(leaseSpan); err != nil {
		return err
	}
	working, stop := context.WithCancelCause(ctx)
	stopRenewing := timer.Every(working, leaseSpan/3, func(context.Context) {
		if err := lease(leaseSpan); err != nil {
			stop(err)
		}
	})
	err := work(working)
	if err != nil && working.Err() != nil {
		err = context.Cause(working)
	}
	stop(nil)
	stopRenewing()
	return errors.Join(err, lease(0))
}
