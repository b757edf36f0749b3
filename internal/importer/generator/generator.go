// Package generator is what the readers of static sites have in common: the questions that a folder's reader asks of
// Hugo, Jekyll or Hexo, and the parts from which they make their answers.
package generator

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"plaza/internal/core/when"
	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/shortcode"
	"plaza/internal/importer/source"
)

// Generator knows how one site was built. Files are named from the site's root, with slashes, and addresses from the
// site's base path.
type Generator interface {
	Settings() Settings
	// Inherit adds what the configuration says of a file: its defaults, and whether it is built at all.
	Inherit(file string, origin *frontmatter.Origin)
	// Place says where a page was shown.
	Place(page Page) Place
	// Names returns the names by which other pages can refer to a file.
	Names(file string) []string
	// Meanings returns which of those a reference in a file may stand for, the likeliest first.
	Meanings(from, reference string) []string
	// Included returns the file that a tag such as include names, or "".
	Included(from, tag, name string) string
}

// Settings are what a configuration says of the whole site.
type Settings struct {
	Dialect    shortcode.Dialect
	Origin     string         // such as "https://example.com"; empty if there is none, or only a placeholder
	Base       string         // such as "/blog", or empty
	Zone       *time.Location // or nil
	Sources    []string       // the folders that hold its pages
	Static     []string       // the folders whose files are served as they are
	Output     string         // the folder into which it is built
	HardBreaks bool
	Feeds      []string
	Redirects  []source.Redirect
	Values     frontmatter.Fields
}

// Page is a file that has been read.
type Page struct {
	File   string
	Matter frontmatter.Fields // with its defaults
	Title  string
	Date   time.Time      // as its generator read it; zero if unknown
	Zone   *time.Location // in which the site was built; nil if unknown

	// Sections holds the front matter of each _index.md above it, by the file's folder.
	Sections map[string]frontmatter.Fields
}

// Place is where a page was shown.
type Place struct {
	Addresses []string
	TagPages  map[string]string
	IsPage    bool // and not a post
	Language  string
}

// Config is the files of a configuration. Later ones win.
type Config []frontmatter.Fields

// Get returns the value at a path in the last file that has one.
func (c Config) Get(path string) any {
	for _, file := range slices.Backward(c) {
		if value := file.Get(path); value != nil {
			return value
		}
	}
	return nil
}

// Word is Get for a single value.
func (c Config) Word(path string) string { return strings.TrimSpace(frontmatter.Word(c.Get(path))) }

// Is is Get for a switch.
func (c Config) Is(path string) bool {
	on, _ := frontmatter.ParseFlag(c.Word(path))
	return on
}

var placeholderHost = regexp.MustCompile(
	`^((www\.)?(example\.(com|org|net)|yoursite\.com)|localhost|127\.0\.0\.1|0\.0\.0\.0|)$`)

// Settings returns those that all generators have, given the site's address.
func (c Config) Settings(dialect shortcode.Dialect, address string) Settings {
	settings := Settings{Dialect: dialect, Values: frontmatter.Fields{}}
	for _, file := range c {
		settings.Values = file.With(settings.Values)
	}
	if zone, err := when.Zone(c.Word("timezone")); err == nil && c.Word("timezone") != "" {
		settings.Zone = zone
	}
	if !strings.Contains(address, "//") && !strings.HasPrefix(address, "/") {
		address = "//" + address
	}
	if strings.HasPrefix(address, "//") {
		address = "https:" + address
	}
	site, err := url.Parse(address)
	if err != nil {
		return settings
	}
	settings.Base = BasePath(site.Path)
	if !placeholderHost.MatchString(strings.ToLower(site.Hostname())) {
		settings.Origin = site.Scheme + "://" + site.Host
	}
	return settings
}

// BasePath writes a path as Settings.Base has it.
func BasePath(p string) string { return strings.TrimSuffix(path.Join("/", p), "/") }

// Address joins the parts of a path, and keeps its final slash.
func Address(parts ...string) string {
	joined := path.Join("/", path.Join(parts...))
	if strings.HasSuffix(parts[len(parts)-1], "/") && joined != "/" {
		return joined + "/"
	}
	return joined
}

// OwnPaths returns the paths under keys such as aliases, without those that lead to another site.
func OwnPaths(matter frontmatter.Fields, keys ...string) (paths []string) {
	for _, key := range keys {
		for _, address := range frontmatter.Words(matter.Get(key)) {
			if !strings.Contains(address, "://") {
				paths = append(paths, Address(address))
			}
		}
	}
	return paths
}

// Stem returns a file's name without its extension.
func Stem(file string) string { return strings.TrimSuffix(file, path.Ext(file)) }

// CallsItselfPage reports whether a file's layout or type says that it is no post.
func CallsItselfPage(matter frontmatter.Fields) bool {
	return slices.ContainsFunc([]string{"layout", "type"}, func(key string) bool {
		return slices.Contains([]string{"page", "pages", "about"}, strings.ToLower(matter.Word(key)))
	})
}
