package drop

import (
	"context"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/feature/drop/internal/batch"
	"plaza/internal/feature/drop/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/gate"
)

const (
	// MaxQueued buyers may wait for one drop. That is half of the requests that a
	// server works on, so a rush leaves room for everyone else.
	MaxQueued    = batch.MaxWaiting
	batchTimeout = 30 * time.Second
)

// orderRequest is one buyer's request for a unit, and its outcome.
type orderRequest struct {
	buyer id.ID
	note  string
	price *money.Money // that the buyer saw, or nil

	order store.Order
	fresh bool
	err   error
}

// submit waits for the outcome even if ctx ends, since the order may be committed.
func (s *Service) submit(ctx context.Context, gw *gateway, req *orderRequest) error {
	err := gw.queue.Do(req, func(requests []*orderRequest, more func(int) []*orderRequest) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), batchTimeout)
		defer cancel()
		s.decide(ctx, gw, requests, more)
	})
	if err != nil {
		refuse([]*orderRequest{req}, err)
	}
	return req.err
}

// decide settles requests in one transaction, with those that come while it waits for the drop's row.
// That wait can be as long as another node's whole transaction.
func (s *Service) decide(ctx context.Context, gw *gateway, requests []*orderRequest, more func(int) []*orderRequest) {
	var eligible []*orderRequest // the batch before may have taken the last unit
	answer, err := gw.Ask(ctx, buyersOf(requests)...)
	for i, req := range requests {
		if err == nil && (answer.Open || answer.MayHold[i]) {
			eligible = append(eligible, req)
		} else {
			req.err = errSoldOut.Unless(err)
		}
	}
	if len(eligible) == 0 {
		return
	}
	err = s.transact(ctx, gw.drop, func(l *locked) error {
		eligible = append(eligible, more(batch.MaxSize-len(eligible))...)
		return l.allocate(ctx, eligible)
	})
	if err != nil {
		refuse(eligible, err)
	}
}

func buyersOf(requests []*orderRequest) []id.ID {
	return id.Map(requests, func(req *orderRequest) id.ID { return req.buyer })
}

func refuse(requests []*orderRequest, err error) {
	for _, req := range requests {
		req.fresh, req.err = false, err
	}
}

// allocate decides requests in their order of arrival.
func (l *locked) allocate(ctx context.Context, requests []*orderRequest) error {
	records, err := historiesOf(ctx, l.q, l.drop.ID, buyersOf(requests)...)
	if err != nil {
		return err
	}
	price := money.Money{Amount: l.drop.Amount, Currency: l.drop.Currency}
	for _, req := range requests {
		req.fresh, req.err = false, nil
		switch r := records[req.buyer]; {
		case r.live != nil:
			req.order = *r.live
		case l.window() != nil:
			req.err = l.window()
		case l.stock.Open() <= 0:
			req.err = errSoldOut
		case req.price != nil && *req.price != price:
			req.err = errPrice.With("seen", *req.price).With("price", price)
		case r.lapses >= MaxLapses:
			req.err = errLapses
		default:
			req.order, err = l.place(ctx, req.buyer, req.note, Placed)
			if err != nil {
				return err
			}
			req.fresh, records[req.buyer] = true, buyerHistory{live: &req.order}
		}
	}
	return nil
}

// gateway is one drop's gate, which turns buyers away once it is sold out, and the queue of the other buyers.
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

// updateGate passes on what a transaction has committed.
func (l *locked) updateGate(ctx context.Context) {
	gw, err := l.service.gateways.Get(ctx, l.drop.ID)
	if err != nil {
		return // it corrects itself within a second
	}
	var holders []id.ID
	for _, o := range l.changed {
		if isLive(o.State) {
			holders = append(holders, o.BuyerID)
		}
	}
	gw.Update(ctx, gate.Stock{Version: l.drop.StockVersion + 1, Free: l.stock.Open()}, holders)
}
