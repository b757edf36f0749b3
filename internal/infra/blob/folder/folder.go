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
	"path/filepath"
	"strings"
	"time"

	"plaza/internal/infra/blob"
)

// Store keeps files below one folder.
type Store struct {
	root, scratch string
	secret        []byte
	now           func() time.Time
}

// New returns a store. Files on their way in lie in scratch, and are copied if that
// is on another file system than their place. The secret signs invitations.
func New(root, scratch string, secret []byte, now func() time.Time) *Store {
	return &Store{root: root, scratch: scratch, secret: secret, now: now}
}

// Origin implements blob.Store.
func (*Store) Origin() string { return "" }

// Put implements blob.Store.
func (s *Store) Put(_ context.Context, key, path, _ string) error {
	return s.place(key, func(temp string) error { return duplicate(path, temp) })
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
	return s.place(to, func(temp string) error { return s.Fetch(ctx, from, temp) })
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
		_ = os.Remove(filepath.Dir(stored)) // it fails, as it should, while other files lie there
	}
	return nil
}

// List implements blob.Store.
func (s *Store) List(_ context.Context, prefix string) (files []blob.File, err error) {
	err = fs.WalkDir(os.DirFS(s.root), strings.TrimSuffix(prefix, "/"),
		func(key string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return ignoreMissing(err)
			}
			info, err := entry.Info()
			if err != nil {
				return ignoreMissing(err)
			}
			files = append(files, blob.File{Key: key, Size: info.Size()})
			return nil
		})
	return files, err
}

func (s *Store) path(key string) (string, error) {
	local, err := filepath.Localize(key)
	if err != nil {
		return "", fmt.Errorf("key %q: %w", key, err)
	}
	return filepath.Join(s.root, local), nil
}

// place has create make a temporary file, and gives it its key once it is on disk.
func (s *Store) place(key string, create func(temp string) error) (err error) {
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
