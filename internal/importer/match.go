package importer

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"
	"unique"

	"plaza/internal/core/access"
	"plaza/internal/core/fault"
	"plaza/internal/core/id"
	"plaza/internal/core/page"
	"plaza/internal/feature/post"
	"plaza/internal/importer/internal/store"
)

// origin is what an earlier import left of a post. Its State is empty if that import only reserved the id.
type origin struct {
	store.OriginsRow

	title   uint32
	claimed bool
}

// date is the post's date in its source.
func (o *origin) date() int64 {
	if o.Fingerprint == "" {
		return o.PublishedAt
	}
	return o.Dated
}

// record returns what would store the origin as it is.
func (o *origin) record() store.RecordParams {
	return store.RecordParams{
		PostID: o.PostID, Earlier: o.Fingerprint, Fingerprint: o.Fingerprint, Digest: o.Digest, Dated: o.Dated,
		Modified: o.Modified, OldURL: o.OldURL, Audience: o.Audience, SeriesName: o.SeriesName, SeriesID: o.SeriesID,
	}
}

// isEdited reports whether a post has changed on the site since it was imported.
func (o *origin) isEdited(p *post.Post) (bool, error) {
	if o.Fingerprint == "" {
		return p.Version != 1, nil
	}
	now, err := p.Fingerprint()
	return now != o.Fingerprint || p.Scheduled() && p.PublishAt.UnixMilli() != o.Dated, err
}

func (r *run) loadOrigins(ctx context.Context) (origins []*origin, err error) {
	err = page.Walk(func(last store.OriginsRow) ([]store.OriginsRow, error) {
		return store.New(r.db).Origins(ctx, store.OriginsParams{AuthorID: r.author.ID, After: last.PostID})
	}, func(rows []store.OriginsRow) error {
		for _, row := range rows {
			o := &origin{OriginsRow: row, title: checksum(row.Title)}
			o.Title, o.Site, o.OldURL = "", unique.Make(o.Site).Value(), unique.Make(o.OldURL).Value()
			origins = append(origins, o)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list what the author has imported: %w", err)
	}
	return origins, nil
}

// withoutOwn leaves out the posts of a member's export that are still on the site that made it.
func (r *run) withoutOwn(ctx context.Context, posts []*item) (others []*item, err error) {
	if !r.source.Native {
		return posts, nil
	}
	for _, it := range posts {
		own, err := r.of.Posts.Current(ctx, r.author.ID, id.OrNone(it.name.key))
		switch kind := fault.From(err).Kind; {
		case err == nil:
			it.post, it.writtenHere = own.ID, true
		case kind == fault.NotFound, kind == fault.Forbidden:
			others = append(others, it)
		default:
			return nil, fmt.Errorf("look for %s on the site: %w", it.file, err)
		}
	}
	return others, nil
}

// rule is one way to recognise a post: which origins may be its, and whether one of them is.
type rule struct {
	candidates func(*item) []*origin
	accepts    func(context.Context, *item, *origin) (bool, error)
}

// match finds the posts that were imported before. Each rule is tried on all entries before the next, less certain one.
func (r *run) match(ctx context.Context, posts []*item, origins []*origin) error {
	x := r.newIndex(origins)
	err := r.applyAll(ctx, posts,
		rule{x.named, r.isSameFile}, rule{x.withID, hasSameMoment}, rule{x.worded, hasSameDate},
		rule{x.worded, r.isSameText})
	if err != nil {
		return err
	}
	moved := x.movedSites(posts)
	err = r.applyAll(ctx, posts,
		rule{x.withKey, func(_ context.Context, _ *item, o *origin) (bool, error) { return moved[o.Site], nil }},
		rule{x.titled, r.isChangedElsewhere})
	for _, it := range posts {
		it.isCopy = it.origin != nil && r.isCopy(it, moved)
	}
	return err
}

func (r *run) applyAll(ctx context.Context, posts []*item, rules ...rule) error {
	for _, rule := range rules {
		for _, it := range posts {
			err := apply(ctx, rule, it)
			if err != nil {
				return fmt.Errorf("look for %s on the site: %w", it.file, err)
			}
		}
	}
	return nil
}

func apply(ctx context.Context, rule rule, it *item) error {
	if it.origin != nil {
		return nil
	}
	for _, o := range rule.candidates(it) {
		if o.claimed {
			continue
		}
		accepted, err := rule.accepts(ctx, it, o)
		if err != nil {
			return err
		}
		if accepted {
			it.origin, it.post, o.claimed = o, o.PostID, true
			return nil
		}
	}
	return nil
}

// isCopy reports whether an entry only repeats a post whose own file may still be there.
func (r *run) isCopy(it *item, moved map[string]bool) bool {
	o := it.origin
	renamed := o.SourceKey == "" || r.isGone(o) || moved[o.Site] || o.SourceKey == it.name.key
	return !renamed && placeOf(o.Site, o.SourceKey) != placeOf(r.source.Site, it.sourceKey())
}

// isGone reports whether an origin's file is no longer in this site.
func (r *run) isGone(o *origin) bool {
	return o.Site == r.source.Site && r.source.Holds != nil && !r.source.Holds(o.SourceKey)
}

// isSameFile accepts a post with the same name, unless another post has evidently been saved under that.
func (r *run) isSameFile(ctx context.Context, it *item, o *origin) (bool, error) {
	switch {
	case o.State == string(access.Deleted):
		return !r.RestoreDeleted, nil
	case it.name.key == "":
		return r.isSameText(ctx, it, o)
	case o.State != string(access.Published), o.title == it.name.title,
		it.name.has(o.Digest):
		return true, nil
	}
	redated := it.name.date != o.date() && it.name.date != 0 && o.date() != 0
	undatedSingle := it.name.date == 0 && r.source.Len == 1
	if !redated && !undatedSingle {
		return true, nil
	}
	return r.resembles(ctx, it, o)
}

// hasSameMoment accepts a post with the same id, if its site has moved. An export dates it to the second.
func hasSameMoment(_ context.Context, it *item, o *origin) (bool, error) {
	return it.name.date != 0 && it.name.date == o.date(), nil
}

func hasSameDate(_ context.Context, it *item, o *origin) (bool, error) {
	return it.name.date == o.date() && o.State != string(access.Draft), nil
}

// isSameText accepts a post with the same text. But a draft that its author has worked on stays beside the post.
func (r *run) isSameText(ctx context.Context, it *item, o *origin) (bool, error) {
	if it.draft || o.State != string(access.Draft) {
		return true, nil
	}
	p, err := r.current(ctx, o)
	if p == nil {
		return true, err
	}
	edited, err := o.isEdited(p)
	return !edited, err
}

// isChangedElsewhere accepts a post with the same title whose file has changed, if that was renamed, its site has
// moved, or its import stored no name. A title alone is never enough for a post.
func (r *run) isChangedElsewhere(ctx context.Context, it *item, o *origin) (bool, error) {
	nameless, inAnotherSite := o.Site == "" && o.Fingerprint == "", o.Site != r.source.Site
	mayBeIts := nameless || r.isGone(o) || inAnotherSite && o.SourceKey == it.name.key
	if it.name.key == "" || !mayBeIts {
		return false, nil
	}
	// Two blogs with addresses of their own may well have a post of one name, title and day.
	twoBlogs := inAnotherSite && !nameless && (!filepath.IsAbs(o.Site) || !filepath.IsAbs(r.source.Site))
	apart := time.UnixMilli(it.name.date).Sub(time.UnixMilli(o.date())).Abs()
	switch {
	case !twoBlogs && it.name.date != 0 && apart == 0, nameless && it.name.page:
		return true, nil
	case it.name.date != 0 && apart >= maxZoneSkew && !it.draft && o.State != string(access.Draft):
		return false, nil
	}
	return r.resembles(ctx, it, o)
}

func (r *run) resembles(ctx context.Context, it *item, o *origin) (bool, error) {
	p, err := r.current(ctx, o)
	return p != nil && it.name.resembles(p.Text.Body), err
}

// current returns an origin's post, or nil if it is not there.
func (r *run) current(ctx context.Context, o *origin) (*post.Post, error) {
	p, err := r.of.Posts.Current(ctx, r.author.ID, o.PostID)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	}
	return p, err
}
