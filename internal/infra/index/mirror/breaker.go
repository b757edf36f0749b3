package mirror

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"plaza/internal/infra/timer"
)

// probeEvery is the pause between two looks at a server that has failed.
const probeEvery = time.Second

// breaker stops reads from a server that has failed. It finds out in the
// background when the server is back, so no reader waits on a second failure.
type breaker struct {
	probe func(context.Context) error
	log   *slog.Logger

	mu      sync.Mutex
	failure error // nil while the server is trusted
	closed  bool
	stop    context.CancelFunc
	probing sync.WaitGroup
}

func newBreaker(probe func(context.Context) error, log *slog.Logger) *breaker {
	return &breaker{probe: probe, log: log, stop: func() {}}
}

func (b *breaker) check() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.failure
}

func (b *breaker) trip(failure error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.failure != nil || b.closed {
		return
	}
	b.log.Warn("OpenSearch failed, so searches go to PostgreSQL", "error", failure)
	ctx, cancel := context.WithCancel(context.Background())
	b.failure, b.stop = failure, cancel
	b.probing.Go(func() {
		defer cancel()
		for timer.Sleep(ctx, probeEvery) == nil {
			if b.probe(ctx) == nil {
				b.reset()
				return
			}
		}
	})
}

func (b *breaker) reset() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failure = nil
	b.log.Info("OpenSearch answers again")
}

func (b *breaker) close() {
	b.mu.Lock()
	b.closed = true
	b.stop()
	b.mu.Unlock()
	b.probing.Wait()
}
