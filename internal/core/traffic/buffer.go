package traffic

import "sync"

// MaxBuffered visits may wait to be saved, which is some seconds of a full load.
const MaxBuffered = 100_000

// Buffer holds visits until they are saved. It drops what it has no room for. The zero value is ready to use.
type Buffer[Visit any] struct {
	mu      sync.Mutex
	visits  []Visit
	dropped int64
}

// Add appends visits.
func (b *Buffer[Visit]) Add(visits ...Visit) {
	b.mu.Lock()
	defer b.mu.Unlock()
	room := min(len(visits), MaxBuffered-len(b.visits))
	b.visits = append(b.visits, visits[:room]...)
	b.dropped += int64(len(visits) - room)
}

// Take empties the buffer.
func (b *Buffer[Visit]) Take() []Visit {
	b.mu.Lock()
	defer b.mu.Unlock()
	visits := b.visits
	b.visits = make([]Visit, 0, len(visits))
	return visits
}

// Dropped returns how many visits there has been no room for.
func (b *Buffer[Visit]) Dropped() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.dropped
}
