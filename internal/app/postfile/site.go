package postfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// configFiles are where a folder can say something of the posts below it. Later ones win.
var configFiles = []string{
	"config/_default/config.*", "config/_default/hugo.*", "config/production/config.*", "config/production/hugo.*",
	"config.*", "hugo.*", "_config.yml", "_config.yaml", "_config.toml", indexFiles,
}

const indexFiles = "_index.*"

// inherited is what the files around a post say of it.
type inherited struct {
	defaults fields // for the keys that its front matter lacks
	excluded bool   // its site does not build it at all
}

// siteRules reads the configuration above each post, once for each folder.
type siteRules struct {
	folders map[string]folderRules
}

type folderRules struct {
	configs []fields // of a site that has its root here
	indexes []fields // the front matter of Hugo's _index.md
	bundle  bool     // it has an index.md
	err     error
}

// of applies Hugo's cascade, Jekyll's defaults and what either or Hexo leaves out. Nearer folders win.
func (r *siteRules) of(home Home) (inherited, error) {
	result := inherited{defaults: fields{}}
	parts := strings.Split(home.page, "/")
	inContent := false
	for depth := range parts {
		dir, below := path.Join(".", path.Join(parts[:depth]...)), path.Join(parts[depth:]...)
		rules := r.read(home.site, dir)
		if rules.err != nil {
			return result, rules.err
		}
		for _, config := range rules.configs {
			result.cascade(config, home.page)
			result.jekyllDefaults(config, below)
			result.excluded = result.excluded || excludes(config, below)
		}
		for _, index := range rules.indexes {
			result.cascade(index, home.page)
			draft, _ := scalar(index["draft"])
			result.excluded = result.excluded || draft == "true"
		}
		// The other files of a Hugo bundle are its resources, and get no pages.
		isIndex := bundleIndex.MatchString(strings.TrimSuffix(below, path.Ext(below)))
		result.excluded = result.excluded || inContent && rules.bundle && !isIndex && parts[depth-1] != "content"
		inContent = inContent || parts[depth] == "content" && len(rules.configs) > 0
	}
	return result, nil
}

func (r *siteRules) read(site, dir string) folderRules {
	rules, known := r.folders[dir]
	if known {
		return rules
	}
	if r.folders == nil {
		r.folders = map[string]folderRules{}
	}
	rules.err = rules.read(site, dir)
	r.folders[dir] = rules
	return rules
}

func (rules *folderRules) read(site, dir string) error {
	root, err := os.OpenRoot(site)
	if err != nil {
		return err
	}
	defer root.Close()
	folder, err := fs.Sub(root.FS(), dir)
	if err != nil {
		return err
	}
	_, err = fs.Stat(folder, "index.md")
	rules.bundle = err == nil
	patterns := configFiles
	if slices.ContainsFunc(strings.Split(dir, "/"), postsFolder.MatchString) { // here it would be a post's example
		patterns = []string{indexFiles}
	}
	for _, pattern := range patterns {
		names, _ := fs.Glob(folder, pattern) // the patterns are valid
		for _, name := range names {
			values, err := readConfig(folder, name)
			if err != nil {
				return fmt.Errorf("%s may mark it as a draft, and cannot be read: %w", path.Join(dir, name), err)
			}
			if strings.HasPrefix(name, "_index.") {
				rules.indexes = append(rules.indexes, values)
			} else if values != nil {
				rules.configs = append(rules.configs, values)
			}
		}
	}
	return nil
}

// readConfig returns nil for a file of another kind, such as config.js or the post hugo.md.
func readConfig(folder fs.FS, name string) (fields, error) {
	extension, isIndex := path.Ext(name), strings.HasPrefix(name, "_index.")
	if !isIndex && !slices.Contains([]string{".toml", ".yaml", ".yml", ".json"}, extension) {
		return nil, nil
	}
	info, err := fs.Stat(folder, name)
	if err != nil || info.IsDir() {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxEntryBytes {
		return nil, errors.New("it is not a plain file of a few megabytes")
	}
	content, err := fs.ReadFile(folder, name)
	if err != nil {
		return nil, err
	}
	source := unixLines(strings.TrimPrefix(string(content), "\ufeff"))
	var values fields
	switch {
	case strings.TrimSpace(source) == "":
	case isIndex:
		values, _, err = splitFrontMatter(source)
	case extension == ".toml":
		values, err = tomlFields(source)
	case extension == ".json":
		values, err = jsonFields([]byte(strings.TrimSpace(source)))
	default:
		values, err = yamlFields(source)
	}
	if values == nil {
		values = fields{}
	}
	return values, err
}

// cascade applies the blocks whose target is the page. Within one file, the first to set a key wins.
func (in *inherited) cascade(config fields, page string) {
	_, inContent, rooted := strings.Cut("/"+strings.ToLower(page), "/content/")
	logical := "/" + strings.TrimSuffix(strings.TrimSuffix(inContent, path.Ext(inContent)), "/index")
	for _, item := range slices.Backward(items(config["cascade"])) {
		block := table(item)
		target := table(block["target"])
		pattern, kind, environment := word(target["path"]), word(target["kind"]), word(target["environment"])
		pattern = strings.ToLower(pattern)
		switch {
		case kind != "" && !matches(kind, "page"), environment != "" && !matches(environment, "production"):
		case pattern != "" && rooted && !matches(pattern, logical) && !matches(pattern, "/"+inContent):
		default:
			maps.Copy(in.defaults, table(block["params"]))
			maps.Copy(in.defaults, block)
		}
	}
}

// jekyllDefaults applies the entries whose scope has the page. A longer path wins, then a type, then a later entry.
func (in *inherited) jekyllDefaults(config fields, page string) {
	kind := "pages"
	for part := range strings.SplitSeq(path.Dir(page), "/") {
		if name, special := strings.CutPrefix(part, "_"); special {
			kind = name
		}
	}
	entries := slices.Clone(items(config["defaults"]))
	scope := func(entry any, key string) string { return strings.Trim(word(table(table(entry)["scope"])[key]), "/") }
	slices.SortStableFunc(entries, func(a, b any) int {
		return cmp.Or(len(scope(a, "path"))-len(scope(b, "path")), len(scope(a, "type"))-len(scope(b, "type")))
	})
	for _, entry := range entries {
		wanted := scope(entry, "type")
		if (wanted == "" || wanted == kind || wanted+"s" == kind) && isWithin(scope(entry, "path"), page) {
			maps.Copy(in.defaults, table(table(entry)["values"]))
		}
	}
}

// excludes reports whether a site leaves out a file, given from its root.
func excludes(config fields, page string) bool {
	inSource := strings.TrimPrefix(page, "source/") // Hexo's patterns start there
	for _, item := range slices.Concat(items(config["exclude"]), items(config["ignore"]), items(config["skiprender"])) {
		pattern := strings.Trim(word(item), "/")
		if pattern != "" && (isWithin(pattern, page) || isWithin(pattern, inSource)) {
			return true
		}
	}
	for _, item := range items(config["ignorefiles"]) { // Hugo's
		ignored, err := regexp.MatchString(word(item), "/"+page)
		if word(item) != "" && (ignored || err != nil) {
			return true
		}
	}
	if strings.HasPrefix(page, "content/") {
		return false
	}
	// Jekyll and Hexo skip what starts with an underscore, except for posts and the collections that are put out.
	return slices.ContainsFunc(strings.Split(page, "/"), func(part string) bool {
		name, special := strings.CutPrefix(part, "_")
		output, _ := parseFlag(word(table(table(config["collections"])[plainKey(name)])["output"]))
		included := slices.ContainsFunc(items(config["include"]), func(item any) bool { return word(item) == part })
		return special && name != "posts" && !output && !included
	})
}

// isWithin reports whether a pattern matches a file or a folder above it.
func isWithin(pattern, name string) bool {
	return pattern == "" || pattern == "." || matches(pattern, name) || matches(pattern+"/**", name)
}

var globSyntax = strings.NewReplacer(
	`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`, `\{`, `(`, `\}`, `)`, `,`, `|`, `\[`, `[`, `\]`, `]`)

// matches takes a glob with ** and {a,b}. One that cannot be read matches everything, which errs toward drafts.
func matches(glob, name string) bool {
	matched, err := regexp.MatchString("^("+globSyntax.Replace(regexp.QuoteMeta(glob))+")$", name)
	return matched || err != nil
}

// items reads a list, or one value as a list of one.
func items(value any) []any {
	list, isList := sequence(value)
	if isList || value == nil {
		return list
	}
	return []any{value}
}

// table reads a mapping, and anything else as an empty one.
func table(value any) fields {
	result := fields{}
	switch value := value.(type) {
	case map[string]any:
		return newFields(value)
	case *yaml.Node:
		_ = result.merge(value, map[*yaml.Node]bool{}) // it fails only for what is no mapping
	}
	return result
}

func word(value any) string {
	s, _ := scalar(value)
	return s
}
