package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/importer/generator"
	"plaza/internal/importer/shortcode"
	"plaza/internal/importer/source"
)

var (
	// siteMark matches what only the root of a generator's site holds.
	siteMark = regexp.MustCompile(`^((hugo|_?config)\.(toml|ya?ml|json)|archetypes|scaffolds|_posts)$`)
	// siteFolder and sitePage match what such a root holds besides posts.
	siteFolder = regexp.MustCompile(`^(themes|archetypes|scaffolds|public|static|_site|_?vendor|_?layouts|_includes)$`)
	sitePage   = regexp.MustCompile(
		`(?i)^(readme([._-].*)?|licen[cs]e|changelog|contributing|code_of_conduct|security|index|404)\.\w+$`)

	markdownName = regexp.MustCompile(`(?i)\.(md|markdown|mdown|mkdown|mkdn|mkd|mdwn)$`)
	htmlName     = regexp.MustCompile(`(?i)\.html?$`)
	// otherText matches the formats that generators build pages from, and that are not read here.
	otherText = regexp.MustCompile(
		`(?i)\.(adoc|asciidoc|ad|rst|org|textile|ipynb|mdx|rmd|rmarkdown|qmd|pandoc|pdc|gotmpl|ejs|pug|jade|njk)$`)

	errLinkedFolder = errors.New("it is a link to a folder, which is not followed; import that folder by itself")
)

func isMarkdown(name string) bool { return markdownName.MatchString(name) }
func isHTML(name string) bool     { return htmlName.MatchString(name) }

// isText reports whether a file could be a post in some format.
func isText(name string) bool { return isMarkdown(name) || isHTML(name) || otherText.MatchString(name) }

func isSiteMark(child fs.DirEntry) bool { return siteMark.MatchString(child.Name()) }

// isClutter spots what is never a post, at any depth.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || name == "node_modules" || name == "__MACOSX"
}

// file is a page to read, something that is left out, or a place that cannot be read.
type file struct {
	name    string
	skipped string
	err     error
	isNamed bool // the operator named it, so it may be a link to anywhere
}

func (r *reader) walk(ctx context.Context, dir string) ([]file, error) {
	children, err := os.ReadDir(filepath.Join(r.root, dir))
	if err != nil {
		return nil, err
	}
	own := r.rulesOf(dir).site
	isRoot := slices.ContainsFunc(children, isSiteMark) || own != nil && own.isConfigured

	var files []file
	for _, child := range children {
		name := path.Join(dir, child.Name())
		isOutput := own != nil && own.isConfigured && own.Output == child.Name() && !own.holds(child.Name()+"/a.md")
		switch {
		case isClutter(child.Name()):
		case isRoot && (siteFolder.MatchString(child.Name()) || isOutput):
			if r.holdsText(name) {
				files = append(files, file{name: name, skipped: "it holds the site's themes, templates or output"})
			}
		case isRoot && sitePage.MatchString(child.Name()):
			if isText(name) {
				files = append(files, file{name: name, skipped: "it is the site's front page, error page or notes"})
			}
		case child.IsDir():
			below, err := r.walk(ctx, name)
			files = append(files, r.summarize(name, below)...)
			if err != nil {
				files = append(files, file{name: name, err: err})
			}
		case !child.Type().IsRegular():
			files = append(files, r.irregular(name)...)
		case isText(name):
			files = append(files, file{name: name, skipped: r.whyNoPost(name)})
		}
	}
	return files, ctx.Err()
}

// whyNoPost returns "" for a file that is to be read.
func (r *reader) whyNoPost(name string) string {
	switch {
	case strings.HasPrefix(path.Base(name), "_index."):
		return "it describes a list of posts"
	case isMarkdown(name):
		return ""
	case !isHTML(name):
		return fmt.Sprintf("%s files are not read; save it as Markdown", path.Ext(name))
	}
	s := r.siteOf(name)
	if s == nil || !s.holds(r.fileOf(s, name)) {
		return "it is an HTML file outside a site's posts"
	}
	isPost := strings.Contains("/"+name, "/_posts/") || strings.Contains("/"+name, "/_drafts/")
	if isPost && s.Dialect == shortcode.Jekyll && datedName.MatchString(generator.Stem(path.Base(name))) {
		return ""
	}
	if !r.startsWithFrontMatter(name) {
		return "it is an HTML file without front matter"
	}
	return ""
}

func (r *reader) startsWithFrontMatter(name string) bool {
	opened, err := source.OpenPlain(r.root, name)
	if err != nil {
		return true // so that reading it reports the error
	}
	defer opened.Close()
	start := make([]byte, 64)
	length, _ := opened.Read(start) // an empty file has none
	return frontMatterStart.Match(start[:length])
}

var frontMatterStart = regexp.MustCompile(`^\x{FEFF}?\s*(---|\+\+\+|;;;|\{\s*"|[\w-]+:\s)`)

// summarize makes one entry of a folder that holds no posts, such as one of demos, unless it is among the posts.
func (r *reader) summarize(dir string, files []file) []file {
	isRead := func(f file) bool { return f.skipped == "" }
	if len(files) < 2 || slices.ContainsFunc(files, isRead) ||
		slices.ContainsFunc(strings.Split(dir, "/"), postsFolder.MatchString) {
		return files
	}
	if s := r.siteOf(files[0].name); s != nil && s.Dialect == shortcode.Hugo && s.holds(r.fileOf(s, files[0].name)) {
		return files
	}
	return []file{{name: dir, skipped: "it holds no Markdown, and no HTML with front matter"}}
}

func (r *reader) holdsText(dir string) (found bool) {
	_ = filepath.WalkDir(filepath.Join(r.root, dir), func(name string, _ fs.DirEntry, _ error) error {
		found = isText(name)
		if found {
			return fs.SkipAll
		}
		return nil // what cannot be read here is no post either
	})
	return found
}

// irregular decides about a link, a pipe or the like.
func (r *reader) irregular(name string) []file {
	info, err := os.Stat(filepath.Join(r.root, name))
	switch {
	case err == nil && info.IsDir():
		return []file{{name: name, err: errLinkedFolder}}
	case !isText(name):
		return nil
	case err != nil:
		return []file{{name: name, err: err}}
	case !info.Mode().IsRegular():
		return []file{{name: name, err: source.ErrNotAFile}}
	}
	return []file{{name: name, skipped: r.whyNoPost(name)}}
}
