package server

import (
	"container/list"
	"sync"
	"time"
)

const (
	// lobbyBytes of bodies and replies may be in memory at once. The largest body, an import of links, has 32 MB.
	lobbyBytes = 40 << 20
	// stayBytes stands for a request's goroutine and buffers, which bounds their number too.
	stayBytes = 16 << 10
)

// longAgo is a deadline that ends a read or a write at once.
var longAgo = time.Unix(1, 0)

// lobby is where requests wait for their clients. When it is full, whoever has waited
// longest is cut off: refusing the newest would let slow clients keep out quick ones.
type lobby struct {
	mu      sync.Mutex
	bytes   int
	waiting list.List // of *stay, the oldest first
}

// stay is what one request holds. Its bytes count until it ends, since it goes on using them.
type stay struct {
	entered bool // only its own request touches this

	bytes    int
	turn     *list.Element // nil unless it waits
	deadline func(time.Time) error
}

// enter begins a wait that setting the deadline would end.
func (l *lobby) enter(s *stay, deadline func(time.Time) error, bytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s.entered, s.deadline, s.turn = true, deadline, l.waiting.PushBack(s)
	l.add(s, stayBytes+bytes)
}

// grow counts more bytes, and reports whether the wait may go on.
func (l *lobby) grow(s *stay, bytes int) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.turn != nil {
		l.add(s, bytes)
	}
	if s.turn != nil && l.bytes > lobbyBytes {
		l.cutOff(s)
	}
	return s.turn != nil
}

// exit ends a wait, and reports whether it was not cut off.
func (l *lobby) exit(s *stay) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s.turn == nil {
		return false
	}
	l.waiting.Remove(s.turn)
	s.turn = nil
	return true
}

// release forgets a request that has ended.
func (l *lobby) release(s *stay) {
	if s.entered {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.remove(s)
	}
}

// add makes room at the cost of those who came before s.
func (l *lobby) add(s *stay, bytes int) {
	s.bytes += bytes
	for l.bytes += bytes; l.bytes > lobbyBytes && l.waiting.Front() != s.turn; {
		l.cutOff(l.waiting.Front().Value.(*stay))
	}
}

func (l *lobby) cutOff(s *stay) {
	_ = s.deadline(longAgo) // it fails only on a connection that is closed already
	l.remove(s)
}

func (l *lobby) remove(s *stay) {
	if s.turn != nil {
		l.waiting.Remove(s.turn)
	}
	l.bytes -= s.bytes
	s.bytes, s.turn = 0, nil
}
