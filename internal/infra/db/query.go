package db

import (
	"context"
	"database/sql"
)

// Select runs a query that is not generated, and returns its rows. fields says where in a row each column goes.
func Select[T any](ctx context.Context, q Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var all []T
	var row T
	for into := fields(&row); rows.Next(); {
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// Column is Select for a query with one column.
func Column[T any](ctx context.Context, q Querier, query string, args ...any) ([]T, error) {
	return Select(ctx, q, func(value *T) []any { return []any{value} }, query, args...)
}

// Changed takes the results of ExecContext, and reports whether the statement changed a row.
func Changed(result sql.Result, err error) (bool, error) {
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows > 0, err
}

// WriteUntilDone repeats a write until it changes no row. Each one should
// change a bounded number, so that a large clean-up holds up no other writer.
func (db *DB) WriteUntilDone(ctx context.Context, some func(tx *Tx) (changed int64, err error)) error {
	for {
		var changed int64
		err := db.Write(ctx, func(tx *Tx) (err error) {
			changed, err = some(tx)
			return err
		})
		if changed == 0 || err != nil {
			return err
		}
	}
}
