package s3

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"github.com/minio/minio-go/v7"
)

// ErrNoBucket says that the service answers, and that Open would make the bucket.
var ErrNoBucket = errors.New("the bucket does not exist")

// Probe writes a small file, sees that strangers cannot read it, and deletes it. It leaves nothing behind.
func Probe(ctx context.Context, url string) (err error) {
	s, err := Connect(url)
	if err != nil {
		return err
	}
	defer s.Close()
	exists, err := s.client.BucketExists(ctx, s.bucket)
	if err != nil {
		return fmt.Errorf("bucket %s: %w", s.bucket, err)
	}
	if !exists {
		return ErrNoBucket
	}
	err = s.openSigner(ctx)
	if err != nil {
		return err
	}
	key, content := s.prefix+probeKey+"-"+rand.Text(), strings.NewReader(probeContent)
	written, err := s.client.PutObject(ctx, s.bucket, key, content, content.Size(), putOptions(""))
	if err != nil {
		return fmt.Errorf("write to bucket %s: %w", s.bucket, err)
	}
	exposed := s.checkPrivate(ctx, key)
	err = s.client.RemoveObject(ctx, s.bucket, key, minio.RemoveObjectOptions{VersionID: written.VersionID})
	if err != nil {
		return errors.Join(exposed, fmt.Errorf("delete from bucket %s: %w", s.bucket, err))
	}
	return exposed
}
