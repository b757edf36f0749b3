package datadir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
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
	return errors.Join(err, os.RemoveAll(filepath.Join(data, ServerScratch)))
}

// TempFolder makes a folder on the data folder's file system, where links and renames work.
func TempFolder(data string) (string, error) {
	parent := filepath.Join(data, CommandScratch)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", err
	}
	return os.MkdirTemp(parent, "")
}
