package gate

import (
	"context"
	"errors"
	"sync"

	"plaza/internal/core/id"
)

var errMirror = errors.New("the gate's mirror does not answer")

// mirror is a copy of a drop's stock and holders. Updates may come late and in any
// order: the stock only moves to a later version, and holders are only added, since
// one too many costs no more than a look at SQL.
type mirror interface {
	read(ctx context.Context, buyers []id.ID) (reading, error)
	apply(ctx context.Context, u update) error
}

const never = -1

type reading struct {
	Stock

	base    int64 // the version at which it was given everything, or never
	known   int64 // base, plus the commits after it that it has learnt of
	holders []bool
}

// unsure says that the mirror would refuse buyers without knowing all the holders.
func (r reading) unsure() bool { return r.base == never || r.Free <= 0 && r.known < r.Version }

type updateKind string

const (
	commit     updateKind = "commit"
	everything updateKind = "everything"
)

// update without a kind only brings the stock.
type update struct {
	Stock

	kind    updateKind
	holders []id.ID
	reset   bool // discard what was there
}

// memory is the mirror of one process.
type memory struct {
	mu      sync.Mutex
	state   reading
	holders map[id.ID]bool
}

func (m *memory) read(_ context.Context, buyers []id.ID) (reading, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.state
	if m.holders == nil {
		r.base = never
	}
	r.holders = make([]bool, len(buyers))
	for i, buyer := range buyers {
		r.holders[i] = m.holders[buyer]
	}
	return r, nil
}

func (m *memory) apply(_ context.Context, u update) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if u.reset || m.holders == nil {
		m.state, m.holders = reading{base: never}, map[id.ID]bool{}
	}
	for _, buyer := range u.holders {
		m.holders[buyer] = true
	}
	s := &m.state
	switch {
	case u.kind == commit && u.Version > s.base:
		s.known++
	case u.kind == everything && u.Version >= s.base:
		s.base, s.known = u.Version, u.Version
	}
	if u.Version >= s.Version {
		s.Stock = u.Stock
	}
	return nil
}
