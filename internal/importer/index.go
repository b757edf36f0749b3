package importer

import (
	"path/filepath"

	"plaza/internal/core/access"
)

// index finds the origins that may be an entry's.
type index struct {
	run     *run
	byPlace map[string]*origin
	byText  map[digest][]*origin
	byTitle map[uint32][]*origin
	byKey   map[string][]*origin // in other sites
	sizes   map[string]int       // of the sites, in posts
}

// placeOf names a post among all sites. A file has one place, whichever folder above it was imported.
func placeOf(site, key string) string { return filepath.Join(site, key) }

func (r *run) newIndex(origins []*origin) *index {
	x := &index{
		run: r, byPlace: map[string]*origin{}, byText: map[digest][]*origin{}, byTitle: map[uint32][]*origin{},
		byKey: map[string][]*origin{}, sizes: map[string]int{},
	}
	for _, o := range origins {
		if o.SourceKey != "" {
			x.byPlace[placeOf(o.Site, o.SourceKey)] = o
		}
		if o.State == "" || r.RestoreDeleted && o.State == string(access.Deleted) {
			continue
		}
		x.byText[digest(o.Digest)] = append(x.byText[digest(o.Digest)], o)
		x.byTitle[o.title] = append(x.byTitle[o.title], o)
		if o.Site != r.source.Site && o.SourceKey != "" {
			x.byKey[o.SourceKey] = append(x.byKey[o.SourceKey], o)
			x.sizes[o.Site]++
		}
	}
	return x
}

func (x *index) named(it *item) []*origin {
	o := x.byPlace[placeOf(x.run.source.Site, it.sourceKey())]
	if o == nil {
		return nil
	}
	it.name.takenBy = o.PostID
	return []*origin{o}
}

func (x *index) worded(it *item) (all []*origin) {
	for _, sum := range it.name.digests {
		all = append(all, x.byText[sum]...)
	}
	return all
}

func (x *index) titled(it *item) []*origin { return x.byTitle[it.name.title] }

func (x *index) withKey(it *item) []*origin { return x.byKey[it.name.key] }

func (x *index) withID(it *item) []*origin {
	if !x.run.source.HasIDs {
		return nil
	}
	return x.withKey(it)
}

// movedSites returns the other sites that this one evidently is: most of their posts are here, under the same keys.
func (x *index) movedSites(posts []*item) map[string]bool {
	found, moved := map[string]int{}, map[string]bool{}
	for _, it := range posts {
		if o := it.origin; o != nil && o.Site != x.run.source.Site && o.SourceKey == it.name.key && o.SourceKey != "" {
			found[o.Site]++
			moved[o.Site] = 2*found[o.Site] > x.sizes[o.Site]
		}
	}
	return moved
}
