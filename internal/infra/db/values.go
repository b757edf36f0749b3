package db

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"plaza/internal/core/id"
)

// IDs binds a set of ids as the keys of a JSON object, the one form of list
// that both engines read alike:
//
//	WHERE id IN (SELECT CAST(j.key AS BIGINT) FROM json_each($1) j)
type IDs []id.ID

// Value implements driver.Valuer.
func (ids IDs) Value() (driver.Value, error) {
	b := append(make([]byte, 0, 2+24*len(ids)), '{')
	for i, each := range ids {
		if i > 0 {
			b = append(b, ',')
		}
		b = append(strconv.AppendInt(append(b, '"'), int64(each), 10), `":0`...)
	}
	return string(append(b, '}')), nil
}

// Time converts a stored time.
func Time(millis int64) time.Time { return time.UnixMilli(millis).UTC() }

// TimeOrZero converts a stored time for which 0 means none.
func TimeOrZero(millis int64) time.Time {
	if millis == 0 {
		return time.Time{}
	}
	return Time(millis)
}

// IsAbsent reports whether a query for one row found none.
func IsAbsent(err error) bool { return errors.Is(err, sql.ErrNoRows) }

// OrAbsent replaces the error of a query that found no row.
func OrAbsent(err, absent error) error {
	if IsAbsent(err) {
		return absent
	}
	return err
}

// IsDuplicate reports whether a statement broke a unique key.
func IsDuplicate(err error) bool {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() == sqlite3.SQLITE_CONSTRAINT_UNIQUE || e.Code() == sqlite3.SQLITE_CONSTRAINT_PRIMARYKEY
	}
	e, ok := errors.AsType[*pgconn.PgError](err)
	return ok && e.Code == "23505"
}

// IsUnavailable reports whether an error says that PostgreSQL is down, restarting or
// out of connections, so that the same request may work in a moment.
func IsUnavailable(err error) bool {
	if _, is := errors.AsType[*pgconn.ConnectError](err); is {
		return true
	}
	if e, is := errors.AsType[*pgconn.PgError](err); is {
		const connection, shutdown, readOnly = "08", "57P", "25006" // the last from a primary that was demoted
		return strings.HasPrefix(e.Code, connection) || strings.HasPrefix(e.Code, shutdown) || e.Code == readOnly
	}
	_, broken := errors.AsType[*net.OpError](err)
	lost := []error{pgconn.ErrConnClosed, driver.ErrBadConn, io.ErrUnexpectedEOF, errFileGone}
	return broken || pgconn.SafeToRetry(err) ||
		slices.ContainsFunc(lost, func(cause error) bool { return errors.Is(err, cause) })
}

// IsFull reports whether an error says that a disk is full: the database's, or any file's.
func IsFull(err error) bool {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		return true
	}
	if e, is := errors.AsType[*sqlite.Error](err); is { // the second is when the WAL's index cannot grow
		return e.Code() == sqlite3.SQLITE_FULL || e.Code() == sqlite3.SQLITE_IOERR_SHMSIZE
	}
	e, is := errors.AsType[*pgconn.PgError](err)
	return is && e.Code == "53100"
}

// Null binds an optional value; nil leaves a coalesced column as it is.
func Null(s *string) sql.NullString {
	if s == nil {
		return sql.NullString{}
	}
	return sql.NullString{String: *s, Valid: true}
}
