package folder

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
	"plaza/internal/importer/hexo"
	"plaza/internal/importer/hugo"
	"plaza/internal/importer/jekyll"
	"plaza/internal/importer/shortcode"
	"plaza/internal/importer/source"
)

// postsFolder matches the folders at a site's root that hold its posts.
var postsFolder = regexp.MustCompile(`^(content|source|_posts|_drafts)$`)

// site is a generator's site.
type site struct {
	generator.Settings

	generator      generator.Generator
	root           string // absolute
	isConfigured   bool   // and not just known by its layout
	configuredBase string // Base, unless the operator has named another
	isZola         bool
	zoneReported   bool // a post has said that its timezone is unknown
}

func (r *reader) newSite(dialect shortcode.Dialect, root string, files fs.FS, config generator.Config) *site {
	s := &site{root: root, isConfigured: len(config) > 0}
	switch dialect {
	case shortcode.Hugo:
		s.generator = hugo.New(files, config)
		s.isZola = hugo.IsZola(files)
	case shortcode.Jekyll:
		s.generator = jekyll.New(files, config)
	case shortcode.Hexo:
		s.generator = hexo.New(files, config)
	default:
		return nil
	}
	s.Settings = s.generator.Settings()
	s.configuredBase = s.Base
	if old := r.options.OldURL; old != nil && generator.BasePath(old.Path) != "" {
		s.Base = generator.BasePath(old.Path)
	}
	return s
}

// holds reports whether a file, named from the site's root, lies where the site has its pages.
func (s *site) holds(file string) bool {
	return slices.ContainsFunc(s.Sources, func(folder string) bool {
		_, found := generator.CutFolder(file, folder)
		return found
	})
}

// fileOf returns a file's name from its site's root.
func (r *reader) fileOf(s *site, name string) string { return relative(s.root, r.root, name) }

// nameOf undoes fileOf.
func (r *reader) nameOf(s *site, file string) string { return relative(r.root, s.root, file) }

func (r *reader) keyOf(name string) string { return relative(r.keyRoot, r.root, name) }

// relative names from one folder what is named from another.
func relative(to, from, name string) string {
	moved, _ := filepath.Rel(to, filepath.Join(from, name)) // it cannot fail, since both are absolute
	return filepath.ToSlash(moved)
}

// siteOf returns the nearest site with a configuration above a file, or else the outermost whose layout holds it.
func (r *reader) siteOf(name string) *site {
	found := r.outer
	for _, dir := range foldersAbove(name) {
		s := r.rulesOf(dir).site
		if s != nil && (s.isConfigured || found == nil && s.holds(r.fileOf(s, name))) {
			found = s
		}
	}
	return found
}

// foldersAbove returns ".", "a" and "a/b" for "a/b/c.md".
func foldersAbove(name string) []string {
	folders := []string{"."}
	for i, c := range name {
		if c == '/' {
			folders = append(folders, name[:i])
		}
	}
	return folders
}

// dialectOf tells by a configuration file and what lies beside it.
func dialectOf(folder fs.FS, name string, config frontmatter.Fields) shortcode.Dialect {
	if strings.HasPrefix(name, "_config.") {
		hasSource := exists(folder, "source") && !exists(folder, "_posts")
		if config["source"] == nil && (config["sourcedir"] != nil || hasSource) {
			return shortcode.Hexo
		}
		return shortcode.Jekyll
	}
	hasHugoKey := config["baseurl"] != nil || config["contentdir"] != nil || config.Get("module.mounts") != nil
	if !strings.HasPrefix(name, "config.") || exists(folder, "content") || hasHugoKey {
		return shortcode.Hugo
	}
	return shortcode.Plain // many programs have a config.json
}

// dialectByLayout tells for a folder without a configuration.
func dialectByLayout(folder fs.FS) shortcode.Dialect {
	switch {
	case exists(folder, "_posts"):
		return shortcode.Jekyll
	case exists(folder, "source/_posts"):
		return shortcode.Hexo
	case exists(folder, "content"):
		return shortcode.Hugo
	}
	return shortcode.Plain
}

func exists(folder fs.FS, name string) bool {
	_, err := fs.Stat(folder, name)
	return err == nil
}

// siteAbove returns the site without a configuration of which the root is a part, or nil.
func (r *reader) siteAbove() *site {
	above := func(dialect shortcode.Dialect, dir string) *site {
		return r.newSite(dialect, filepath.Dir(dir), os.DirFS(filepath.Dir(dir)), nil)
	}
	if filepath.Base(r.root) == "source" && exists(os.DirFS(r.root), "_posts") {
		return above(shortcode.Hexo, r.root)
	}
	if isSite(r.root) {
		return nil
	}
	dir := r.root
	for range 3 { // as far as content/posts/bundle
		if filepath.Base(dir) == "content" {
			return above(shortcode.Hugo, dir)
		}
		dir = filepath.Dir(dir)
	}
	return nil
}

// rootAround returns the site of whose posts a folder is a part, or else that folder.
func rootAround(folder string, options source.Options) string {
	root := folder
	for dir := folder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if postsFolder.MatchString(filepath.Base(dir)) && isSite(filepath.Dir(dir)) {
			root = filepath.Dir(dir)
			if filepath.Base(root) != "source" { // Hexo's, with _posts in it
				break
			}
		}
	}
	for dir := filepath.Dir(root); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if !isSite(dir) {
			continue
		}
		above := reader{root: dir, options: options, folders: map[string]*rules{}}
		s := above.rulesOf(".").site
		if s == nil || !s.isConfigured {
			continue
		}
		below := relative(dir, root, ".")
		// Jekyll takes its whole folder, of which only these are surely its own.
		isJekylls := exists(os.DirFS(root), "_posts") && !isConfigured(root) || strings.HasPrefix(below, "_")
		if s.holds(path.Join(below, "a.md")) && (!slices.Contains(s.Sources, ".") || isJekylls) {
			return dir
		}
	}
	return root
}

func isSite(dir string) bool {
	if exists(os.DirFS(dir), "config/_default") { // Hugo's configuration in several files
		return true
	}
	children, err := os.ReadDir(dir)
	return err == nil && slices.ContainsFunc(children, isSiteMark)
}

func isConfigured(dir string) bool {
	names, _ := fs.Glob(os.DirFS(dir), "_config.*") // the pattern is valid
	return names != nil
}
