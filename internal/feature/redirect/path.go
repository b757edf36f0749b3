package redirect

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/text"
)

// MaxPath is the length of an old address, in characters.
const MaxPath = 600

var (
	// pageEnding is what web servers take or leave at the end of a page's address.
	pageEnding = regexp.MustCompile(`(/index\.(html?|php)|\.html?)$`)
	// subpage is another form of a page, or a later part of it, which leads where the page does.
	subpage = regexp.MustCompile(`/(amp|feed|embed|comment-page-[0-9]+|page/[0-9]+)$`)
	// namingParameters say which page WordPress shows. Any other, such as utm_source, is ignored.
	namingParameters = []string{"p", "page_id", "feed"}
)

// PathOf returns the one spelling in which an address is stored: decoded, in lower case, and without a final slash,
// ".html" or "index.html". It is empty for an address that cannot have a redirect.
func PathOf(address *url.URL) string {
	stored := pageEnding.ReplaceAllString(path.Join("/", strings.ToLower(address.Path)), "")
	stored = path.Join("/", stored)
	query := address.Query()
	for _, name := range namingParameters {
		if value := query.Get(name); value != "" {
			stored += "?" + name + "=" + strings.ToLower(value)
			break
		}
	}
	if stored == "/" || text.Check("path", stored, MaxPath) != nil {
		return ""
	}
	return norm.NFC.String(stored)
}

// ParsePath reads an address as people and generators write it, with or without percent-encoding.
func ParsePath(address string) *url.URL {
	parsed, err := url.Parse(address)
	if err != nil {
		return &url.URL{Path: address}
	}
	return parsed
}

var (
	// blogPage is an address such as /about/. None of the site's own ends in a slash.
	blogPage = regexp.MustCompile(`^/[^/]+/$`)
	// guarded pages stay the site's with a slash too, so that no post can pass for them.
	guarded = []string{"/admin", "/api", "/settings", "/setup", "/signin", "/signup"}
)

// IsOwn reports whether the site answers an address itself, so that it must have no redirect.
func (s *Service) IsOwn(address *url.URL) bool {
	stored := PathOf(address)
	if blogPage.MatchString(address.Path) {
		return slices.Contains(guarded, stored)
	}
	return !strings.Contains(stored, "?") && s.isRouted(path.Join("/", address.Path))
}
