package account

import (
	"net/url"
	"slices"
	"strings"

	"plaza/internal/core/fault"
	"plaza/internal/core/text"
)

// The limits on a profile's links.
const (
	MaxLinks = 8
	MaxLink  = 300 // characters
)

var (
	errTooManyLinks = fault.New(fault.Invalid, "too_many_links", "A profile may have at most {max} links.").
			On("links").With("max", MaxLinks)
	errLink = fault.New(fault.Invalid, "invalid_link",
		"“{link}” is not a web address. Write one such as https://example.com.").On("links")
)

// parseLinks returns a profile's links as they are stored, one to a line. An address without a scheme gets https.
func parseLinks(given []string) (string, error) {
	var links []string
	for _, typed := range given {
		typed, err := text.Line("links", typed, MaxLink)
		if err != nil {
			return "", err
		}
		if typed == "" {
			continue
		}
		link := typed
		if !strings.Contains(link, "://") {
			link = "https://" + link
		}
		u, err := url.Parse(link)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.User != nil ||
			!strings.Contains(u.Hostname(), ".") || len(strings.Fields(link)) > 1 {
			return "", errLink.With("link", typed)
		}
		if !slices.Contains(links, link) {
			links = append(links, link)
		}
	}
	if len(links) > MaxLinks {
		return "", errTooManyLinks
	}
	return strings.Join(links, "\n"), nil
}
