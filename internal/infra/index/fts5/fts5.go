// Package fts5 is the search index in SQLite's FTS5. It has a file of its own,
// so that indexing never makes a member's write wait.
package fts5

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"sync"
)

// FileName is the index within the data folder.
const FileName = "search.db"

var errClosed = errors.New("the search index is closed")

// Index implements index.Index.
type Index struct {
	path   string
	format int
	log    *slog.Logger

	mu     sync.RWMutex // users of the file share it; replacing the file takes it
	file   *file        // nil until the first use
	closed bool
}

// New returns the index in a folder, without opening it yet. A file that was
// written with another format is discarded.
func New(folder string, format int, log *slog.Logger) *Index {
	return &Index{path: filepath.Join(folder, FileName), format: format, log: log}
}

// Close implements index.Index.
func (x *Index) Close() error {
	x.mu.Lock()
	defer x.mu.Unlock()
	f := x.file
	x.file, x.closed = nil, true
	return f.close()
}

// use runs fn on the file that is at the path now. If that proves damaged, or
// was deleted, fn runs again on a new one.
func (x *Index) use(ctx context.Context, fn func(*file) error) error {
	const tries = 3 // to open it, to find it damaged, and to succeed
	for try := 1; ; try++ {
		f, err := x.attempt(fn)
		if err == nil || try == tries || !errors.Is(err, errMoved) && !isDamage(err) {
			return err
		}
		if err := x.reopen(ctx, f, err); err != nil {
			return err
		}
	}
}

func (x *Index) attempt(fn func(*file) error) (*file, error) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	f := x.file
	if f == nil || f.moved() {
		return f, errMoved
	}
	err := fn(f)
	if err != nil && f.moved() {
		err = errMoved
	}
	return f, err
}

func (x *Index) reopen(ctx context.Context, old *file, cause error) error {
	x.mu.Lock()
	defer x.mu.Unlock()
	switch {
	case x.closed:
		return errClosed
	case x.file != old:
		return nil // another caller was first
	}
	return locked(ctx, x.path, func() (err error) {
		damaged := isDamage(cause) && !old.moved()
		x.file = nil
		if err := old.close(); err != nil {
			x.log.Warn("closing the old search index failed", "error", err)
		}
		if !damaged {
			x.file, cause = open(x.path, x.format)
			if !isDamage(cause) && !errors.Is(cause, errMoved) {
				return cause
			}
		}
		if isDamage(cause) {
			x.log.Warn("discarding the search index", "reason", cause)
		}
		x.file, err = create(x.path, x.format)
		return err
	})
}
