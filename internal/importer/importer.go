// Package importer adds the posts that its subpackages read from files to a site, with their images.
package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"

	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/feature/account"
	"plaza/internal/feature/media"
	"plaza/internal/feature/post"
	"plaza/internal/importer/postfile"
	"plaza/internal/infra/outbox"
)

// A batch stays short, because the server's writes wait for it.
const (
	batchPosts = 100
	batchBytes = 1 << 20
)

// Tally counts what became of an import's entries.
type Tally struct {
	Published, Drafts, Known, Failed int
	Images, ImagesLeftOut            int
}

// Note says why an entry is a draft, or should not be public.
type Note struct {
	Where, Reason string
	Address       string // of the post, if it is public
}

// Report is what an import did, and what it leaves to the operator.
type Report struct {
	Tally
	Drafted []Note // the drafts that it added
	Exposed []Note // posts that were there already, and show everyone what their source hides
}

// Importer holds the services that an import writes through.
type Importer struct {
	Accounts *account.Service
	Media    *media.Service
	Posts    *post.Service
}

// run is the state of one import.
type run struct {
	posts      *post.Service
	author     id.ID
	images     imageUploader
	exposed    exposureFinder
	badConfigs map[*postfile.ConfigError]bool
	report     Report

	batch []*post.Import
	size  int // of the batch's bodies
	notes map[*post.Import]Note
}

// Run adds posts and their images in an author's name. It calls seen for
// each entry, with the reason if it is refused or lacks an image, and goes on.
// A configuration that cannot be read is given as the reason only once.
func (i Importer) Run(
	ctx context.Context, author string, entries iter.Seq[postfile.Entry], seen func(where string, problem error),
) (Report, error) {
	ctx = outbox.InBulk(ctx)
	member, err := i.Accounts.Find(ctx, author)
	if errors.Is(err, fault.ErrNotFound) {
		return Report{}, fmt.Errorf("there is no member named %q; make one with `plaza user add`", author)
	} else if err != nil {
		return Report{}, fmt.Errorf("find the author: %w", err)
	}
	r := &run{
		posts: i.Posts, author: member.ID,
		images:     imageUploader{media: i.Media, author: member.ID, stored: map[[sha256.Size]byte]id.ID{}},
		exposed:    exposureFinder{posts: i.Posts, author: member.ID, shown: map[[sha256.Size]byte]bool{}},
		badConfigs: map[*postfile.ConfigError]bool{}, notes: map[*post.Import]Note{},
	}
	for entry := range entries {
		if err := ctx.Err(); err != nil {
			return r.report, err
		}
		problem, err := r.add(ctx, entry)
		if err != nil {
			return r.report, fmt.Errorf("importing %s: %w", entry.Where, err)
		}
		seen(entry.Where, problem)
		if len(r.batch) >= batchPosts || r.size >= batchBytes {
			if err := r.flush(ctx); err != nil {
				return r.report, err
			}
		}
	}
	r.report.Exposed = r.exposed.notes()
	err = r.flush(ctx)
	return r.report, err
}

// add puts an entry in the batch. problem is what is wrong with the entry, and err what is wrong with the site.
func (r *run) add(ctx context.Context, entry postfile.Entry) (problem, err error) {
	if entry.Err != nil {
		r.report.Failed++
		if config, ok := errors.AsType[*postfile.ConfigError](entry.Err); ok {
			if r.badConfigs[config] {
				return nil, nil
			}
			r.badConfigs[config] = true
		}
		return entry.Err, nil
	}

	p := entry.Post
	content := post.Content{Title: p.Title, Summary: p.Summary, Body: p.Body, Tags: p.Tags, Draft: p.Draft}
	var aliases []post.Wording
	if p.Verbatim != nil {
		aliases = append(aliases, post.Wording(*p.Verbatim))
	}
	var leftOut []error
	item, err := r.posts.PrepareImport(ctx, r.author, content, p.Date, func(c *post.Content) (err error) {
		leftOut, err = r.images.uploadAll(ctx, entry, c)
		return err
	}, aliases...)
	r.report.Images = len(r.images.stored)
	r.report.ImagesLeftOut += len(leftOut)
	if fault.From(err).Kind == fault.Invalid {
		r.report.Failed++
		return err, nil
	}
	if err != nil {
		return nil, err
	}

	if item == nil {
		r.report.Known++
	} else {
		r.batch = append(r.batch, item)
		r.size += len(p.Body)
		r.notes[item] = Note{Where: entry.Where, Reason: draftReason(p, item)}
	}
	return errors.Join(leftOut...), r.exposed.check(ctx, entry, item == nil)
}

func (r *run) flush(ctx context.Context) error {
	added, err := r.posts.Import(ctx, r.batch)
	if err != nil {
		return fmt.Errorf("save the posts: %w", err)
	}
	r.report.Known += len(r.batch) - len(added)
	for _, item := range added {
		if item.Draft() {
			r.report.Drafts++
			r.report.Drafted = append(r.report.Drafted, r.notes[item])
		} else {
			r.report.Published++
		}
	}
	r.batch, r.size = nil, 0
	clear(r.notes)
	return nil
}

func draftReason(p postfile.Post, item *post.Import) string {
	if item.WasDeleted() {
		return cmp.Or(p.Reason, "it was deleted on the site")
	}
	return cmp.Or(p.Reason, "its date has not come")
}
