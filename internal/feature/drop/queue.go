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

// orderRequest is one buyer's try for a unit, and its outcome.
type orderRequest struct {
	buyer id.ID
	note  string
	price *money.Money // that the buyer saw, or nil

	order store.Order
	fresh bool
	err   error
}

// submit waits for the outcome even if ctx ends, since the bid may be committed.
func (s *Service) submit(ctx context.Context, e *gateway, b *orderRequest) error {
	err := e.queue.Do(b, func(bids []*orderRequest, more func(int) []*orderRequest) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), batchTimeout)
		defer cancel()
		s.decide(ctx, e, bids, more)
	})
	if err != nil {
		refuse([]*orderRequest{b}, err)
	}
	return b.err
}

// decide settles bids in one transaction, with those that come while it waits for the drop's row.
// That wait can be as long as another node's whole transaction.
func (s *Service) decide(ctx context.Context, e *gateway, bids []*orderRequest, more func(int) []*orderRequest) {
	var hopeful []*orderRequest // the batch before may have taken the last unit
	answer, err := e.Ask(ctx, buyersOf(bids)...)
	for i, b := range bids {
		if err == nil && (answer.Open || answer.MayHold[i]) {
			hopeful = append(hopeful, b)
		} else {
			b.err = errSoldOut.Unless(err)
		}
	}
	if len(hopeful) == 0 {
		return
	}
	err = s.transact(ctx, e.drop, func(l *ledger) error {
		hopeful = append(hopeful, more(batch.MaxSize-len(hopeful))...)
		return l.allocate(ctx, hopeful)
	})
	if err != nil {
		refuse(hopeful, err)
	}
}

func buyersOf(bids []*orderRequest) []id.ID {
	return id.Map(bids, func(b *orderRequest) id.ID { return b.buyer })
}

func refuse(bids []*orderRequest, err error) {
	for _, b := range bids {
		b.fresh, b.err = false, err
	}
}

// allocate decides bids in their order of arrival.
func (l *ledger) allocate(ctx context.Context, bids []*orderRequest) error {
	records, err := historiesOf(ctx, l.q, l.drop.ID, buyersOf(bids)...)
	if err != nil {
		return err
	}
	price := money.Money{Amount: l.drop.Amount, Currency: l.drop.Currency}
	for _, b := range bids {
		b.fresh, b.err = false, nil
		switch r := records[b.buyer]; {
		case r.live != nil:
			b.order = *r.live
		case l.window() != nil:
			b.err = l.window()
		case l.stock.Open() <= 0:
			b.err = errSoldOut
		case b.price != nil && *b.price != price:
			b.err = errPrice.With("seen", *b.price).With("price", price)
		case r.lapses >= MaxLapses:
			b.err = errLapses
		default:
			b.order, err = l.place(ctx, b.buyer, b.note, Placed)
			if err != nil {
				return err
			}
			b.fresh, records[b.buyer] = true, buyerHistory{live: &b.order}
		}
	}
	return nil
}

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
