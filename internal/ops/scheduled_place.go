package ops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"plaza/internal/feature/upkeep"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/infra/disk"
)

// partSuffix names a file that is still being written.
const partSuffix = ".part"

// place is where backups are kept. A file gets its name there only once it is whole.
type place interface {
	prepare(followsGood bool) error
	sharesDisk(folder string) bool
	put(ctx context.Context, name string, content io.Reader, about int64) error
	open(ctx context.Context, name string) (io.ReadCloser, error)
	delete(ctx context.Context, name string) error
	close()
}

func (ar *archiver) openPlace(ctx context.Context, run upkeep.Run) (place, error) {
	if folder := ar.backups.FolderOf(run.Kind, ar.settings.Data); folder != "" {
		return folderPlace(folder), nil
	}
	bucket, err := s3.Open(ctx, ar.backups.BucketURL)
	if err != nil {
		return nil, fmt.Errorf("PLAZA_BACKUP_TO: %w", err)
	}
	return bucketPlace{bucket}, nil
}

type folderPlace string

// prepare takes a folder that has lost all its files for the mount point of a disk that is not there.
func (f folderPlace) prepare(followsGood bool) error {
	entries, err := os.ReadDir(string(f))
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case err != nil && !missing:
		return err
	case len(entries) == 0 && followsGood:
		return upkeep.CauseError{Key: upkeep.FolderMissing, Value: string(f)}
	case missing:
		err = os.Mkdir(string(f), 0o700) // and not its parents, for the same reason
		if errors.Is(err, fs.ErrNotExist) {
			return upkeep.CauseError{Key: upkeep.ParentMissing, Value: string(f)}
		}
		return err
	}
	return nil
}

func (f folderPlace) sharesDisk(folder string) bool { return disk.Same(string(f), folder) }

func (f folderPlace) put(_ context.Context, name string, content io.Reader, about int64) error {
	err := requireRoom(string(f), about, true)
	if err != nil {
		return err
	}
	path := filepath.Join(string(f), name)
	file, err := os.OpenFile(path+partSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	err = errors.Join(f.copyWithinRoom(file, content), file.Sync(), file.Close())
	if err != nil {
		return err
	}
	return renameDurably(file.Name(), path)
}

// copyWithinRoom looks at the disk as it goes, since the site and other programs write to it too. It syncs each piece,
// so that the database's own commits never wait behind gigabytes.
func (f folderPlace) copyWithinRoom(file *os.File, content io.Reader) error {
	const piece = 8 << 20
	for {
		_, err := io.CopyN(file, content, piece)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		err = errors.Join(file.Sync(), requireRoom(string(f), 0, false))
		if err != nil {
			return err
		}
	}
}

func (f folderPlace) open(_ context.Context, name string) (io.ReadCloser, error) {
	return os.Open(filepath.Join(string(f), name))
}

func (f folderPlace) delete(_ context.Context, name string) error {
	for _, each := range []string{name + partSuffix, name} {
		err := os.Remove(filepath.Join(string(f), each))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (folderPlace) close() {}

type bucketPlace struct{ store *s3.Store }

func (bucketPlace) prepare(bool) error     { return nil }
func (bucketPlace) sharesDisk(string) bool { return false }
func (b bucketPlace) close()               { b.store.Close() }

func (b bucketPlace) put(ctx context.Context, name string, content io.Reader, about int64) error {
	return b.store.PutStream(ctx, name, content, about)
}

func (b bucketPlace) open(ctx context.Context, name string) (io.ReadCloser, error) {
	return b.store.Open(ctx, name)
}

func (b bucketPlace) delete(ctx context.Context, name string) error {
	return b.store.Discard(ctx, name)
}
