package folder

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/generator"
	"plaza/internal/importer/hugo"
	"plaza/internal/importer/shortcode"
	"plaza/internal/importer/source"
)

// configFiles are where a folder can say something of the posts below it. Later ones win.
var configFiles = []string{
	"config.*", "hugo.*", "config/_default/*", "config/production/*", "_config.yml", "_config.yaml", "_config.toml",
	indexFiles,
}

const indexFiles = "_index.*"

// hugoTables may each have a file of their own, such as config/_default/module.toml.
var hugoTables = []string{
	"cascade", "frontmatter", "languages", "markup", "module", "outputformats", "params", "permalinks",
}

// rules are what one folder says of the files below it.
type rules struct {
	site    *site // that has its root here
	config  generator.Config
	indexes []frontmatter.Fields // the front matter of Hugo's _index.md
	bundle  bool                 // it has an index.md
	err     error
}

// rulesOf reads each folder once.
func (r *reader) rulesOf(dir string) *rules {
	found := r.folders[dir]
	if found == nil {
		found = &rules{}
		found.err = r.readRules(dir, found)
		r.folders[dir] = found
	}
	return found
}

func (r *reader) readRules(dir string, found *rules) error {
	root, err := os.OpenRoot(r.root)
	if err != nil {
		return err
	}
	defer root.Close()
	folder, err := fs.Sub(root.FS(), dir)
	if err != nil {
		return err
	}
	found.bundle = exists(folder, "index.md")
	patterns := configFiles
	amongPosts := slices.ContainsFunc(strings.Split(dir, "/"), postsFolder.MatchString)
	if amongPosts { // here a configuration would be a post's example
		patterns = []string{indexFiles}
	}
	var dialect shortcode.Dialect
	for _, pattern := range patterns {
		names, _ := fs.Glob(folder, pattern) // the patterns are valid
		for _, name := range names {
			values, err := r.readConfig(folder, dir, name)
			switch {
			case err != nil:
				return &source.SharedError{Err: fmt.Errorf(
					"%s may mark it as a draft, and cannot be read, so no post below that file is imported: %w",
					path.Join(dir, name), err)}
			case values == nil:
			case pattern == indexFiles:
				found.indexes = append(found.indexes, values)
			default:
				found.config = append(found.config, values)
				dialect = cmp.Or(dialect, dialectOf(folder, name, values))
			}
		}
	}
	config := found.config
	if dialect == shortcode.Plain && !amongPosts {
		dialect, config = dialectByLayout(folder), nil
	}
	found.site = r.newSite(dialect, filepath.Join(r.root, dir), folder, config)
	return nil
}

// readConfig returns nil for a file of another kind, such as config.js or the post hugo.md.
func (r *reader) readConfig(folder fs.FS, dir, name string) (frontmatter.Fields, error) {
	stem, language, _ := strings.Cut(strings.ToLower(generator.Stem(path.Base(name))), ".")
	extension, isIndex, isTable := path.Ext(name), stem == "_index", slices.Contains(hugoTables, stem)
	if !isIndex && !slices.Contains([]string{".toml", ".yaml", ".yml", ".json"}, extension) ||
		path.Dir(name) != "." && !isTable && stem != "hugo" && stem != "config" {
		return nil, nil
	}
	info, err := fs.Stat(folder, name)
	if err != nil || info.IsDir() {
		return nil, err
	}
	text, err := r.read(file{name: path.Join(dir, name)})
	if err != nil {
		return nil, err
	}
	var values any
	switch {
	case strings.TrimSpace(text) == "":
	case isIndex:
		values, _, err = frontmatter.Split(text)
	default:
		values, err = frontmatter.ParseFile(extension, text)
	}
	if isTable {
		return hugo.TableFile(stem, language, values), err
	}
	return frontmatter.Table(values).With(nil), err
}

// inherited is what the files around a post say of it.
type inherited struct {
	frontmatter.Origin

	sections map[string]frontmatter.Fields // the front matter of each _index.md, by its folder
}

// inherit applies Hugo's cascade, Jekyll's defaults and what either or Hexo leaves out. Nearer folders win.
func (r *reader) inherit(name string) (inherited, error) {
	in := inherited{frontmatter.Origin{Defaults: frontmatter.Fields{}}, map[string]frontmatter.Fields{}}
	folders := foldersAbove(name)
	_, inContent, _ := strings.Cut("/"+name, "/content/")
	contentDepth := len(folders) // of Hugo's content folder
	for depth, dir := range folders {
		below, _ := generator.CutFolder(name, dir)
		found := r.rulesOf(dir)
		if found.err != nil {
			return in, found.err
		}
		if s := found.site; s != nil && s.isConfigured {
			s.generator.Inherit(below, &in.Origin)
			if content, isHugo := s.generator.(*hugo.Site); isHugo {
				var between int
				inContent, between = content.Locate(below)
				contentDepth = len(folders) - 1 - between
			}
		} else if found.config != nil { // of a program that is not known
			generator.Exclude(&in.Origin, found.config.Excludes(below, below))
			for _, config := range found.config {
				hugo.Cascade(in.Defaults, config, inContent)
			}
		}
		for _, index := range found.indexes {
			hugo.Cascade(in.Defaults, index, inContent)
			in.sections[dir] = index
			if index.Is("draft") {
				generator.Exclude(&in.Origin, "its section is a draft")
			}
		}
		if depth > contentDepth && found.bundle && !bundleIndex.MatchString(generator.Stem(below)) {
			generator.Exclude(&in.Origin, "it is a resource of a page bundle, and gets no page")
		}
	}
	return in, nil
}
