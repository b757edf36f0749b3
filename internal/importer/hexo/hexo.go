// Package hexo knows which files a Hexo site builds, at which addresses, and how its pages refer to each other.
package hexo

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/text"
	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
	"plaza/internal/importer/shortcode"
	"plaza/internal/importer/source"
)

// Site is a Hexo site.
type Site struct {
	config     generator.Config
	source     string
	postName   *regexp.Regexp // new_post_name, with a group for each of its tokens
	hardBreaks bool
}

// otherRenderer matches the renderers in package.json to which a single line break is a space.
var otherRenderer = regexp.MustCompile(`"hexo-renderer-(pandoc|kramed-plus|showdown|unified)"`)

// New reads a site, whose configuration may be empty.
func New(root fs.FS, config generator.Config) *Site {
	s := &Site{config: config, source: path.Clean(cmp.Or(config.Word("source_dir"), "source"))}
	s.postName = namePattern(cmp.Or(config.Word("new_post_name"), ":title.md"))
	breaks, isSet := frontmatter.ParseFlag(cmp.Or(config.Word("marked.breaks"), config.Word("markdown.render.breaks")))
	s.hardBreaks = breaks || !isSet && len(config) > 0
	if info, err := fs.Stat(root, "package.json"); err == nil && info.Mode().IsRegular() && info.Size() < 1<<20 {
		packages, _ := fs.ReadFile(root, "package.json") // without it, the renderer is the usual one
		s.hardBreaks = s.hardBreaks && !otherRenderer.Match(packages)
	}
	return s
}

// Settings returns what the configuration says of the whole site.
func (s *Site) Settings() generator.Settings {
	settings := s.config.Settings(shortcode.Hexo, s.config.Word("url"))
	if root := s.config.Word("root"); root != "" {
		settings.Base = generator.BasePath(root)
	}
	settings.Sources, settings.Static = []string{s.source}, []string{s.source}
	if theme := s.config.Word("theme"); theme != "" {
		settings.Static = append(settings.Static, path.Join("themes", theme, "source"))
	}
	settings.Output = path.Clean(cmp.Or(s.config.Word("public_dir"), "public"))
	settings.HardBreaks = s.hardBreaks
	settings.Feeds = append(generator.OwnPaths(settings.Values, "feed.path"), "/atom.xml")
	for _, kind := range frontmatter.Words(s.config.Get("feed.type")) {
		settings.Feeds = append(settings.Feeds, generator.Address(kind+".xml"))
	}
	aliases := frontmatter.Pairs(cmp.Or(s.config.Get("alias"), s.config.Get("aliases"))) // of hexo-generator-alias
	for _, from := range slices.Sorted(maps.Keys(aliases)) {
		to := frontmatter.Word(aliases[from])
		if !strings.Contains(to, "://") {
			to = generator.Address(to)
		}
		settings.Redirects = append(settings.Redirects, source.Redirect{From: generator.Address(from), To: to})
	}
	return settings
}

// Inherit adds why Hexo does not build a file, and the tags that have a password.
func (s *Site) Inherit(file string, origin *frontmatter.Origin) {
	inSource, found := generator.CutFolder(file, s.source)
	if !found {
		generator.Exclude(origin, "it lies outside Hexo's source folder")
	}
	generator.Exclude(origin, s.config.Excludes(file, inSource))
	for _, tag := range frontmatter.Items(s.config.Get("encrypt.tags")) { // of hexo-blog-encrypt
		origin.LockedTags = append(origin.LockedTags, text.Fold(frontmatter.Table(tag).Word("name")))
	}
}

// Names returns a post's slug, by which post_link and post_path know it.
func (s *Site) Names(file string) []string {
	values, isPost := s.readName(file)
	if !isPost {
		return nil
	}
	return []string{values["title"], path.Base(values["title"])}
}

// Meanings reads a reference as post_link does.
func (*Site) Meanings(_, reference string) []string {
	return []string{strings.TrimPrefix(reference, "/"), strings.TrimSuffix(reference, ".md")}
}

// Included returns the file that include_code names.
func (s *Site) Included(_, tag, name string) string {
	if tag != "include_code" {
		return ""
	}
	return path.Join(s.source, cmp.Or(s.config.Word("code_dir"), "downloads/code"), path.Join("/", name))
}
