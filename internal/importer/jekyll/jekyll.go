// Package jekyll knows which files a Jekyll site builds, at which addresses, and how its pages refer to each other.
package jekyll

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
	"plaza/internal/importer/shortcode"
)

// postName matches the only files in _posts that Jekyll reads, and captures what follows the date.
var postName = regexp.MustCompile(`^\d{2,4}-\d\d?-\d\d?-(.*)`)

// Site is a Jekyll site.
type Site struct {
	config   generator.Config
	source   string
	archives map[string]string // the permalinks of the lists for a "tag" and for a "category"
}

// New reads a site, whose configuration may be empty.
func New(root fs.FS, config generator.Config) *Site {
	s := &Site{config: config, source: path.Clean(config.Word("source")), archives: map[string]string{}}
	for kind, plural := range map[string]string{"tag": "tags", "category": "categories"} {
		s.archives[kind] = s.archivePermalink(root, kind, plural)
	}
	return s
}

// archivePermalink looks at the plugins that make lists of posts, and else for a folder with a page for each list.
func (s *Site) archivePermalink(root fs.FS, kind, plural string) string {
	own := cmp.Or(s.config.Word("jekyll-archives.permalinks."+kind),
		s.config.Word("jekyll-archives.posts.permalinks."+plural))
	if own != "" {
		return strings.ReplaceAll(own, ":type", kind)
	}
	if s.config.Get("jekyll-archives") != nil {
		return "/" + kind + "/:name/"
	}
	if folder := cmp.Or(s.config.Word(kind+"_dir"), s.config.Word(kind+"_page_dir")); folder != "" {
		return "/" + folder + "/:name/"
	}
	for _, folder := range []string{kind, plural} {
		info, err := fs.Stat(root, path.Join(s.source, folder))
		if err == nil && info.IsDir() {
			return "/" + folder + "/:name/"
		}
	}
	return ""
}

// Settings returns what the configuration says of the whole site.
func (s *Site) Settings() generator.Settings {
	settings := s.config.Settings(shortcode.Jekyll, s.config.Word("url"))
	if base := s.config.Word("baseurl"); strings.Contains(base, "://") {
		settings = s.config.Settings(shortcode.Jekyll, base)
	} else {
		settings.Base = cmp.Or(generator.BasePath(base), settings.Base)
	}
	settings.Sources, settings.Static = []string{s.source}, []string{s.source}
	settings.Output = path.Clean(cmp.Or(s.config.Word("destination"), "_site"))
	settings.HardBreaks = s.config.Is("kramdown.hard_wrap")
	settings.Feeds = []string{generator.Address(cmp.Or(s.config.Word("feed.path"), "feed.xml"))}
	return settings
}

// Inherit adds the defaults for a file, and why Jekyll does not build it.
func (s *Site) Inherit(file string, origin *frontmatter.Origin) {
	inSource, found := generator.CutFolder(file, s.source)
	if !found {
		generator.Exclude(origin, "it lies outside Jekyll's source folder")
	}
	for _, config := range s.config {
		applyDefaults(origin.Defaults, config, inSource)
	}
	generator.Exclude(origin, s.config.Excludes(file, inSource))
	if strings.Contains("/"+inSource, "/#") || strings.Contains("/"+inSource, "/~") {
		generator.Exclude(origin, "Jekyll skips names that start with # or ~")
	}
	if strings.Contains("/"+inSource, "/_posts/") && !postName.MatchString(path.Base(file)) {
		generator.Exclude(origin, "Jekyll skips a post whose file name does not start with a date")
	}
}

// applyDefaults applies the entries whose scope has the file. A longer path wins, then a type, then a later entry.
func applyDefaults(defaults, config frontmatter.Fields, file string) {
	kind := "pages"
	for part := range strings.SplitSeq(path.Dir(file), "/") {
		if name, special := strings.CutPrefix(part, "_"); special {
			kind = name
		}
	}
	entries := slices.Clone(frontmatter.Items(config["defaults"]))
	scope := func(entry any, key string) string {
		return strings.Trim(frontmatter.Table(entry).Word("scope."+key), "/")
	}
	slices.SortStableFunc(entries, func(a, b any) int {
		return cmp.Or(len(scope(a, "path"))-len(scope(b, "path")), len(scope(a, "type"))-len(scope(b, "type")))
	})
	for _, entry := range entries {
		wanted := scope(entry, "type")
		if (wanted == "" || wanted == kind || wanted+"s" == kind) && generator.IsWithin(scope(entry, "path"), file) {
			maps.Copy(defaults, frontmatter.Table(frontmatter.Table(entry)["values"]))
		}
	}
}

// Names returns a file's path for the tag link, and for post_url a post's name with and without its folders.
func (s *Site) Names(file string) []string {
	inSource, _ := generator.CutFolder(file, s.source)
	above, below, isPost := strings.Cut("/"+generator.Stem(inSource), "/_posts/")
	if !isPost {
		return []string{inSource}
	}
	inCollections, _ := generator.CutFolder(inSource, s.config.Word("collections_dir"))
	return []string{inSource, inCollections, strings.TrimPrefix(path.Join(above, below), "/"), path.Base(below)}
}

// Meanings reads a reference as link and post_url do.
func (*Site) Meanings(_, reference string) []string {
	return []string{strings.TrimPrefix(reference, "/"), strings.TrimPrefix(generator.Stem(reference), "/")}
}

// Included returns the file that include or include_relative names.
func (s *Site) Included(from, tag, name string) string {
	if tag == "include_relative" {
		return path.Join(path.Dir(from), name)
	}
	folder := cmp.Or(s.config.Word("includes_dir"), "_includes")
	if tag == "include_code" { // of Octopress
		folder = cmp.Or(s.config.Word("code_dir"), "downloads/code")
	}
	return path.Join(s.source, folder, path.Join("/", name))
}
