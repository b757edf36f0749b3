// Package db owns the SQL database: SQLite in the data folder, or PostgreSQL.
// Features read through a DB and write through DB.Write, with one set of
// queries for both engines.
package db

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync"
	"time"

	"plaza/internal/core/id"
)

// Querier runs statements. It is what the generated queries need, and both a
// DB, for reading, and a Tx provide it.
type Querier interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
	PrepareContext(ctx context.Context, query string) (*sql.Stmt, error)
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// engine is what differs between SQLite and PostgreSQL.
type engine interface {
	reader() Querier
	// transact runs fn in a transaction, perhaps more than once, and returns
	// nil only after the last run is durably committed.
	transact(ctx context.Context, fn func(Querier) error) error
	// transactOn is transact for a caller who wants a row that many others do.
	transactOn(ctx context.Context, row any, fn func(Querier) error) error
	skipLocked() string
	// close is called once, when no transaction is under way.
	close() error
}

// Options says which database to open.
type Options struct {
	URL    string // PostgreSQL's; empty for SQLite
	Folder string // where SQLite keeps its file
	Now    func() time.Time
	Log    *slog.Logger

	// StandbyURL names the standbys of the PostgreSQL at URL, if DB.Standby is to use any. They may be down.
	StandbyURL string
	// MayUpgrade, unless nil, is asked before an older SQLite database is migrated.
	MayUpgrade func() error
	// KeepSchema refuses an older database with ErrOlder, instead of migrating it.
	KeepSchema bool
	// NoSync has SQLite commit without waiting for the disk. It is for tests, which no power cut interrupts.
	NoSync bool
	// Copying is for the holder of a CopyTarget, who alone may open its database.
	Copying bool
}

// DB is an open, migrated database. Its own Querier only reads.
type DB struct {
	Querier

	engine engine
	now    func() time.Time
	node   *node

	standbys *standbyReader // nil without any

	writing sync.RWMutex // writes share it; Close takes it to see them finish
	closed  bool
}

var errClosed = errors.New("the database is closed")

// Open connects, migrates and leases a node number for ids. It refuses a
// database from a newer version without changing it.
func Open(ctx context.Context, opts Options) (*DB, error) {
	var (
		eng engine
		err error
	)
	if opts.URL == "" {
		eng, err = openSQLite(ctx, opts)
	} else {
		eng, err = openPostgres(ctx, opts)
	}
	if err != nil {
		return nil, err
	}
	node, err := leaseNode(ctx, eng, opts.Now, opts.Log)
	if err != nil {
		return nil, errors.Join(err, eng.close())
	}
	db := &DB{Querier: eng.reader(), engine: eng, now: opts.Now, node: node}
	if e, is := eng.(*postgresEngine); is && opts.StandbyURL != "" {
		db.standbys, err = newStandbyReader(e, opts.StandbyURL, opts.Log)
		if err != nil {
			return nil, errors.Join(err, db.Close())
		}
		db.standbys.watch(context.WithoutCancel(ctx))
	}
	return db, nil
}

// Close finishes the writes under way and disconnects.
func (db *DB) Close() error {
	db.writing.Lock()
	defer db.writing.Unlock()
	if db.closed {
		return nil
	}
	db.closed = true
	var err error
	if db.standbys != nil {
		err = db.standbys.close()
	}
	// Only now is the last id known, from which the node number is free again.
	return errors.Join(err, db.node.release(), db.engine.close())
}

// Ping reports whether the database answers.
func (db *DB) Ping(ctx context.Context) error {
	if e, local := db.engine.(*sqliteEngine); local {
		err := e.files.check()
		if err != nil {
			return err
		}
	}
	var one int
	return db.QueryRowContext(ctx, "SELECT 1").Scan(&one)
}

// Now reads the clock that transactions use.
func (db *DB) Now() time.Time { return db.now() }

// SkipLocked returns the clause that lets concurrent workers select different
// rows. SQLite has one writer and needs none.
func (db *DB) SkipLocked() string { return db.engine.skipLocked() }

// Write runs fn in a transaction, and returns nil once that is committed and
// synced to disk. If fn fails, none of it is kept.
//
// fn holds up other writers, so it does no network call, hashing or rendering,
// and reads only through tx. It may run again after a deadlock, so it must set
// its results afresh each time.
func (db *DB) Write(ctx context.Context, fn func(tx *Tx) error) error {
	return db.WriteOn(ctx, nil, fn)
}

// WritePriority is Write for a heartbeat, which must not queue behind members' writes on a
// busy PostgreSQL: the node would be taken for dead just when the caches are needed most.
func (db *DB) WritePriority(ctx context.Context, fn func(tx *Tx) error) error {
	return db.WriteOn(ctx, priority{}, fn)
}

type priority struct{}

// WriteOn is Write for a row that many callers may want at once, such as a viral post's.
// The calls that name the same row share a commit, and so lock it only once.
func (db *DB) WriteOn(ctx context.Context, row any, fn func(tx *Tx) error) error {
	var tx Tx
	err := db.transact(ctx, row, func(q Querier) error {
		tx = Tx{Querier: q, now: db.now().UnixMilli(), ids: db.node.ids}
		return fn(&tx)
	})
	for _, f := range tx.afterEnd {
		f()
	}
	if err != nil {
		return err
	}
	for _, f := range tx.afterCommit {
		f()
	}
	return nil
}

func (db *DB) transact(ctx context.Context, row any, fn func(Querier) error) error {
	db.writing.RLock()
	defer db.writing.RUnlock()
	if db.closed {
		return errClosed
	}
	if row == nil {
		return db.engine.transact(ctx, fn)
	}
	return db.engine.transactOn(ctx, row, fn)
}

// Tx is one write in progress.
type Tx struct {
	Querier

	now         int64
	ids         *id.Generator
	afterEnd    []func()
	afterCommit []func()
	once        map[any]any
}

// Now returns the transaction's one reading of the clock, in Unix milliseconds.
func (tx *Tx) Now() int64 { return tx.now }

// NewID returns an id for a new row.
func (tx *Tx) NewID() id.ID { return tx.ids.Next() }

// AfterCommit runs f after the commit and before Write returns, so that a
// cache is invalidated before the write is acknowledged.
func (tx *Tx) AfterCommit(f func()) { tx.afterCommit = append(tx.afterCommit, f) }

// AfterEnd runs f whatever the outcome, ahead of what AfterCommit was given.
func (tx *Tx) AfterEnd(f func()) { tx.afterEnd = append(tx.afterEnd, f) }

// Once returns what create returned when this transaction was first asked about key.
func (tx *Tx) Once(key any, create func() any) any {
	value, asked := tx.once[key]
	if !asked {
		value = create()
		if tx.once == nil {
			tx.once = map[any]any{}
		}
		tx.once[key] = value
	}
	return value
}

// First reports whether this transaction is asked about key for the first time.
func (tx *Tx) First(key any) (first bool) {
	tx.Once(key, func() any { first = true; return nil })
	return first
}
