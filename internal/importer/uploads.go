package importer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/feature/media"
	"plaza/internal/feature/redirect"
	"plaza/internal/importer/internal/store"
	"plaza/internal/infra/db"
	"plaza/internal/infra/fetch"
)

// maxSilences in a row end the requests to a host, so that a dead one does not cost a timeout for each picture.
const maxSilences = 3

var (
	errNoFile     = errors.New("there is no such file")
	errNotFetched = errors.New("it was not fetched from its host")
	errDeadHost   = fmt.Errorf("its host has not answered %d times", maxSilences)
)

// uploadOrKeep lets a post keep the upload that an address became before, if its file is not to be had now.
func (m *mover) uploadOrKeep(ctx context.Context, u use) (attempt, error) {
	p, address := m.pending, redirect.ParsePath(u.address)
	if m.run.isOldSite(address) {
		address.Scheme, address.Host = "", ""
	}
	key := sha256.Sum256(fmt.Appendf(nil, "post %s %s %s", p.item.post, u.purpose, address))
	result, err := m.upload(ctx, u)
	if err != nil {
		return result, err
	}
	var earlier id.ID
	if p.item.stored() {
		earlier, err = m.run.uploadOf(ctx, key)
	}
	switch {
	case result.refused != nil && earlier != 0:
		return attempt{upload: earlier}, nil
	case result.upload != 0 && result.upload != earlier:
		p.files[key] = result.upload
	}
	return result, err
}

// upload finds a file in the post itself, beside it or on the web. Its error is a failure of the site.
func (m *mover) upload(ctx context.Context, u use) (attempt, error) {
	if _, encoded, found := strings.Cut(u.address, ";base64,"); found && strings.HasPrefix(u.address, "data:") {
		content, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			return attempt{refused: err}, nil
		}
		return m.store(ctx, u.purpose, "", io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content))))
	}
	file, missing := m.openLocal(u.address)
	if missing == nil {
		defer file.Close()
		name := filepath.Base(file.Name())
		return m.storeFile(ctx, u.purpose, cmp.Or(m.pending.text.FileNames[name], name), file)
	}
	address := m.webAddress(u.address)
	if address == "" {
		return attempt{refused: missing}, nil
	}
	result, err := m.fetch(ctx, u.purpose, address)
	if errors.Is(result.refused, errNotFetched) && redirect.ParsePath(u.address).Host == "" {
		result.refused = fmt.Errorf("%w, and %w", missing, errNotFetched)
	}
	return result, err
}

func (m *mover) openLocal(address string) (*os.File, error) {
	parsed := redirect.ParsePath(address)
	switch open := m.pending.entry.Open; {
	case open == nil:
		return nil, errNoFile
	case parsed.Host == "":
		return open(address)
	case m.run.isOldSite(parsed):
		return open(parsed.EscapedPath())
	}
	return nil, errNoFile
}

// fetch downloads a file, unless an earlier import has.
func (m *mover) fetch(ctx context.Context, purpose, address string) (result attempt, err error) {
	r, key := m.run, sha256.Sum256([]byte("address "+purpose+" "+address))
	result.upload, err = r.uploadOf(ctx, key)
	parsed, unreadable := url.Parse(address)
	switch {
	case err != nil || result.upload != 0:
		return result, err
	case !r.FetchImages:
		return attempt{refused: errNotFetched}, nil
	case unreadable != nil || parsed.Scheme != "http" && parsed.Scheme != "https":
		return attempt{refused: errors.New("it is no web address")}, nil
	case r.failedHosts[parsed.Host] >= maxSilences:
		return attempt{refused: errDeadHost}, nil
	case r.DryRun:
		m.preview(key)
		return attempt{}, nil
	}

	file, err := r.tempFile()
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()
	limit := r.sizeLimit(purpose)
	refused := r.client.Download(ctx, address, limit, file)
	if errors.Is(refused, fetch.ErrNoAnswer) {
		r.failedHosts[parsed.Host]++
	} else {
		delete(r.failedHosts, parsed.Host)
	}
	if errors.Is(refused, fetch.ErrTooLarge) {
		refused = tooLarge(limit)
	}
	if refused != nil {
		return attempt{refused: refused}, ctx.Err()
	}
	result, err = m.storeFile(ctx, purpose, path.Base(parsed.Path), file)
	if result.upload == 0 {
		return result, err
	}
	return result, r.remember(ctx, key, result.upload)
}

func (s *Service) tempFile() (*os.File, error) {
	err := os.MkdirAll(s.scratch, 0o700)
	if err != nil {
		return nil, err
	}
	return os.CreateTemp(s.scratch, "fetch")
}

func (r *run) sizeLimit(purpose string) int64 {
	limits := r.of.Media.Limits()
	switch purpose {
	case media.Video:
		return limits.VideoBytes
	case media.Attachment:
		return limits.AttachmentBytes
	}
	return limits.ImageBytes
}

func tooLarge(limit int64) error { return fmt.Errorf("it is larger than %s", media.FormatSize(limit)) }

func (m *mover) storeFile(ctx context.Context, purpose, name string, file *os.File) (attempt, error) {
	info, err := file.Stat()
	if err != nil {
		return attempt{}, fmt.Errorf("read the file: %w", err)
	}
	return m.store(ctx, purpose, name, io.NewSectionReader(file, 0, info.Size()))
}

// store uploads a content once for each author, however many posts and imports use it.
func (m *mover) store(ctx context.Context, purpose, name string, content *io.SectionReader) (attempt, error) {
	r := m.run
	if limit := r.sizeLimit(purpose); content.Size() > limit {
		return attempt{refused: tooLarge(limit)}, nil
	}
	hash := sha256.New()
	fmt.Fprint(hash, purpose, " ")
	_, err := io.Copy(hash, io.NewSectionReader(content, 0, content.Size()))
	if err != nil {
		return attempt{}, fmt.Errorf("read the file: %w", err)
	}
	key := digest(hash.Sum(nil))
	upload, err := r.uploadOf(ctx, key)
	if err != nil || upload != 0 {
		return attempt{upload: upload}, err
	}
	if r.DryRun {
		m.preview(key)
		return attempt{}, nil
	}
	upload, err = r.of.Media.Import(ctx, r.author.ID, purpose, name, content)
	if isRefusal(err) {
		return attempt{refused: err}, nil
	}
	if err != nil {
		return attempt{}, err
	}
	r.tally.Files++
	return attempt{upload: upload}, r.remember(ctx, key, upload)
}

// preview counts a file that a dry run would have stored.
func (m *mover) preview(key digest) {
	if !m.run.previewed[key] {
		m.run.tally.Files++
	}
	m.run.previewed[key], m.pending.adds = true, true
}

// uploadOf returns the upload that a file became, or 0 if it has none or that is gone.
func (r *run) uploadOf(ctx context.Context, key digest) (id.ID, error) {
	upload, err := store.New(r.db).UploadOf(ctx, store.UploadOfParams{AuthorID: r.author.ID, Digest: key[:]})
	if err != nil {
		return 0, db.OrAbsent(err, nil)
	}
	view, err := r.of.Media.ViewOf(ctx, upload)
	if err != nil || view == nil || view.State == media.Failed {
		return 0, err
	}
	return upload, nil
}

func (r *run) remember(ctx context.Context, key digest, upload id.ID) error {
	return r.write(ctx, func(tx *db.Tx) error {
		return store.New(tx).PutUpload(ctx, store.PutUploadParams{
			AuthorID: r.author.ID, Digest: key[:], UploadID: upload,
		})
	})
}
