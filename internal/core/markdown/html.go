package markdown

import (
	"bytes"
	"html"
	"slices"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/util"
)

// htmlWriter writes one document. Tags come only from its own constants and the allow-list, and
// everything from the source is escaped.
type htmlWriter struct {
	*tree
	options         Options
	scope, language string
	profiles        map[string]string
	outline         []Heading
	highlighter     highlighter
	limit           int // of out without its formulas, in bytes
	formulaLimit    int
	markLines       bool

	out            strings.Builder
	formulaBytes   int
	problems       []Problem
	stack          []openElement
	inText         bool // inline content has been written since the last tag of a block
	paragraphDepth int  // text gets a <p> while the stack is no deeper; -1 outside paragraphs
	wroteContents  bool
	blockStart     int   // the offset of a block whose line is still to be marked, or -1
	lineStarts     []int // made on first use
}

func (w *htmlWriter) full() bool { return w.out.Len()-w.formulaBytes > w.limit }

func (w *htmlWriter) document() {
	w.paragraphDepth, w.blockStart = -1, -1
	const tagShare = 4 // a quarter more than the source holds the tags of ordinary prose
	w.out.Grow(len(w.source) + len(w.source)/tagShare + len("<p></p>\n") + w.mathMLBytes())
	w.children(w.root)
	w.closeFrom(0)
	w.footnoteList()
}

// lineOf returns the line, from one, that an offset of the source is on.
func (w *htmlWriter) lineOf(offset int) int {
	if w.lineStarts == nil {
		start := 0
		for line := range bytes.Lines(w.source) {
			w.lineStarts = append(w.lineStarts, start)
			start += len(line)
		}
	}
	line, _ := slices.BinarySearch(w.lineStarts, offset+1)
	return line
}

func (w *htmlWriter) sourceLine() {
	if w.blockStart >= 0 {
		w.attribute("data-line", strconv.Itoa(w.lineOf(w.blockStart)))
		w.blockStart = -1
	}
}

func (w *htmlWriter) markup(parts ...string) {
	for _, part := range parts {
		w.out.WriteString(part)
	}
}

func (w *htmlWriter) text(s string) { w.out.WriteString(html.EscapeString(s)) }

func (w *htmlWriter) attribute(name, value string) {
	w.markup(" ", name, `="`, html.EscapeString(value), `"`)
}

func (w *htmlWriter) element(name string, n ast.Node, attributes ...string) {
	place := w.open(name, attributes...)
	w.children(n)
	w.closeFrom(place)
}

func (w *htmlWriter) children(parent ast.Node) { w.between(parent.FirstChild(), nil) }

// between writes the siblings from first up to end.
func (w *htmlWriter) between(first, end ast.Node) {
	for n := first; n != end && !w.full(); n = n.NextSibling() {
		if t, ok := n.(*tag); ok {
			n = w.tag(t)
		} else if n.Type() == ast.TypeInline {
			w.inline(n)
		} else {
			w.block(n)
		}
	}
}

func (w *htmlWriter) block(n ast.Node) {
	if w.markLines && n.Parent() == w.root {
		w.blockStart = n.Pos()
		defer func() { w.blockStart = -1 }()
	}
	before := w.out.Len()
	switch n := n.(type) {
	case *ast.Paragraph:
		if !w.standalone(n) {
			w.paragraph(n, func() {})
		}
	case *ast.TextBlock:
		w.children(n)
		w.closeInline()
		if n.NextSibling() == nil {
			return
		}
	case *ast.Heading:
		w.element("h"+strconv.Itoa(n.Level), n, "id", w.idOf(n))
	case *ast.Blockquote:
		if title, ok := n.FirstChild().(*calloutTitle); ok {
			w.callout(n, title)
		} else {
			w.element("blockquote", n)
		}
	case *ast.List:
		w.list(n)
	case *ast.ListItem:
		w.element("li", n, "class", itemClass(n))
	case *ast.ThematicBreak:
		w.startBlock()
		w.startTag("hr")
	case *ast.CodeBlock:
		w.code("", string(n.Lines().Value(w.source)))
	case *ast.FencedCodeBlock:
		w.code(languageOf(n, w.source), string(n.Lines().Value(w.source)))
	case *gfm.Table:
		w.table(n)
	case *ast.HTMLBlock:
		w.verbatim(n)
	}
	if w.out.Len() > before {
		w.markup("\n")
	}
}

// standalone writes a paragraph that stands for something else: the contents, a figure or a video.
func (w *htmlWriter) standalone(n *ast.Paragraph) bool {
	if isContentsMarker(n, w.source) {
		w.contents()
		return true
	}
	only := onlyChild(n)
	linked, title, isVideo := w.linkedVideo(only)
	if !isVideo {
		return w.figure(only)
	}
	p := w.open("p")
	w.videoCard(linked, title)
	w.closeFrom(p)
	return true
}

// onlyChild returns the one child of a node that is not empty text, or nil.
func onlyChild(parent ast.Node) (only ast.Node) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		if t, ok := n.(*ast.Text); ok && t.Segment.IsEmpty() {
			continue
		}
		if only != nil {
			return nil
		}
		only = n
	}
	return only
}

// paragraph writes a paragraph, and then what more belongs in it. An author's blocks stay open after it.
func (w *htmlWriter) paragraph(n *ast.Paragraph, more func()) {
	w.closeText()
	w.inText, w.paragraphDepth = false, len(w.stack)
	w.children(n)
	more()
	w.closeText()
	w.inText, w.paragraphDepth = false, -1
}

func (w *htmlWriter) verbatim(n *ast.HTMLBlock) {
	if n.HTMLBlockType == ast.HTMLBlockType1 {
		w.code(preformatted(n, w.source))
		return
	}
	if w.markLines && paywallMarker.MatchString(blockSource(n, w.source)) { // only a preview shows where it is
		w.startBlock()
		w.markup(`<hr class="paywall">`)
	}
	rest := outsideComment(n, w.source)
	if rest != "" {
		p := w.open("p")
		w.text(rest)
		w.closeFrom(p)
	}
}

func (w *htmlWriter) list(n *ast.List) {
	switch {
	case isKramdownContents(n, w.source):
		w.contents()
	case !n.IsOrdered():
		w.element("ul", n)
	case n.Start == 1:
		w.element("ol", n)
	default:
		w.element("ol", n, "start", strconv.Itoa(n.Start))
	}
}

func itemClass(item *ast.ListItem) string {
	if item.HasChildren() && item.FirstChild().HasChildren() &&
		item.FirstChild().FirstChild().Kind() == gfm.KindTaskCheckBox {
		return "task"
	}
	return ""
}

func (w *htmlWriter) table(n *gfm.Table) {
	header := n.FirstChild()
	table := w.open("table")
	head := w.open("thead")
	w.row("th", header, n.Alignments)
	w.closeFrom(head)
	if header.NextSibling() != nil {
		w.open("tbody")
		for row := header.NextSibling(); row != nil; row = row.NextSibling() {
			w.row("td", row, n.Alignments)
		}
	}
	w.closeFrom(table)
}

func (w *htmlWriter) row(name string, row ast.Node, alignments []gfm.Alignment) {
	place := w.open("tr")
	for i, cell := 0, row.FirstChild(); cell != nil; i, cell = i+1, cell.NextSibling() {
		align := ""
		if alignments[i] != gfm.AlignNone {
			align = alignments[i].String()
		}
		w.element(name, cell, "align", align, "class", w.cellClass(cell.FirstChild(), nil))
	}
	w.closeFrom(place)
	w.markup("\n")
}

// cellClass keeps a narrow screen from squeezing a cell, so that its table scrolls instead. A short phrase such as
// "63 MB" stays on one line, and a long one gets a least width. The cell's content is the siblings from first to end.
func (w *htmlWriter) cellClass(first, end ast.Node) string {
	const longestPhrase = 16 // in Latin letters
	width, breaks := 0, false
	for _, r := range (textWriter{tree: w.tree}).line(first, end) {
		width++
		if isEastAsian(r) {
			width++
		}
		breaks = breaks || r == ' ' || r == '-' || r == '–' || isEastAsian(r)
	}
	switch {
	case !breaks || !w.takeSpare(len(` class="nowrap"`)):
		return ""
	case width <= longestPhrase:
		return "nowrap"
	}
	return "wordy"
}

func (w *htmlWriter) inline(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		w.words(n)
	case *ast.String:
		w.startText()
		w.text(string(n.Value))
	case *ast.Emphasis:
		if n.Level == 1 {
			w.element("em", n)
		} else {
			w.element("strong", n)
		}
	case *gfm.Strikethrough:
		w.element("del", n)
	case *ast.CodeSpan:
		w.startText()
		w.markup("<code>", html.EscapeString(codeSpanText(n, w.source)), "</code>")
	case *gfm.TaskCheckBox:
		w.startText()
		w.markup("<input")
		if n.IsChecked {
			w.attribute("checked", "")
		}
		w.markup(` disabled="" type="checkbox"> `)
	case *ast.Link:
		w.link(decode(n.Destination), decode(n.Title), func() { w.children(n) })
	case *ast.AutoLink:
		w.autoLink(n)
	case *ast.Image:
		w.image(w.pictureOf(n))
	case *mention:
		w.mention(n)
	case *formula:
		w.formula(n)
	case *footnoteMark:
		w.footnoteMark(n)
	}
}

// words writes text. White space between the tags of blocks is left out, so that it opens no paragraph or cell.
func (w *htmlWriter) words(n *ast.Text) {
	raw := n.Value(w.source)
	if !w.inText && util.IsBlank(raw) {
		return
	}
	w.startText()
	_, raw, _ = splitMarks(n, w.source)
	w.text(decode(raw))
	if n.HardLineBreak() {
		w.markup("<br>\n")
	} else if n.SoftLineBreak() {
		w.markup("\n")
	}
}
