package ops

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"mime"
	"path"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"plaza/internal/infra/blob"
	"plaza/internal/infra/blob/folder"
	"plaza/internal/infra/blob/s3"
	"plaza/internal/infra/datadir"
)

// filesAtOnce hides the round trips of small files.
const filesAtOnce = 8

// filePlan is the uploads that go from a data folder to a bucket. Without a bucket it is empty.
type filePlan struct {
	root  string
	from  blob.Store
	to    *s3.Store
	place string
	files []blob.File
	there map[blob.File]bool // by name and size
}

// planFiles refuses a bucket with files that the site does not have, unless an earlier
// attempt used the same place: then they are what the site has deleted since.
func planFiles(ctx context.Context, root, url, earlier string) (p *filePlan, err error) {
	p = &filePlan{root: root, from: folder.New(root, "", nil, nil), there: map[blob.File]bool{}}
	if url == "" {
		return p, nil
	}
	p.files, err = p.from.List(ctx, datadir.Media+"/")
	if err != nil {
		return nil, err
	}
	p.to, err = s3.Open(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("--to-s3-url: %w", err)
	}
	defer p.close() // in case of a refusal; later calls connect again
	stored, err := p.to.List(ctx, datadir.Media+"/")
	if err != nil {
		return nil, fmt.Errorf("--to-s3-url: %w", err)
	}
	own := make(map[string]bool, len(p.files))
	for _, f := range p.files {
		own[f.Key] = true
	}
	p.place = p.to.Place()
	for _, f := range stored {
		if !own[f.Key] && p.place != earlier {
			return nil, fmt.Errorf(
				"--to-s3-url: the bucket has another site's files, such as %s; name an empty bucket or prefix", f.Key)
		}
		p.there[f] = true
	}
	return p, nil
}

func (p *filePlan) close() {
	if p.to != nil {
		p.to.Close()
	}
}

func (p *filePlan) send(ctx context.Context, steps Steps) error {
	if len(p.files) == 0 {
		return nil
	}
	kilobytes, total := func(f blob.File) int { return int((f.Size + 1023) >> 10) }, 0
	for _, f := range p.files {
		total += kilobytes(f)
	}
	progress := steps("Copying and verifying files (KB)", total)
	var progressMu sync.Mutex
	group, working := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for _, f := range p.files {
		if working.Err() != nil {
			break
		}
		group.Go(func() error {
			if err := p.sendOne(working, f); err != nil {
				return fmt.Errorf("%s: %w", f.Key, err)
			}
			progressMu.Lock()
			defer progressMu.Unlock()
			progress(kilobytes(f))
			return nil
		})
	}
	return errors.Join(group.Wait(), ctx.Err())
}

// sendOne trusts only bytes that it has read back, since an ETag need not be their hash.
func (p *filePlan) sendOne(ctx context.Context, f blob.File) error {
	want, err := hashOf(ctx, p.from, f.Key)
	if err != nil {
		return err
	}
	if p.there[f] {
		if got, err := hashOf(ctx, p.to, f.Key); got == want || err != nil {
			return err
		}
	}
	err = p.to.Put(ctx, f.Key, filepath.Join(p.root, filepath.FromSlash(f.Key)), mime.TypeByExtension(path.Ext(f.Key)))
	if err != nil {
		return err
	}
	if got, err := hashOf(ctx, p.to, f.Key); got == want || err != nil {
		return err
	}
	return errors.New("the bucket returns other bytes than it was given")
}

func hashOf(ctx context.Context, store blob.Store, key string) (string, error) {
	content, err := store.Open(ctx, key)
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, err = io.Copy(hash, content)
	return string(hash.Sum(nil)), errors.Join(err, content.Close())
}
