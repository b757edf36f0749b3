package markdown

import (
	"regexp"

	"github.com/microcosm-cc/bluemonday"
)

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
