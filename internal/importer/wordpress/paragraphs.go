package wordpress

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

var (
	blockElements = strings.Fields(`address article aside blockquote caption center dd details div dl dt fieldset
		figcaption figure footer form h1 h2 h3 h4 h5 h6 header hr li main nav ol p pre section summary table tbody td
		tfoot th thead tr ul`)
	literalElements = strings.Fields("pre script style svg math textarea select object video audio iframe")
	blankLine       = regexp.MustCompile(`\n[\s\x{a0}]*\n`)
	// WordPress embeds an address that has a line to itself.
	addressLine = regexp.MustCompile(`(?m)\n[ \t]*(https?://\S*(?:youtu|vimeo)\S+)[ \t]*$`)
)

// addParagraphs does what WordPress does to a text that was written without blocks: a blank line starts a paragraph,
// and any other line break is kept.
func addParagraphs(parent *html.Node) {
	if dom.Is(parent, literalElements...) {
		return
	}
	if !dom.Is(parent, "body", "div", "blockquote", "section", "article", "center", "details", "li", "dd", "td") {
		addLineBreaks(parent)
		return
	}
	var paragraphs []*html.Node
	var current *html.Node
	add := func(n, before *html.Node) {
		if current == nil && n.Type == html.TextNode && strings.TrimSpace(n.Data) == "" {
			return
		}
		if current == nil {
			current = dom.Element("p")
			parent.InsertBefore(current, before)
			paragraphs = append(paragraphs, current)
		}
		dom.Remove(n)
		current.AppendChild(n)
	}
	for _, n := range dom.Children(parent) {
		switch {
		case dom.Is(n, blockElements...):
			current = nil
			addParagraphs(n)
		case n.Type == html.TextNode:
			for i, part := range blankLine.Split(addressLine.ReplaceAllString(n.Data, "\n\n$1\n"), -1) {
				if i > 0 {
					current = nil
				}
				add(dom.Text(part), n)
			}
			dom.Remove(n)
		default:
			add(n, n)
		}
	}
	for _, p := range paragraphs {
		addLineBreaks(p)
	}
	if len(paragraphs) == 1 && dom.Is(parent, "li", "dd", "td", "div") {
		dom.Unwrap(paragraphs[0])
	}
}

func addLineBreaks(parent *html.Node) {
	// At the edge of a block, or after a <br>, a new line adds nothing.
	isEdge := func(n *html.Node) bool {
		return n == nil && dom.Is(parent, blockElements...) || dom.Is(n, blockElements...) || dom.Is(n, "br")
	}
	for _, n := range dom.Children(parent) {
		if n.Type == html.ElementNode {
			addParagraphs(n)
		}
		if n.Type != html.TextNode || !strings.Contains(n.Data, "\n") || dom.Is(parent, "ul", "ol", "dl", "table",
			"thead", "tbody", "tfoot", "tr", "figure") {
			continue
		}
		text := n.Data
		if isEdge(n.PrevSibling) {
			text = strings.TrimLeft(text, " \t\n")
		}
		if isEdge(n.NextSibling) {
			text = strings.TrimRight(text, " \t\n")
		}
		dom.Replace(n, lines(text)...)
	}
}

// lines returns a text with a <br> for each line break.
func lines(text string) (nodes []*html.Node) {
	for i, line := range strings.Split(text, "\n") {
		if i > 0 {
			nodes = append(nodes, dom.Element("br"))
		}
		nodes = append(nodes, dom.Text(line))
	}
	return nodes
}
