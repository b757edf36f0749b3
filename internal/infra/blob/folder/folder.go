// Package folder is the blob store that needs no server. A stored file is never
// written to, only replaced, so a copy can be a hard link.
package folder

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"plaza/internal/infra/blob"
)

// Store keeps files below one folder.
type Store struct {
	root, scratch string
	secret        []byte
	now           func() time.Time
}

// New returns a store. Incoming files are written to scratch, and copied if that is on another
// file system than root. The secret signs upload URLs.
func New(root, scratch string, secret []byte, now func() time.Time) *Store {
	return &Store{root: root, scratch: scratch, secret: secret, now: now}
}

// Origin implements blob.Store.
func (*Store) Origin() string { return "" }

// Put implements blob.Store.
func (s *Store) Put(_ context.Context, key, path, _ string) error {
	return s.writeAtomically(key, func(temp string) error { return duplicate(path, temp) })
}

// Fetch implements blob.Store.
func (s *Store) Fetch(_ context.Context, key, path string) error {
	stored, err := s.path(key)
	if err != nil {
		return err
	}
	return duplicate(stored, path)
}

// Open implements blob.Store.
func (s *Store) Open(_ context.Context, key string) (io.ReadSeekCloser, error) {
	stored, err := s.path(key)
	if err != nil {
		return nil, err
	}
	return open(stored)
}

// Copy implements blob.Store.
func (s *Store) Copy(ctx context.Context, from, to string) error {
	return s.writeAtomically(to, func(temp string) error { return s.Fetch(ctx, from, temp) })
}

// Delete implements blob.Store.
func (s *Store) Delete(_ context.Context, key string) error {
	stored, err := s.path(key)
	if err != nil {
		return err
	}
	if err := remove(stored); err != nil {
		return err
	}
	if strings.Contains(key, "/") {
		_ = os.Remove(filepath.Dir(stored)) // it fails, as it should, while the folder has other files
	}
	return nil
}

// List implements blob.Store.
func (s *Store) List(_ context.Context, prefix string) (files []blob.File, err error) {
	err = s.Walk(prefix, func(f blob.File) error {
		files = append(files, f)
		return nil
	})
	return files, err
}

// Walk is List for more files than memory should hold. It stops at visit's first error.
func (s *Store) Walk(prefix string, visit func(blob.File) error) error {
	return fs.WalkDir(os.DirFS(s.root), strings.TrimSuffix(prefix, "/"),
		func(key string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && key != "." && strings.HasPrefix(entry.Name(), ".") {
				return fs.SkipDir // such as the one in which a backup is put together
			}
			if err != nil || entry.IsDir() {
				return ignoreMissing(err)
			}
			info, err := entry.Info()
			if err != nil {
				return ignoreMissing(err)
			}
			return visit(blob.File{Key: key, Size: info.Size()})
		})
}

func (s *Store) path(key string) (string, error) {
	local, err := filepath.Localize(key)
	if err != nil {
		return "", fmt.Errorf("key %q: %w", key, err)
	}
	return filepath.Join(s.root, local), nil
}

// writeAtomically has create make a temporary file, syncs that, and renames it to the key's path.
func (s *Store) writeAtomically(key string, create func(temp string) error) (err error) {
	stored, err := s.path(key)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.scratch, 0o700); err != nil {
		return err
	}
	temp := filepath.Join(s.scratch, rand.Text())
	defer func() { err = errors.Join(err, remove(temp)) }()
	if err := create(temp); err != nil {
		return err
	}
	if err := sync(temp, os.O_RDWR); err != nil {
		return err
	}
	for range 3 { // Delete may remove the empty folder in between
		err = moveIntoFolder(temp, stored)
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if err != nil {
		return err
	}
	return syncFolders(s.root, key)
}

func open(name string) (io.ReadSeekCloser, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, blob.ErrAbsent
	} else if err != nil {
		return nil, err
	}
	return file, nil
}

func remove(name string) error { return ignoreMissing(os.Remove(name)) }

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func moveIntoFolder(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return move(from, to)
}

// duplicate links a file or, where the file system has no links, copies it.
func duplicate(from, to string) error {
	if os.Link(from, to) == nil {
		return nil
	}
	source, err := open(from)
	if err != nil {
		return err
	}
	return errors.Join(write(to, source), source.Close())
}

// move renames a file or, onto a disk that is mounted below the data folder, copies it and then renames the copy.
func move(from, to string) (err error) {
	err = os.Rename(from, to)
	if !errors.Is(err, syscall.EXDEV) {
		return err
	}
	part := to + "." + filepath.Base(from)
	defer func() { err = errors.Join(err, remove(part)) }()
	if err := duplicate(from, part); err != nil {
		return err
	}
	if err := sync(part, os.O_RDWR); err != nil {
		return err
	}
	return os.Rename(part, to)
}

func write(name string, content io.Reader) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

func sync(name string, flag int) error {
	file, err := os.OpenFile(name, flag, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// syncFolders makes a key's name durable, and those of the folders above it.
func syncFolders(root, key string) error {
	if runtime.GOOS == "windows" {
		return nil // it cannot sync a folder, and journals names itself
	}
	for key != "." {
		key = path.Dir(key)
		if err := sync(filepath.Join(root, key), os.O_RDONLY); ignoreMissing(err) != nil {
			return err
		}
	}
	return nil
}
