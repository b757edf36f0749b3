package db

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
)

// tableReader reads a whole table, and gives the same values from either engine.
type tableReader struct {
	*sql.Rows

	types       []*sql.ColumnType
	row, fields []any // the second points into the first
}

func readTable(ctx context.Context, q Querier, table string, columns []string) (*tableReader, error) {
	rows, err := q.QueryContext(ctx,
		"SELECT "+quoted(columns...)+" FROM "+quoted(table)) //nolint:rowserrcheck // next does
	if err != nil {
		return nil, err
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
