package mirror

import (
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"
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
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for pause(working, leaseSpan/3) == nil {
			if err := lease(leaseSpan); err != nil {
				stop(err)
			}
		}
	})
	err := work(working)
	if err != nil && working.Err() != nil {
		err = context.Cause(working)
	}
	stop(nil)
	renewing.Wait()
	return errors.Join(err, lease(0))
}
