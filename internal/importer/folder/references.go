package folder

import (
	"context"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/importer/generator"
	"plaza/internal/importer/shortcode"
	"plaza/internal/importer/source"
)

// index knows all pages of a site, also those that are not imported now. It is made when a post first needs it.
type index struct {
	byName  names
	files   names // of any kind, in a plain folder; nil until they are needed
	catalog func() catalog
}

// catalog is what only reading all pages can tell.
type catalog struct {
	titles             map[string]string
	byTitle, byAddress names
}

// names holds the file that each name means, or "" for one that may mean several.
type names map[string]string

func nameKey(name string) string { return strings.ToLower(norm.NFC.String(name)) }

func (n names) add(name, file string) {
	if other, taken := n[nameKey(name)]; taken && other != file {
		file = ""
	}
	n[nameKey(name)] = file
}

func (n names) get(name string) string { return n[nameKey(name)] }

// indexOf returns the index of a site, or for nil that of the imported files.
func (r *reader) indexOf(s *site) *index {
	if r.indexes[s] != nil {
		return r.indexes[s]
	}
	pages := r.pagesOf(s)
	in := &index{byName: names{}, catalog: sync.OnceValue(func() catalog { return r.readCatalog(pages) })}
	for _, f := range pages {
		known := []string{shortName(f.name)}
		if s != nil {
			known = s.generator.Names(r.fileOf(s, f.name))
		}
		for _, name := range known {
			in.byName.add(name, f.name)
		}
	}
	r.indexes[s] = in
	return in
}

func (r *reader) pagesOf(s *site) (pages []file) {
	files := r.files
	if s != nil {
		files = nil
		for _, folder := range s.Sources {
			dir := r.nameOf(s, folder)
			if !filepath.IsLocal(dir) {
				dir = "."
			}
			found, _ := r.walk(context.Background(), dir) // a link to what cannot be read is reported as dead
			files = append(files, found...)
		}
	}
	for _, f := range files {
		if f.skipped == "" && f.err == nil && r.siteOf(f.name) == s {
			pages = append(pages, f)
		}
	}
	return pages
}

func (r *reader) readCatalog(pages []file) catalog {
	c := catalog{titles: map[string]string{}, byTitle: names{}, byAddress: names{}}
	for _, f := range pages {
		p, err := r.readPage(f)
		if err != nil {
			continue
		}
		if !p.post.Draft && !p.post.Scheduled { // a link's label must not tell of a post that is hidden
			c.titles[f.name] = p.post.Title
		}
		c.byTitle.add(p.post.Title, f.name)
		if len(p.post.Addresses) > 0 {
			c.byAddress.add(withoutEnding(p.post.Addresses[0]), f.name)
		}
	}
	return c
}

func withoutEnding(address string) string {
	return strings.TrimSuffix(strings.TrimSuffix(address, ".html"), "/")
}

// find returns the post that a reference in the page means.
func (p *page) find(reference string) (shortcode.Target, bool) {
	name := p.fileMeantBy(reference)
	title := func() string { return p.indexOf(p.site).catalog().titles[name] }
	return shortcode.Target{Key: p.keyOf(name), Title: title}, name != ""
}

func (p *page) fileMeantBy(reference string) string {
	if isMarkdown(reference) {
		name := path.Join(path.Dir(p.name), reference)
		if path.IsAbs(reference) {
			name = path.Join(".", reference)
		}
		if opened, err := source.OpenPlain(p.root, name); err == nil && opened.Close() == nil {
			return name
		}
	}
	in := p.indexOf(p.site)
	if p.site == nil {
		if !isMarkdown(reference) {
			reference = strings.TrimSuffix(reference, "/") + ".md"
		}
		return in.byName.get(shortName(reference))
	}
	for _, name := range p.site.generator.Meanings(p.fileOf(p.site, p.name), reference) {
		if found := in.byName.get(name); found != "" {
			return found
		}
	}
	if p.site.Dialect == shortcode.Hexo {
		return in.catalog().byTitle.get(reference)
	}
	return ""
}

// placesByAddress returns where a file may lie that was served below a post's address: in that post's bundle, or in
// the folder with its name.
func (p *page) placesByAddress(address string) []string {
	for dir := path.Dir(address); len(dir) > 1; dir = path.Dir(dir) {
		owner := p.name
		if len(p.post.Addresses) == 0 || !strings.EqualFold(dir, withoutEnding(p.post.Addresses[0])) {
			owner = p.indexOf(p.site).catalog().byAddress.get(dir)
		}
		if below := address[len(dir):]; owner != "" {
			return []string{path.Join(generator.Stem(owner), below), path.Join(path.Dir(owner), below)}
		}
	}
	return nil
}
