package app

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"

	"plaza/internal/app/postfile"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/post"
	"plaza/internal/infra/outbox"
)

// A batch stays short, because the server's writes wait for it.
const (
	importBatchPosts = 100
	importBatchBytes = 1 << 20
)

// ImportTally counts what became of an import's entries.
type ImportTally struct {
	Published, Drafts, Known, Failed int
	Images, ImagesLeftOut            int
}

// ImportPosts adds posts and their images in an author's name. It calls seen for
// each entry, with the reason if it is refused or lacks an image, and goes on.
func (a *App) ImportPosts(ctx context.Context, author string, entries iter.Seq[postfile.Entry], seen func(where string, problem error)) (tally ImportTally, err error) {
	ctx = outbox.InBulk(ctx)
	member, err := a.Accounts.Find(ctx, author)
	if errors.Is(err, fault.ErrNotFound) {
		return tally, fmt.Errorf("there is no member named %q; make one with `plaza user add`", author)
	} else if err != nil {
		return tally, err
	}

	images := importedImages{media: a.Media, author: member.ID, stored: map[[sha256.Size]byte]id.ID{}}
	var batch []*post.Import
	size := 0
	flush := func() error {
		added, err := a.Posts.Import(ctx, batch)
		if err != nil {
			return err
		}
		tally.Known += len(batch) - len(added)
		for _, item := range added {
			if item.Draft() {
				tally.Drafts++
			} else {
				tally.Published++
			}
		}
		batch, size = nil, 0
		return nil
	}

	for entry := range entries {
		if err := ctx.Err(); err != nil {
			return tally, err
		}
		p, refused := entry.Post, entry.Err
		var item *post.Import
		var leftOut []error
		if refused == nil {
			content := post.Content{Title: p.Title, Summary: p.Summary, Body: p.Body, Tags: p.Tags, Draft: p.Draft}
			item, refused = a.Posts.PrepareImport(ctx, member.ID, content, p.Date, func(c *post.Content) (err error) {
				leftOut, err = images.bring(ctx, entry, c)
				return err
			})
			if refused != nil && fault.From(refused).Kind != fault.Invalid {
				return tally, refused // the site's trouble, not this entry's
			}
		}
		switch {
		case refused != nil:
			tally.Failed++
		case item == nil:
			tally.Known++
		default:
			batch, size = append(batch, item), size+len(p.Body)
		}
		tally.Images, tally.ImagesLeftOut = len(images.stored), tally.ImagesLeftOut+len(leftOut)
		seen(entry.Where, cmp.Or(refused, errors.Join(leftOut...)))
		if len(batch) >= importBatchPosts || size >= importBatchBytes {
			if err := flush(); err != nil {
				return tally, err
			}
		}
	}
	err = flush()
	return tally, err
}
