package db

import (
	"context"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
)

// Statements returns how many statements this process has sent to PostgreSQL,
// those that begin and end transactions included. It is not counted for SQLite.
func (db *DB) Statements() (n uint64, counted bool) {
	e, counted := db.engine.(*postgresEngine)
	if counted {
		n = e.statements.Load()
	}
	return n, counted
}

// OthersVersion returns a number that changes whenever another process has written.
// Only SQLite knows it, and only on the connection that makes this process's own writes.
func (db *DB) OthersVersion(ctx context.Context) (version int64, known bool, err error) {
	_, known = db.engine.(*sqliteEngine)
	if known {
		err = db.transact(ctx, nil, func(q Querier) error {
			return q.QueryRowContext(ctx, "PRAGMA data_version").Scan(&version)
		})
	}
	return version, known, err
}

// statementCounter is a pgx.QueryTracer.
type statementCounter struct{ atomic.Uint64 }

func (c *statementCounter) TraceQueryStart(
	ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData,
) context.Context {
	c.Add(1)
	return ctx
}

func (*statementCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
