package db

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
)

// errFileGone refuses writes that would go to a file without a name, and vanish when the process ends.
var errFileGone = errors.New("the database's files were deleted or replaced while it was open")

// openFiles are the files that SQLite has open, as their names led to them then.
type openFiles struct {
	path  string
	infos map[string]fs.FileInfo

	rescuing sync.Once
	rescued  error // says what became of the data
}

func statFiles(path string) (*openFiles, error) {
	f := &openFiles{path: path, infos: map[string]fs.FileInfo{}}
	for _, name := range []string{path, path + "-wal"} {
		info, err := os.Stat(name)
		if err != nil {
			return nil, err
		}
		f.infos[name] = info
	}
	return f, nil
}

// check fails if a name no longer leads to the open file.
func (f *openFiles) check() error {
	for name, opened := range f.infos {
		info, err := os.Stat(name)
		if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(info, opened) {
			return errFileGone
		}
	}
	return nil
}

// checkFiles is check for the writer. The first time it fails, it saves what only the open files still hold.
func (w *writer) checkFiles() error {
	f := w.files
	if f.check() == nil {
		return nil
	}
	f.rescuing.Do(func() {
		to := fmt.Sprintf("%s.rescued-%d", f.path, os.Getpid())
		err := snapshot(context.Background(), w.conn, to)
		if err != nil {
			f.rescued = fmt.Errorf("%w, and no copy could be saved: %w", errFileGone, err)
			return
		}
		f.rescued = fmt.Errorf("%w; stop the server, and put the copy %s in their place", errFileGone, to)
	})
	return f.rescued
}
