package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// skippedTables are the tables that describe a database's own processes and schema, and
// not the site. The nodes' leases are copied: they have ended, but they keep a machine
// whose clock is behind from making an id again.
var skippedTables = []string{"migrations", "cache_era", "cache_users"}

// CopySource is a SQLite database that nothing writes to, read in order to be moved.
type CopySource struct {
	Rows int // in all tables

	conn   *sql.DB
	tables []string // each after those that it refers to
}

// OpenCopySource reads the schema of a folder's database, which Open must have migrated.
func OpenCopySource(ctx context.Context, folder string) (*CopySource, error) {
	conn, err := openFolder(folder, "query_only(ON)")
	if err != nil {
		return nil, err
	}
	d := &CopySource{conn: conn}
	names, err := Column[string](ctx, conn, `SELECT name FROM pragma_table_list
		WHERE schema = 'main' AND type = 'table' AND name NOT GLOB 'sqlite_*' ORDER BY name`)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("list the tables: %w", err), d.Close())
	}
	for _, name := range names {
		if slices.Contains(skippedTables, name) {
			continue
		}
		if err := d.add(ctx, name, nil); err != nil {
			return nil, errors.Join(err, d.Close())
		}
	}
	return d, nil
}

// Close closes the database.
func (d *CopySource) Close() error { return d.conn.Close() }

// add lists a table, after its parents. The children are waiting for it.
func (d *CopySource) add(ctx context.Context, table string, children []string) error {
	if slices.Contains(d.tables, table) {
		return nil
	} else if slices.Contains(children, table) {
		return fmt.Errorf("the tables %v refer to each other, so none can be copied first", children)
	}
	parents, err := Column[string](ctx, d.conn,
		`SELECT "table" FROM pragma_foreign_key_list($1) WHERE "table" <> $1`, table)
	if err != nil {
		return err
	}
	for _, parent := range parents {
		if err := d.add(ctx, parent, append(children, table)); err != nil {
			return err
		}
	}
	var rows int
	err = d.conn.QueryRowContext(ctx, "SELECT count(*) FROM "+quoted(table)).Scan(&rows)
	if err != nil {
		return fmt.Errorf("count the rows of %s: %w", table, err)
	}
	d.tables = append(d.tables, table)
	d.Rows += rows
	return nil
}

func (d *CopySource) columns(ctx context.Context, table string) ([]string, error) {
	return Column[string](ctx, d.conn, "SELECT name FROM pragma_table_info($1)", table)
}

// tableReader reads a whole table, and gives the same values from either engine.
type tableReader struct {
	*sql.Rows

	types       []*sql.ColumnType
	row, fields []any // the second points into the first
}

func readTable(ctx context.Context, q Querier, table string, columns []string) (*tableReader, error) {
	query := "SELECT " + quoted(columns...) + " FROM " + quoted(table)
	rows, err := q.QueryContext(ctx, query) //nolint:rowserrcheck // next does
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", table, err)
	}
	r := &tableReader{Rows: rows, row: make([]any, len(columns))}
	r.types, err = rows.ColumnTypes()
	if err != nil {
		return nil, errors.Join(err, rows.Close())
	}
	for i := range r.row {
		r.fields = append(r.fields, &r.row[i])
	}
	return r, nil
}

// next returns a row that is valid until the next call, or nil at the end.
func (r *tableReader) next() ([]any, error) {
	if !r.Next() {
		return nil, r.Err()
	}
	if err := r.Scan(r.fields...); err != nil {
		return nil, err
	}
	for i, value := range r.row {
		switch value := value.(type) {
		case int64:
			if r.types[i].DatabaseTypeName() == "BOOLEAN" {
				r.row[i] = value != 0
			}
		case []byte:
			if value == nil {
				r.row[i] = []byte{} // empty, which is not NULL
			}
		}
	}
	return r.row, nil
}

// quoted makes a list of names for a statement.
func quoted(names ...string) string {
	list := make([]string, len(names))
	for i, name := range names {
		list[i] = pgx.Identifier{name}.Sanitize()
	}
	return strings.Join(list, ", ")
}
