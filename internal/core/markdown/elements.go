package markdown

import (
	"regexp"
	"strings"
)

// role says where an element may stand and what it may hold.
type role int

const (
	unknown     role = iota
	transparent      // its tags are dropped, and its content stays
	inline
	textBlock // holds inline content only
	container // holds anything
)

// elements is the allow-list.
var elements = roles(map[role]string{
	transparent: "font big nobr picture source colgroup col rb",
	inline: "a abbr acronym b bdi br cite code del dfn em i img ins kbd mark q rp rt ruby s samp small span strike " +
		"strong sub sup time tt u var wbr",
	textBlock: "p h1 h2 h3 h4 h5 h6 pre hr",
	container: "div center section article aside header footer address blockquote details summary figure figcaption " +
		"ul ol li dl dt dd table caption thead tbody tfoot tr th td",
})

func roles(names map[role]string) map[string]role {
	byName := map[string]role{}
	for r, list := range names {
		for name := range strings.FieldsSeq(list) {
			byName[name] = r
		}
	}
	return byName
}

// writtenAs renames what is obsolete, and what would be a landmark of the page.
var writtenAs = map[string]string{
	"center": "div", "section": "div", "article": "div", "aside": "div", "header": "div", "footer": "div",
	"address": "div", "strike": "s", "tt": "code", "acronym": "abbr",
}

var voidElements = map[string]bool{"br": true, "hr": true, "img": true, "wbr": true, "col": true, "source": true}

// parents lists the elements that stand only in certain others. Their end tags are optional.
var parents = map[string][]string{
	"li": {"ul", "ol"}, "dt": {"dl"}, "dd": {"dl"}, "rt": {"ruby"}, "rp": {"ruby"},
	"summary": {"details"}, "figcaption": {"figure"},
	"caption": {"table"}, "thead": {"table"}, "tbody": {"table"}, "tfoot": {"table"},
	"tr": {"table", "thead", "tbody", "tfoot"},
	"th": {"table", "thead", "tbody", "tfoot", "tr"}, "td": {"table", "thead", "tbody", "tfoot", "tr"},
}

// impliedChild is what content is put into when it stands directly in an element that takes none.
var impliedChild = map[string]string{
	"ul": "li", "ol": "li", "dl": "dd", "table": "tbody", "thead": "tr", "tbody": "tr", "tfoot": "tr", "tr": "td",
}

// attributeRule allows an attribute, with certain values, on some elements.
type attributeRule struct {
	name     string
	values   *regexp.Regexp
	elements []string
}

func rule(name, values, elements string) attributeRule {
	return attributeRule{name, regexp.MustCompile(`^(?s:` + values + `)$`), strings.Fields(elements)}
}

// keptAttributes are copied from an author's tags. Addresses and ids have rules of their own.
var keptAttributes = []attributeRule{
	rule("align", "left|center|right", "p div h1 h2 h3 h4 h5 h6 th td"),
	rule("colspan", "[1-9][0-9]?", "th td"),
	rule("rowspan", "[1-9][0-9]{0,2}", "th td"),
	rule("scope", "row|col|rowgroup|colgroup", "th"),
	rule("start", "[0-9]{1,9}", "ol"),
	rule("type", "[1aAiI]", "ol"),
	rule("reversed", "|reversed", "ol"),
	rule("open", "|open|true", "details"),
	rule("title", ".+", "abbr dfn span"),
	rule("datetime", "[0-9TZ:+. -]{4,35}", "time"),
	rule("lang", "[a-zA-Z]{2,3}(-[a-zA-Z0-9]{2,8}){0,2}", "p div span blockquote q i em ruby"),
	rule("dir", "ltr|rtl|auto", "p div span blockquote"),
}

var pictureSize = regexp.MustCompile(`^[1-9][0-9]{0,3}%?$`)

// AllowsElement reports whether an HTML element, named in lower case, works in a text. Any other is shown as typed.
func AllowsElement(name string) bool { return elements[name] != unknown }
