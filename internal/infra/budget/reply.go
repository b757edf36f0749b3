package budget

import (
	"context"
	"sync"
)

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
