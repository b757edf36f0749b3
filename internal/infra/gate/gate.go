// Package gate filters buyers ahead of a drop's stock. It knows whether anything is left and
// who may have an order, so that those who cannot win never reach the database.
//
// A gate is only a hint, and SQL decides every sale. It reserves nothing, so losing
// it leaves no unit reserved; one that is lost or wrong is filled again within a second.
package gate

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/infra/redis"
)

// checkPeriod is how long a mirror answers before it is compared with SQL.
const checkPeriod = time.Second

// Stock is what is free at one version. Each commit that changes the stock or an
// order adds one to the version.
type Stock struct{ Version, Free int64 }

// Source reads from SQL.
type Source interface {
	Stock(ctx context.Context, drop id.ID) (Stock, error)
	// Holders lists the buyers who have a live order.
	Holders(ctx context.Context, drop id.ID) ([]id.ID, error)
}

// Answer is what a gate knows at one moment.
type Answer struct {
	Open bool // a unit may be free
	// MayHold is false for each buyer who surely has no live order.
	MayHold []bool
}

// Factory makes gates: in Redis, unless that is nil, and in memory for when Redis is unavailable.
type Factory struct {
	Redis *redis.Client
	Now   func() time.Time
}

// Gate is one drop's gate.
type Gate struct {
	drop    id.ID
	source  Source
	now     func() time.Time
	mirrors []*watched // the preferred one first
}

// New returns the gate of a drop.
func (m Factory) New(drop id.ID, source Source) *Gate {
	g := &Gate{drop: drop, source: source, now: m.Now}
	if m.Redis != nil {
		g.mirrors = append(g.mirrors, &watched{mirror: newShared(m.Redis, drop)})
	}
	g.mirrors = append(g.mirrors, &watched{mirror: new(memory)})
	return g
}

// watched is a mirror with the record of this node's checks on it.
type watched struct {
	mirror

	checks  atomic.Int64
	checked atomic.Int64 // Unix milliseconds
	mu      sync.Mutex
	seen    int64 // SQL's version at the last check
}

// Ask reports in one step whether a unit is free, and which buyers may have an order.
func (g *Gate) Ask(ctx context.Context, buyers ...id.ID) (answer Answer, err error) {
	for _, w := range g.mirrors {
		answer, err = g.ask(ctx, w, buyers)
		if !errors.Is(err, errMirror) {
			break
		}
	}
	return answer, err
}

func (g *Gate) ask(ctx context.Context, w *watched, buyers []id.ID) (Answer, error) {
	checks := w.checks.Load()
	r, err := w.read(ctx, buyers)
	if err != nil {
		return Answer{}, err
	}
	if r.unsure() || g.now().Sub(time.UnixMilli(w.checked.Load())).Abs() > checkPeriod {
		if err := g.check(ctx, w, checks, r); err != nil {
			return Answer{}, err
		}
		r, err = w.read(ctx, buyers)
		if err != nil {
			return Answer{}, err
		}
	}
	if r.unsure() {
		for i := range r.holders {
			r.holders[i] = true
		}
	}
	return Answer{Open: r.Free > 0 || r.base == never, MayHold: r.holders}, nil
}

// check compares what was read with SQL, unless someone else has done so since.
// It reads the holders only if the mirror has missed a commit.
func (g *Gate) check(ctx context.Context, w *watched, checks int64, r reading) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.checks.Load() != checks {
		return nil
	}
	stock, err := g.source.Stock(ctx, g.drop)
	if err != nil {
		return err
	}
	u := update{Stock: stock}
	// While units are left, the last commits may just be on their way.
	behind := r.known < stock.Version && (stock.Free <= 0 || r.known < w.seen)
	ahead := max(r.Version, r.known) > stock.Version // it is damaged, or the database was restored
	if r.base == never || behind || ahead {
		u.holders, err = g.source.Holders(ctx, g.drop)
		if err != nil {
			return err
		}
		u.kind, u.reset = everything, ahead
	}
	if err := w.apply(ctx, u); err != nil {
		return err
	}
	w.seen = stock.Version
	w.checked.Store(g.now().UnixMilli())
	w.checks.Add(1)
	return nil
}

// Update records one commit: the stock that it left, and who gained an order.
func (g *Gate) Update(ctx context.Context, stock Stock, holders []id.ID) {
	for _, w := range g.mirrors {
		_ = w.apply(ctx, update{kind: commit, Stock: stock, holders: holders}) // a check finds the gap
	}
}
