package ops

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"filippo.io/age"

	"plaza/internal/config"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/ops/archive"
)

var (
	errEncrypted = errors.New("it is encrypted; name the file that holds its secret key with --identity")
	errOtherKey  = errors.New("it was not encrypted to any key in the file of --identity")
)

// source is an open archive.
type source struct {
	io.ReadSeekCloser

	name string // holds no secret
}

// openSource takes a file, an S3 URL of one, or the folder or URL that holds several, of which it opens the latest.
func openSource(ctx context.Context, from string, choice chooser) (source, error) {
	if config.IsURL(from) {
		return openInBucket(ctx, from, choice)
	}
	if info, err := os.Stat(from); err != nil || !info.IsDir() {
		return openFile(from)
	}
	entries, err := os.ReadDir(from)
	if err != nil {
		return source{}, err
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	open := func(name string) (source, error) { return openFile(filepath.Join(from, name)) }
	name, err := choice.latest(from, names, open)
	if err != nil {
		return source{}, err
	}
	return open(name)
}

func openFile(name string) (source, error) {
	file, err := os.Open(name)
	return source{file, name}, err
}

func openInBucket(ctx context.Context, address string, choice chooser) (source, error) {
	var name string
	if u, err := url.Parse(address); err == nil && strings.Contains(path.Base(u.Path), ".tar.gz") {
		u.Path, name = path.Split(u.Path)
		address = u.String()
	}
	bucket, err := s3.Connect(address)
	if err != nil {
		return source{}, fmt.Errorf("the archive's URL: %w", err)
	}
	open := func(name string) (source, error) {
		object, err := bucket.Open(ctx, name)
		if err != nil {
			return source{}, fmt.Errorf("%s%s: %w", bucket.Place(), name, err)
		}
		return source{bucketFile{object, bucket}, bucket.Place() + name}, nil
	}
	if name == "" {
		names, err := bucket.Keys(ctx)
		if err != nil {
			return source{}, err
		}
		name, err = choice.latest(bucket.Place(), names, open)
		if err != nil {
			return source{}, err
		}
	}
	return open(name)
}

type bucketFile struct {
	io.ReadSeekCloser

	bucket *s3.Store
}

func (f bucketFile) Close() error {
	defer f.bucket.Close()
	return f.ReadSeekCloser.Close()
}

// label reads only the archive's start.
func (s source) label(identityFile string) (archive.Label, error) {
	content, _, err := s.content(identityFile)
	if err != nil {
		return archive.Label{}, err
	}
	label, isArchive := archive.ReadLabel(content)
	if !isArchive {
		return archive.Label{}, archive.ErrDamaged
	}
	return label, nil
}

// content returns the archive's size, and its bytes, decrypted with the keys in a file if they need to be.
func (s source) content(identityFile string) (content io.Reader, size int64, err error) {
	size, err = s.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, 0, err
	}
	_, err = s.Seek(0, io.SeekStart)
	if err != nil {
		return nil, 0, err
	}
	const ageMark = "age-encryption.org/"
	buffered := bufio.NewReaderSize(s, 256<<10)
	if start, _ := buffered.Peek(len(ageMark)); string(start) != ageMark { // unpacking reports any error
		return buffered, size, nil
	}
	if identityFile == "" {
		return nil, 0, errEncrypted
	}
	keys, err := os.ReadFile(identityFile)
	if err != nil {
		return nil, 0, fmt.Errorf("--identity: %w", err)
	}
	identities, err := age.ParseIdentities(strings.NewReader(strings.TrimPrefix(string(keys), "\ufeff")))
	if err != nil { // its own message may quote a key
		return nil, 0, fmt.Errorf("--identity: %s must hold a secret key like AGE-SECRET-KEY-1…", identityFile)
	}
	content, err = age.Decrypt(buffered, identities...)
	if _, wrong := errors.AsType[*age.NoIdentityMatchError](err); wrong {
		return nil, 0, errOtherKey
	}
	return content, size, err
}
