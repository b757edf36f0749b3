package drop

import (
	"context"
	"sync"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
)

// gateTrust is how long a gate answers before it compares itself with SQL.
const gateTrust = time.Second

// gate stands before one drop. It knows whether anything is left and who has an
// order, so that those who cannot win never reach the database. It is only a hint:
// if it is lost or wrong, it is filled again, and the ledger decides meanwhile.
type gate struct {
	drop  id.ID
	queue queue

	mu      sync.Mutex
	checked time.Time // zero if it has missed a change
	version int64     // of the stock that it mirrors; 0 while it is empty
	free    int64
	holders map[id.ID]struct{}
}

func newGate(_ context.Context, drop id.ID) (*gate, error) { return &gate{drop: drop}, nil }

// ask reports in one step whether a buyer has a live order, and whether a unit is free.
func (g *gate) ask(ctx context.Context, database *db.DB, buyer id.ID) (holder, open bool, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if now := database.Now(); now.Sub(g.checked).Abs() > gateTrust {
		if err := g.correct(ctx, store.New(database)); err != nil {
			return false, false, err
		}
		g.checked = now
	}
	_, holder = g.holders[buyer]
	return holder, g.free > 0, nil
}

// correct reads the holders only if the stock has changed behind the gate's back.
func (g *gate) correct(ctx context.Context, q *store.Queries) error {
	stocks, err := q.Stocks(ctx, db.IDs{g.drop})
	if len(stocks) == 0 {
		return fault.ErrNotFound.Unless(err)
	}
	if g.free = stocks[0].Free; g.version == stocks[0].StockVersion {
		return nil
	}
	holders, err := q.Holders(ctx, g.drop)
	if err != nil {
		return err
	}
	g.version, g.holders = stocks[0].StockVersion, make(map[id.ID]struct{}, len(holders))
	for _, buyer := range holders {
		g.holders[buyer] = struct{}{}
	}
	return nil
}

// learn applies one commit of this process.
func (g *gate) learn(version, free int64, changed []store.Order) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case version <= g.version:
		return
	case version > g.version+1 || g.holders == nil:
		g.checked = time.Time{}
		return
	}
	g.version, g.free = version, free
	for _, o := range changed {
		switch {
		case isLive(o.State):
			g.holders[o.BuyerID] = struct{}{}
		case o.Owed || o.State == Refunded: // its buyer may have a newer order
			g.version, g.checked = 0, time.Time{}
		default:
			delete(g.holders, o.BuyerID)
		}
	}
}
