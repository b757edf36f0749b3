package agent

import "strings"

const maxCached = 5000

// Cache remembers what headers say, since parsing one takes longer than a redirect does.
// The zero value is ready to use. It is not safe for concurrent use.
type Cache struct{ known map[string]Agent }

// Parse classifies a header that has been through Shorten.
func (c *Cache) Parse(header string) Agent {
	a, known := c.known[header]
	if known {
		return a
	}
	if c.known == nil || len(c.known) >= maxCached {
		c.known = map[string]Agent{}
	}
	a = Parse(header)
	c.known[header] = a
	return a
}

// Shorten returns as much of a header as Parse reads, so that the rest need not be kept.
func Shorten(header string) string {
	if len(header) > MaxLength {
		return strings.Clone(header[:MaxLength])
	}
	return header
}
