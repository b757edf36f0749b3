package datadir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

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
