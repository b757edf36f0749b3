package richtext

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

func element(name string) *html.Node { return &html.Node{Type: html.ElementNode, Data: name} }

func is(n *html.Node, names ...string) bool {
	return n != nil && n.Type == html.ElementNode && slices.Contains(names, n.Data)
}

func attribute(n *html.Node, name string) string {
	for _, a := range n.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func hasAttribute(n *html.Node, name string) bool {
	return slices.ContainsFunc(n.Attr, func(a html.Attribute) bool { return a.Key == name })
}

func hasClass(n *html.Node, names ...string) bool {
	for class := range strings.FieldsSeq(attribute(n, "class")) {
		if slices.Contains(names, class) {
			return true
		}
	}
	return false
}

// style returns a property of an element's own style, in lower case.
func style(n *html.Node, property string) (value string) {
	for declaration := range strings.SplitSeq(attribute(n, "style"), ";") {
		name, given, _ := strings.Cut(declaration, ":")
		if strings.TrimSpace(name) == property {
			value = strings.ToLower(strings.TrimSpace(given))
		}
	}
	return value
}

// find returns the first element below n that has a name, or nil.
func find(n *html.Node, name string) *html.Node {
	for below := range n.Descendants() {
		if is(below, name) {
			return below
		}
	}
	return nil
}

func within(n *html.Node, names ...string) bool {
	for above := range n.Ancestors() {
		if is(above, names...) {
			return true
		}
	}
	return false
}

func textOf(n *html.Node) string {
	var text strings.Builder
	for below := range n.Descendants() {
		if below.Type == html.TextNode {
			text.WriteString(below.Data)
		}
	}
	return text.String()
}

func replace(old, with *html.Node) {
	old.Parent.InsertBefore(with, old)
	old.Parent.RemoveChild(old)
}

// wrapChildren puts an element between n and its children.
func wrapChildren(n *html.Node, name string) {
	wrapper := element(name)
	for child := n.FirstChild; child != nil; child = n.FirstChild {
		n.RemoveChild(child)
		wrapper.AppendChild(child)
	}
	n.AppendChild(wrapper)
}

// measure counts what a tree would cost to convert.
type measure struct {
	tags, cells  int
	openBrackets int
	steps        int64
}

// text counts the converter's search from each opening bracket for a closing one.
func (m *measure) text(s string) {
	for _, c := range []byte(s) {
		switch c {
		case '[':
			m.openBrackets++
		case ']':
			m.openBrackets = 0
		}
		m.steps += int64(m.openBrackets)
	}
}

func (m *measure) fits(n *html.Node, depth, indent int) bool {
	if n.Type == html.ElementNode {
		m.tags++
		m.steps += int64(m.openBrackets)
		for _, a := range n.Attr {
			m.steps += int64(m.openBrackets) * int64(len(a.Val))
		}
	}
	if n.Type == html.TextNode {
		m.text(n.Data)
	}
	if is(n, "ul", "ol", "blockquote", "table", "details", "dl", "figure") {
		indent++
	}
	if is(n, "table") {
		m.cells += cellsOf(n)
	}
	if m.tags > MaxTags || m.cells > MaxCells || m.steps > maxSteps || depth > MaxDepth || indent > MaxIndent {
		return false
	}
	for child := range n.ChildNodes() {
		if !m.fits(child, depth+1, indent) {
			return false
		}
	}
	return true
}

// cellsOf returns at least as many cells as a table has once all its rows are equally long.
func cellsOf(table *html.Node) int {
	span := func(cell *html.Node, name string) int {
		n, err := strconv.Atoi(attribute(cell, name))
		if err != nil {
			return 1
		}
		return min(max(n, 1), MaxCells)
	}
	rows, columns, height, width, spanned := 0, 0, 0, 0, 0
	for n := range table.Descendants() {
		switch {
		case is(n, "tr"):
			rows++
			columns = 0
		case is(n, "td", "th"):
			across, down := span(n, "colspan"), span(n, "rowspan")
			columns += across
			spanned += across * down
			height, width = max(height, rows+down-1), max(width, columns)
		}
	}
	return max(rows, height)*width + spanned/2
}
