package markdown

import (
	"html"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
)

// htmlWriter writes one document. Tags come only from its own constants, and
// everything from the source is escaped.
type htmlWriter struct {
	out         strings.Builder
	source      []byte
	options     Options
	profiles    map[string]string
	highlighter highlighter
	limit       int  // of out, in bytes
	inLink      bool // links may not nest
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

func (w *htmlWriter) element(name string, n ast.Node) {
	w.markup("<", name, ">")
	w.children(n)
	w.markup("</", name, ">")
}

func (w *htmlWriter) children(parent ast.Node) { w.between(parent.FirstChild(), nil) }

// between writes the siblings from first up to end.
func (w *htmlWriter) between(first, end ast.Node) {
	for n := first; n != end && w.out.Len() <= w.limit; n = n.NextSibling() {
		if raw, ok := n.(*ast.RawHTML); ok {
			n = w.rawHTML(raw)
		} else if n.Type() == ast.TypeInline {
			w.inline(n)
		} else {
			w.block(n)
		}
	}
}

func (w *htmlWriter) block(n ast.Node) {
	switch n := n.(type) {
	case *ast.Paragraph:
		w.element("p", n)
	case *ast.TextBlock:
		w.children(n)
		if n.NextSibling() == nil {
			return
		}
	case *ast.Heading:
		w.element("h"+strconv.Itoa(n.Level), n)
	case *ast.Blockquote:
		w.element("blockquote", n)
	case *ast.List:
		w.list(n)
	case *ast.ListItem:
		w.element("li", n)
	case *ast.ThematicBreak:
		w.markup("<hr>")
	case *ast.CodeBlock:
		w.code("", string(n.Lines().Value(w.source)))
	case *ast.FencedCodeBlock:
		w.code(languageOf(n, w.source), string(n.Lines().Value(w.source)))
	case *gfm.Table:
		w.table(n)
	case *ast.HTMLBlock:
		rest := outsideComment(n, w.source)
		if rest == "" {
			return
		}
		w.markup("<p>", html.EscapeString(rest), "</p>")
	default:
		return // a link definition shows nothing
	}
	w.markup("\n")
}

func (w *htmlWriter) list(n *ast.List) {
	switch {
	case !n.IsOrdered():
		w.element("ul", n)
	case n.Start == 1:
		w.element("ol", n)
	default:
		w.markup(`<ol start="`, strconv.Itoa(n.Start), `">`)
		w.children(n)
		w.markup("</ol>")
	}
}

func (w *htmlWriter) table(n *gfm.Table) {
	header := n.FirstChild()
	w.markup("<table><thead>")
	w.row("th", header, n.Alignments)
	w.markup("</thead>")
	if header.NextSibling() != nil {
		w.markup("<tbody>")
		for row := header.NextSibling(); row != nil; row = row.NextSibling() {
			w.row("td", row, n.Alignments)
		}
		w.markup("</tbody>")
	}
	w.markup("</table>")
}

func (w *htmlWriter) row(name string, row ast.Node, alignments []gfm.Alignment) {
	w.markup("<tr>")
	for i, cell := 0, row.FirstChild(); cell != nil; i, cell = i+1, cell.NextSibling() {
		w.markup("<", name)
		if alignments[i] != gfm.AlignNone {
			w.attribute("align", alignments[i].String())
		}
		w.markup(">")
		w.children(cell)
		w.markup("</", name, ">")
	}
	w.markup("</tr>\n")
}

func (w *htmlWriter) inline(n ast.Node) {
	switch n := n.(type) {
	case *ast.Text:
		w.text(decode(n.Value(w.source)))
		if n.HardLineBreak() {
			w.markup("<br>\n")
		} else if n.SoftLineBreak() {
			w.markup("\n")
		}
	case *ast.Emphasis:
		if n.Level == 1 {
			w.element("em", n)
		} else {
			w.element("strong", n)
		}
	case *gfm.Strikethrough:
		w.element("del", n)
	case *ast.CodeSpan:
		w.markup("<code>", html.EscapeString(codeSpanText(n, w.source)), "</code>")
	case *gfm.TaskCheckBox:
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
		w.image(n)
	case *mention:
		w.mention(n)
	}
}

// rawHTML writes a tag, or the element it opens, and returns the last node written.
func (w *htmlWriter) rawHTML(n *ast.RawHTML) ast.Node {
	if name, end := closingTag(n, w.source); end != nil {
		w.markup("<", name, ">")
		w.between(n.NextSibling(), end)
		w.markup("</", name, ">")
		return end
	}
	if t := tagOf(n, w.source); t.isBreak() {
		w.markup("<br>")
	} else if !t.isComment() {
		w.text(string(t))
	}
	return n
}
