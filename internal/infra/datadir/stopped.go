package datadir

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

// Stopped is a data folder that is only read, and in which no server can start.
type Stopped struct {
	Folder string
	Unlock func() error
	stamps stamps
}

// stamps change whenever the database is written to.
type stamps [len(databaseFiles)]struct{ size, modified int64 }

// LockStopped fails if a server is using a folder, and otherwise keeps one from starting there.
func LockStopped(folder string) (s *Stopped, err error) {
	if err := RequireSite(folder); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(folder, serverLock), flock.SetFlag(os.O_RDONLY))
	switch locked, err := lock.TryRLock(); {
	case errors.Is(err, fs.ErrNotExist): // no server ever ran here, and RequireUnchanged notices one that starts
	case err != nil:
		return nil, fmt.Errorf("PLAZA_DATA: %w", err)
	case !locked:
		return nil, fmt.Errorf("a Plaza server is using the data folder %s; stop it first", folder)
	}
	s = &Stopped{Folder: folder, Unlock: lock.Unlock}
	s.stamps, err = s.stamp()
	if err != nil {
		return nil, errors.Join(err, s.Unlock())
	}
	return s, nil
}

// RequireStopped keeps a command from changing the schema under an older server.
func RequireStopped(folder string) error {
	s, err := LockStopped(folder)
	if err != nil {
		return fmt.Errorf("this version must first upgrade the database, but %w", err)
	}
	return s.Unlock()
}

func (s *Stopped) stamp() (now stamps, err error) {
	for i, name := range databaseFiles {
		if info, err := os.Stat(filepath.Join(s.Folder, name)); err == nil {
			now[i].size, now[i].modified = info.Size(), info.ModTime().UnixNano()
		} else if !errors.Is(err, fs.ErrNotExist) {
			return now, err
		}
	}
	return now, nil
}

// RequireUnchanged catches commands such as import, which take no lock.
func (s *Stopped) RequireUnchanged() error {
	if now, err := s.stamp(); err != nil || now == s.stamps {
		return err
	}
	return fmt.Errorf("another command has changed the site in %s meanwhile; let it finish first", s.Folder)
}

// CopyDatabase copies the database into another folder.
func (s *Stopped) CopyDatabase(to string) error {
	for _, name := range databaseFiles {
		err := copyFile(filepath.Join(s.Folder, name), filepath.Join(to, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("make a working copy of the database (TMPDIR says where): %w", err)
		}
	}
	return s.RequireUnchanged()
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
