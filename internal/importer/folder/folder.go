// Package folder reads the posts of a Hugo, Jekyll or Hexo site, of a plain folder of Markdown, or of one file.
//
// What it cannot read with certainty it reports for that one entry, and goes on. No file outside the site is opened.
package folder

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/charset"
	"plaza/internal/core/when"
	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
	"plaza/internal/importer/source"
)

// reader is the state of one import. It names files from its root, with slashes.
type reader struct {
	root    string // no file outside this folder is opened
	options source.Options
	order   func() when.Order
	folders map[string]*rules
	outer   *site  // a site that only the names of the folders above the root show
	files   []file // those that are imported
	keyRoot string // the folder from which keys are given
	indexes map[*site]*index
}

// Open is a source.Reader. It takes any folder, so it comes after the readers of exports.
func Open(ctx context.Context, name string, options source.Options) (*source.Source, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	folder, err := filepath.Abs(name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		folder = filepath.Dir(folder)
		if !info.Mode().IsRegular() || !isMarkdown(name) && !isHTML(name) {
			return nil, source.ErrOtherFormat
		}
	}
	r, below, err := newReader(folder, options)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		r.files, err = r.walk(ctx, below)
		if err != nil {
			return nil, err
		}
	} else {
		page := path.Join(below, filepath.Base(name))
		if isHTML(page) && r.whyNoPost(page) != "" {
			return nil, source.ErrOtherFormat
		}
		r.files = []file{{name: page, isNamed: true}}
	}
	if !slices.ContainsFunc(r.files, func(f file) bool { return f.skipped == "" }) {
		return nil, fmt.Errorf("%s holds no posts in .md or .markdown files; for JSON Lines, name the file itself",
			name)
	}

	found := r.describe()
	found.Len = len(r.files)
	found.Holds = func(key string) bool {
		_, err := os.Lstat(filepath.Join(r.keyRoot, key))
		return !os.IsNotExist(err)
	}
	found.Entries = func(yield func(source.Entry, error) bool) {
		for _, f := range r.files {
			entry := r.entry(f)
			entry.File, _ = generator.CutFolder(f.name, below)
			if !yield(entry, nil) {
				return
			}
		}
	}
	return found, nil
}

// newReader also returns the folder's name below the reader's root.
func newReader(folder string, options source.Options) (r *reader, below string, err error) {
	err = charset.CheckLabel(options.Encoding)
	if err != nil {
		return nil, "", fmt.Errorf("--encoding: %w", err)
	}
	r = &reader{root: rootAround(folder, options), options: options, folders: map[string]*rules{}}
	r.keyRoot, r.outer, r.indexes = r.root, r.siteAbove(), map[*site]*index{}
	r.order = frontmatter.OrderOf(options.DateOrder, r.allMatter)
	below, err = filepath.Rel(r.root, folder)
	return r, filepath.ToSlash(below), err
}

// allMatter yields the front matter of the imported files. Those that cannot be read are reported in their turn.
func (r *reader) allMatter(yield func(frontmatter.Fields) bool) {
	for _, f := range r.files {
		if f.skipped != "" || f.err != nil {
			continue
		}
		content, err := r.read(f)
		if err != nil {
			continue
		}
		matter, _, err := frontmatter.Split(content)
		if err == nil && !yield(matter) {
			return
		}
	}
}

// read returns a file's text, with Unix line endings.
func (r *reader) read(f file) (string, error) {
	open := func() (*os.File, error) {
		if f.isNamed {
			return os.Open(filepath.Join(r.root, f.name))
		}
		// A link in a downloaded site must not publish a file from elsewhere.
		return source.OpenPlain(r.root, f.name)
	}
	opened, err := open()
	if err != nil {
		return "", err
	}
	defer opened.Close()
	content, err := io.ReadAll(io.LimitReader(opened, source.MaxEntryBytes+1))
	if err != nil {
		return "", err
	}
	if len(content) > source.MaxEntryBytes {
		return "", source.ErrTooLarge
	}
	text, err := charset.Decode(content, r.options.Encoding)
	return frontmatter.UnixLines(string(text)), source.WithEncodingHint(err)
}

// describe says which site the files are of. A folder that holds several sites is none of them.
func (r *reader) describe() *source.Source {
	var sites []*site
	for _, f := range r.files {
		if s := r.siteOf(f.name); s != nil && f.skipped == "" && !slices.Contains(sites, s) {
			sites = append(sites, s)
		}
	}
	main := r.rulesOf(".").site
	if len(sites) == 1 {
		main = sites[0]
	}
	found := &source.Source{Format: "Markdown", URL: r.options.OldURL, Site: r.root}
	if main == nil {
		return found
	}
	r.keyRoot = main.root
	found.Format, found.Site = string(main.Dialect), main.root
	origin := main.Origin
	if _, host, named := strings.Cut(origin, "://"); named {
		found.Site = strings.ToLower(host) + main.configuredBase
	}
	origin = cmp.Or(origin, r.hostInCNAME(main))
	if origin != "" && found.URL == nil {
		found.URL, _ = url.Parse(origin) // it was parsed before, or is a plain name
		found.URL.Path = main.Base + "/"
	}
	for _, feed := range main.Feeds {
		if !slices.Contains(found.Feeds, main.Base+feed) && (main.Base != "" || !usualFeed.MatchString(feed)) {
			found.Feeds = append(found.Feeds, main.Base+feed)
		}
	}
	for _, redirect := range main.Redirects {
		if strings.HasPrefix(redirect.To, "/") {
			redirect.To = main.Base + redirect.To
		}
		found.Redirects = append(found.Redirects, source.Redirect{From: main.Base + redirect.From, To: redirect.To})
	}
	return found
}

var (
	usualFeed = regexp.MustCompile(`^/(index|atom|feed|rss)\.xml$`)
	hostName  = regexp.MustCompile(`^[\w-]+(\.[\w-]+)+$`)
)

// hostInCNAME returns the origin that a site names for GitHub Pages, or "".
func (r *reader) hostInCNAME(s *site) string {
	for _, folder := range append([]string{".", "static"}, s.Static...) {
		content, err := r.read(file{name: r.nameOf(s, path.Join(folder, "CNAME"))})
		if host := strings.TrimSpace(content); err == nil && hostName.MatchString(host) {
			return "https://" + host
		}
	}
	return ""
}
