package app

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const repeatTimeout = 10 * time.Second

// runEvery runs a chore of this process's own, such as writing out a buffer, at
// intervals and once more when the site stops.
func (s *Site) runEvery(ctx context.Context, what string, period time.Duration, task func(context.Context) error) {
	run := func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), repeatTimeout)
		defer cancel()
		if err := task(ctx); err != nil {
			return fmt.Errorf("%s: %w", what, err)
		}
		return nil
	}
	stop, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for tick := time.Tick(period); ; {
			select {
			case <-stop:
				return
			case <-tick:
				if err := run(); err != nil {
					s.env.Log.Warn("will try again", "error", err)
				}
			}
		}
	}()
	s.stops = append(s.stops, func() error {
		close(stop)
		<-stopped
		return run()
	})
}

// background runs work until the site stops, and waits for it then.
func (s *Site) background(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	s.stops = append(s.stops, func() error {
		cancel()
		running.Wait()
		return nil
	})
}
