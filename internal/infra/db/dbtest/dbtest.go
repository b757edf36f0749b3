// Package dbtest gives each test a real database of its own: a schema on the
// PostgreSQL that PLAZA_DATABASE_URL names, or else a SQLite file.
package dbtest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"net/url"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"plaza/internal/infra/db"
)

// Clock is the real time plus an offset that a test moves.
type Clock struct {
	offset atomic.Int64
}

// Now reads the clock.
func (c *Clock) Now() time.Time { return time.Now().Add(time.Duration(c.offset.Load())) }

// Advance moves the clock, backwards if d is negative.
func (c *Clock) Advance(d time.Duration) { c.offset.Add(int64(d)) }

// SkipNearHour moves the clock to the next full hour if that is under two minutes away. Signed addresses change on the
// hour and statistics at midnight, which a test must not meet by chance. Later clocks skip as much, so that none is
// behind one that was made before it.
func (c *Clock) SkipNearHour() {
	before := skipped.Load()
	now := time.Now().Add(time.Duration(before))
	if left := now.Truncate(time.Hour).Add(time.Hour).Sub(now); left < 2*time.Minute {
		skipped.CompareAndSwap(before, before+int64(left))
	}
	c.Advance(time.Duration(skipped.Load()))
}

var skipped atomic.Int64

// OnPostgres reports whether the suite runs on PostgreSQL.
func OnPostgres() bool { return os.Getenv("PLAZA_DATABASE_URL") != "" }

// URL returns the address of an empty PostgreSQL schema, or "" when the suite runs on SQLite. The schema is dropped
// after the test, unless PLAZA_TEST_KEEP_SCHEMAS=1 saves that time on a server that is thrown away.
func URL(t testing.TB) string {
	t.Helper()
	server := os.Getenv("PLAZA_DATABASE_URL")
	if server == "" {
		return ""
	}
	u, err := url.Parse(server)
	if err != nil {
		t.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	administer(t, server, "CREATE SCHEMA "+schema)
	if os.Getenv("PLAZA_TEST_KEEP_SCHEMAS") != "1" {
		t.Cleanup(func() { administer(t, server, "DROP SCHEMA "+schema+" CASCADE") })
	}

	query := u.Query()
	query.Set("search_path", schema)
	u.RawQuery = query.Encode()
	return u.String()
}

// Connect opens one connection to PostgreSQL, which may be behind PgBouncer.
func Connect(ctx context.Context, address string) (*pgx.Conn, error) {
	config, _, err := db.ParsePostgresURL(address)
	if err != nil {
		return nil, err
	}
	return pgx.ConnectConfig(ctx, config)
}

func administer(t testing.TB, server, statement string) {
	t.Helper()
	ctx := context.Background() // the test's own has ended by clean-up time
	conn, err := Connect(ctx, server)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(ctx) //nolint:errcheck // nothing is left to send
	if _, err := conn.Exec(ctx, statement); err != nil {
		t.Fatal(err)
	}
}

// Options describes a database without rows on the given clock. It does not wait for the disk.
func Options(t testing.TB, clock *Clock) db.Options {
	t.Helper()
	return db.Options{URL: URL(t), Folder: Folder(t), Now: clock.Now, Log: slog.New(slog.DiscardHandler), NoSync: true}
}

// Open opens a database until the test ends.
func Open(t testing.TB, opts db.Options) *db.DB {
	t.Helper()
	database, err := db.Open(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := database.Close(); err != nil {
			t.Error(err)
		}
	})
	return database
}

// Exec runs one writing statement.
func Exec(t testing.TB, database *db.DB, statement string, args ...any) {
	t.Helper()
	err := database.Write(t.Context(), func(tx *db.Tx) error {
		_, err := tx.ExecContext(t.Context(), statement, args...)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// Count returns the one number that a query selects.
func Count(t testing.TB, database *db.DB, query string, args ...any) int {
	t.Helper()
	var n int
	if err := database.QueryRowContext(t.Context(), query, args...).Scan(&n); err != nil {
		t.Fatal(err)
	}
	return n
}
