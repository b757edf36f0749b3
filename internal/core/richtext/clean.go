package richtext

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

// cleaner rewrites a tree into the plain elements that the converter knows. Editors say in styles what the web says
// in tags, and pages bring their buttons and line numbers along.
type cleaner struct {
	document     bool // it is a whole text, whose relative addresses mean something
	formatted    bool // there is more than paragraphs, or code alone
	sawCode      bool
	sawProse     bool
	lostPictures int
}

var (
	headings   = []string{"h1", "h2", "h3", "h4", "h5", "h6"}
	formatting = slices.Concat(headings, keptInline, keptBlocks,
		strings.Fields("a b strong i em s del strike code ul ol blockquote table img hr"))
	fixedWidth   = regexp.MustCompile(`mono|courier|consolas|menlo|monaco`)
	codeLanguage = regexp.MustCompile(`\b(?:language-|lang-|highlight-source-|highlight )([a-z0-9+#]+)`)
)

func (c *cleaner) children(parent *html.Node) {
	gatherWordLists(parent)
	for _, n := range slices.Collect(parent.ChildNodes()) {
		c.node(n)
	}
	dom.JoinTexts(parent) // the converter would, in quadratic time
	c.formatted = c.formatted || c.sawCode && c.sawProse
}

func (c *cleaner) node(n *html.Node) {
	if n.Type == html.TextNode {
		n.Data = strings.ReplaceAll(n.Data, "\u00a0", " ")
		c.sawProse = c.sawProse || strings.TrimSpace(n.Data) != ""
		return
	}
	formula := formulaOf(n)
	switch {
	case n.Namespace == ownNamespace:
		c.children(n)
	case formula != "":
		dom.Replace(n, Verbatim(formula))
		c.formatted = true
	case n.Type != html.ElementNode, isClutter(n):
		n.Parent.RemoveChild(n)
	case dom.Is(n, "pre"), isEditorCode(n):
		c.sawCode = true
		cleanCode(n)
	case dom.Is(n, "img") && !c.document && !isOnWeb(dom.Attribute(n, "src")):
		c.lostPictures++
		n.Parent.RemoveChild(n)
	case dom.Is(n, "br") && dom.Within(n, "td", "th"):
		dom.Replace(n, Verbatim("<br>"))
	case dom.Is(n, "input"):
		replaceCheckbox(n)
	default:
		rename(n)
		c.cleanAddress(n)
		applyStyles(n)
		c.formatted = c.formatted || dom.Is(n, formatting...)
		c.children(n)
		if dom.Is(n, "img") {
			escapePictureText(n)
		} else if dom.Is(n, "figure") {
			captionPicture(n)
		}
	}
}

func isOnWeb(address string) bool {
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://") ||
		strings.HasPrefix(address, "/")
}

// isClutter reports whether an element is no part of the text: hidden, a control, or the drawn copy of a formula.
func isClutter(n *html.Node) bool {
	if dom.Is(n, "a") && strings.Contains(dom.Attribute(n, "href"), "#") && dom.Find(n, "img") == nil {
		return strings.Trim(dom.TextOf(n), " \n#¶§🔗\u200b") == "" // a heading's link to itself
	}
	return dom.Is(n, "head", "style", "script", "button", "svg", "select", "template", verbatimTag, captionedTag,
		footnoteTag, emphasisTag) ||
		dom.Style(n, "display") == "none" || dom.Style(n, "mso-list") == "ignore" ||
		dom.HasClass(n, "MathJax", "MathJax_Preview", "MathJax_Display", "MathJax_SVG", "MathJax_SVG_Display",
			"MathJax_CHTML", "MJXc-display", "sr-only") ||
		isLineNumber(n)
}

func isLineNumber(n *html.Node) bool {
	return dom.Is(n, "td", "span") && dom.HasClass(n, "gutter", "lineno", "linenos", "ln", "lnt", "line-numbers-rows")
}

// isEditorCode recognises what a code editor or a terminal copies.
func isEditorCode(n *html.Node) bool {
	return dom.Is(n, "div") && strings.HasPrefix(dom.Style(n, "white-space"), "pre") &&
		fixedWidth.MatchString(dom.Style(n, "font-family"))
}

func cleanCode(n *html.Node) {
	for _, below := range slices.Collect(n.Descendants()) {
		if isLineNumber(below) || dom.Is(below, "button") {
			below.Parent.RemoveChild(below)
		}
	}
	if strings.TrimSpace(dom.TextOf(n)) == "" {
		n.Parent.RemoveChild(n)
		return
	}
	n.Data = "pre"
	for holder, level := n, 0; holder != nil && level < 7; holder, level = holder.Parent, level+1 {
		match := codeLanguage.FindStringSubmatch(dom.Attribute(holder, "class"))
		if match != nil && match[1] != "highlight" {
			n.Attr = []html.Attribute{{Key: "class", Val: "language-" + match[1]}}
			return
		}
	}
}

func replaceCheckbox(n *html.Node) {
	mark := "[ ]"
	if dom.HasAttribute(n, "checked") {
		mark = "[x]"
	}
	if dom.Attribute(n, "type") == "checkbox" && dom.Within(n, "li") {
		n.Parent.InsertBefore(Verbatim(mark), n)
		n.Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: " "}, n)
	}
	n.Parent.RemoveChild(n)
}

// rename gives an element the name of what it is used as.
func rename(n *html.Node) {
	switch {
	case dom.Is(n, "b") && dom.Style(n, "font-weight") == "normal": // Google Docs puts this around everything
		n.Data = "span"
	case dom.Is(n, "p") && dom.HasClass(n, "MsoTitle"):
		n.Data = "h1"
	case dom.Is(n, "table") && dom.Find(n, "pre") != nil: // it lays out code beside its line numbers
		for below := range n.Descendants() {
			if dom.Is(below, "thead", "tbody", "tr", "td", "th") && !isLineNumber(below) {
				below.Data = "div"
			}
		}
		n.Data = "div"
	case dom.Is(n, "p", "div") && dom.Within(n, "td", "th"),
		dom.Is(n, "p") && dom.Is(n.Parent, "li") && n.Parent.FirstChild == n:
		n.Data = "span"
		if dom.Is(dom.NextElement(n), "p", "div") {
			n.AppendChild(dom.Element("br"))
		}
	}
}

func (c *cleaner) cleanAddress(n *html.Node) {
	switch {
	case dom.Is(n, "a") && c.document:
		n.Attr = []html.Attribute{{Key: "href", Val: keepAddress(dom.Attribute(n, "href"))}}
	case dom.Is(n, "a"):
		n.Attr = []html.Attribute{{Key: "href", Val: linkTarget(dom.Attribute(n, "href"))}}
	case dom.Is(n, "img") && c.document:
		dom.SetAttribute(n, "src", keepAddress(dom.Attribute(n, "src")))
	}
}

// linkTarget takes off the redirect that some sites put around links, and drops an address that leads nowhere here.
func linkTarget(address string) string {
	target, err := url.Parse(address)
	switch {
	case err != nil, !isOnWeb(address) && target.Scheme != "mailto":
		return ""
	case target.Host == "www.google.com" && target.Path == "/url":
		return cmp.Or(target.Query().Get("q"), address)
	case target.Host == "link.zhihu.com":
		return cmp.Or(target.Query().Get("target"), address)
	}
	return address
}

// applyStyles adds the elements that a span's style stands for.
func applyStyles(n *html.Node) {
	if !dom.Is(n, "span") || dom.Attribute(n, "style") == "" || strings.TrimSpace(dom.TextOf(n)) == "" {
		return
	}
	weight, err := strconv.Atoi(dom.Style(n, "font-weight"))
	bold := err == nil && weight >= 600 || dom.Style(n, "font-weight") == "bold"
	for _, s := range []struct {
		name    string
		applies bool
	}{
		{"code", fixedWidth.MatchString(dom.Style(n, "font-family")) && dom.Style(n, "white-space") == "pre-wrap" &&
			dom.Within(n, "p")},
		{"sup", dom.Style(n, "vertical-align") == "super"},
		{"sub", dom.Style(n, "vertical-align") == "sub"},
		{"del", strings.Contains(dom.Style(n, "text-decoration"), "line-through")},
		{"em", dom.Style(n, "font-style") == "italic"},
		{"strong", bold && !dom.Within(n, headings...) && !dom.Within(n, "th")},
	} {
		if s.applies && !dom.Within(n, s.name) {
			dom.WrapChildren(n, s.name)
		}
	}
}

var (
	wordLevel   = regexp.MustCompile(`\blevel([1-9])`)
	orderedMark = regexp.MustCompile(`^[(（]?[\pN\pL]+[.)）、]`)
)

// gatherWordLists makes lists of the paragraphs that Word only styles as items.
func gatherWordLists(parent *html.Node) {
	var lists []*html.Node // those that are open, outermost first
	for _, n := range slices.Collect(parent.ChildNodes()) {
		if n.Type != html.ElementNode {
			continue
		}
		match := wordLevel.FindStringSubmatch(dom.Style(n, "mso-list"))
		if match == nil || !dom.Is(n, "p") || dom.Within(n, "li") {
			lists = nil
			continue
		}
		level, kind := min(int(match[1][0]-'0'), len(lists)+1), wordListKind(n)
		lists = lists[:min(level, len(lists))]
		if len(lists) == level && lists[level-1].Data != kind {
			lists = lists[:level-1]
		}
		if len(lists) < level {
			list := dom.Element(kind)
			if level == 1 {
				parent.InsertBefore(list, n)
			} else {
				lists[level-2].LastChild.AppendChild(list)
			}
			lists = append(lists, list)
		}
		parent.RemoveChild(n)
		n.Data = "li"
		lists[level-1].AppendChild(n)
	}
}

func wordListKind(item *html.Node) string {
	for n := range item.Descendants() {
		if dom.Style(n, "mso-list") == "ignore" && orderedMark.MatchString(strings.TrimSpace(dom.TextOf(n))) {
			return "ol"
		}
	}
	return "ul"
}
