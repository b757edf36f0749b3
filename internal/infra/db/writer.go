package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"plaza/internal/core/fault"
)

const (
	// maxQueued writes may wait; one more is refused as busy.
	maxQueued = 4096
	// maxBatchTime is how long a batch takes in further calls, and so what its
	// first call can be made to wait for the others.
	maxBatchTime = 10 * time.Millisecond
	// A period with fewer commits than these is quiet. There are always a few, from schedules and heartbeats.
	quietPeriod  = 3 * time.Second
	quietCommits = 30
)

// writer is SQLite's only writing connection. It takes whatever calls are
// queued, runs each in a savepoint of its own, and pays for one fsync.
type writer struct {
	pool    *sql.DB
	conn    *sql.Conn
	querier *prepared
	files   *openFiles
	queue   chan *call
	stopped chan struct{}
}

type call struct {
	ctx  context.Context
	fn   func(Querier) error
	err  error
	done chan struct{}
}

func startWriter(ctx context.Context, path, dsn string) (*writer, error) {
	pool, err := sql.Open("sqlite", dsn)
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	w := &writer{
		pool:    pool,
		conn:    conn,
		querier: &prepared{on: conn},
		stopped: make(chan struct{}),
		queue:   make(chan *call, maxQueued),
	}
	_, err = conn.ExecContext(ctx, "SELECT count(*) FROM migrations") // opens the WAL
	if err != nil {
		return nil, errors.Join(fmt.Errorf("open the WAL: %w", err), conn.Close(), pool.Close())
	}
	w.files, err = statFiles(path)
	if err != nil {
		return nil, errors.Join(err, conn.Close(), pool.Close())
	}
	go w.run()
	return w, nil
}

// transact waits for the outcome even if ctx ends meanwhile: a call that has
// started will commit, and its caller must still invalidate the caches.
func (w *writer) transact(ctx context.Context, fn func(Querier) error) error {
	c := &call{ctx: ctx, fn: fn, done: make(chan struct{})}
	select {
	case w.queue <- c:
	default:
		return fault.ErrBusy
	}
	<-c.done
	return c.err
}

func (w *writer) close() error {
	close(w.queue)
	<-w.stopped
	return errors.Join(w.querier.close(), w.conn.Close(), w.pool.Close())
}

func (w *writer) run() {
	defer close(w.stopped)
	ticker := time.NewTicker(quietPeriod)
	defer ticker.Stop()
	for commits := 0; ; {
		select {
		case first, open := <-w.queue:
			if !open {
				return
			}
			w.runBatch(first)
			commits++
		case <-ticker.C:
			if commits < quietCommits {
				w.checkpoint()
			}
			commits = 0
		}
	}
}

func (w *writer) runBatch(first *call) {
	batch, err := w.commit(first)
	for _, c := range batch {
		if err != nil {
			// Even a call's own fault may depend on another call's write, which is now lost.
			c.err = fmt.Errorf("commit: %w", errors.Join(err, withoutFault(c.err)))
		}
		close(c.done)
	}
}

// checkpoint folds the WAL into the main file, so that a copy of that file alone is the whole site.
func (w *writer) checkpoint() {
	if w.checkFiles() == nil {
		_ = w.exec("PRAGMA wal_checkpoint(PASSIVE)") // the WAL keeps it all, and writes report a full or failing disk
	}
}

func withoutFault(err error) error {
	if _, ok := errors.AsType[*fault.Error](err); ok {
		return nil
	}
	return err
}

// commit runs first and the calls queued behind it as one transaction. An
// error means that none of them was kept.
func (w *writer) commit(first *call) (batch []*call, err error) {
	batch = []*call{first}
	if err := w.checkFiles(); err != nil {
		return batch, err
	}
	if err := w.exec("BEGIN IMMEDIATE"); err != nil {
		return batch, err
	}
	started := time.Now()
	for c := first; ; batch = append(batch, c) {
		if err := w.runCall(c); err != nil {
			return batch, w.rollBack(err)
		}
		if time.Since(started) >= maxBatchTime || len(w.queue) == 0 {
			break
		}
		c = <-w.queue // only this goroutine receives
	}
	if err := w.exec("COMMIT"); err != nil {
		return batch, w.rollBack(err)
	}
	return batch, w.checkFiles()
}

func (w *writer) rollBack(cause error) error {
	err := w.exec("ROLLBACK")
	if IsFull(cause) {
		return cause // SQLite has rolled back already, so doing it again fails
	}
	return errors.Join(cause, err)
}

// runCall keeps the call's own failure in c.err, and returns only an error that fails
// the whole batch.
func (w *writer) runCall(c *call) error {
	c.err = c.ctx.Err()
	if c.err != nil {
		return nil //nolint:nilerr // the caller has left; the batch is fine
	}
	if err := w.exec("SAVEPOINT call"); err != nil {
		return err
	}
	c.err = runRecovered(c.fn, w.querier)
	if c.err != nil {
		if err := w.exec("ROLLBACK TO call"); err != nil {
			// the call's failure has ended the transaction, and is everyone's cause
			return errors.Join(withoutFault(c.err), err)
		}
	}
	return w.exec("RELEASE call")
}

func (w *writer) exec(statement string) error {
	_, err := w.querier.ExecContext(context.Background(), statement)
	return err
}

// runRecovered keeps a panic to the one write that caused it.
func runRecovered(fn func(Querier) error, q Querier) (err error) {
	defer func() {
		if v := recover(); v != nil {
			err = fmt.Errorf("panic in a write: %v\n%s", v, debug.Stack())
		}
	}()
	return fn(q)
}
