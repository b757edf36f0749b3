package htmlpost

import (
	"slices"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/richtext"
)

// The comments that come along.
const (
	More    = "more"
	Paywall = "paywall"
)

// markOf returns More or Paywall for such a comment. WordPress writes a link's label after the first.
func markOf(n *html.Node) string {
	if n.Type != html.CommentNode {
		return ""
	}
	text := strings.ToLower(strings.TrimSpace(n.Data))
	switch {
	case text == Paywall:
		return Paywall
	case text == More, strings.HasPrefix(n.Data, More+" "):
		return More
	}
	return ""
}

// SetPaywall puts the paywall before a node, or nowhere if that is nil. A comment that only looks like one goes.
func (p *Post) SetPaywall(before *html.Node) {
	for _, n := range slices.Collect(p.Body.Descendants()) {
		if n == before {
			n.Parent.InsertBefore(dom.Comment(Paywall), n)
		} else if markOf(n) == Paywall {
			dom.Remove(n)
		}
	}
}

// FindComment returns the first comment with a text, or nil.
func (p *Post) FindComment(text string) *html.Node {
	for n := range p.Body.Descendants() {
		if n.Type == html.CommentNode && strings.TrimSpace(n.Data) == text {
			return n
		}
	}
	return nil
}

// placeMark makes the first of a mark a paragraph at the top level.
func (p *Post) placeMark(mark string) {
	for n := range p.Body.Descendants() {
		if markOf(n) != mark {
			continue
		}
		for n.Parent != p.Body {
			lift(n)
		}
		dom.Replace(n, dom.Element("p", richtext.Verbatim("<!--"+mark+"-->")))
		return
	}
}

// lift moves a node out of its parent. A parent that cannot be cut in two, such as a list, goes wholly after it.
func lift(n *html.Node) {
	parent := n.Parent
	if !dom.Is(parent, "div", "section", "article", "main", "p", "span", "font", "center", "b", "strong", "i", "em",
		"blockquote") {
		before := parent
		// The parser puts what strays into a table before it, so that may have come after the mark.
		if dom.Is(parent, "table") && markOf(n) == Paywall {
			before = parent.Parent.FirstChild
		}
		dom.Remove(n)
		parent.Parent.InsertBefore(n, before)
		return
	}
	rest := dom.Element(parent.Data)
	rest.Attr = slices.Clone(parent.Attr)
	for next := n.NextSibling; next != nil; next = n.NextSibling {
		dom.Remove(next)
		rest.AppendChild(next)
	}
	dom.Remove(n)
	parent.Parent.InsertBefore(rest, parent.NextSibling)
	parent.Parent.InsertBefore(n, rest)
}
