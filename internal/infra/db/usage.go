package db

import (
	"context"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
)

// Statements returns how many statements this process has sent to PostgreSQL,
// those that begin and end transactions included. It is not kept for SQLite.
func (db *DB) Statements() (n uint64, kept bool) {
	e, kept := db.engine.(*postgresEngine)
	if kept {
		n = e.statements.Load()
	}
	return n, kept
}

// statementCounter is a pgx.QueryTracer.
type statementCounter struct{ atomic.Uint64 }

func (c *statementCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (*statementCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}
