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
	"regexp"
	"slices"
	"strings"

	"filippo.io/age"

	"plaza/internal/config"
	"plaza/internal/infra/blob/s3"
)

// scheduledName matches the backups that a server takes. Those of one kind sort by their time.
var scheduledName = regexp.MustCompile(`^(plaza|database)-\d{8}T[\d.]+Z\.tar\.gz(\.age)?$`)

// source is an open archive.
type source struct {
	io.ReadSeekCloser

	name string // holds no secret
}

// openSource takes a file, an S3 URL of one, or the folder or URL that holds several, of which it opens the latest.
func openSource(ctx context.Context, from string) (source, error) {
	if config.IsURL(from) {
		return openInBucket(ctx, from)
	}
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		entries, err := os.ReadDir(from)
		if err != nil {
			return source{}, err
		}
		var names []string
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
		name, err := latest(from, names)
		if err != nil {
			return source{}, err
		}
		from = filepath.Join(from, name)
	}
	file, err := os.Open(from)
	return source{file, from}, err
}

func latest(place string, names []string) (string, error) {
	names = slices.DeleteFunc(names, func(name string) bool { return !scheduledName.MatchString(name) })
	if len(names) == 0 {
		return "", fmt.Errorf("%s holds no backup with a name like plaza-TIME.tar.gz; name the file", place)
	}
	return slices.Max(names), nil
}

func openInBucket(ctx context.Context, address string) (source, error) {
	var name string
	if u, err := url.Parse(address); err == nil && strings.Contains(path.Base(u.Path), ".tar.gz") {
		u.Path, name = path.Split(u.Path)
		address = u.String()
	}
	bucket, err := s3.Connect(address)
	if err != nil {
		return source{}, fmt.Errorf("the archive's URL: %w", err)
	}
	if name == "" {
		files, err := bucket.List(ctx, "")
		if err != nil {
			return source{}, fmt.Errorf("list %s: %w", bucket.Place(), err)
		}
		var names []string
		for _, file := range files {
			names = append(names, file.Key)
		}
		name, err = latest(bucket.Place(), names)
		if err != nil {
			return source{}, err
		}
	}
	object, err := bucket.Open(ctx, name)
	if err != nil {
		return source{}, fmt.Errorf("%s%s: %w", bucket.Place(), name, err)
	}
	return source{bucketFile{object, bucket}, bucket.Place() + name}, nil
}

type bucketFile struct {
	io.ReadSeekCloser

	bucket *s3.Store
}

func (f bucketFile) Close() error {
	defer f.bucket.Close()
	return f.ReadSeekCloser.Close()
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
		return nil, 0, errors.New("it is encrypted; name the file that holds its secret key with --identity")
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
		return nil, 0, fmt.Errorf("it was not encrypted to any key in %s", identityFile)
	}
	return content, size, err
}
