package postfile

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// inherited is what the files around a post say of it.
type inherited struct {
	generator  generator
	defaults   fields   // for the keys that its front matter lacks
	excluded   string   // why its site does not build it at all
	lockedTags []string // folded; a post with one of them asks for a password
	dateKeys   fields   // Hugo's frontmatter table, which names more keys for dates
}

func (in *inherited) exclude(reason string) { in.excluded = cmp.Or(in.excluded, reason) }

// siteRules reads the configuration above each post, once for each folder.
type siteRules struct {
	folders map[string]folderRules
}

// of applies Hugo's cascade, Jekyll's defaults and what either or Hexo leaves out. Nearer folders win.
func (r *siteRules) of(home Home, encoding string) (inherited, error) {
	result := inherited{defaults: fields{}}
	parts := strings.Split(home.page, "/")
	_, inContent, _ := strings.Cut("/"+home.page, "/content/")
	contentDepth := len(parts) // of Hugo's content folder
	for depth := range parts {
		dir, below := path.Join(".", path.Join(parts[:depth]...)), path.Join(parts[depth:]...)
		rules := r.read(home.site, dir, encoding)
		if rules.err != nil {
			return result, rules.err
		}
		result.generator = cmp.Or(rules.generator, result.generator)
		if rules.generator == hugo {
			m, reason := rules.mountOf(below)
			result.exclude(reason)
			inSource, _ := cutFolder(below, m.source)
			inContent, contentDepth = path.Join(m.target, inSource), len(parts)-1-strings.Count(inSource, "/")
			result.dateKeys = table(rules.setting("frontmatter"))
			result.exclude(rules.hugoExcludes(below))
		} else if len(rules.configs) > 0 {
			result.jekyllOrHexo(rules, below)
		}
		for _, config := range slices.Concat(rules.configs, rules.indexes) {
			result.cascade(config, inContent)
		}
		for _, index := range rules.indexes {
			if draft, _ := parseFlag(word(index["draft"])); draft {
				result.exclude("its section is a draft")
			}
		}
		isIndex := bundleIndex.MatchString(strings.TrimSuffix(below, path.Ext(below)))
		if depth > contentDepth && rules.bundle && !isIndex {
			result.exclude("it is a resource of a page bundle, and gets no page")
		}
	}
	return result, nil
}

func (r *siteRules) read(site, dir, encoding string) folderRules {
	rules, known := r.folders[dir]
	if known {
		return rules
	}
	if r.folders == nil {
		r.folders = map[string]folderRules{}
	}
	rules.err = rules.read(site, dir, encoding)
	r.folders[dir] = rules
	return rules
}

// cutFolder returns a file's name below a folder, if it lies there.
func cutFolder(name, folder string) (below string, found bool) {
	folder = path.Clean(folder)
	if folder == "." {
		return name, true
	}
	return strings.CutPrefix(name, folder+"/")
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

// words reads a list of single values, without the blank ones.
func words(value any) (all []string) {
	for _, item := range items(value) {
		if s := word(item); s != "" {
			all = append(all, s)
		}
	}
	return all
}
