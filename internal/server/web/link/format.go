package link

import (
	"net/url"
	"slices"
	"strings"

	"plaza/internal/core/id"
	"plaza/internal/core/site"
	"plaza/internal/feature/link"
	"plaza/internal/feature/post"
	"plaza/internal/server/web/ui"
)

// Shared is a post or a drop, as far as sharing it goes.
type Shared struct {
	Path, Title string
	Author      id.ID
	Key         string // of an unlisted post
}

// Address is that of the thing itself, or of the rest below it.
func (s Shared) Address(rest string) string { return site.WithKey(s.Path+rest, s.Key) }

// SharedPost returns what is shared of a post.
func SharedPost(p *post.Post) Shared {
	return Shared{Path: site.Post(p.ID), Title: p.Title, Author: p.Author, Key: p.AddressKey()}
}

// linkURL is the address of the page about a link.
func linkURL(l *link.Link) string { return "/links/" + url.PathEscape(l.Code) }

// shortName is a short URL as people read it: without its scheme, and with its code unescaped.
func shortName(l *link.Link) string {
	return withoutScheme(strings.TrimSuffix(l.ShortURL, link.EscapeCode(l.Code))) + l.Code
}

func withoutScheme(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	return rest
}

// hasOptions reports whether the folded part of a new link's form has something to show.
func hasOptions(form ui.Form) bool {
	return slices.ContainsFunc(
		[]string{"code", "title", "tags", "expires_at", "max_clicks", "password", "forward_query"},
		func(name string) bool { return form.Get(name) != "" })
}

// flag returns the emoji of a country's code, or "" for any other name.
func flag(country string) string {
	if len(country) != 2 || strings.Trim(country, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "" {
		return ""
	}
	return strings.Map(func(letter rune) rune { return letter - 'A' + '🇦' }, country)
}
