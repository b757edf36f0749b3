package fts5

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
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"plaza/internal/infra/index"
)

// layout counts the changes to the schema below.
const layout = 3

// Each rebuild has a higher epoch than the last, and each document bears that
// of the time it was stored. The FTS tables keep their text, without which
// replacing a document would not correct the totals that BM25 uses.
const schema = `
CREATE TABLE state (layout INTEGER, format INTEGER, made_at INTEGER, edition INTEGER, epoch INTEGER, complete INTEGER);
CREATE TABLE versions (kind TEXT, id INTEGER, version INTEGER, epoch INTEGER, PRIMARY KEY (kind, id)) WITHOUT ROWID;
CREATE TABLE words (fingerprint INTEGER PRIMARY KEY, epoch INTEGER);
CREATE VIRTUAL TABLE posts  USING fts5(title, tags, summary, body, labels, tokenize = "ascii tokenchars '` +
	index.Signs + `'");
CREATE VIRTUAL TABLE people USING fts5(title, tags, summary, body, labels, tokenize = "ascii tokenchars '` +
	index.Signs + `'");
-- Each term of a query is looked up in each segment, so they are merged in pairs and not in fours.
INSERT INTO posts (posts, rank) VALUES ('automerge', 2);
INSERT INTO state VALUES (%d, %d, %d, %[3]d, 0, FALSE);`

var (
	errMoved  = errors.New("the search index is no longer in its place")
	errFormat = errors.New("the search index has another format")
)

// file is one open index file.
type file struct {
	path            string
	identity        fs.FileInfo
	writer, readers *sql.DB
	state           *sql.Stmt
	reads           map[index.Kind]*reads
}

// locked keeps other processes from replacing the file while fn runs.
func locked(ctx context.Context, path string, fn func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock := flock.New(path + "-open.lock")
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); err != nil {
		return err
	}
	return errors.Join(fn(), lock.Unlock())
}

// create makes an empty index in place of whatever is at the path.
func create(path string, format int) (*file, error) {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		if err := os.Remove(path + suffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		return nil, err
	}
	// Nothing is synced yet: a file that a crash leaves half made is made again.
	conn, err := connect(path, 1, "synchronous(OFF)", "journal_mode(WAL)")
	if err != nil {
		return nil, err
	}
	_, err = conn.Exec("BEGIN;" + fmt.Sprintf(schema, layout, format, time.Now().UnixNano()) + "COMMIT")
	if err := errors.Join(err, conn.Close()); err != nil {
		return nil, fmt.Errorf("create %s: %w", path, err)
	}
	return open(path, format)
}

func open(path string, format int) (*file, error) {
	identity, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errMoved
	} else if err != nil {
		return nil, err
	}
	f := &file{path: path, identity: identity, reads: map[index.Kind]*reads{}}
	if err := f.connect(format); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), f.close())
	}
	return f, nil
}

func (f *file) connect(format int) (err error) {
	// Commits are synced, since the events behind them are deleted next. They come
	// in batches, so that costs little. FTS5 gathers a batch's terms outside the page cache.
	f.writer, err = connect(f.path, 1, "synchronous(FULL)", "cache_size(-500)", "journal_size_limit(33554432)",
		"wal_autocheckpoint(4000)")
	if err != nil {
		return err
	}
	f.readers, err = connect(f.path, max(2, runtime.GOMAXPROCS(0)), "query_only(ON)", "cache_size(-4000)")
	if err != nil {
		return err
	}
	var ours bool
	if err := f.readers.QueryRow("SELECT count(*) FROM sqlite_schema WHERE name = 'state'").Scan(&ours); err != nil {
		return err
	}
	if ours {
		err := f.readers.QueryRow("SELECT count(*) FROM state WHERE layout = ? AND format = ?", layout, format).
			Scan(&ours)
		if err != nil {
			return err
		}
	}
	if !ours {
		return errFormat
	}
	f.state, err = f.readers.Prepare("SELECT complete, edition FROM state")
	if err != nil {
		return err
	}
	for _, kind := range []index.Kind{index.Posts, index.People} {
		f.reads[kind] = new(reads)
		if err := f.reads[kind].prepare(f.readers, kind); err != nil {
			return err
		}
	}
	return nil
}

// connect never creates the file, which only create may do.
func connect(path string, connections int, pragmas ...string) (*sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	query := url.Values{
		"mode": {"rw"}, "_pragma": append(pragmas, "temp_store(MEMORY)"), "_busy_timeout": {"15000"},
		"_txlock": {"immediate"},
	}
	rooted := "/" + strings.TrimPrefix(filepath.ToSlash(path), "/") // Windows paths start with a drive
	pool, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: rooted, RawQuery: query.Encode()}).String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool, nil
}

// moved reports whether the file was deleted or replaced since it was opened.
func (f *file) moved() bool {
	now, err := os.Stat(f.path)
	return err != nil || !os.SameFile(now, f.identity)
}

func (f *file) close() (err error) {
	if f == nil {
		return nil
	}
	if f.state != nil {
		err = f.state.Close()
	}
	for _, r := range f.reads {
		err = errors.Join(err, r.close())
	}
	for _, pool := range []*sql.DB{f.readers, f.writer} {
		if pool != nil {
			err = errors.Join(err, pool.Close())
		}
	}
	return err
}

// isDamage reports whether err means that only a new file will help.
func isDamage(err error) bool {
	e, ok := errors.AsType[*sqlite.Error](err)
	if !ok {
		return errors.Is(err, errFormat)
	}
	switch e.Code() & 0xff { // without the extended part
	case sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB:
		return true
	case sqlite3.SQLITE_ERROR: // which is all that SQLite says of a broken schema
		return strings.Contains(e.Error(), "no such") || strings.Contains(e.Error(), "vtable constructor") ||
			strings.Contains(e.Error(), "file format")
	}
	return false
}
