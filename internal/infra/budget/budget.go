// Package budget bounds the memory that costly work, such as decoding a picture or rendering Markdown, holds at once.
package budget

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"plaza/internal/core/fault"
)

const (
	// Size is the budget of a process. Caches, connections and the program itself take the rest of 400 MB.
	Size = 224 << 20
	// Wait is how long work queues for its share before it is refused.
	Wait = 10 * time.Second
)

// ErrTooLarge says that a cost exceeds the whole budget, so waiting would not help.
var ErrTooLarge = errors.New("the work needs more memory than the whole budget")

// Budget hands out bytes in the order they are asked for.
type Budget struct {
	size int64
	wait time.Duration
	free *semaphore.Weighted
}

// New returns a budget of size bytes, whose callers queue for wait at most.
func New(size int64, wait time.Duration) *Budget {
	return &Budget{size: size, wait: wait, free: semaphore.NewWeighted(size)}
}

// Fits reports whether a cost could ever be granted.
func (b *Budget) Fits(bytes int64) bool {
	return bytes <= b.size
}

// Acquire reserves bytes until release is called, which is safe to do twice. It fails with fault.ErrBusy when the wait
// runs out, and with ErrTooLarge at once if the cost does not fit. Do not call it while holding a share: two such
// callers can wait for each other.
func (b *Budget) Acquire(ctx context.Context, bytes int64) (release func(), err error) {
	if !b.Fits(bytes) {
		return nil, ErrTooLarge
	}
	if !b.free.TryAcquire(bytes) {
		waiting, cancel := context.WithTimeout(ctx, b.wait)
		defer cancel()
		if b.free.Acquire(waiting, bytes) != nil {
			return nil, fault.ErrBusy.Unless(ctx.Err())
		}
	}
	return sync.OnceFunc(func() { b.free.Release(bytes) }), nil
}
