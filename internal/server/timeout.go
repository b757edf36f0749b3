package server

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// lazyTimeout is context.WithTimeout for a request, with no timer until something waits on it. Most requests
// are answered from memory, and setting and stopping their timers took a twentieth of their time.
type lazyTimeout struct {
	context.Context // the request's, which net/http cancels when the handler returns

	deadline time.Time
	once     sync.Once
	started  atomic.Bool
	timed    context.Context
	cancel   context.CancelFunc
}

func withLazyTimeout(parent context.Context, timeout time.Duration) *lazyTimeout {
	return &lazyTimeout{Context: parent, deadline: time.Now().Add(timeout)}
}

func (c *lazyTimeout) start() context.Context {
	c.once.Do(func() {
		c.timed, c.cancel = context.WithDeadline(c.Context, c.deadline)
		c.started.Store(true)
	})
	return c.timed
}

// stop frees the timer, if there is one.
func (c *lazyTimeout) stop() {
	if c.started.Load() {
		c.cancel()
	}
}

func (c *lazyTimeout) Deadline() (time.Time, bool) { return c.deadline, true }
func (c *lazyTimeout) Done() <-chan struct{}       { return c.start().Done() }

func (c *lazyTimeout) Err() error {
	if c.started.Load() || time.Until(c.deadline) <= 0 {
		return c.start().Err()
	}
	return c.Context.Err()
}

// Value lets a child context find the timer, so that it needs no goroutine to follow it.
func (c *lazyTimeout) Value(key any) any {
	if c.started.Load() {
		return c.timed.Value(key)
	}
	return c.Context.Value(key)
}
