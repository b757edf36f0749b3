package importer

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strings"

	"plaza/internal/core/site"
	"plaza/internal/core/text"
	"plaza/internal/feature/post"
	"plaza/internal/feature/redirect"
	"plaza/internal/importer/source"
)

// listPages are where blogs list all their posts, whatever the posts' addresses.
var listPages = []string{"/archive", "/archives", "/blog", "/posts"}

// nearest finds a link's page by its last part, when no source has named its address. Blogs change their permalinks and
// leave the links as they were, and themes add lists of their own.
type nearest struct {
	posts   map[string]*item // nil for a name that several have
	tags    map[string]string
	series  map[string]source.Series
	folders map[string]bool // that hold posts
}

func newNearest() nearest {
	return nearest{
		posts: map[string]*item{}, tags: map[string]string{}, series: map[string]source.Series{},
		folders: map[string]bool{},
	}
}

func slugOf(name string) string { return text.Slug(name, redirect.MaxPath) }

func (n nearest) add(it *item, p source.Post) {
	if !it.listed || len(p.Addresses) == 0 {
		return
	}
	main := redirect.PathOf(parseOld(p.Addresses[0]))
	for _, name := range []string{slugOf(path.Base(main)), slugOf(p.Title)} {
		if other, taken := n.posts[name]; taken && other != it {
			n.posts[name] = nil
		} else if strings.Trim(name, "0123456789-") != "" { // a number may mean anything
			n.posts[name] = it
		}
	}
	if p.Page {
		return
	}
	for folder := path.Dir(main); len(folder) > 1; folder = path.Dir(folder) {
		n.folders[folder] = true
	}
	for _, tag := range p.Tags {
		n.tags[slugOf(tag)] = tag
	}
	if len(p.Series) > 0 {
		n.series[slugOf(p.Series[0].Title)] = p.Series[0]
	}
}

// findNearest returns the post, series, tag or list that an address on the old site most plainly means.
func (r *run) findNearest(ctx context.Context, link *url.URL) (to address, found bool, err error) {
	n, old := r.plan.nearest, redirect.PathOf(link)
	if n.folders[old] || len(n.folders) > 0 && slices.Contains(listPages, old) {
		return address{target: redirect.ToProfile}, true, nil
	}
	name, list := slugOf(path.Base(old)), path.Base(path.Dir(old))
	switch {
	case strings.Contains(old, "?") || purposeOf(old) != "":
		return to, false, nil
	case slices.Contains([]string{"series", "collection", "collections"}, list) && n.series[name].Title != "":
		s, err := r.loadSeries(ctx, n.series[name])
		if isRefusal(err) {
			return to, false, nil
		}
		if err != nil {
			return to, false, err
		}
		return address{target: site.Series(s.id)}, true, nil
	case slices.Contains([]string{"tag", "tags", "category", "categories"}, list):
		return address{target: site.Tag(post.TagKey(n.tags[name]))}, n.tags[name] != "", nil
	}
	// A page deeper on the host, as in /project/docs/about/, is seldom the blog's own.
	near := n.posts[name] != nil && (path.Dir(old) == "/" || n.folders["/"+strings.Split(old, "/")[1]] ||
		strings.Contains(name, "-"))
	return address{item: n.posts[name]}, near, nil
}
