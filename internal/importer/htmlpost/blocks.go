package htmlpost

import (
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/richtext"
)

var (
	headings     = []string{"h1", "h2", "h3", "h4", "h5", "h6"}
	galleryClass = regexp.MustCompile(`gallery|slideshow`)
	calloutKinds = map[string]string{
		"tip": "TIP", "hint": "TIP", "success": "TIP", "important": "IMPORTANT", "warning": "WARNING",
		"attention": "WARNING", "caution": "CAUTION", "danger": "CAUTION", "error": "CAUTION",
	}
	calloutClass  = regexp.MustCompile(`(?:^| )(?:callout|admonition|alert|markdown-alert|notice(?:--\w+)?)(?: |$)`)
	languageClass = regexp.MustCompile(`\b(?:brush: ?|lang:|language-|lang-|sourceCode )([\w+#-]+)`)
	languageName  = regexp.MustCompile(`^[\w+#-]+$`)
)

// block gives an element the name of what its class makes it.
func block(n *html.Node) {
	class := dom.Attribute(n, "class")
	switch {
	case dom.HasClass(n, "wp-caption"):
		n.Data = "figure"
	case dom.HasClass(n, "wp-caption-text", "gallery-caption"):
		n.Data = "figcaption"
	case dom.Is(n, "dl") && dom.HasClass(n, "gallery-item"):
		n.Data = "figure"
	case dom.Is(n, "dt", "dd") && !dom.Is(n.Parent, "dl"), dom.Is(n, "li") && dom.Is(n.Parent, "div"):
		n.Data = "div"
	case dom.Is(n, "ul") && galleryClass.MatchString(class) && dom.Find(n, "img") != nil:
		n.Data = "div"
	case dom.Is(n, "cite") && dom.Is(n.Parent, "blockquote"):
		n.Data = "p"
	case dom.Is(n, "div", "aside", "p") && calloutClass.MatchString(class) && !dom.IsBlank(n):
		kind := ""
		for word := range strings.FieldsFuncSeq(class, func(r rune) bool { return r == ' ' || r == '-' }) {
			kind = cmp.Or(kind, calloutKinds[word])
		}
		title := dom.FindClass(n, "admonition-title", "callout-title", "markdown-alert-title")
		dom.Remove(title)
		Callout(n, cmp.Or(kind, "NOTE"), dom.LineOf(title))
	}
}

// Callout makes an element a callout of a kind, such as "NOTE". The title may be empty.
func Callout(n *html.Node, kind, title string) {
	first := dom.Element("p", richtext.Verbatim("[!"+kind+"]"), dom.Text(" "+title))
	dom.Become(n, "blockquote", first, dom.Element("div", dom.Children(n)...))
}

// code finds a block's language, and makes a block of inline code that has several lines.
func code(n *html.Node) {
	if dom.Is(n, "code") {
		if dom.Within(n, "pre", "td", "th") || dom.Find(n, "br") == nil {
			return
		}
		for _, br := range dom.FindAll(n, "br") {
			if next := br.NextSibling; next != nil && next.Type == html.TextNode {
				next.Data = strings.TrimPrefix(next.Data, "\n")
			}
		}
		n.Data = "pre"
	}
	for _, holder := range []*html.Node{n, dom.Find(n, "code")} {
		language := cmp.Or(dom.Attribute(holder, "data-lang"), dom.Attribute(holder, "data-language"),
			dom.Attribute(holder, "data-enlighter-language"), dom.Attribute(holder, "lang"))
		if match := languageClass.FindStringSubmatch(dom.Attribute(holder, "class")); match != nil {
			language = match[1]
		}
		if languageName.MatchString(language) {
			dom.SetAttribute(n, "class", "language-"+strings.ToLower(language))
			return
		}
	}
}

// table makes paragraphs of a table that only lays things out, and one line of each cell of any other.
func (p *Post) table(n *html.Node) {
	if dom.Find(n, "pre") != nil && dom.FindClass(n, "gutter", "lineno", "linenos", "lnt") != nil {
		return // code beside its line numbers
	}
	cells := dom.FindAll(n, "td", "th")
	caption := dom.FindClass(n, "tr-caption")
	switch {
	case caption != nil && len(cells) == 2: // Blogger's picture
		dom.Become(n, "figure", dom.Element("div", dom.Children(cells[0])...),
			dom.Element("figcaption", dom.Children(caption)...))
	case len(cells) < 2 || dom.Attribute(n, "role") == "presentation":
		flatten(n)
	case dom.Find(n, "table", "pre") != nil:
		p.Lose("<table", "a table that holds code or another table is now paragraphs")
		flatten(n)
	default:
		for _, cell := range cells {
			dom.Walk(cell, inline)
		}
	}
}

// flatten turns a table's own parts into plain blocks.
func flatten(n *html.Node) {
	n.Data = "div"
	for child := range n.ChildNodes() {
		if dom.Is(child, "caption", "thead", "tbody", "tfoot", "tr", "td", "th") {
			flatten(child)
		}
	}
}

// inline turns a block in a table's cell into one that the converter joins with line breaks.
func inline(n *html.Node) {
	switch {
	case dom.Is(n, "li"):
		n.InsertBefore(dom.Text("• "), n.FirstChild)
	case dom.Is(n, headings...):
		dom.WrapChildren(n, "strong")
	case !dom.Is(n, "ul", "ol", "blockquote", "hr", "figure", "figcaption", "dl", "dt", "dd"):
		return
	}
	n.Data = "div"
	dom.SetAttribute(n, "class", "")
}
