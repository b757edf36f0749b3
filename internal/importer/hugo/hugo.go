// Package hugo knows which files a Hugo site builds, at which addresses, and how its pages refer to each other.
package hugo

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
	"plaza/internal/importer/source"
)

// Site is a Hugo site.
type Site struct {
	config    generator.Config
	languages map[string]language // by their frontmatter.Key
	mounts    []mount
	sections  []string // the folders at the top of its content that hold more than one page
}

type language struct {
	name   string
	config generator.Config
}

// New reads a site, whose configuration may be empty.
func New(root fs.FS, config generator.Config) *Site {
	s := &Site{config: config, languages: map[string]language{}}
	for _, file := range config {
		for name, values := range frontmatter.Pairs(file["languages"]) {
			if key := frontmatter.Key(name); name != "_merge" {
				own := slices.Concat(s.languages[key].config, generator.Config{frontmatter.Table(values)})
				s.languages[key] = language{strings.ToLower(name), own}
			}
		}
	}
	s.mounts = s.readMounts()
	for _, m := range s.mounts {
		if m.target != "" {
			s.sections = append(s.sections, strings.Split(m.target, "/")[0])
			continue
		}
		children, _ := fs.ReadDir(root, m.source) // the walk reports a folder that cannot be read
		for _, child := range children {
			bundle, _ := fs.Glob(root, path.Join(m.source, child.Name(), "index.*"))
			if child.IsDir() && bundle == nil {
				s.sections = append(s.sections, child.Name())
			}
		}
	}
	return s
}

// Settings returns what the configuration says of the whole site.
func (s *Site) Settings() generator.Settings {
	config := s.configFor("")
	settings := config.Settings(shortcode.Hugo, config.Word("baseURL"))
	params := frontmatter.Fields{}
	for _, file := range config {
		params = frontmatter.Table(file["params"]).With(params)
	}
	settings.Values["params"] = params
	settings.Output = path.Clean(cmp.Or(config.Word("publishDir"), "public"))
	settings.Static = frontmatter.Words(config.Get("staticDir"))
	settings.HardBreaks = config.Is("markup.goldmark.renderer.hardWraps")
	for _, m := range s.mounts {
		settings.Sources = append(settings.Sources, m.source)
	}

	feed := cmp.Or(config.Word("outputFormats.rss.baseName"), "index") + ".xml"
	prefixes := []string{s.prefix("")}
	for _, key := range slices.Sorted(maps.Keys(s.languages)) {
		if prefix := s.prefix(key); !slices.Contains(prefixes, prefix) && !s.isDisabled(key) {
			prefixes = append(prefixes, prefix)
		}
	}
	for _, prefix := range prefixes {
		settings.Feeds = append(settings.Feeds, generator.Address(prefix, feed))
		for _, section := range s.sections {
			if s.holdsPosts(section) {
				settings.Feeds = append(settings.Feeds, generator.Address(prefix, s.sanitize(section), feed))
			}
		}
	}
	return settings
}

// Inherit adds the configuration's cascade, and why Hugo builds no page for a file.
func (s *Site) Inherit(file string, origin *frontmatter.Origin) {
	_, reason := s.mountOf(file)
	generator.Exclude(origin, cmp.Or(reason, s.excludes(file)))
	origin.Hugo, origin.DateKeys = true, frontmatter.Table(s.config.Get("frontmatter"))
	inContent, _ := s.Locate(file)
	for _, config := range s.config {
		Cascade(origin.Defaults, config, inContent)
	}
}

// Locate returns a file's path within the content, and how many folders lie between it and its content folder.
func (s *Site) Locate(file string) (inContent string, folders int) {
	m, _ := s.mountOf(file)
	inSource, _ := generator.CutFolder(file, m.source)
	return path.Join(m.target, inSource), strings.Count(inSource, "/")
}

func (s *Site) defaultLanguage() string {
	return frontmatter.Key(cmp.Or(s.config.Word("defaultContentLanguage"), "en"))
}

// configFor returns the configuration with a language's own settings. "" is the default language.
func (s *Site) configFor(language string) generator.Config {
	return slices.Concat(s.config, s.languages[cmp.Or(language, s.defaultLanguage())].config)
}

// prefix returns the folder in which a language's pages are.
func (s *Site) prefix(key string) string {
	key = cmp.Or(key, s.defaultLanguage())
	hasOwnHost := s.languages[key].config.Word("baseURL") != ""
	if hasOwnHost || key == s.defaultLanguage() && !s.config.Is("defaultContentLanguageInSubdir") {
		return ""
	}
	return cmp.Or(s.languages[key].name, strings.ToLower(s.config.Word("defaultContentLanguage")), key)
}

// logical returns a file's path as Hugo knows it, such as "/posts/trip" for content/posts/trip/index.fr.md, and the key
// of its language.
func (s *Site) logical(file string) (name, language string) {
	m, _ := s.mountOf(file)
	inContent, _ := s.Locate(file)
	name, language = s.cutLanguage(generator.Stem("/" + inContent))
	return strings.TrimSuffix(name, "/index"), cmp.Or(language, m.language, s.defaultLanguage())
}

func (s *Site) cutLanguage(stem string) (name, language string) {
	language = frontmatter.Key(strings.TrimPrefix(path.Ext(stem), "."))
	if _, known := s.languages[language]; known || language == s.defaultLanguage() {
		return generator.Stem(stem), language
	}
	return stem, ""
}

// Names returns a page's path and its last part, each with and without its language.
func (s *Site) Names(file string) []string {
	name, language := s.logical(file)
	name = strings.ReplaceAll(name, " ", "-")
	return []string{language + ":" + name, language + ":" + path.Base(name), name, path.Base(name)}
}

// Meanings reads a reference as ref does: from the page's folder, from the root, and as a name that only one page has.
func (s *Site) Meanings(from, reference string) (names []string) {
	_, language := s.logical(from)
	inContent, _ := s.Locate(from)
	reference = strings.TrimPrefix(reference, "@") // Zola's mark for the root
	reference = strings.ReplaceAll(strings.TrimSuffix(reference, "/"), " ", "-")
	if extension := path.Ext(reference); extension == ".md" || extension == ".markdown" || extension == ".html" {
		reference = generator.Stem(reference)
	}
	reference, named := s.cutLanguage(reference)
	reference = strings.TrimSuffix(reference, "/index")

	paths := []string{path.Join("/", reference)}
	if folder := path.Dir("/" + inContent); !path.IsAbs(reference) {
		paths = []string{path.Join(folder, reference), path.Join(folder, "..", reference), paths[0], reference}
	}
	for _, each := range paths {
		names = append(names, cmp.Or(named, language)+":"+each)
	}
	return append(names, paths...)
}

// Included returns a shortcode's template, for the tag "shortcode" in the older folder and "_shortcode" in the newer.
// Hugo has no tag that includes a file.
func (s *Site) Included(_, tag, name string) string {
	if tag != "shortcode" && tag != "_shortcode" {
		return ""
	}
	return path.Join(cmp.Or(s.config.Word("layoutDir"), "layouts"), tag+"s", path.Join("/", name)+".html")
}

// zolaKey is how Zola spells Hugo's baseURL.
var zolaKey = regexp.MustCompile(`(?m)^\s*base_url\s*=`)

// IsZola reports whether a site that is laid out as Hugo's is Zola's.
func IsZola(root fs.FS) bool {
	info, err := fs.Stat(root, "config.toml")
	if err != nil || !info.Mode().IsRegular() || info.Size() > source.MaxEntryBytes {
		return false
	}
	config, err := fs.ReadFile(root, "config.toml")
	return err == nil && zolaKey.Match(config)
}

// TableFile returns a file such as config/_default/params.fr.toml as a part of the whole configuration.
func TableFile(table, language string, mapping any) frontmatter.Fields {
	values := frontmatter.Table(mapping)
	if values[table] == nil && (table != "languages" || language == "") {
		values = frontmatter.Fields{table: mapping}
	}
	if language != "" {
		return frontmatter.Fields{"languages": map[string]any{language: values}}
	}
	return values
}
