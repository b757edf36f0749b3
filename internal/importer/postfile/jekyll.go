package postfile

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/text"
)

// jekyllPostName matches the only files in _posts that Jekyll reads.
var jekyllPostName = regexp.MustCompile(`^\d{2,4}-\d\d?-\d\d?-`)

// sourceFolder returns the folder that Jekyll, or Hexo with its like layout, builds from.
func (rules *folderRules) sourceFolder() string {
	switch rules.generator {
	case jekyll:
		return path.Clean(word(rules.setting("source")))
	case hexo:
		return path.Clean(cmp.Or(word(rules.setting("source_dir")), "source"))
	default:
		return "."
	}
}

// jekyllOrHexo applies a site's configuration to a file, given from the site's root.
func (in *inherited) jekyllOrHexo(rules folderRules, page string) {
	inSource, found := cutFolder(page, rules.sourceFolder())
	if !found {
		in.exclude(fmt.Sprintf("it lies outside %s's source folder", rules.generator))
	}
	for _, config := range rules.configs {
		in.jekyllDefaults(config, inSource)
		in.exclude(excludes(config, page, inSource))
		for _, tag := range items(table(config["encrypt"])["tags"]) { // of hexo-blog-encrypt
			in.lockedTags = append(in.lockedTags, text.Fold(word(table(tag)["name"])))
		}
	}
	if rules.generator != jekyll {
		return
	}
	if strings.Contains("/"+inSource, "/#") || strings.Contains("/"+inSource, "/~") {
		in.exclude("Jekyll skips names that start with # or ~")
	}
	if strings.Contains("/"+inSource, "/_posts/") && !jekyllPostName.MatchString(path.Base(page)) {
		in.exclude("Jekyll skips a post whose file name does not start with a date")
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

// excludes returns the reason if a site leaves out a file, given from its root and from its source folder.
func excludes(config fields, page, inSource string) (reason string) {
	for _, key := range []string{"exclude", "ignore", "skip_render"} {
		for _, pattern := range words(config[plainKey(key)]) {
			pattern = strings.Trim(pattern, "/")
			if pattern != "" && (isWithin(pattern, page) || isWithin(pattern, inSource)) {
				return fmt.Sprintf("the site's %s setting leaves it out", key)
			}
		}
	}
	// Jekyll and Hexo skip what starts with an underscore, except for posts and the collections that are put out.
	for part := range strings.SplitSeq(inSource, "/") {
		name, special := strings.CutPrefix(part, "_")
		output, _ := parseFlag(word(table(table(config["collections"])[plainKey(name)])["output"]))
		if special && name != "posts" && !output && !slices.Contains(words(config["include"]), part) {
			return fmt.Sprintf("the name %s starts with an underscore", part)
		}
	}
	return ""
}
