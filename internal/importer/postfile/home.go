package postfile

import (
	"cmp"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/util"
	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"
)

var (
	// postsFolder matches the folders at a site's root that hold its posts.
	postsFolder = regexp.MustCompile(`^(content|source|_posts|_drafts)$`)
	// liquid matches Jekyll's ways to write an address from the site's root.
	liquid = regexp.MustCompile(`\{\{\s*(?:site\.\w+|["']([^"']*)["']\s*\|[^}]*?)\s*\}\}`)
)

// Home is where a post's file lies, and so where its images and attachments are looked for.
type Home struct {
	site string // no file outside this folder is opened
	page string // the post's file below it, with slashes
}

// homeOf returns the home of the files below an imported folder. That folder is
// their site, unless it is part of the posts of a site around it.
func homeOf(folder, encoding string) (func(name string) Home, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	site := folder
	for dir := folder; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if postsFolder.MatchString(filepath.Base(dir)) && isSite(filepath.Dir(dir)) {
			site = filepath.Dir(dir)
			if filepath.Base(site) != "source" { // Hexo's, with _posts in it
				break
			}
		}
	}
	site = siteAround(site, encoding)
	below, err := filepath.Rel(site, folder)
	return func(name string) Home { return Home{site, filepath.ToSlash(filepath.Join(below, name))} }, err
}

// siteAround returns the site whose configuration takes its posts from a folder, or else that folder.
func siteAround(folder, encoding string) string {
	for dir := filepath.Dir(folder); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		below, err := filepath.Rel(dir, folder)
		if err != nil || !isSite(dir) {
			continue
		}
		var rules folderRules
		err = rules.read(dir, ".", encoding)
		if err == nil && rules.holds(filepath.ToSlash(below)) {
			return dir
		}
	}
	return folder
}

func isSite(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "config", "_default")) // Hugo's configuration in several files
	if err == nil {
		return true
	}
	children, err := os.ReadDir(dir)
	return err == nil && slices.ContainsFunc(children, isSiteMark)
}

func isSiteMark(child fs.DirEntry) bool { return siteMark.MatchString(child.Name()) }

// Open opens the file that an address in the post means. Its error is a
// reason to show to the operator.
func (h Home) Open(address string) (*os.File, error) {
	root, err := os.OpenRoot(h.site)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	var obstacles []error
	for _, spelling := range readings(address) {
		for _, name := range h.places(spelling) {
			info, err := root.Stat(name)
			switch {
			case err == nil && info.Mode().IsRegular():
				return root.Open(name)
			case err == nil:
				obstacles = append(obstacles, errNotAFile)
			case !errors.Is(err, fs.ErrNotExist):
				obstacles = append(obstacles, err)
			}
		}
	}
	if len(obstacles) > 0 {
		return nil, obstacles[0]
	}
	return nil, fmt.Errorf("there is no such file in %s", h.site)
}

// readings returns the file names that an address may stand for, the likeliest first.
func readings(address string) (names []string) {
	address = html.UnescapeString(liquid.ReplaceAllString(address, "/$1"))
	bare := address[:strings.IndexAny(address+"?", "?#")]
	for _, s := range []string{address, bare} {
		for _, s := range []string{string(util.UnescapePunctuations([]byte(s))), s} {
			s = strings.ReplaceAll(s, `\`, "/")
			if decoded, err := url.PathUnescape(s); err == nil {
				names = append(names, decoded, norm.NFC.String(decoded), norm.NFD.String(decoded))
			}
			names = append(names, s)
		}
	}
	return slices.Compact(names)
}

// places returns where generators look for a file: beside the post, in Hexo's
// folder with the post's name, and in the folders that become a site's root.
func (h Home) places(name string) (places []string) {
	if !path.IsAbs(name) {
		places = append(places, path.Join(path.Dir(h.page), name),
			path.Join(strings.TrimSuffix(h.page, path.Ext(h.page)), name))
	}
	for dir := h.page; dir != path.Dir(dir); {
		dir = path.Dir(dir)
		for _, served := range []string{"static", ".", "source", "assets", "content", "public"} {
			places = append(places, path.Join(dir, served, path.Join("/", name)))
		}
	}
	return slices.DeleteFunc(places, func(place string) bool { return !filepath.IsLocal(place) })
}

// cover returns the local image that front matter names for the post's card.
// Themes also use these keys as switches, so any other value is passed over.
func (f fields) cover() string {
	for _, key := range []string{
		"cover", "coverImage", "featuredImage", "featureImage", "image", "images", "thumbnail", "banner", "index_img",
	} {
		value := f[plainKey(key)]
		if items, ok := sequence(value); ok && len(items) > 0 {
			value = items[0]
		}
		for _, value := range []any{value, member(value, "image"), member(value, "path"), member(value, "src")} {
			if s, ok := scalar(value); ok && path.Ext(s) != "" && isLocal(strings.TrimSpace(s)) {
				return strings.TrimSpace(s)
			}
		}
	}
	return ""
}

// member returns what a mapping holds under a key, or nil.
func member(value any, key string) any {
	switch value := value.(type) {
	case map[string]any:
		return value[key]
	case *yaml.Node:
		if node := cmp.Or(value.Alias, value); node.Kind == yaml.MappingNode {
			for pair := range slices.Chunk(node.Content, 2) {
				if pair[0].Value == key {
					return pair[1]
				}
			}
		}
	}
	return nil
}
