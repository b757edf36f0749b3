package post

import (
	"net/url"
	"slices"

	"plaza/internal/core/fault"
	"plaza/internal/core/site"
	"plaza/internal/core/text"
)

const (
	// MaxSlug is the length of a slug that an author chooses, in characters.
	MaxSlug = 200
	// derivedSlugBytes keeps the address of a post with a long title short, also where it is percent-encoded.
	derivedSlugBytes = 60
)

var (
	errEmptySlug    = fault.New(fault.Invalid, "empty_slug", "A slug needs a letter or a digit.").On("slug")
	errReservedSlug = fault.New(fault.Invalid, "reserved_slug",
		"The slug “{slug}” names one of a post's own pages. Choose another.").On("slug")

	// reservedSlugs name the pages and forms below a post's address.
	reservedSlugs = []string{
		"bookmark", "close-comments", "comments", "delete", "edit", "like", "link", "pin", "qr", "reset-key",
		"revisions", "send", "share", "shares", "stats",
	}
)

// parseSlug tidies the slug that an author typed.
func parseSlug(typed string) (string, error) {
	typed, err := text.Line("slug", typed, MaxSlug)
	if typed == "" {
		return "", err
	}
	// A slug that was copied from an address is percent-encoded.
	decoded, err := url.PathUnescape(typed)
	if err == nil {
		typed = decoded
	}
	slug := text.Slug(typed, 4*MaxSlug)
	switch {
	case slug == "":
		return "", errEmptySlug
	case slices.Contains(reservedSlugs, slug):
		return "", errReservedSlug.With("slug", slug)
	}
	return slug, text.Check("slug", slug, MaxSlug)
}

// slugOf returns the slug of a post whose author has chosen none. It is empty if the title has no letters.
// It follows every edit, so that an address never gives away a title that has been taken back.
func slugOf(title string) string {
	slug := text.Slug(title, derivedSlugBytes)
	if slices.Contains(reservedSlugs, slug) {
		return slug + "-1"
	}
	return slug
}

// Path is the address of the post's page with a query or a fragment, or of the page below it that rest names, as
// "/like" does. It carries the key if the post needs one.
func (c *Card) Path(rest string) string {
	if rest != "" && rest[0] == '/' {
		return c.WithKey(site.Post(c.ID) + rest)
	}
	return c.WithKey(c.Address + rest)
}
