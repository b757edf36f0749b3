package message

import (
	"context"
	"sync"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/message/internal/store"
)

// recent holds the last rows that this process committed. Every socket of both
// people asks for one at once, just when a read of the database costs most. A cache of
// package cache would not do: it is filled by its first reader, and not by the writer.
type recent struct {
	mu    sync.Mutex
	rows  map[id.ID]store.Message
	order [512]id.ID
	next  int
}

func (r *recent) add(row store.Message) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rows == nil {
		r.rows = map[id.ID]store.Message{}
	}
	delete(r.rows, r.order[r.next])
	r.rows[row.ID], r.order[r.next] = row, row.ID
	r.next = (r.next + 1) % len(r.order)
}

func (r *recent) remove(ids []id.ID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, each := range ids {
		delete(r.rows, each)
	}
}

// Pushed is Get for a message that has just been hinted at. It may not know yet
// that the viewer deleted it through another process.
func (s *Service) Pushed(ctx context.Context, v access.Viewer, message id.ID) (*Message, error) {
	s.recent.mu.Lock()
	row, cached := s.recent.rows[message]
	s.recent.mu.Unlock()
	if !cached || !factsOf(row).ManagedBy(v) {
		return s.Get(ctx, v, message)
	}
	shown, err := s.present(ctx, v, []id.ID{message}, []store.Message{row})
	if err != nil || shown[0] == nil {
		return nil, fault.ErrNotFound.Unless(err)
	}
	return shown[0], nil
}
