package wordpress

import (
	"fmt"
	"hash/maphash"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const nextPage = "<!--nextpage-->"

// maxVariants bounds a post's earlier slugs, its earlier dates, and its pages.
const maxVariants = 50

// addresses returns the paths at which WordPress showed a post, or led to it.
func (s *site) addresses(it *item) (paths []string) {
	link, err := url.Parse(it.link)
	if err == nil && link.RequestURI() != s.home() && link.RequestURI() != "/" {
		paths = append(paths, link.RequestURI())
		if link.RawQuery == "" {
			paths = append(paths, variants(link.EscapedPath(), it)...)
		}
	}
	if it.id != "" {
		paths = append(paths, s.home()+"?p="+it.id)
	}
	if it.id != "" && it.kind == "page" {
		paths = append(paths, s.home()+"?page_id="+it.id)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		repeated := seen[path]
		seen[path] = true
		return repeated
	})
}

var (
	dateInPath = regexp.MustCompile(`/\d{4}(?:/\d\d){0,2}/`)
	oldDate    = regexp.MustCompile(`^\d{4}-\d\d-\d\d$`)
)

// variants returns a permalink with the post's earlier dates and slugs, and with the numbers of its pages.
func variants(path string, it *item) []string {
	first := func(all []string) []string { return all[:min(len(all), maxVariants)] }
	dated := []string{path}
	at := dateInPath.FindStringIndex(path)
	for _, date := range first(it.meta["_wp_old_date"]) {
		if at != nil && oldDate.MatchString(date) {
			parts := strings.ReplaceAll(date, "-", "/")[:at[1]-at[0]-2]
			dated = append(dated, path[:at[0]+1]+parts+path[at[1]-1:])
		}
	}
	paths := slices.Clone(dated)
	for _, each := range dated {
		plain, slug := unescape(each), unescape(it.slug)
		at := strings.LastIndex(plain, slug)
		for _, old := range first(it.meta["_wp_old_slug"]) {
			if slug != "" && old != "" && at >= 0 {
				renamed := url.URL{Path: plain[:at] + unescape(old) + plain[at+len(slug):]}
				paths = append(paths, renamed.EscapedPath())
			}
		}
	}
	for page := range min(strings.Count(it.content.Text, nextPage), maxVariants) {
		paths = append(paths, strings.TrimSuffix(path, "/")+"/"+strconv.Itoa(page+2)+"/")
	}
	return paths
}

// permalink is a post's id, and the hash of its path. The id is 0 where two posts have one slug.
type permalink struct {
	id   int32
	path uint64
}

func (s *site) hash(path string) uint64 {
	return maphash.String(s.attachments.seed, strings.ToLower(strings.Trim(path, "/")))
}

func (s *site) addPermalink(it *item) {
	link, err := url.Parse(it.link)
	if err != nil || it.slug == "" || it.status != "publish" {
		return
	}
	slug := s.hash(unescape(it.slug))
	if _, taken := s.bySlug[slug]; taken {
		s.bySlug[slug] = permalink{}
		return
	}
	s.bySlug[slug] = permalink{number(it.id), s.hash(link.Path)}
}

var (
	postPath     = regexp.MustCompile(`^(?:index\.php/|archives/|\d+/)*([^/]*[^/\d][^/]*?)(?:\.html|/)?$`)
	categoryPath = regexp.MustCompile(`^category/(?:[^/]+/)+([^/]*[^/\d][^/]*)/?$`)
)

// corrected returns a link as WordPress understood it. That finds a post or a category by its slug alone, so links from
// before a change of the permalinks or of a category's parent went on working.
func (s *site) corrected(address string) string {
	link, err := url.Parse(address)
	if err != nil || s.url == nil || link.RawQuery != "" || link.Opaque != "" {
		return address
	}
	whole := s.url.ResolveReference(link)
	path, own := strings.CutPrefix(siteName(whole), siteName(s.url)+"/")
	if !own || !strings.HasPrefix(link.Path, "/") {
		return address
	}
	if match := categoryPath.FindStringSubmatch(path); match != nil && match[1] != "feed" {
		link.Path, link.RawPath = unescape(s.home())+"category/"+strings.ToLower(match[1])+"/", ""
		return link.String()
	}
	match := postPath.FindStringSubmatch(path)
	if match == nil {
		return address
	}
	post := s.bySlug[s.hash(match[1])]
	if post.id == 0 || post.path == s.hash(link.Path) {
		return address
	}
	link.Path, link.RawPath, link.RawQuery = unescape(s.home()), "", fmt.Sprint("p=", post.id)
	return link.String()
}

// termPages returns the paths of a tag's or a category's list, where WordPress has them unless it is told otherwise.
func (s *site) termPages(t term) []string {
	switch {
	case t.slug == "":
		return nil
	case t.taxonomy == "tag" || t.taxonomy == "post_tag":
		return []string{s.home() + "tag/" + t.slug + "/"}
	case t.taxonomy != "category":
		return nil
	}
	const deepest = 10
	full := t.slug + "/"
	for parent, depth := s.categoryParent[t.slug], 0; parent != "" && depth < deepest; depth++ {
		full, parent = parent+"/"+full, s.categoryParent[parent]
	}
	return []string{s.home() + "category/" + full, s.home() + "category/" + t.slug + "/"}
}
