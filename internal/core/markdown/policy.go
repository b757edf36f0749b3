package markdown

import (
	"regexp"

	"github.com/microcosm-cc/bluemonday"

	"plaza/internal/core/mathml"
)

// newPolicy lists all that htmlWriter may write. It is the second defence: it
// removes nothing unless the writer has a fault.
func newPolicy() *bluemonday.Policy {
	p := bluemonday.NewPolicy()
	allow := func(element, attribute, pattern string) {
		p.AllowAttrs(attribute).Matching(regexp.MustCompile("^(?:" + pattern + ")$")).OnElements(element)
	}
	for name, r := range elements {
		if r != transparent && writtenAs[name] == "" && name != "a" && name != "img" {
			p.AllowNoAttrs().OnElements(name)
		}
	}
	for _, rule := range keptAttributes {
		p.AllowAttrs(rule.name).Matching(rule.values).OnElements(rule.elements...)
	}
	p.AllowAttrs("id").Matching(regexp.MustCompile(`^[\pL\pN\pM_.:-]+$`)).Globally()
	p.AllowAttrs("data-line").Matching(bluemonday.Integer).Globally()
	p.AllowURLSchemes("http", "https", "mailto")
	p.AllowRelativeURLs(true)

	p.AllowAttrs("href", "title").OnElements("a")
	allow("a", "rel", externalRel)
	allow("a", "class", "mention|footnote-back|prose-video")
	p.AllowAttrs("src", "alt", "title").OnElements("img")
	p.AllowAttrs("width", "height").Matching(pictureSize).OnElements("img")
	allow("img", "loading", "lazy")
	allow("img", "referrerpolicy", "no-referrer")
	allow("input", "type", "checkbox")
	p.AllowAttrs("checked", "disabled").OnElements("input")
	allow("hr", "class", "paywall")
	allow("pre", "class", "chroma")
	allow("code", "class", "language-[a-z0-9+#._-]+|formula-source")
	allow("span", "class", "[a-z][a-z0-9]{0,2}|nowrap")
	allow("th", "class", "nowrap|wordy")
	allow("td", "class", "nowrap|wordy")
	allow("div", "class", "callout callout-(?:"+calloutKinds+")")
	allow("p", "class", "callout-title")
	allow("sup", "class", "footnote-mark")
	allow("ol", "class", "footnotes")
	allow("ul", "class", "prose-contents")
	allow("li", "class", "task")
	mathml.Allow(p)
	return p
}
