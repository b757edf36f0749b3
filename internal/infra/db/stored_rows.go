package db

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
)

// storedRows is a query's whole result. A standby may fail at any row, and the primary can take the query over only
// while the caller has seen none.
type storedRows struct {
	columns []string
	rows    [][]any
}

// storeRows takes the results of QueryContext.
func storeRows(rows *sql.Rows, err error) (*storedRows, error) {
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	stored, into := &storedRows{columns: columns}, make([]any, len(columns))
	for rows.Next() {
		row := make([]any, len(columns))
		for i := range row {
			into[i] = &row[i]
		}
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		stored.rows = append(stored.rows, row)
	}
	return stored, rows.Err()
}

func (s *storedRows) Columns() []string { return s.columns }
func (*storedRows) Close() error        { return nil }

func (s *storedRows) Next(into []driver.Value) error {
	if len(s.rows) == 0 {
		return io.EOF
	}
	for i, value := range s.rows[0] {
		into[i] = value
	}
	s.rows = s.rows[1:]
	return nil
}

// storedDriver answers a query with the storedRows that are its argument. Generated queries need a *sql.Rows, and
// only a driver can make one.
type storedDriver struct{}

func (storedDriver) QueryContext(_ context.Context, _ string, args []driver.NamedValue) (driver.Rows, error) {
	return args[0].Value.(*storedRows), nil
}

func (d storedDriver) Connect(context.Context) (driver.Conn, error) { return d, nil }
func (d storedDriver) Open(string) (driver.Conn, error)             { return d, nil }
func (d storedDriver) Driver() driver.Driver                        { return d }
func (storedDriver) CheckNamedValue(*driver.NamedValue) error       { return nil }
func (storedDriver) Prepare(string) (driver.Stmt, error)            { return nil, errors.ErrUnsupported }
func (storedDriver) Begin() (driver.Tx, error)                      { return nil, errors.ErrUnsupported }
func (storedDriver) Close() error                                   { return nil }
