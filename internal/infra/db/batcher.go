package db

import (
	"context"
	"slices"
	"sync"

	"plaza/internal/core/fault"
)

const (
	// maxRowWaiters writes may wait for one row; one more is refused as busy.
	maxRowWaiters = 512
	// maxRowBatch of them share a transaction, which bounds what other nodes wait for the row.
	maxRowBatch = 32
)

// rowBatcher queues PostgreSQL's writes by the row that they want. Left to themselves
// they would each hold the row through a commit, and fill the pool while they wait.
type rowBatcher struct {
	mu      sync.Mutex
	waiting map[any][]*call // a row is present while a goroutine serves it
}

// transactOn waits for the outcome even if ctx ends, since the call may be committed.
func (e *postgresEngine) transactOn(ctx context.Context, row any, fn func(Querier) error) error {
	if row == (priority{}) {
		return transactIn(ctx, e.spare, fn)
	}
	c := &call{ctx: ctx, fn: fn, done: make(chan struct{})}
	e.crowds.mu.Lock()
	waiting, served := e.crowds.waiting[row]
	if len(waiting) >= maxRowWaiters {
		e.crowds.mu.Unlock()
		return fault.ErrBusy
	}
	e.crowds.waiting[row] = append(waiting, c)
	e.crowds.mu.Unlock()
	if !served {
		go func() {
			for batch := e.crowds.next(row); len(batch) > 0; batch = e.crowds.next(row) {
				e.commitBatch(batch)
			}
		}()
	}
	<-c.done
	return c.err
}

func (cs *rowBatcher) next(row any) []*call {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	waiting := cs.waiting[row]
	if len(waiting) == 0 {
		delete(cs.waiting, row)
		return nil
	}
	batch := slices.Clone(waiting[:min(len(waiting), maxRowBatch)])
	cs.waiting[row] = slices.Delete(waiting, 0, len(batch))
	return batch
}

// commitBatch commits calls as one. If one fails, those before it, that one and those
// after it are run apart: savepoints would cost every call two more round trips.
func (e *postgresEngine) commitBatch(calls []*call) {
	calls = dropCancelled(calls)
	if len(calls) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), writeTimeout)
	defer cancel()
	failed := -1
	err := e.transact(ctx, func(q Querier) error {
		for i, c := range calls {
			if err := runRecovered(c.fn, q); err != nil {
				failed = i
				return err
			}
		}
		failed = -1
		return nil
	})
	if err != nil && failed >= 0 && len(calls) > 1 {
		e.commitBatch(calls[:failed])
		e.commitBatch(calls[failed : failed+1])
		e.commitBatch(calls[failed+1:])
		return
	}
	for _, c := range calls {
		c.err = err
		close(c.done)
	}
}

// dropCancelled returns the calls that are still wanted. The others would each spoil a
// batch and, while PostgreSQL hangs, wait out the timeouts of all the batches before them.
func dropCancelled(calls []*call) (wanted []*call) {
	for _, c := range calls {
		c.err = c.ctx.Err()
		if c.err == nil {
			wanted = append(wanted, c)
		} else {
			close(c.done)
		}
	}
	return wanted
}
