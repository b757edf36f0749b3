package db

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// prepared runs SQLite statements, compiling each text once. Queries are
// constants, so their number is bounded.
//
// Statements run without the caller's context. Interrupting one would roll back
// the writer's whole batch, and a read is over sooner than the goroutines that
// would watch its context can start.
type prepared struct {
	on         Querier
	statements sync.Map // query → *sql.Stmt
}

func (p *prepared) PrepareContext(_ context.Context, query string) (*sql.Stmt, error) {
	if stmt, ok := p.statements.Load(query); ok {
		return stmt.(*sql.Stmt), nil
	}
	stmt, err := p.on.PrepareContext(context.Background(), query)
	if err != nil {
		return nil, err
	}
	if first, lost := p.statements.LoadOrStore(query, stmt); lost {
		return first.(*sql.Stmt), stmt.Close()
	}
	return stmt, nil
}

// close comes before the connection's own: while a statement is left, SQLite
// keeps the connection open, and its commits in the WAL.
func (p *prepared) close() (err error) {
	for _, stmt := range p.statements.Range {
		err = errors.Join(err, stmt.(*sql.Stmt).Close())
	}
	return err
}

func (p *prepared) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	stmt, err := p.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.ExecContext(context.Background(), args...)
}

func (p *prepared) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	stmt, err := p.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.QueryContext(context.Background(), args...)
}

func (p *prepared) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	stmt, err := p.PrepareContext(ctx, query)
	if err != nil {
		// Only database/sql can put an error into a Row: let it fail the same way.
		return p.on.QueryRowContext(context.Background(), query, args...)
	}
	return stmt.QueryRowContext(context.Background(), args...)
}
