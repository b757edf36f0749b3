// Package blob says what a store of files must do. Its subpackages keep files in
// the data folder and in an S3 bucket.
package blob

import (
	"context"
	"errors"
	"io"
	"time"
)

// ErrAbsent says that nothing is stored under a key.
var ErrAbsent = errors.New("no such file in the store")

// Store keeps files under keys, which are clean relative paths with slashes. A
// file appears whole or not at all, and is durable once its call has returned.
type Store interface {
	// SignUpload returns a request by which anyone can store one file of that type
	// and size under key, and replace it, until the time is up.
	SignUpload(ctx context.Context, key, contentType string, size int64, valid time.Duration) (SignedUpload, error)
	// Put stores a local file, which must not be changed afterwards.
	Put(ctx context.Context, key, path, contentType string) error
	// Fetch makes a local file of a stored one. It must not be changed.
	Fetch(ctx context.Context, key, path string) error
	Open(ctx context.Context, key string) (io.ReadSeekCloser, error)
	// Copy stores what is under from now. Replacing that later does not affect it.
	Copy(ctx context.Context, from, to string) error
	// Delete succeeds also if there is nothing to delete.
	Delete(ctx context.Context, key string) error
	// List returns the files below a prefix that ends in a slash, in any order.
	List(ctx context.Context, prefix string) ([]File, error)
	// Origin is where signed uploads go, or empty if that is this site.
	Origin() string
}

// SignedUpload is a signed request that needs no other proof.
type SignedUpload struct {
	Method  string
	URL     string // from the site's root, unless the store has an Origin
	Headers map[string]string
}

// File is one entry of a listing.
type File struct {
	Key  string
	Size int64
}
