package source

import (
	"net/url"
	"strings"
)

// Original is a post's text as it stands in its file.
type Original struct {
	Text string
	Line int  // on which it starts
	Flat bool // all of it is on that line, as a JSON string is
}

// LineAt returns the line of the file on which a byte of the text lies.
func (o Original) LineAt(offset int) int {
	if o.Flat {
		return o.Line
	}
	return o.Line + strings.Count(o.Text[:offset], "\n")
}

// LineOf returns the line on which the first of the parts that the text has first stands, or else its first line.
func (o Original) LineOf(parts ...string) int {
	for _, part := range parts {
		if at := strings.Index(o.Text, part); at >= 0 && part != "" {
			return o.LineAt(at)
		}
	}
	return o.Line
}

const linkScheme = "post:"

// LinkTo returns the address by which a body links to the post with a key. A fragment may follow it.
func LinkTo(key string) string { return linkScheme + url.QueryEscape(key) }

// LinkedKey undoes LinkTo, for an address without its fragment.
func LinkedKey(address string) (key string, ok bool) {
	escaped, ok := strings.CutPrefix(address, linkScheme)
	key, err := url.QueryUnescape(escaped)
	return key, ok && err == nil
}
