package drop

import (
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/drop/internal/store"
)

const (
	// MaxQueued buyers may wait for one drop. That is half of the requests that a
	// server works on, so a rush leaves room for everyone else.
	MaxQueued = 512
	// maxBatch orders share one transaction, and one hold of the drop's row.
	maxBatch     = 128
	batchTimeout = 30 * time.Second
)

// bid is one buyer's try for a unit, and its outcome.
type bid struct {
	buyer id.ID
	note  string

	order store.Order
	fresh bool
	err   error
	done  chan struct{}
}

// queue holds the bids that have passed a gate. It has a goroutine only while it has bids.
type queue struct {
	mu      sync.Mutex
	bids    []*bid
	serving bool
}

// submit waits for the outcome even if ctx ends, since the bid may be committed.
func (s *Service) submit(ctx context.Context, e *entrance, b *bid) error {
	q := &e.queue
	q.mu.Lock()
	if len(q.bids) >= MaxQueued {
		q.mu.Unlock()
		return fault.ErrBusy
	}
	b.done = make(chan struct{})
	if q.bids = append(q.bids, b); !q.serving {
		q.serving = true
		go s.serve(context.WithoutCancel(ctx), e)
	}
	q.mu.Unlock()
	<-b.done
	return b.err
}

func (q *queue) next() []*bid {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.serving = len(q.bids) > 0
	return q.take(maxBatch)
}

// more returns up to n bids to join the batch that is being served.
func (q *queue) more(n int) []*bid {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.take(n)
}

func (q *queue) take(n int) []*bid {
	taken := slices.Clone(q.bids[:min(len(q.bids), n)])
	q.bids = slices.Delete(q.bids, 0, len(taken))
	return taken
}

func (s *Service) serve(ctx context.Context, e *entrance) {
	for batch := e.queue.next(); len(batch) > 0; batch = e.queue.next() {
		ctx, cancel := context.WithTimeout(ctx, batchTimeout)
		batch = s.decide(ctx, e, batch)
		cancel()
		for _, b := range batch {
			close(b.done)
		}
	}
}

// decide returns the batch, with the bids that joined it while it waited for the drop's row.
// That wait can be as long as another node's whole transaction.
func (s *Service) decide(ctx context.Context, e *entrance, batch []*bid) (decided []*bid) {
	decided = batch
	defer func() { // no request's handler is above this goroutine to catch a panic
		if v := recover(); v != nil {
			refuse(decided, fmt.Errorf("panic in an order queue: %v\n%s", v, debug.Stack()))
		}
	}()
	var hopeful []*bid // the batch before may have taken the last unit
	answer, err := e.Ask(ctx, buyersOf(batch)...)
	for i, b := range batch {
		if err == nil && (answer.Open || answer.MayHold[i]) {
			hopeful = append(hopeful, b)
		} else {
			b.err = errSoldOut.Unless(err)
		}
	}
	if len(hopeful) == 0 {
		return decided
	}
	err = s.transact(ctx, e.drop, func(l *ledger) error {
		late := e.queue.more(maxBatch - len(hopeful))
		decided, hopeful = append(decided, late...), append(hopeful, late...)
		return l.award(ctx, hopeful)
	})
	if err != nil {
		refuse(hopeful, err)
	}
	return decided
}

func buyersOf(bids []*bid) []id.ID {
	buyers := make([]id.ID, len(bids))
	for i, b := range bids {
		buyers[i] = b.buyer
	}
	return buyers
}

func refuse(bids []*bid, err error) {
	for _, b := range bids {
		b.fresh, b.err = false, err
	}
}

// award decides bids in their order of arrival.
func (l *ledger) award(ctx context.Context, bids []*bid) error {
	records, err := recordsOf(ctx, l.q, l.drop.ID, buyersOf(bids)...)
	if err != nil {
		return err
	}
	for _, b := range bids {
		b.fresh, b.err = false, nil
		switch r := records[b.buyer]; {
		case r.live != nil:
			b.order = *r.live
		case l.window() != nil:
			b.err = l.window()
		case l.stock.Free <= 0:
			b.err = errSoldOut
		case r.lapses >= MaxLapses:
			b.err = errLapses
		default:
			if b.order, err = l.place(ctx, b.buyer, b.note, Placed); err != nil {
				return err
			}
			b.fresh, records[b.buyer] = true, record{live: &b.order}
		}
	}
	return nil
}
