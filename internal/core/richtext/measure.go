package richtext

import (
	"strconv"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

type limits struct{ maxTags, maxDepth, maxIndent int }

// measure counts what a tree would cost to convert.
type measure struct {
	limits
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
	if dom.Is(n, "ul", "ol", "blockquote", "table", "details", "dl", "figure") {
		indent++
	}
	if dom.Is(n, "table") {
		m.cells += cellsOf(n)
	}
	if m.tags > m.maxTags || m.cells > MaxCells || m.steps > maxSteps || depth > m.maxDepth || indent > m.maxIndent {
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
		n, err := strconv.Atoi(dom.Attribute(cell, name))
		if err != nil {
			return 1
		}
		return min(max(n, 1), MaxCells)
	}
	rows, columns, height, width, spanned := 0, 0, 0, 0, 0
	for n := range table.Descendants() {
		switch {
		case dom.Is(n, "tr"):
			rows++
			columns = 0
		case dom.Is(n, "td", "th"):
			across, down := span(n, "colspan"), span(n, "rowspan")
			columns += across
			spanned += across * down
			height, width = max(height, rows+down-1), max(width, columns)
		}
	}
	return max(rows, height)*width + spanned/2
}
