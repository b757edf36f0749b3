package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
)

// FileName is the SQLite database within the data folder.
const FileName = "plaza.db"

// sqliteEngine is a pool of readers and one writer.
type sqliteEngine struct {
	readers *sql.DB
	reads   *prepared
	*writer
}

func openSQLite(ctx context.Context, opts Options) (engine, error) {
	// As durable as fsync, without waiting for timestamps. SQLite's own builds use it too.
	if _, err := sqlite.Fdatasync(true); err != nil && !errors.Is(err, sqlite.ErrFdatasyncUnavailable) {
		return nil, err
	}
	path, err := filepath.Abs(filepath.Join(opts.Folder, FileName))
	if err != nil {
		return nil, err
	}
	if opts.KeepSchema {
		opts.MayUpgrade = func() error { return ErrOlder }
	}
	if err := migrateSQLite(ctx, path, opts.MayUpgrade); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	synchronous := "synchronous(FULL)"
	if opts.NoSync {
		synchronous = "synchronous(OFF)"
	}
	// The driver's allocator spends 8 KB on a cached page of 4 KB, and the system caches the file anyway.
	w, err := startWriter(ctx, path, dsn(path,
		"journal_mode(WAL)", synchronous, "foreign_keys(ON)", "temp_store(MEMORY)",
		"cache_size(-4000)", "wal_autocheckpoint(30000)", "journal_size_limit(134217728)"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// Every commit empties a reader's cache, so it need only hold one query's pages.
	readers, err := sql.Open("sqlite", dsn(path, "query_only(ON)", "temp_store(MEMORY)", "cache_size(-500)"))
	if err != nil {
		return nil, errors.Join(err, w.close())
	}
	size := max(4, runtime.GOMAXPROCS(0))
	readers.SetMaxOpenConns(size)
	readers.SetMaxIdleConns(size)
	return &sqliteEngine{readers: readers, reads: &prepared{on: readers}, writer: w}, nil
}

func (e *sqliteEngine) reader() Querier    { return e.reads }
func (e *sqliteEngine) skipLocked() string { return "" }

func (e *sqliteEngine) transactOn(ctx context.Context, _ any, fn func(Querier) error) error {
	return e.transact(ctx, fn) // all its writes share their commits
}

// close ends with the writer, which then folds the WAL into the main file.
func (e *sqliteEngine) close() error {
	return errors.Join(e.reads.close(), e.readers.Close(), e.writer.close())
}

// migrateSQLite holds a file lock, since a command may start beside the server.
// Its connection sets no journal mode, which would alter a database it refuses.
func migrateSQLite(ctx context.Context, path string, mayUpgrade func() error) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + "-migrate.lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()

	if err := createPrivate(path); err != nil {
		return err
	}
	conn, err := sql.Open("sqlite", dsn(path))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, conn.Close()) }()
	keepOld := func(version int64) error {
		if mayUpgrade != nil {
			if err := mayUpgrade(); err != nil {
				return err
			}
		}
		return snapshot(ctx, conn, fmt.Sprintf("%s.schema-%d", path, version))
	}
	if err := migrate(ctx, goose.DialectSQLite3, conn, keepOld); err != nil {
		return err
	}
	_, err = conn.ExecContext(ctx, "PRAGMA journal_mode = WAL")
	return err
}

// createPrivate makes the file before SQLite would make it readable to all; the
// WAL takes the same mode. It never opens one that exists, since closing that
// would drop the locks which this process holds on it.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

func dsn(path string, pragmas ...string) string {
	// On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore these two.
	pragmas = append(pragmas, "fullfsync(ON)", "checkpoint_fullfsync(ON)")
	query := url.Values{"_pragma": pragmas, "_busy_timeout": {"15000"}, "_txlock": {"immediate"}}
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // Windows paths start with a drive
	return (&url.URL{Scheme: "file", Path: rooted, RawQuery: query.Encode()}).String()
}
