package server

import (
	"container/list"
	"sync"
	"time"
)

const (
	// bufferBudget bytes of bodies and replies may be in memory at once. The largest body, an import, has 32 MB.
	bufferBudget = 40 << 20
	// requestOverhead stands for a request's goroutine and buffers, which bounds their number too.
	requestOverhead = 16 << 10
)

// waitList holds the requests that wait for their clients, the longest wait first. To make room, the server cuts off
// those at the front: refusing the newest would let slow clients keep out quick ones.
type waitList struct {
	mu      sync.Mutex
	waiters list.List // of *waiter
	bytes   int       // counted against bufferBudget
}

// waiter is one request's entry. The list's mutex guards it.
type waiter struct {
	element     *list.Element // nil unless it is waiting
	since       time.Time
	bytes       int // they count until release, since the request goes on using them
	setDeadline func(time.Time) error
}

// add begins a wait, which a deadline in the past would end. It never cuts off w itself.
func (l *waitList) add(w *waiter, setDeadline func(time.Time) error, bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	w.element, w.since, w.setDeadline = l.waiters.PushBack(w), time.Now(), setDeadline
	l.makeRoom(w, bytes)
}

// grow counts more bytes, and reports whether w has not been cut off.
func (l *waitList) grow(w *waiter, bytes int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w.element == nil {
		return false
	}
	l.makeRoom(w, bytes)
	if l.bytes > bufferBudget {
		l.cutOff(w)
	}
	return w.element != nil
}

// restart moves w to the back, as if it had just begun to wait.
func (l *waitList) restart(w *waiter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w.element != nil {
		w.since = time.Now()
		l.waiters.MoveToBack(w.element)
	}
}

// remove ends a wait, and reports whether w had not been cut off.
func (l *waitList) remove(w *waiter) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if w.element == nil {
		return false
	}
	l.waiters.Remove(w.element)
	w.element = nil
	return true
}

// release returns the bytes of a request that has ended.
func (l *waitList) release(w *waiter) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.drop(w)
}

// cutOffFirst cuts off the request at the front if it has waited so long, and reports whether it did.
func (l *waitList) cutOffFirst(after time.Duration) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	first := l.waiters.Front()
	if first == nil || time.Since(first.Value.(*waiter).since) < after {
		return false
	}
	l.cutOff(first.Value.(*waiter))
	return true
}

// makeRoom counts w's new bytes, and cuts off older waiters until they fit.
func (l *waitList) makeRoom(w *waiter, bytes int) {
	w.bytes += bytes
	l.bytes += bytes
	for l.bytes > bufferBudget && l.waiters.Front() != w.element {
		l.cutOff(l.waiters.Front().Value.(*waiter))
	}
}

func (l *waitList) cutOff(w *waiter) {
	_ = w.setDeadline(time.Unix(1, 0)) // it fails only on a connection that is closed already
	l.drop(w)
}

func (l *waitList) drop(w *waiter) {
	if w.element != nil {
		l.waiters.Remove(w.element)
	}
	l.bytes -= w.bytes
	w.bytes, w.element = 0, nil
}
