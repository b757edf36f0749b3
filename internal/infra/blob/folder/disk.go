package folder

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"syscall"

	"plaza/internal/infra/blob"
)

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
