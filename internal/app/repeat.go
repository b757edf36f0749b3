package app

import (
	"context"
	"fmt"
	"time"
)

const repeatTimeout = 10 * time.Second

// repeat runs a chore of this process's own, such as writing out a buffer, at
// intervals and once more when the site stops.
func (s *Site) repeat(ctx context.Context, what string, period time.Duration, chore func(context.Context) error) {
	run := func() error {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), repeatTimeout)
		defer cancel()
		if err := chore(ctx); err != nil {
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
