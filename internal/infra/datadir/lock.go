package datadir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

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
