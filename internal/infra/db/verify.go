package db

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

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
