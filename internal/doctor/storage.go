package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"plaza/internal/feature/media"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/infra/datadir"
	"plaza/internal/infra/disk"
)

func (d *Doctor) checkStorage(ctx context.Context) []finding {
	found := tryFolder(d.site.Data)
	if d.site.S3URL != "" {
		return append(found, about("PLAZA_S3_URL", tryBucket(ctx, d.site.S3URL))...)
	}
	uploads := filepath.Join(d.site.Data, datadir.Media)
	if _, err := os.Lstat(uploads); err == nil {
		found = append(found, tryFolder(uploads)...)
	}
	return found
}

// tryFolder tries the parent of a folder that the server has yet to make.
func tryFolder(folder string) []finding {
	err := tryWriting(folder)
	if !errors.Is(err, fs.ErrNotExist) {
		if err != nil {
			return problem("folder_failed", folder, err)
		}
		return fine("folder_ok", folder)
	}
	err = tryWriting(filepath.Dir(filepath.Clean(folder)))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return problem("folder_failed", folder, err)
	}
	return advice("folder_later", folder)
}

func tryWriting(folder string) error {
	file, err := os.CreateTemp(folder, ".doctor-")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}

func tryBucket(ctx context.Context, url string) []finding {
	err := s3.Probe(ctx, url)
	switch {
	case errors.Is(err, s3.ErrNoBucket):
		return advice("bucket_later", "")
	case err != nil:
		return problem("bucket_failed", "", err)
	}
	return fine("bucket_ok", "")
}

func (d *Doctor) checkDisk(context.Context) []finding {
	found := judgeRoom(d.site.Data)
	if uploads := filepath.Join(d.site.Data, datadir.Media); !disk.Same(d.site.Data, uploads) {
		found = append(found, judgeRoom(uploads)...)
	}
	return found
}

func judgeRoom(folder string) []finding {
	usage, err := disk.Measure(folder)
	if err != nil {
		return nil // tryFolder says why
	}
	free := folder + ": " + media.FormatSize(usage.Free)
	switch {
	case usage.Free < usage.Reserve():
		return problem("disk_full", free, nil)
	case usage.Free < 2*usage.Reserve():
		return advice("disk_low", free)
	}
	return fine("disk_ok", free)
}
