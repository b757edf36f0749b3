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

// Replies have a budget apart from that of other work, so that a request can hold a share of both.
const (
	// RepliesSize is the budget for building large replies.
	RepliesSize = 64 << 20
	// ReplyShare is what one large reply takes: its content is bounded, and it needs a few copies of that.
	ReplyShare = 8 << 20
	// smallContent needs no share. The bound on requests in flight covers it.
	smallContent = 96 << 10
)

// Reply is one request's claim on the budget for replies. It takes one share at most, so that no two requests can
// wait for each other.
type Reply struct {
	mu      sync.Mutex
	budget  *Budget // nil once the reply is built
	content int
	release func()
}

type replyKey struct{}

// Begin returns a context in which Expect counts against r.
func (r *Reply) Begin(ctx context.Context, b *Budget) context.Context {
	r.budget = b
	return context.WithValue(ctx, replyKey{}, r)
}

// End gives the share back. Later calls of Expect do nothing.
func (r *Reply) End() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.release != nil {
		r.release()
	}
	r.budget = nil
}

// Expect says that so many bytes of content are about to be loaded for the reply. If that makes it a large one, it
// waits for its turn. Outside a request it does nothing.
func Expect(ctx context.Context, bytes int) error {
	r, inRequest := ctx.Value(replyKey{}).(*Reply)
	if !inRequest {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.content += bytes
	if r.budget == nil || r.release != nil || r.content <= smallContent {
		return nil
	}
	var err error
	r.release, err = r.budget.Acquire(ctx, ReplyShare)
	return err
}
