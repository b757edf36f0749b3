package app

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"plaza/internal/app/postfile"
	"plaza/internal/core/fault"
	"plaza/internal/feature/post"
)

// A batch stays short, because the server's writes wait for it.
const (
	importBatchPosts = 100
	importBatchBytes = 1 << 20
)

// ImportTally counts what became of an import's entries.
type ImportTally struct {
	Published, Drafts, Known, Failed int
}

// ImportPosts adds posts in an author's name. It calls seen for each entry, with
// the reason if that one is refused, and goes on.
func (a *App) ImportPosts(ctx context.Context, author string, entries iter.Seq[postfile.Entry], seen func(where string, refused error)) (tally ImportTally, err error) {
	member, err := a.Accounts.Find(ctx, author)
	if errors.Is(err, fault.ErrNotFound) {
		return tally, fmt.Errorf("there is no member named %q; make one with `plaza user add`", author)
	} else if err != nil {
		return tally, err
	}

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
		if refused == nil {
			content := post.Content{Title: p.Title, Summary: p.Summary, Body: p.Body, Tags: p.Tags, Draft: p.Draft}
			item, refused = a.Posts.PrepareImport(ctx, member.ID, content, p.Date)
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
		seen(entry.Where, refused)
		if len(batch) >= importBatchPosts || size >= importBatchBytes {
			if err := flush(); err != nil {
				return tally, err
			}
		}
	}
	err = flush()
	return tally, err
}
