package postfile

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var (
	// siteMark matches what only the root of a generator's site holds.
	siteMark = regexp.MustCompile(`^((hugo|_?config)\.(toml|ya?ml|json)|archetypes|scaffolds|_posts)$`)
	// siteFolder and sitePage match what such a root holds besides posts.
	siteFolder = regexp.MustCompile(`^(themes|archetypes|scaffolds|public|static|_site|_?vendor|_?layouts|_includes)$`)
	sitePage   = regexp.MustCompile(
		`(?i)^(readme([._-].*)?|licen[cs]e|changelog|contributing|code_of_conduct|security|index|404)\.\w+$`)

	errLinkedFolder = errors.New("it is a link to a folder, which is not followed; import that folder by itself")
	errNotAFile     = errors.New("it is not a plain file")
)

// found is a Markdown file, or a place in the folder that cannot be read.
type found struct {
	name string // relative to the folder
	err  error
}

func openFolder(root string, options Options) (*Source, error) {
	files, err := walk(root, ".")
	if err != nil {
		return nil, err
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s holds no posts in .md or .markdown files; for JSON Lines, name the file itself",
			root)
	}
	home, err := homeOf(root, options.Encoding)
	if err != nil {
		return nil, err
	}
	return &Source{len(files), func(yield func(Entry) bool) {
		var rules siteRules
		for _, file := range files {
			entry := Entry{Where: filepath.ToSlash(file.name), Home: home(file.name), Err: file.err}
			if entry.Err == nil {
				// A link in a downloaded site must not publish a file from elsewhere.
				open := func() (*os.File, error) { return os.OpenInRoot(root, file.name) }
				entry.Post, entry.Err = readPage(filepath.Join(root, file.name), open, entry.Home, &rules, options)
			}
			if !yield(entry) {
				return
			}
		}
	}}, nil
}

func walk(root, dir string) ([]found, error) {
	children, err := os.ReadDir(filepath.Join(root, dir))
	if err != nil {
		return nil, err
	}
	site := slices.ContainsFunc(children, isSiteMark)

	var files []found
	for _, child := range children {
		name := filepath.Join(dir, child.Name())
		switch {
		case isClutter(child.Name()),
			site && (siteFolder.MatchString(child.Name()) || sitePage.MatchString(child.Name())):
		case child.IsDir():
			below, err := walk(root, name)
			files = append(files, below...)
			if err != nil {
				files = append(files, found{name, err})
			}
		case !child.Type().IsRegular():
			files = append(files, irregular(root, name)...)
		case isMarkdown(name):
			files = append(files, found{name: name})
		}
	}
	return files, nil
}

// irregular decides about a link, a pipe or the like.
func irregular(root, name string) []found {
	info, err := os.Stat(filepath.Join(root, name))
	switch {
	case err == nil && info.IsDir():
		return []found{{name, errLinkedFolder}}
	case !isMarkdown(name):
		return nil
	case err == nil && !info.Mode().IsRegular():
		return []found{{name, errNotAFile}}
	}
	return []found{{name, err}}
}

// isClutter spots what is never a post, at any depth. Hugo's _index.md
// describes a list of posts.
func isClutter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_index.") || name == "node_modules" ||
		name == "__MACOSX"
}

func isMarkdown(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".md" || extension == ".markdown"
}
