package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"plaza/internal/infra/disk"
)

// serverLock is locked while a server runs.
const serverLock = "server.lock"

// LockServer keeps a second server out of a folder, and removes the scratch files that a killed one left.
func LockServer(folder string) (unlock func() error, err error) {
	unlock, err = lock(folder, serverLock, fmt.Errorf(
		"another Plaza server is already using the data folder %s; stop it, or give this one its own with --data",
		folder))
	if err != nil {
		return nil, err
	}
	if err := clearScratch(folder); err != nil {
		return nil, errors.Join(fmt.Errorf("clear the scratch folders: %w", err), unlock())
	}
	return unlock, nil
}

// ServerRuns reports whether a server is using a folder.
func ServerRuns(folder string) (bool, error) {
	file := flock.New(filepath.Join(folder, serverLock), flock.SetFlag(os.O_RDONLY))
	locked, err := file.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return !locked, file.Unlock()
}

// LockRepairs keeps a second repair out of a folder. Two at once would each add the difference that they found.
func LockRepairs(folder string) (unlock func() error, err error) {
	return lock(folder, "repair.lock", errors.New("another repair is running; wait until it has ended"))
}

// lock takes a file lock, which the system lifts however the process ends.
func lock(folder, name string, errTaken error) (unlock func() error, err error) {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("PLAZA_DATA: %w", err)
	}
	file := flock.New(filepath.Join(folder, name))
	locked, err := file.TryLock()
	if err != nil {
		return nil, fmt.Errorf("PLAZA_DATA: %w", err)
	}
	if !locked {
		return nil, errTaken
	}
	return file.Unlock, nil
}

// These folders, in the data folder, hold files that are on their way. Commands
// have their own, because they may be running while a server starts.
const (
	ServerScratch  = "tmp"
	CommandScratch = "tmp-commands"
)

// abandonedAfter is far longer than a command works on one file.
const abandonedAfter = 24 * time.Hour

// clearScratch removes what killed processes have left half done. Its caller holds the server's lock.
func clearScratch(data string) error {
	left, err := os.ReadDir(filepath.Join(data, CommandScratch))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, entry := range left {
		if info, gone := entry.Info(); gone == nil && time.Since(info.ModTime()) > abandonedAfter {
			err = errors.Join(err, os.RemoveAll(filepath.Join(data, CommandScratch, entry.Name())))
		}
	}
	besideUploads := filepath.Join(data, Media, mediaScratch)
	if _, absent := os.Stat(besideUploads); absent == nil { // a read-only disk would refuse even a needless removal
		err = errors.Join(err, os.RemoveAll(besideUploads))
	}
	return errors.Join(err, os.RemoveAll(filepath.Join(data, ServerScratch)))
}

// mediaScratch is in the media folder, whose listings leave out the folders that start with a dot.
const mediaScratch = ".backup"

// BackupScratch names the folder in which a server puts a backup together. For one with uploads it is on their disk,
// where they can be linked instead of copied.
func BackupScratch(data string, withUploads bool) string {
	media := filepath.Join(data, Media)
	if _, err := os.Stat(media); withUploads && err == nil && !disk.Same(data, media) {
		return filepath.Join(media, mediaScratch)
	}
	return filepath.Join(data, ServerScratch, "backup")
}

// TempFolder makes a folder on the data folder's file system, where links and renames work.
func TempFolder(data string) (string, error) {
	parent := filepath.Join(data, CommandScratch)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "")
}
