// Package importer adds the posts that its subpackages read from files to a site, with their images and
// attachments.
package importer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"iter"

	"plaza/internal/core/access"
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
	Images, ImagesLeftOut            int // attachments count too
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
	uploads    uploader
	series     seriesKeeper
	named      map[string]*id.ID // the posts that links can lead to
	exposed    exposureFinder
	badConfigs map[*postfile.ConfigError]bool
	report     Report

	batch  []*post.Import
	size   int // of the batch's bodies
	queued map[*post.Import]queued
}

// queued is what the run knows of a post in the batch.
type queued struct {
	note   Note
	stored *id.ID // gets the post's id
}

// Run adds posts and their images in an author's name. It calls seen for
// each entry, with the reason if it is refused or lacks something, and goes on.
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
		uploads: uploader{media: i.Media, author: member.ID, stored: map[content]id.ID{}},
		series: seriesKeeper{
			posts: i.Posts, author: access.Viewer{ID: member.ID, Role: member.Role}, byTitle: map[string]*series{},
		},
		exposed:    exposureFinder{posts: i.Posts, author: member.ID, shown: map[[sha256.Size]byte]bool{}},
		badConfigs: map[*postfile.ConfigError]bool{}, queued: map[*post.Import]queued{},
		named: map[string]*id.ID{},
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

	item, warnings, err := r.prepare(ctx, entry)
	if fault.From(err).Kind == fault.Invalid {
		r.report.Failed++
		return err, nil
	}
	if err != nil {
		return nil, err
	}

	var stored *id.ID
	if item == nil {
		r.report.Known++
	} else {
		stored = new(id.ID)
		more, err := r.series.join(ctx, entry.Post, item, stored)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, more...)
		r.batch = append(r.batch, item)
		r.size += len(entry.Post.Body)
		r.queued[item] = queued{Note{Where: entry.Where, Reason: draftReason(entry.Post, item)}, stored}
	}
	err = r.remember(ctx, entry, stored)
	if err != nil {
		return nil, err
	}
	return errors.Join(warnings...), r.exposed.check(ctx, entry, item == nil)
}

// prepare returns no item for a post that was imported before. That goes by the file's own text, so what is made of
// the text can change from one release to the next.
func (r *run) prepare(ctx context.Context, entry postfile.Entry) (item *post.Import, warnings []error, err error) {
	p := entry.Post
	c := post.Content{
		Title: p.Title, Summary: p.Summary, Body: p.Body, Tags: p.Tags, Draft: p.Draft, Slug: p.Slug,
		Language: p.Language,
	}
	var aliases []post.Wording
	if p.Verbatim != nil {
		aliases = append(aliases, post.Wording(*p.Verbatim))
	}
	complete := func(c *post.Content) (err error) {
		c.Body, err = r.convertTemplates(ctx, c.Body)
		if err != nil {
			return err
		}
		leftOut, err := r.uploads.uploadAll(ctx, entry, c)
		r.report.Images = len(r.uploads.stored)
		r.report.ImagesLeftOut += len(leftOut)
		warnings = append(warnings, leftOut...)
		return err
	}
	optional := map[string]*string{"slug": &c.Slug, "language": &c.Language}
	for {
		item, err = r.posts.PrepareImport(ctx, r.author, c, p.Date, complete, aliases...)
		if item == nil && err == nil {
			return nil, nil, nil
		}
		field := fault.From(err).Field
		refused := optional[field]
		if refused == nil || *refused == "" {
			return item, warnings, err
		}
		warnings = append(warnings, fmt.Errorf("warning: the %s %.60q is left out: %w", field, *refused, err))
		*refused = ""
	}
}

func (r *run) flush(ctx context.Context) error {
	added, err := r.posts.Import(ctx, r.batch)
	if err != nil {
		return fmt.Errorf("save the posts: %w", err)
	}
	r.report.Known += len(r.batch) - len(added)
	for _, item := range added {
		*r.queued[item].stored = item.ID()
		if item.Draft() {
			r.report.Drafts++
			r.report.Drafted = append(r.report.Drafted, r.queued[item].note)
		} else {
			r.report.Published++
		}
	}
	r.batch, r.size = nil, 0
	clear(r.queued)
	return r.series.arrange(ctx)
}

func draftReason(p postfile.Post, item *post.Import) string {
	if item.WasDeleted() {
		return cmp.Or(p.Reason, "it was deleted on the site")
	}
	return cmp.Or(p.Reason, "its date has not come")
}
