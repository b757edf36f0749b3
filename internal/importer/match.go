package importer

import (
	"context"
	"errors"
	"fmt"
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
	byText     bool
}

// match finds the posts that were imported before. Each rule is tried on all entries before the next, less certain one.
func (r *run) match(ctx context.Context, posts []*item, origins []*origin) error {
	byKey, byText, byTitle := map[[2]string]*origin{}, map[digest][]*origin{}, map[uint32][]*origin{}
	byID := map[string][]*origin{}
	for _, o := range origins {
		byKey[[2]string{o.Site, o.SourceKey}] = o
		if o.State == "" || r.RestoreDeleted && o.State == string(access.Deleted) {
			continue
		}
		byText[digest(o.Digest)] = append(byText[digest(o.Digest)], o)
		if o.Site != r.source.Site {
			byTitle[o.title] = append(byTitle[o.title], o)
			if r.source.HasIDs {
				byID[o.SourceKey] = append(byID[o.SourceKey], o)
			}
		}
	}
	named := func(it *item) []*origin {
		site, key := r.siteOf(it)
		o := byKey[[2]string{site, key}]
		if o == nil {
			return nil
		}
		it.name.takenBy = o.PostID
		return []*origin{o}
	}
	worded := func(it *item) (all []*origin) {
		for _, sum := range it.name.digests {
			all = append(all, byText[sum]...)
		}
		return all
	}
	titled := func(it *item) []*origin { return byTitle[it.name.title] }

	for _, rule := range []rule{
		{candidates: named, accepts: r.isSameFile},
		{candidates: func(it *item) []*origin { return byID[it.name.key] }, accepts: hasSameMoment},
		{candidates: worded, accepts: hasSameDate, byText: true},
		{candidates: worded, accepts: r.isSameText, byText: true},
		{candidates: titled, accepts: r.isChangedElsewhere},
	} {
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
			it.origin, it.post, it.byText, o.claimed = o, o.PostID, rule.byText || it.name.key == "", true
			return nil
		}
	}
	return nil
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

// isChangedElsewhere accepts a post with the same title whose file has changed, if its site has moved since or its
// import stored no name. A title alone is never enough.
func (r *run) isChangedElsewhere(ctx context.Context, it *item, o *origin) (bool, error) {
	nameless := o.Site == "" && o.Fingerprint == ""
	if it.name.key == "" || !nameless && o.SourceKey != it.name.key {
		return false, nil
	}
	apart := time.UnixMilli(it.name.date).Sub(time.UnixMilli(o.date())).Abs()
	switch {
	case it.name.date != 0 && apart == 0:
		return true, nil
	case it.name.date != 0 && apart >= maxZoneSkew:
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
