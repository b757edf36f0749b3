package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// openFolder connects to a folder's SQLite database without migrating it.
func openFolder(folder string, pragmas ...string) (*sql.DB, error) {
	path, err := filepath.Abs(filepath.Join(folder, FileName))
	if err != nil {
		return nil, err
	}
	return sql.Open("sqlite", dsn(path, pragmas...))
}

// Snapshot copies a folder's SQLite database as it is at one moment. Writers go on meanwhile.
func Snapshot(ctx context.Context, folder, to string) error {
	conn, err := openFolder(folder)
	if err != nil {
		return err
	}
	return errors.Join(snapshot(ctx, conn, to), conn.Close())
}

// snapshot gives the copy its name only once it is whole and on disk.
func snapshot(ctx context.Context, conn Querier, to string) error {
	part := to + ".part"
	if err := errors.Join(os.RemoveAll(part), createPrivate(part)); err != nil {
		return err
	}
	if _, err := conn.ExecContext(ctx, "VACUUM INTO $1", part); err != nil {
		return errors.Join(fmt.Errorf("copy the database: %w", err), os.Remove(part))
	}
	file, err := os.OpenFile(part, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(part, to)
}

// ErrDamaged marks a database that fails SQLite's integrity check.
var ErrDamaged = errors.New("the database is damaged")

// Verify runs the full integrity check on a folder's SQLite database, which must exist. Writers go on meanwhile.
func Verify(ctx context.Context, folder string) error {
	conn, err := openFolder(folder)
	if err != nil {
		return err
	}
	var finding string
	err = conn.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&finding) // stops at the first fault
	switch {
	case isCorrupt(err):
		err = fmt.Errorf("%w (%w)", ErrDamaged, err)
	case err != nil:
		err = fmt.Errorf("check the database's integrity: %w", err)
	case finding != "ok":
		err = fmt.Errorf("%w (%s)", ErrDamaged, strings.ReplaceAll(finding, "\n", " "))
	}
	return errors.Join(err, conn.Close())
}

func isCorrupt(err error) bool {
	failure, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return false
	}
	primary := failure.Code() & 0xff
	return primary == sqlite3.SQLITE_CORRUPT || primary == sqlite3.SQLITE_NOTADB
}

// UsedBytes returns about the size that a snapshot of a SQLite database would have.
func UsedBytes(ctx context.Context, q Querier) (bytes int64, err error) {
	err = q.QueryRowContext(ctx, "SELECT (page_count - freelist_count) * page_size "+
		"FROM pragma_page_count, pragma_freelist_count, pragma_page_size").Scan(&bytes)
	if err != nil {
		return 0, fmt.Errorf("measure the database: %w", err)
	}
	return bytes, nil
}
