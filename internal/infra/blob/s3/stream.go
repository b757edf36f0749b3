package s3

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/minio/minio-go/v7"
)

const (
	minPartSize = 16 << 20
	// S3 takes 10,000 parts, and the estimate of a stream's size may be low.
	plannedParts = 9000
)

// PutStream stores a stream of about that size, and holds one part of it in memory at a time.
func (s *Store) PutStream(ctx context.Context, key string, content io.Reader, about int64) error {
	options := putOptions("application/octet-stream")
	options.PartSize, options.NumThreads = uint64(max(minPartSize, about/plannedParts)), 1
	_, err := s.client.PutObject(ctx, s.bucket, s.prefix+key, content, -1, options)
	return err
}

// Discard deletes a file, and the parts that an interrupted PutStream has left, which no listing shows.
func (s *Store) Discard(ctx context.Context, key string) error {
	err := s.client.RemoveIncompleteUpload(ctx, s.bucket, s.prefix+key)
	if err != nil && minio.ToErrorResponse(err).Code != minio.NoSuchUpload {
		return errors.Join(fmt.Errorf("abort the upload of %s: %w", key, err), s.Delete(ctx, key))
	}
	return s.Delete(ctx, key)
}
