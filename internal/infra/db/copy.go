package db

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"
)

// Copy replaces all of the site's rows with those of the source, in one transaction.
func (a *CopyTarget) Copy(ctx context.Context, from *CopySource, progress func(rows int)) error {
	return pgx.BeginFunc(ctx, a.conn, func(tx pgx.Tx) error {
		// SQLite has no link_keys, which a trigger fills as the links arrive.
		if _, err := tx.Exec(ctx, "TRUNCATE link_keys, "+quoted(from.tables...)); err != nil {
			return fmt.Errorf("empty the tables: %w", err)
		}
		for _, table := range from.tables {
			if err := copyTable(ctx, from, tx, table, progress); err != nil {
				return fmt.Errorf("copy the table %s: %w", table, err)
			}
		}
		for _, table := range quarteredTables {
			if _, err := tx.Exec(ctx, "SELECT add_quarters($1)", table); err != nil {
				return fmt.Errorf("add quarters to %s: %w", table, err)
			}
		}
		_, err := tx.Exec(ctx, "ANALYZE "+quoted(from.tables...)) // or the first queries are planned for empty tables
		return err
	})
}

func copyTable(ctx context.Context, from *CopySource, to pgx.Tx, table string, progress func(rows int)) error {
	columns, err := from.columns(ctx, table)
	if err != nil {
		return err
	}
	rows, err := readTable(ctx, from.conn, table, columns)
	if err != nil {
		return err
	}
	defer rows.Close()
	_, err = to.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		row, err := rows.next()
		if row == nil {
			return nil, err
		}
		for i, value := range row {
			if text, is := value.(string); is && (!utf8.ValidString(text) || strings.ContainsRune(text, 0)) {
				return nil, fmt.Errorf("where %s is %v, %s has a NUL or invalid UTF-8, which PostgreSQL cannot store",
					columns[0], row[0], columns[i])
			}
		}
		progress(1)
		return row, nil
	}))
	return err
}

// Verify reads both databases again, and compares every value of every row.
func (a *CopyTarget) Verify(ctx context.Context, from *CopySource, progress func(rows int)) error {
	for _, table := range from.tables {
		columns, err := from.columns(ctx, table)
		if err != nil {
			return err
		}
		want, err := digestOf(ctx, from.conn, table, columns, func(int) {})
		if err != nil {
			return err
		}
		got, err := digestOf(ctx, a.engine.readers, table, columns, progress)
		if err != nil {
			return fmt.Errorf("read the copy of the table %s: %w", table, err)
		}
		if got != want {
			return fmt.Errorf("the table %s differs from its copy (%d rows, and %d in the copy)", table,
				want.rows, got.rows)
		}
	}
	return nil
}

// digest is the sum of rows' hashes, so that the engines need not sort alike.
type digest struct {
	rows int
	sum  [sha256.Size / 8]uint64
}

func digestOf(
	ctx context.Context, q Querier, table string, columns []string, progress func(rows int),
) (d digest, err error) {
	rows, err := readTable(ctx, q, table, columns)
	if err != nil {
		return d, err
	}
	defer rows.Close()
	for encoded := []byte{}; ; encoded = encoded[:0] {
		row, err := rows.next()
		if row == nil {
			return d, err
		}
		for _, value := range row {
			start := len(encoded)
			if bytes, is := value.([]byte); is {
				encoded = fmt.Appendf(encoded, "bytes %s", bytes)
			} else {
				encoded = fmt.Appendf(encoded, "%T %[1]v", value)
			}
			encoded = fmt.Appendf(encoded, " %d;", len(encoded)-start)
		}
		hash := sha256.Sum256(encoded)
		for i := range d.sum {
			d.sum[i] += binary.BigEndian.Uint64(hash[8*i:])
		}
		d.rows++
		progress(1)
	}
}
