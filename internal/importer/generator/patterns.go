package generator

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/importer/frontmatter"
)

// CutFolder returns a file's name below a folder, if it lies there.
func CutFolder(name, folder string) (below string, found bool) {
	folder = path.Clean(folder)
	if folder == "." {
		return name, true
	}
	return strings.CutPrefix(name, folder+"/")
}

// IsWithin reports whether a pattern matches a file or a folder above it.
func IsWithin(pattern, name string) bool {
	return pattern == "" || pattern == "." || Matches(pattern, name) || Matches(pattern+"/**", name)
}

var globSyntax = strings.NewReplacer(
	`\*\*/`, `(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`, `\?`, `[^/]`, `\{`, `(`, `\}`, `)`, `,`, `|`, `\[`, `[`, `\]`, `]`)

// Matches takes a glob with ** and {a,b}. One that cannot be read matches everything, which errs toward drafts.
func Matches(glob, name string) bool {
	if folder, isBelow := strings.CutSuffix(glob, "/**"); !strings.ContainsAny(folder, "*?{}[],") {
		return !isBelow && name == glob || isBelow && strings.HasPrefix(name, folder+"/")
	}
	matched, err := regexp.MatchString("^("+globSyntax.Replace(regexp.QuoteMeta(glob))+")$", name)
	return matched || err != nil
}

// Exclude records why a site does not build a file. The first reason stays.
func Exclude(origin *frontmatter.Origin, reason string) {
	origin.Excluded = cmp.Or(origin.Excluded, reason)
}

// Excludes returns the reason if Jekyll or Hexo leaves out a file, given from its root and from its source folder.
func (c Config) Excludes(file, inSource string) (reason string) {
	for _, config := range c {
		for _, key := range []string{"exclude", "ignore", "skip_render"} {
			for _, pattern := range frontmatter.Words(config.Get(key)) {
				pattern = strings.Trim(pattern, "/")
				if pattern != "" && (IsWithin(pattern, file) || IsWithin(pattern, inSource)) {
					return fmt.Sprintf("the site's %s setting leaves it out", key)
				}
			}
		}
	}
	// Both skip what starts with an underscore, except for posts and the collections that are put out.
	for part := range strings.SplitSeq(inSource, "/") {
		name, special := strings.CutPrefix(part, "_")
		if special && name != "posts" && !c.Is("collections."+name+".output") &&
			!slices.Contains(frontmatter.Words(c.Get("include")), part) {
			return fmt.Sprintf("the name %s starts with an underscore", part)
		}
	}
	return ""
}

// WithoutAccents turns é into e. It leaves the marks of other scripts than Latin.
func WithoutAccents(s string) string {
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if !unicode.Is(unicode.Mn, r) {
			base = r
		} else if unicode.Is(unicode.Latin, base) {
			return -1
		}
		return r
	}, norm.NFD.String(s)))
}
