// Package batch lets callers who want the same thing at once share one piece of work.
package batch

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"

	"plaza/internal/core/fault"
)

const (
	// MaxWaiting items may wait in a queue.
	MaxWaiting = 512
	// MaxSize items are worked on together.
	MaxSize = 128
)

// Work deals with some items in their order of arrival. With more, it takes up to n that have come since.
type Work[T any] func(items []T, more func(n int) []T)

// Queue has a goroutine only while it has items. The zero value is ready.
type Queue[T any] struct {
	mu      sync.Mutex
	waiting []waiter[T]
	serving bool
}

type waiter[T any] struct {
	item T
	done chan error
}

// Do returns once an item has been worked on. The work of the caller who finds
// the queue idle serves all who follow, until it is idle again.
func (q *Queue[T]) Do(item T, work Work[T]) error {
	q.mu.Lock()
	if len(q.waiting) >= MaxWaiting {
		q.mu.Unlock()
		return fault.ErrBusy
	}
	done := make(chan error, 1)
	q.waiting = append(q.waiting, waiter[T]{item, done})
	if !q.serving {
		q.serving = true
		go func() {
			for q.busy() {
				q.serve(work)
			}
		}()
	}
	q.mu.Unlock()
	return <-done
}

func (q *Queue[T]) busy() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.serving = len(q.waiting) > 0
	return q.serving
}

func (q *Queue[T]) serve(work Work[T]) {
	var taken []waiter[T]
	take := func(n int) []T {
		q.mu.Lock()
		defer q.mu.Unlock()
		items := make([]T, min(len(q.waiting), n))
		for i := range items {
			items[i], taken = q.waiting[i].item, append(taken, q.waiting[i])
		}
		q.waiting = slices.Delete(q.waiting, 0, len(items))
		return items
	}
	defer func() {
		var err error
		if v := recover(); v != nil { // no request's handler is above this goroutine to catch it
			err = fmt.Errorf("panic in a queue: %v\n%s", v, debug.Stack())
		}
		for _, w := range taken {
			w.done <- err
		}
	}()
	work(take(MaxSize), take)
}
