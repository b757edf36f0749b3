package importer

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"plaza/internal/core/access"
	"plaza/internal/core/id"
	"plaza/internal/feature/redirect"
	"plaza/internal/importer/internal/store"
	"plaza/internal/importer/source"
	"plaza/internal/infra/db"
)

// plan is what an import knows of all entries before it stores the first.
type plan struct {
	items     []*item          // one for each entry
	byKey     map[string]*item // also the posts of this site that are not in this run
	addresses map[string]address
	series    map[int64]id.ID // that earlier imports have filled, by seriesName
	nearest   nearest
	clashes   []clash
	unled     []source.Redirect // the old site's redirects that lead to nothing here
}

// item is the little that is kept of each entry during a whole import.
type item struct {
	file string
	line int
	name name // zero unless it is a post

	visibility access.Visibility
	draft      bool
	listed     bool // readers will be able to open it

	post   id.ID
	origin *origin // nil if it is new
	isCopy bool    // it says the same as a post whose own file is still there
	twin   *item   // the entry that says the same, and is imported in its place

	writtenHere bool // it is the export of a post that is still on this site

	failed, lossy bool
	linkedFrom    []mention
}

// mention is where a post links to another.
type mention struct {
	from *item
	line int
}

func isPost(e source.Entry) bool { return e.Err == nil && e.Skipped == "" }

// describes reports whether an entry is still the one that was planned.
func (it *item) describes(e source.Entry) bool {
	if !isPost(e) {
		return it.file == e.File
	}
	return it.file == e.File && len(it.name.digests) > 0 && it.name.digests[0] == digestOf(e.Post.Wordings[0])
}

func (it *item) stored() bool { return it.origin != nil && it.origin.State != "" }

func (it *item) deleted() bool { return it.stored() && it.origin.State == string(access.Deleted) }

// imported returns the entry that is imported for this one.
func (it *item) imported() *item {
	for it.twin != nil {
		it = it.twin
	}
	return it
}

// sourceKey names an entry in its site. One without a key is named by its text.
func (it *item) sourceKey() string {
	if it.name.key == "" {
		return hex.EncodeToString(it.name.digests[0][:])
	}
	return it.name.key
}

func (r *run) makePlan(ctx context.Context) error {
	r.plan = &plan{
		byKey: map[string]*item{}, addresses: map[string]address{}, series: map[int64]id.ID{}, nearest: newNearest(),
	}
	origins, err := r.loadOrigins(ctx)
	if err != nil {
		return err
	}
	byText := map[digest]*item{}
	for entry, err := range r.source.Entries {
		err = errors.Join(err, ctx.Err())
		if err != nil {
			return err
		}
		it := &item{file: entry.File, line: entry.Line}
		r.plan.items = append(r.plan.items, it)
		if !isPost(entry) {
			continue
		}
		chosen := r.chooseAudience(entry.Post, nil, nil)
		it.name = nameOf(entry.Post, len(origins) > 0)
		it.visibility, it.draft, it.listed = chosen.visibility, chosen.draft, chosen.isOpen()
		r.findTwin(it, byText)
		r.planAddresses(it, entry.Post)
		r.plan.nearest.add(it, entry.Post)
	}
	r.planSiteAddresses()

	posts := slices.DeleteFunc(slices.Clone(r.plan.items), func(it *item) bool {
		return it.name.digests == nil || it.twin != nil
	})
	posts, err = r.withoutOwn(ctx, posts)
	if err != nil {
		return err
	}
	err = r.match(ctx, posts, origins)
	if err != nil {
		return err
	}
	r.recallOldURL(posts)
	for _, o := range origins {
		if o.SeriesID != 0 {
			r.plan.series[o.SeriesName] = o.SeriesID
		}
		if o.Site == r.source.Site && o.State != "" && r.plan.byKey[o.SourceKey] == nil {
			r.plan.byKey[o.SourceKey] = &item{post: o.PostID, origin: o, listed: o.State == string(access.Published)}
		}
	}
	return r.reserve(ctx, posts)
}

// recallOldURL gives a source that does not name its site the address that an earlier import was told.
func (r *run) recallOldURL(posts []*item) {
	for _, it := range posts {
		if r.source.URL == nil && it.origin != nil && it.origin.OldURL != "" {
			told := *r.source
			told.URL, r.source = redirect.ParsePath(it.origin.OldURL), &told
		}
	}
}

// findTwin makes one post of entries that say the same. The published one stands for a draft.
func (r *run) findTwin(it *item, byText map[digest]*item) {
	key, sum := it.name.key, it.name.digests[0]
	other := r.plan.byKey[key]
	if other == nil && key != "" {
		r.plan.byKey[key] = it
	}
	if other == nil {
		other = byText[sum]
		if other == nil || r.source.HasIDs || !it.repeats(other.imported()) {
			byText[sum] = it
			return
		}
	}
	other = other.imported()
	if other.draft && !it.draft {
		other.twin = it
	} else {
		it.twin = other
	}
}

// repeats reports whether an entry with another's text is the same post. A weekly "Open thread" is not.
func (it *item) repeats(other *item) bool {
	if it.name.key == "" || it.draft || other.draft {
		return true
	}
	return it.name.date == other.name.date && it.visibility == other.visibility
}

// reserve gives each new post its id, and each known one its present name. An interrupted import then goes on with the
// same ids, and two that run at once agree on them.
func (r *run) reserve(ctx context.Context, posts []*item) error {
	var changed []*item
	for _, it := range posts {
		site, key := r.source.Site, it.sourceKey()
		switch {
		case it.origin == nil && r.DryRun:
			it.post = 1
		case it.origin == nil:
			changed = append(changed, it)
		case (it.origin.Site != site || it.origin.SourceKey != key) && it.movesOrigin() && !r.DryRun:
			changed = append(changed, it)
		}
	}
	for chunk := range slices.Chunk(changed, batchRows) {
		err := r.write(ctx, func(tx *db.Tx) error {
			for _, it := range chunk {
				err := r.reserveOne(ctx, tx, it)
				if err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return fmt.Errorf("reserve the posts' ids: %w", err)
		}
	}
	return nil
}

// movesOrigin reports whether a known post belongs to this entry from now on. A copy of it that is a draft, or that has
// no name, does not take it from its file.
func (it *item) movesOrigin() bool {
	return !it.isCopy || it.name.key != "" && !it.draft
}

func (r *run) reserveOne(ctx context.Context, tx *db.Tx, it *item) (err error) {
	q := store.New(tx)
	site, key := r.source.Site, it.sourceKey()
	if it.name.takenBy != 0 {
		err := q.SetKey(ctx, store.SetKeyParams{PostID: it.name.takenBy})
		if err != nil {
			return fmt.Errorf("free a post's name: %w", err)
		}
	}
	if it.origin != nil {
		return q.SetKey(ctx, store.SetKeyParams{PostID: it.post, Site: site, SourceKey: key})
	}
	err = q.Reserve(ctx, store.ReserveParams{
		PostID: tx.NewID(), AuthorID: r.author.ID, Site: site, SourceKey: key, Digest: it.name.digests[0][:],
	})
	if err != nil {
		return fmt.Errorf("store a post's origin: %w", err)
	}
	it.post, err = q.ByKey(ctx, store.ByKeyParams{AuthorID: r.author.ID, Site: site, SourceKey: key})
	return err
}
