package drop

import (
	"context"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/batch"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/gate"
)

// gateway is the way to one drop: its gate, and the queue of those who have passed it.
type gateway struct {
	*gate.Gate

	drop  id.ID
	queue batch.Queue[*orderRequest]
}

func (s *Service) newGateway(_ context.Context, drop id.ID) (*gateway, error) {
	return &gateway{Gate: s.opts.Gates.New(drop, stockSource{store.New(s.db)}), drop: drop}, nil
}

// stockSource is what a gate compares itself with.
type stockSource struct{ *store.Queries }

func (t stockSource) Stock(ctx context.Context, drop id.ID) (gate.Stock, error) {
	stocks, err := t.Stocks(ctx, db.IDs{drop})
	if len(stocks) == 0 {
		return gate.Stock{}, fault.ErrNotFound.Unless(err)
	}
	return gate.Stock{Version: stocks[0].StockVersion, Free: stocks[0].Free - stocks[0].Promised}, nil
}

// updateGate passes on what a ledger has committed.
func (l *ledger) updateGate(ctx context.Context) {
	e, err := l.service.gateways.Get(ctx, l.drop.ID)
	if err != nil {
		return // it corrects itself within a second
	}
	var holders []id.ID
	for _, o := range l.changed {
		if isLive(o.State) {
			holders = append(holders, o.BuyerID)
		}
	}
	e.Update(ctx, gate.Stock{Version: l.drop.StockVersion + 1, Free: l.stock.Open()}, holders)
}
