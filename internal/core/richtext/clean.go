package richtext

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

// cleaner rewrites a tree into the plain elements that the converter knows. Editors say in styles what the web says
// in tags, and pages bring their buttons and line numbers along.
type cleaner struct {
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
	case formula != "":
		replace(n, verbatim(formula))
		c.formatted = true
	case n.Type != html.ElementNode, isClutter(n):
		n.Parent.RemoveChild(n)
	case is(n, "pre"), isEditorCode(n):
		c.sawCode = true
		cleanCode(n)
	case is(n, "img") && !isOnWeb(attribute(n, "src")):
		c.lostPictures++
		n.Parent.RemoveChild(n)
	case is(n, "br") && within(n, "td", "th"):
		replace(n, verbatim("<br>"))
	case is(n, "input"):
		replaceCheckbox(n)
	default:
		rename(n)
		applyStyles(n)
		c.formatted = c.formatted || is(n, formatting...)
		c.children(n)
		if is(n, "img") {
			escapePictureText(n)
		} else if is(n, "figure") {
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
	if is(n, "a") && strings.Contains(attribute(n, "href"), "#") && find(n, "img") == nil {
		return strings.Trim(textOf(n), " \n#¶§🔗\u200b") == "" // a heading's link to itself
	}
	return is(n, "head", "style", "script", "button", "svg", "select", "template", verbatimTag, captionedTag) ||
		style(n, "display") == "none" || style(n, "mso-list") == "ignore" ||
		hasClass(n, "MathJax", "MathJax_Preview", "MathJax_Display", "MathJax_SVG", "MathJax_SVG_Display",
			"MathJax_CHTML", "MJXc-display", "sr-only") ||
		isLineNumber(n)
}

func isLineNumber(n *html.Node) bool {
	return is(n, "td", "span") && hasClass(n, "gutter", "lineno", "linenos", "ln", "lnt", "line-numbers-rows")
}

// isEditorCode recognises what a code editor or a terminal copies.
func isEditorCode(n *html.Node) bool {
	return is(n, "div") && strings.HasPrefix(style(n, "white-space"), "pre") &&
		fixedWidth.MatchString(style(n, "font-family"))
}

func cleanCode(n *html.Node) {
	for _, below := range slices.Collect(n.Descendants()) {
		if isLineNumber(below) || is(below, "button") {
			below.Parent.RemoveChild(below)
		}
	}
	if strings.TrimSpace(textOf(n)) == "" {
		n.Parent.RemoveChild(n)
		return
	}
	n.Data = "pre"
	for holder, level := n, 0; holder != nil && level < 7; holder, level = holder.Parent, level+1 {
		match := codeLanguage.FindStringSubmatch(attribute(holder, "class"))
		if match != nil && match[1] != "highlight" {
			n.Attr = []html.Attribute{{Key: "class", Val: "language-" + match[1]}}
			return
		}
	}
}

func replaceCheckbox(n *html.Node) {
	mark := "[ ]"
	if hasAttribute(n, "checked") {
		mark = "[x]"
	}
	if attribute(n, "type") == "checkbox" && within(n, "li") {
		n.Parent.InsertBefore(verbatim(mark), n)
		n.Parent.InsertBefore(&html.Node{Type: html.TextNode, Data: " "}, n)
	}
	n.Parent.RemoveChild(n)
}

// rename gives an element the name of what it is used as.
func rename(n *html.Node) {
	switch {
	case is(n, "b") && style(n, "font-weight") == "normal": // Google Docs puts this around everything
		n.Data = "span"
	case is(n, "p") && hasClass(n, "MsoTitle"):
		n.Data = "h1"
	case is(n, "table") && find(n, "pre") != nil: // it lays out code beside its line numbers
		for below := range n.Descendants() {
			if is(below, "thead", "tbody", "tr", "td", "th") && !isLineNumber(below) {
				below.Data = "div"
			}
		}
		n.Data = "div"
	case is(n, "p", "div") && within(n, "td", "th"), is(n, "p") && is(n.Parent, "li") && n.Parent.FirstChild == n:
		n.Data = "span"
		if is(nextElement(n), "p", "div") {
			n.AppendChild(element("br"))
		}
	case is(n, "a"):
		n.Attr = []html.Attribute{{Key: "href", Val: linkTarget(attribute(n, "href"))}}
	}
}

func nextElement(n *html.Node) *html.Node {
	for n = n.NextSibling; n != nil && n.Type != html.ElementNode; {
		n = n.NextSibling
	}
	return n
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
	if !is(n, "span") || attribute(n, "style") == "" || strings.TrimSpace(textOf(n)) == "" {
		return
	}
	weight, err := strconv.Atoi(style(n, "font-weight"))
	bold := err == nil && weight >= 600 || style(n, "font-weight") == "bold"
	for _, s := range []struct {
		name    string
		applies bool
	}{
		{"code", fixedWidth.MatchString(style(n, "font-family")) && style(n, "white-space") == "pre-wrap" &&
			within(n, "p")},
		{"sup", style(n, "vertical-align") == "super"},
		{"sub", style(n, "vertical-align") == "sub"},
		{"del", strings.Contains(style(n, "text-decoration"), "line-through")},
		{"em", style(n, "font-style") == "italic"},
		{"strong", bold && !within(n, headings...) && !within(n, "th")},
	} {
		if s.applies && !within(n, s.name) {
			wrapChildren(n, s.name)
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
		match := wordLevel.FindStringSubmatch(style(n, "mso-list"))
		if match == nil || !is(n, "p") || within(n, "li") {
			lists = nil
			continue
		}
		level, kind := min(int(match[1][0]-'0'), len(lists)+1), wordListKind(n)
		lists = lists[:min(level, len(lists))]
		if len(lists) == level && lists[level-1].Data != kind {
			lists = lists[:level-1]
		}
		if len(lists) < level {
			list := element(kind)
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
		if style(n, "mso-list") == "ignore" && orderedMark.MatchString(strings.TrimSpace(textOf(n))) {
			return "ol"
		}
	}
	return "ul"
}
