// Package timer has the timers that end with a context.
package timer

import (
	"context"
	"sync"
	"time"
)

// Sleep waits for d, and returns ctx's error if that ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

// Every calls f in the background after each period, until ctx ends or stop is called. stop waits for f to return.
func Every(ctx context.Context, period time.Duration, f func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		for tick := time.Tick(period); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				f(ctx)
			}
		}
	})
	return func() {
		cancel()
		running.Wait()
	}
}
