package app

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"plaza/internal/infra/db"
)

// databaseFiles hold all that SQLite has committed. The second is there after a crash.
var databaseFiles = [...]string{db.FileName, db.FileName + "-wal"}

// stoppedSite is a data folder that is only read, and in which no server can start.
type stoppedSite struct {
	folder  string
	release func() error
	stamps  stamps
}

// stamps change whenever the database is written to.
type stamps [len(databaseFiles)]struct{ size, modified int64 }

func holdStopped(folder string) (s *stoppedSite, err error) {
	if err := requireSite(folder); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, serverLock), flock.SetFlag(os.O_RDONLY))
	switch locked, err := lock.TryRLock(); {
	case errors.Is(err, fs.ErrNotExist): // no server ever ran here, and unchanged notices one that starts
	case err != nil:
		return nil, fmt.Errorf("PLAZA_DATA: %w", err)
	case !locked:
		return nil, fmt.Errorf("a Plaza server is using the data folder %s; stop it first", folder)
	}
	s = &stoppedSite{folder: folder, release: lock.Unlock}
	if s.stamps, err = s.stamp(); err != nil {
		return nil, errors.Join(err, s.release())
	}
	return s, nil
}

// requireStopped keeps a command from changing the schema under an older server.
func requireStopped(folder string) error {
	s, err := holdStopped(folder)
	if err != nil {
		return fmt.Errorf("this version must first upgrade the database, but %w", err)
	}
	return s.release()
}

func (s *stoppedSite) stamp() (now stamps, err error) {
	for i, name := range databaseFiles {
		if info, err := os.Stat(filepath.Join(s.folder, name)); err == nil {
			now[i].size, now[i].modified = info.Size(), info.ModTime().UnixNano()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return now, err
		}
	}
	return now, nil
}

// unchanged catches commands such as import, which take no lock.
func (s *stoppedSite) unchanged() error {
	if now, err := s.stamp(); err != nil || now == s.stamps {
		return err
	}
	return fmt.Errorf("another command has changed the site in %s meanwhile; let it finish first", s.folder)
}

func (s *stoppedSite) copyDatabase(to string) error {
	for _, name := range databaseFiles {
		if err := copyFile(filepath.Join(s.folder, name), filepath.Join(to, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("make a working copy of the database (TMPDIR says where): %w", err)
		}
	}
	return s.unchanged()
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}
