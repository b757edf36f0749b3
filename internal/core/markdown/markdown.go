// Package markdown turns what members write into safe HTML and into plain text.
//
// The dialect is GitHub Flavored Markdown with mentions, adjusted for scripts
// that are written without spaces. Raw HTML shows as the text it is. Whether a
// source is accepted never depends on the clock, so what was accepted once can
// always be parsed again.
package markdown

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark/ast"
)

// Options are the operator's choices.
type Options struct {
	// BaseURL is the site's own address, under which an image is not remote.
	BaseURL string
	// AssetURL is that of its CDN, if it has one. The same holds there.
	AssetURL string
	// RemoteImages shows images from other https hosts instead of linking to them.
	RemoteImages bool
}

// Renderer parses Markdown. It is safe for concurrent use.
type Renderer struct {
	options Options
	policy  func() *bluemonday.Policy
}

// New returns a Renderer.
func New(options Options) *Renderer {
	return &Renderer{options: options, policy: sync.OnceValue(newPolicy)}
}

// Document is parsed Markdown. Its methods are safe for concurrent use.
type Document struct {
	renderer *Renderer
	field    string
	source   []byte
	root     ast.Node
}

// Parse reads a source that has passed text.Block. Its error is a fault on
// field that names the limit which the source exceeds.
func (r *Renderer) Parse(field, source string) (*Document, error) {
	raw := slices.Clip([]byte(source)) // goldmark appends a newline to code at the very end
	parsed, refusal := parse(raw)
	if refusal != nil {
		return nil, refusal.On(field)
	}
	return &Document{renderer: r, field: field, source: raw, root: parsed.root}, nil
}

// HTML renders the document. A mention becomes a link when profile, which may
// be nil, knows the name; it is asked only about the names in Mentions.
// Code loses its colours if they would make the result too large.
func (d *Document) HTML(profile func(name string) (href string, ok bool)) (string, error) {
	profiles, limit := d.profiles(profile), htmlLimit(d.source)
	out := d.write(profiles, limit, highlighter{now: time.Now})
	if len(out) > limit {
		out = d.write(profiles, limit, highlighter{spent: MaxHighlightTime})
	}
	if len(out) > limit {
		return "", ErrOutputTooLarge.On(d.field).With("max", limit)
	}

	var clean strings.Builder
	clean.Grow(len(out))
	err := d.renderer.policy().SanitizeReaderToWriter(strings.NewReader(out), &clean)
	if err != nil {
		return "", fmt.Errorf("sanitise rendered Markdown: %w", err)
	}
	return clean.String(), nil
}

// write stops soon after it has passed the limit.
func (d *Document) write(profiles map[string]string, limit int, colours highlighter) string {
	w := htmlWriter{
		source: d.source, options: d.renderer.options, profiles: profiles, highlighter: colours, limit: limit,
	}
	w.out.Grow(len(d.source) + len("<p></p>\n"))
	w.children(d.root)
	return w.out.String()
}

// newPolicy lists all that htmlWriter may write. It is the second defence: it
// removes nothing unless the writer has a fault.
func newPolicy() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	allow := func(element, attribute, pattern string) {
		p.AllowAttrs(attribute).Matching(regexp.MustCompile("^(?:" + pattern + ")$")).OnElements(element)
	}
	p.AllowElements("p", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "ul", "ol", "li", "hr", "br",
		"pre", "code", "em", "strong", "del", "kbd", "sub", "sup", "table", "thead", "tbody", "tr", "th", "td")
	p.AllowURLSchemes("http", "https", "mailto")
	p.AllowRelativeURLs(true)

	p.AllowAttrs("href", "title").OnElements("a")
	allow("a", "rel", externalRel)
	allow("a", "class", "mention")
	p.AllowAttrs("src", "alt", "title").OnElements("img")
	allow("img", "loading", "lazy")
	allow("img", "referrerpolicy", "no-referrer")
	allow("ol", "start", "[0-9]+")
	allow("th", "align", "left|center|right")
	allow("td", "align", "left|center|right")
	allow("input", "type", "checkbox")
	p.AllowAttrs("checked", "disabled").OnElements("input")
	allow("pre", "class", "chroma")
	allow("code", "class", "language-[a-z0-9+#._-]+")
	allow("span", "class", "[a-z][a-z0-9]{0,2}")
	return p
}
