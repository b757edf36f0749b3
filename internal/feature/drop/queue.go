package drop

import (
	"context"
	"fmt"
	"time"

	"plaza/internal/core/id"
	"plaza/internal/core/money"
	"plaza/internal/core/postal"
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

// orderRequest is one buyer's request for units, and its outcome.
type orderRequest struct {
	wish

	price, total *money.Money // that the buyer saw, or nil

	order store.Order
	fresh bool
	err   error
}

// orderQueue has the buyers of one drop whom its variants' gates have let through.
type orderQueue = batch.Queue[*orderRequest]

func newQueue(context.Context, id.ID) (*orderQueue, error) { return new(orderQueue), nil }

// submit waits for the outcome even if ctx ends, since the order may be committed.
func (s *Service) submit(ctx context.Context, drop id.ID, req *orderRequest) error {
	queue, err := s.queues.Get(ctx, drop)
	if err != nil {
		return err
	}
	err = queue.Do(req, func(requests []*orderRequest, more func(int) []*orderRequest) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), batchTimeout)
		defer cancel()
		s.decide(ctx, drop, requests, more)
	})
	if err != nil {
		refuse([]*orderRequest{req}, err)
	}
	return req.err
}

// decide settles requests in one transaction, with those that come while it waits for the drop's row.
// That wait can be as long as another node's whole transaction.
func (s *Service) decide(ctx context.Context, drop id.ID, requests []*orderRequest, more func(int) []*orderRequest) {
	eligible := s.stillOpen(ctx, requests)
	if len(eligible) == 0 {
		return
	}
	err := s.transact(ctx, drop, func(l *locked) error {
		eligible = append(eligible, more(batch.MaxSize-len(eligible))...)
		l.rush = true
		return l.allocate(ctx, eligible)
	})
	if err != nil {
		refuse(eligible, err)
	}
}

// stillOpen asks the gates again, since the batch before may have taken the last unit. It refuses those who cannot win,
// and returns the others in their order.
func (s *Service) stillOpen(ctx context.Context, requests []*orderRequest) (eligible []*orderRequest) {
	byVariant := map[id.ID][]*orderRequest{}
	for _, req := range requests {
		byVariant[req.variant] = append(byVariant[req.variant], req)
	}
	for variant, some := range byVariant {
		answer, err := s.askGate(ctx, variant, buyersOf(some)...)
		for i, req := range some {
			if err != nil || !answer.Open && !answer.MayHold[i] {
				req.err = ErrSoldOut.Unless(err)
			}
		}
	}
	for _, req := range requests {
		if req.err == nil {
			eligible = append(eligible, req)
		}
	}
	return eligible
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
	rates, err := postageOf(l.drop)
	if err != nil {
		return err
	}
	for _, req := range requests {
		req.fresh, req.err = false, nil
		r := records[req.buyer]
		if order, found := r.repeatedBy(req.wish, l.drop.MaxPerBuyer); found {
			req.order = order
			continue
		}
		postage, refusal := l.quote(req, r, rates)
		if refusal != nil {
			req.err = refusal
			continue
		}
		req.order, err = l.place(ctx, req.wish, postage, Placed)
		if err != nil {
			return err
		}
		r.live = append(r.live, req.order)
		req.fresh, records[req.buyer] = true, r
		if err := l.leaveLinesIfFull(ctx, req.buyer, l.drop.MaxPerBuyer-r.units()); err != nil {
			return err
		}
	}
	return nil
}

// quote returns the postage of a request, or says why the drop as it is locked refuses it.
func (l *locked) quote(req *orderRequest, r buyerHistory, rates postal.Rates) (postage int64, refusal error) {
	v, unknown := l.variant(req.variant)
	switch {
	case l.drop.Draw != "":
		return 0, errDrawOnly
	case l.window() != nil:
		return 0, l.window()
	case unknown != nil:
		return 0, unknown
	case v.stock.Open() <= 0:
		return 0, ErrSoldOut
	case r.units()+req.quantity > l.drop.MaxPerBuyer:
		return 0, errLimit.With("max", l.drop.MaxPerBuyer).With("ordered", r.units())
	case v.stock.Open() < req.quantity:
		return 0, errFewLeft.With("left", v.stock.Open())
	case req.price != nil && *req.price != l.price():
		return 0, errPrice.With("seen", *req.price).With("price", l.price())
	case r.lapses >= MaxLapses:
		return 0, errLapses
	}
	postage, refusal = postageTo(l.drop.Shipping, rates, req.address)
	if sum := Total(l.price(), req.quantity, postage); refusal == nil && req.total != nil && *req.total != sum {
		return 0, errTotal.With("seen", *req.total).With("total", sum)
	}
	return postage, refusal
}

// newGate makes a variant's gate, which turns buyers away once it is sold out.
func (s *Service) newGate(_ context.Context, variant id.ID) (*gate.Gate, error) {
	return s.opts.Gates.New(variant, stockSource{store.New(s.db)}), nil
}

func (s *Service) askGate(ctx context.Context, variant id.ID, buyers ...id.ID) (gate.Answer, error) {
	g, err := s.gates.Get(ctx, variant)
	if err != nil {
		return gate.Answer{}, err
	}
	return g.Ask(ctx, buyers...)
}

// stockSource is what a gate compares itself with.
type stockSource struct{ *store.Queries }

func (t stockSource) Stock(ctx context.Context, variant id.ID) (gate.Stock, error) {
	row, err := t.OpenStock(ctx, variant)
	if err != nil {
		return gate.Stock{}, db.OrAbsent(fmt.Errorf("read a variant's stock: %w", err), errVariant)
	}
	return gate.Stock(row), nil
}

// updateGate passes on what a transaction has committed.
func (s *Service) updateGate(ctx context.Context, v *variant) {
	g, err := s.gates.Get(ctx, v.ID)
	if err != nil {
		return // it corrects itself within a second
	}
	g.Update(ctx, gate.Stock{Version: v.Version + 1, Free: v.stock.Open()}, v.holders)
}
