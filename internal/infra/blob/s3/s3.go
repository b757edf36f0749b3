// Package s3 is the blob store in a private bucket of any S3 service.
package s3

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"

	"plaza/internal/infra/blob"
)

// Store keeps files in a bucket.
type Store struct {
	address

	client *minio.Client
	signer *minio.Client // knows the address that browsers use, and never calls it
	origin string

	listsVersions bool // the service lists versions, and these credentials may ask it to
	transport     *http.Transport
}

// Connect checks a URL, and calls nobody. Its store can read, but not sign.
func Connect(url string) (*Store, error) {
	a, err := parse(url)
	if err != nil {
		return nil, err
	}
	s := &Store{address: a}
	s.transport, err = minio.DefaultTransport(a.endpoint.Scheme == "https")
	if err != nil {
		return nil, err
	}
	s.client, err = a.newClient(a.endpoint, "", s.transport)
	if err != nil {
		return nil, err
	}
	return s, nil
}

// Open connects to the bucket that a URL names, and makes it if there is none.
// It refuses a bucket that anyone can read.
func Open(ctx context.Context, url string) (*Store, error) {
	s, err := Connect(url)
	if err != nil {
		return nil, err
	}
	defer s.Close() // also after a failure; later calls connect again
	if err := s.ensureBucket(ctx, s.region); err != nil {
		return nil, fmt.Errorf("bucket %s: %w", s.bucket, err)
	}
	err = s.openSigner(ctx)
	if err != nil {
		return nil, err
	}
	err = s.writeProbe(ctx)
	if err != nil {
		return nil, err
	}
	return s, s.checkPrivate(ctx, s.prefix+probeKey)
}

func (s *Store) openSigner(ctx context.Context) error {
	region, err := s.client.GetBucketLocation(ctx, s.bucket)
	if err != nil {
		return fmt.Errorf("find the region of bucket %s: %w", s.bucket, err)
	}
	s.signer, err = s.newClient(s.public, cmp.Or(region, "us-east-1"), s.transport)
	if err != nil {
		return err
	}
	sample, err := s.signer.PresignedPutObject(ctx, s.bucket, probeKey, time.Minute)
	if err != nil {
		return fmt.Errorf("sign an address: %w", err)
	}
	s.origin = sample.Scheme + "://" + sample.Host
	return nil
}

// Close closes the idle connections.
func (s *Store) Close() { s.transport.CloseIdleConnections() }

func (s *Store) ensureBucket(ctx context.Context, region string) error {
	if exists, err := s.client.BucketExists(ctx, s.bucket); exists || err != nil {
		return err
	}
	err := s.client.MakeBucket(ctx, s.bucket, minio.MakeBucketOptions{Region: region})
	if minio.ToErrorResponse(err).Code == minio.BucketAlreadyOwnedByYou {
		return nil // by another node, this very moment
	}
	return err
}

// putOptions keep to what every service takes: no checksums sent in chunks.
func putOptions(contentType string) minio.PutObjectOptions {
	return minio.PutObjectOptions{ContentType: contentType, DisableContentSha256: true, NumThreads: 2}
}

// Place identifies this store. It holds no secret.
func (s *Store) Place() string { return s.client.EndpointURL().Host + "/" + s.bucket + "/" + s.prefix }

// Origin implements blob.Store.
func (s *Store) Origin() string { return s.origin }

// SignUpload implements blob.Store. Only signed headers are enforced, so both are signed.
func (s *Store) SignUpload(
	ctx context.Context, key, contentType string, size int64, valid time.Duration,
) (blob.SignedUpload, error) {
	signed := http.Header{"Content-Type": {contentType}, "Content-Length": {strconv.FormatInt(size, 10)}}
	address, err := s.signer.PresignHeader(ctx, http.MethodPut, s.bucket, s.prefix+key, valid, nil, signed)
	if err != nil {
		return blob.SignedUpload{}, fmt.Errorf("sign an upload of %s: %w", key, err)
	}
	return blob.SignedUpload{
		Method: http.MethodPut, URL: address.String(), Headers: map[string]string{"Content-Type": contentType},
	}, nil
}

// Put implements blob.Store.
func (s *Store) Put(ctx context.Context, key, path, contentType string) error {
	_, err := s.client.FPutObject(ctx, s.bucket, s.prefix+key, path, putOptions(contentType))
	return err
}

// Fetch implements blob.Store.
func (s *Store) Fetch(ctx context.Context, key, path string) (err error) {
	content, _, _, err := minio.Core{Client: s.client}.GetObject(ctx, s.bucket, s.prefix+key, minio.GetObjectOptions{})
	if err != nil {
		return orAbsent(err)
	}
	defer func() { err = errors.Join(err, content.Close()) }()
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// Open implements blob.Store.
func (s *Store) Open(ctx context.Context, key string) (io.ReadSeekCloser, error) {
	object, err := s.client.GetObject(ctx, s.bucket, s.prefix+key, minio.GetObjectOptions{})
	if err != nil {
		return nil, err
	}
	if _, err := object.Stat(); err != nil {
		return nil, errors.Join(orAbsent(err), object.Close())
	}
	return object, nil
}

// Copy implements blob.Store.
func (s *Store) Copy(ctx context.Context, from, to string) error {
	_, err := s.client.CopyObject(ctx,
		minio.CopyDestOptions{Bucket: s.bucket, Object: s.prefix + to}, minio.CopySrcOptions{
			Bucket: s.bucket, Object: s.prefix + from,
		})
	return orAbsent(err)
}

// Delete implements blob.Store. In a bucket that keeps versions, a plain delete only hides the file.
func (s *Store) Delete(ctx context.Context, key string) error {
	err := s.client.RemoveObject(ctx, s.bucket, s.prefix+key, minio.RemoveObjectOptions{})
	if err != nil || !s.listsVersions {
		return err
	}
	versions, err := s.versions(ctx, key)
	if err != nil {
		return fmt.Errorf("list the versions of %s: %w", key, err)
	}
	for _, version := range slices.Backward(versions) { // so that an older one never shows again
		err = s.client.RemoveObject(ctx, s.bucket, s.prefix+key, minio.RemoveObjectOptions{VersionID: version})
		if err != nil {
			return fmt.Errorf("delete %s: %w", key, err)
		}
	}
	return nil
}

// versions lists the ids of a key's versions, the newest first.
func (s *Store) versions(ctx context.Context, key string) (ids []string, err error) {
	options := minio.ListObjectsOptions{Prefix: s.prefix + key, Recursive: true, WithVersions: true}
	for object := range s.client.ListObjectsIter(ctx, s.bucket, options) {
		if object.Err != nil {
			return nil, object.Err
		}
		if object.Key == s.prefix+key {
			ids = append(ids, object.VersionID)
		}
	}
	return ids, ctx.Err()
}

// List implements blob.Store.
func (s *Store) List(ctx context.Context, prefix string) (files []blob.File, err error) {
	for object := range s.client.ListObjectsIter(ctx, s.bucket, minio.ListObjectsOptions{
		Prefix: s.prefix + prefix, Recursive: true,
	}) {
		if object.Err != nil {
			return nil, object.Err
		}
		files = append(files, blob.File{Key: strings.TrimPrefix(object.Key, s.prefix), Size: object.Size})
	}
	return files, ctx.Err()
}

// Keys names every file in the store.
func (s *Store) Keys(ctx context.Context) (keys []string, err error) {
	files, err := s.List(ctx, "")
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", s.Place(), err)
	}
	for _, file := range files {
		keys = append(keys, file.Key)
	}
	return keys, nil
}

func orAbsent(err error) error {
	if minio.ToErrorResponse(err).Code == minio.NoSuchKey {
		return blob.ErrAbsent
	}
	return err
}
