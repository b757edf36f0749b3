package db

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// errFileGone refuses writes that would go to a file without a name, and vanish when the process ends.
var errFileGone = errors.New("the database's files were deleted or replaced while it was open")

// rescuedSuffix, and a process id, name the copy that is saved then.
const rescuedSuffix = ".rescued-"

// Rescued lists the whole copies that servers have saved in a folder on losing their database's files.
func Rescued(folder string) (paths []string) {
	names, _ := fs.Glob(os.DirFS(folder), FileName+rescuedSuffix+"*[0-9]") // the pattern is valid
	for _, name := range names {
		paths = append(paths, filepath.Join(folder, name))
	}
	return paths
}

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

// check fails if a name no longer leads to the open file. It cannot see a file being overwritten in place:
// the checkpoints of commands that run beside the server change its size and time too.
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
		to := fmt.Sprintf("%s%s%d", f.path, rescuedSuffix, os.Getpid())
		err := snapshot(context.Background(), w.conn, to)
		if err != nil {
			f.rescued = fmt.Errorf("%w, and no copy could be saved: %w", errFileGone, err)
			return
		}
		f.rescued = fmt.Errorf("%w; stop the server, and put the copy %s in their place", errFileGone, to)
	})
	return f.rescued
}
