package ghost

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"plaza/internal/core/charset"
	"plaza/internal/importer/source"
)

// routes is what routes.yaml says.
type routes struct {
	collections []collection
	pages       map[string][]string // addresses, by "page.slug" or "post.slug"
	tag         string
}

type collection struct{ path, permalink, filter string }

// readSettings returns the top of a YAML or JSON file that lies beside the export, or in Ghost's folders there. It is
// nil if there is none, or if it cannot be read, which is noted.
func (s *site) readSettings(name string) (top *yaml.Node, file string) {
	file = path.Join(path.Dir(s.file.Name), name)
	top, err := s.parseSettings(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.notes = append(s.notes, source.Entry{File: file, Err: err})
	}
	return top, file
}

func (s *site) parseSettings(name string) (*yaml.Node, error) {
	file, err := s.file.Opener(func(*url.URL) []string {
		return []string{name, "settings/" + name, "data/" + name, "content/settings/" + name, "content/data/" + name}
	})("")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	raw, err := io.ReadAll(io.LimitReader(file, source.MaxEntryBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read it: %w", err)
	}
	if len(raw) > source.MaxEntryBytes {
		return nil, fmt.Errorf("it is larger than %d MiB", source.MaxEntryBytes>>20)
	}
	text, err := charset.Decode(raw, s.options.Encoding)
	if err != nil {
		return nil, source.WithEncodingHint(err)
	}
	if path.Ext(name) == ".json" { // which YAML reads too, but for this escape and for tabs
		text = []byte(strings.NewReplacer(`\\`, `\\`, `\/`, "/", "\t", " ").Replace(string(text)))
	}
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, fmt.Errorf("read it: %w", err)
	}
	if len(document.Content) == 0 {
		return nil, fs.ErrNotExist
	}
	return document.Content[0], nil
}

// pairs returns a mapping's keys and values in the file's order. n may be nil.
func pairs(n *yaml.Node) (all [][2]*yaml.Node) {
	for i := 0; n != nil && n.Kind == yaml.MappingNode && i+1 < len(n.Content); i += 2 {
		all = append(all, [2]*yaml.Node{n.Content[i], n.Content[i+1]})
	}
	return all
}

// child returns the value of a key, or an empty node.
func child(n *yaml.Node, key string) *yaml.Node {
	for _, pair := range pairs(n) {
		if pair[0].Value == key {
			return pair[1]
		}
	}
	return &yaml.Node{}
}

func (s *site) readRoutes() {
	top, _ := s.readSettings("routes.yaml")
	s.routes = routes{pages: map[string][]string{}, tag: child(child(top, "taxonomies"), "tag").Value}
	for _, pair := range pairs(child(top, "collections")) {
		c := collection{pair[0].Value, child(pair[1], "permalink").Value, child(pair[1], "filter").Value}
		s.routes.collections = append(s.routes.collections, c)
	}
	for _, pair := range pairs(child(top, "routes")) {
		if data := child(pair[1], "data").Value; data != "" && pair[0].Value != "/" {
			s.routes.pages[data] = append(s.routes.pages[data], pair[0].Value)
		}
	}
}

// onSite returns the path of a route, below the folder that the site had.
func (s *site) onSite(route string) string {
	if s.options.OldURL == nil || !strings.HasPrefix(route, "/") || strings.HasPrefix(route, "//") {
		return route
	}
	return strings.TrimRight(s.options.OldURL.EscapedPath(), "/") + route
}

func (s *site) feeds() (feeds []string) {
	for _, c := range s.routes.collections {
		if c.path != "/" {
			feeds = append(feeds, s.onSite(c.path+"rss/"))
		}
	}
	return feeds
}

func (s *site) tagPage(tag named) string {
	pattern := cmp.Or(s.routes.tag, "/tag/{slug}/")
	return s.onSite(strings.ReplaceAll(pattern, "{slug}", url.PathEscape(string(tag.Slug))))
}

var placeholder = regexp.MustCompile(`\{\w+\}|:\w+`)

func (s *site) addresses(p *post, found source.Post, tags []named) (paths []string) {
	if p.Slug == "" {
		return nil
	}
	kind, patterns := "page.", []string(nil)
	if !found.Page {
		kind, patterns = "post.", s.permalinks(tags)
	}
	patterns = slices.Concat(s.routes.pages[kind+string(p.Slug)], patterns, []string{"/{slug}/"})
	day := found.Date.In(s.zone)
	author := append(related(s.authorsOf[p.ID], s.users), s.users[p.Author])[0].Slug
	values := map[string]value{
		"slug": p.Slug, "id": p.ID, "primary_tag": cmp.Or(primaryTag(tags), "all"), "primary_author": author,
		"author": author, "year": value(day.Format("2006")), "month": value(day.Format("01")),
		"day": value(day.Format("02")),
	}
	for _, pattern := range patterns {
		address := s.onSite(placeholder.ReplaceAllStringFunc(pattern, func(name string) string {
			return url.PathEscape(string(values[strings.Trim(name, "{}:")]))
		}))
		if strings.HasPrefix(address, "/") && !strings.Contains(address, "//") && !slices.Contains(paths, address) {
			paths = append(paths, address)
		}
	}
	return paths
}

func primaryTag(tags []named) value {
	if len(tags) == 0 || !tags[0].isPublic() {
		return ""
	}
	return tags[0].Slug
}

var tagFilter = regexp.MustCompile(`^(tags?|primary_tag): ?(-?)\[?([\w, -]+)\]?$`)

// permalinks returns the patterns of the collections that a post may have been in: the first whose filter takes it, and
// those before it whose filters are about more than tags.
func (s *site) permalinks(tags []named) (patterns []string) {
	for _, c := range s.routes.collections {
		filter := tagFilter.FindStringSubmatch(c.filter)
		if filter != nil && !matches(filter, tags) {
			continue
		}
		patterns = append(patterns, strings.ReplaceAll(c.permalink, "{globals.permalinks}", s.permalink))
		if filter != nil || c.filter == "" {
			break
		}
	}
	return append(patterns, s.permalink)
}

func matches(filter []string, tags []named) bool {
	wanted := strings.Split(strings.ReplaceAll(filter[3], " ", ""), ",")
	has := slices.ContainsFunc(tags, func(tag named) bool {
		return slices.Contains(wanted, string(tag.Slug)) && (filter[1] != "primary_tag" || tag.Slug == primaryTag(tags))
	})
	return has != (filter[2] == "-")
}

var (
	patternEnds   = regexp.MustCompile(`^\^|(?:\\?/\?|\(\\?/\)?\?\)?)?\$?$`)
	escapedSign   = regexp.MustCompile(`\\([/.-])`)
	patternSyntax = regexp.MustCompile(`[\\*+?()\[\]{}|^$]`)
)

func (s *site) readRedirects() (redirects []source.Redirect) {
	add := func(file string, from, to *yaml.Node) {
		plain := escapedSign.ReplaceAllString(patternEnds.ReplaceAllString(from.Value, ""), "$1")
		if !strings.HasPrefix(plain, "/") || patternSyntax.MatchString(plain) || to.Value == "" {
			skipped := "the redirect from " + from.Value + " is a pattern, and only plain addresses are imported"
			s.notes = append(s.notes, source.Entry{File: file, Line: from.Line, Skipped: skipped})
			return
		}
		redirects = append(redirects, source.Redirect{From: s.onSite(plain), To: s.onSite(to.Value)})
	}
	top, file := s.readSettings("redirects.yaml")
	for _, status := range pairs(top) {
		for _, pair := range pairs(status[1]) {
			add(file, pair[0], pair[1])
		}
	}
	top, file = s.readSettings("redirects.json")
	if top != nil {
		for _, each := range top.Content {
			add(file, child(each, "from"), child(each, "to"))
		}
	}
	return redirects
}
