package ops

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"plaza/internal/app"
	"plaza/internal/infra/blob/folder"
	"plaza/internal/infra/datadir"
)

// moveMediaIn adds an archive's uploads to the media folder, which may hold files, or be a link or a disk of its own.
// A file that differs from the archive's is first copied below kept, a name in the data folder.
func moveMediaIn(ctx context.Context, staged, data, kept string, env app.Env) error {
	files, err := folder.New(staged, "", nil, env.Now).List(ctx, datadir.Media+"/")
	if err != nil || len(files) == 0 {
		return err
	}
	_, err = os.Lstat(filepath.Join(data, datadir.Media))
	if errors.Is(err, fs.ErrNotExist) {
		return os.Rename(filepath.Join(staged, datadir.Media), filepath.Join(data, datadir.Media))
	}
	store := folder.New(data, filepath.Join(staged, datadir.ServerScratch), nil, env.Now)
	for _, file := range files {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		from, to := filepath.Join(staged, file.Key), filepath.Join(data, file.Key)
		same, err := sameContent(to, from)
		switch {
		case same:
			continue
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			return fmt.Errorf("compare %s with the archive's: %w", to, err)
		default:
			err = store.Copy(ctx, file.Key, kept+"/"+file.Key)
			if err != nil {
				return fmt.Errorf("keep a copy of %s: %w", to, err)
			}
			env.Log.Warn("a file differs from the archive's, so it is kept", "as", filepath.Join(data, kept, file.Key))
		}
		err = store.Put(ctx, file.Key, from, "")
		if err != nil {
			return fmt.Errorf("restore %s: %w", to, err)
		}
	}
	return nil
}

func sameContent(one, other string) (bool, error) {
	first, err := checksum(one)
	if err != nil {
		return false, err
	}
	second, err := checksum(other)
	if err != nil {
		return false, err
	}
	return bytes.Equal(first, second), nil
}

func checksum(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hash.Sum(nil), err
}

// countLostUploads counts those that a repair or an incomplete backup has found without all their files.
func countLostUploads(ctx context.Context, a *app.App) (lost int, err error) {
	err = a.DB.QueryRowContext(ctx,
		"SELECT count(*) FROM media WHERE files_before_loss <> '' AND state IN ('ready', 'failed')").Scan(&lost)
	if err != nil {
		return 0, fmt.Errorf("count the lost uploads: %w", err)
	}
	return lost, nil
}
