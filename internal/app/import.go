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

// ImportNote says why an entry is a draft, or should not be public.
type ImportNote struct {
	Where, Reason string
	Address       string // of the post, if it is public
}

// ImportReport is what an import did, and what it leaves to the operator.
type ImportReport struct {
	ImportTally
	Drafted []ImportNote // the drafts that it added
	Exposed []ImportNote // posts that were there already, and show everyone what their source hides
}

// ImportPosts adds posts and their images in an author's name. It calls seen for
// each entry, with the reason if it is refused or lacks an image, and goes on.
// A configuration that cannot be read is given as the reason only once.
func (a *App) ImportPosts(
	ctx context.Context, author string, entries iter.Seq[postfile.Entry], seen func(where string, problem error),
) (report ImportReport, err error) {
	ctx = outbox.InBulk(ctx)
	member, err := a.Accounts.Find(ctx, author)
	if errors.Is(err, fault.ErrNotFound) {
		return report, fmt.Errorf("there is no member named %q; make one with `plaza user add`", author)
	} else if err != nil {
		return report, err
	}

	images := importedImages{media: a.Media, author: member.ID, stored: map[[sha256.Size]byte]id.ID{}}
	var batch []*post.Import
	size := 0
	notes := map[*post.Import]ImportNote{}
	exposed := exposedImports{posts: a.Posts, author: member.ID, shown: map[[sha256.Size]byte]bool{}}
	badConfigs := map[*postfile.ConfigError]bool{}
	flush := func() error {
		added, err := a.Posts.Import(ctx, batch)
		if err != nil {
			return err
		}
		report.Known += len(batch) - len(added)
		for _, item := range added {
			if item.Draft() {
				report.Drafts++
				report.Drafted = append(report.Drafted, notes[item])
			} else {
				report.Published++
			}
		}
		batch, size = nil, 0
		clear(notes)
		return nil
	}

	for entry := range entries {
		if err := ctx.Err(); err != nil {
			return report, err
		}
		p, refused := entry.Post, entry.Err
		var item *post.Import
		var leftOut []error
		if refused == nil {
			content := post.Content{Title: p.Title, Summary: p.Summary, Body: p.Body, Tags: p.Tags, Draft: p.Draft}
			var aliases []post.Wording
			if p.Verbatim != nil {
				aliases = append(aliases, post.Wording(*p.Verbatim))
			}
			item, refused = a.Posts.PrepareImport(ctx, member.ID, content, p.Date, func(c *post.Content) (err error) {
				leftOut, err = images.bring(ctx, entry, c)
				return err
			}, aliases...)
			if refused != nil && fault.From(refused).Kind != fault.Invalid {
				return report, refused // the site's trouble, not this entry's
			}
		}
		if refused == nil {
			err = exposed.check(ctx, entry, item == nil)
			if err != nil {
				return report, fmt.Errorf("looking up %s: %w", entry.Where, err)
			}
		}
		switch {
		case refused != nil:
			report.Failed++
		case item == nil:
			report.Known++
		default:
			batch, size = append(batch, item), size+len(p.Body)
			notes[item] = ImportNote{Where: entry.Where, Reason: draftReason(p, item)}
		}
		if config, ok := errors.AsType[*postfile.ConfigError](refused); ok {
			if badConfigs[config] {
				refused = nil
			}
			badConfigs[config] = true
		}
		report.Images, report.ImagesLeftOut = len(images.stored), report.ImagesLeftOut+len(leftOut)
		seen(entry.Where, cmp.Or(refused, errors.Join(leftOut...)))
		if len(batch) >= importBatchPosts || size >= importBatchBytes {
			if err := flush(); err != nil {
				return report, err
			}
		}
	}
	report.Exposed = exposed.notes()
	err = flush()
	return report, err
}

func draftReason(p postfile.Post, item *post.Import) string {
	if item.WasDeleted() {
		return cmp.Or(p.Reason, "it was deleted on the site")
	}
	return cmp.Or(p.Reason, "its date has not come")
}
