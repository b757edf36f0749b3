package markdown

import (
	"bytes"
	"regexp"
	"strconv"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var (
	kindFootnote     = ast.NewNodeKind("Footnote")
	kindFootnoteMark = ast.NewNodeKind("FootnoteMark")
)

// footnote is the node of a definition, "[^label]: text".
type footnote struct {
	ast.BaseBlock
	span   Span
	number int // zero if nothing refers to it
	marks  int
}

func (*footnote) Kind() ast.NodeKind { return kindFootnote }

func (f *footnote) Dump(source []byte, level int) { ast.DumpHelper(f, source, level, nil, nil) }

// footnoteMark is the node of a "[^label]".
type footnoteMark struct {
	ast.BaseInline
	note    *footnote
	span    Span
	ordinal int // among the marks of its footnote, from one
}

func (*footnoteMark) Kind() ast.NodeKind { return kindFootnoteMark }

func (f *footnoteMark) Dump(source []byte, level int) { ast.DumpHelper(f, source, level, nil, nil) }

var footnoteLabel = regexp.MustCompile(`^\[\^([^\[\]\n]{1,100})\]`)

// leadingLabel returns the key and the length of the "[^label]" that a line starts with.
func leadingLabel(line []byte) (key string, length int) {
	if !bytes.HasPrefix(line, []byte("[^")) {
		return "", 0
	}
	match := footnoteLabel.FindSubmatch(line)
	if match == nil {
		return "", 0
	}
	return util.ToLinkReference(match[1]), len(match[0])
}

type footnoteParser struct{}

func (footnoteParser) Trigger() []byte { return []byte("[") }

func (footnoteParser) Open(parent ast.Node, reader mdtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, at := reader.PeekLine()
	rest := bytes.TrimLeft(line, " \t")
	key, length := leadingLabel(rest)
	if length == 0 || !bytes.HasPrefix(rest[length:], []byte(":")) || enclosingFootnote(parent) != nil {
		return nil, parser.NoChildren
	}
	m, note := meterOf(pc), &footnote{span: Span{at.Stop - len(rest), at.Stop}}
	if m.footnotes[key] == nil {
		m.footnotes[key] = note
	}
	reader.Advance(len(line) - len(bytes.TrimLeft(rest[length+1:], " \t")))
	return note, parser.HasChildren
}

func (footnoteParser) Continue(node ast.Node, reader mdtext.Reader, _ parser.Context) parser.State {
	line, at := reader.PeekLine()
	if util.IsBlank(line) {
		return parser.Continue | parser.HasChildren
	}
	indent, _ := util.IndentWidth(line, reader.LineOffset())
	note, ok := node.(*footnote)
	if !ok || indent < 2 {
		return parser.Close
	}
	note.span.Stop = at.Stop
	reader.AdvanceAndSetPadding(util.IndentPosition(line, reader.LineOffset(), min(indent, 4)))
	return parser.Continue | parser.HasChildren
}

func (footnoteParser) Close(ast.Node, mdtext.Reader, parser.Context) {}

func (footnoteParser) CanInterruptParagraph() bool { return true }

func (footnoteParser) CanAcceptIndentedLine() bool { return false }

func enclosingFootnote(n ast.Node) *footnote {
	for ; n != nil; n = n.Parent() {
		if note, ok := n.(*footnote); ok {
			return note
		}
	}
	return nil
}

// footnoteMarkParser reads the marks of footnotes that are defined. Others stay text, like the [^a-z] of a pattern.
type footnoteMarkParser struct{}

func (footnoteMarkParser) Trigger() []byte { return []byte("![") }

func (footnoteMarkParser) Parse(_ ast.Node, block mdtext.Reader, pc parser.Context) ast.Node {
	line, at := block.PeekLine()
	key, length := leadingLabel(bytes.TrimPrefix(line, []byte("!")))
	note := meterOf(pc).footnotes[key]
	if length == 0 || note == nil {
		return nil
	}
	if line[0] == '!' { // ends a sentence, and starts no image
		block.Advance(1)
		return ast.NewTextSegment(at.WithStop(at.Start + 1))
	}
	block.Advance(length)
	return &footnoteMark{note: note, span: Span{at.Start, at.Start + length}}
}

// The ids are those of Hugo and Jekyll. No heading's id has a colon.
func (w *htmlWriter) footnoteID(note *footnote) string {
	return w.scope + "fn:" + strconv.Itoa(note.number)
}

func (w *htmlWriter) markID(note *footnote, ordinal int) string {
	id := w.scope + "fnref:" + strconv.Itoa(note.number)
	if ordinal > 1 {
		id += ":" + strconv.Itoa(ordinal)
	}
	return id
}

func (w *htmlWriter) footnoteMark(mark *footnoteMark) {
	w.startText()
	w.markup(`<sup class="footnote-mark"`)
	w.attribute("id", w.markID(mark.note, mark.ordinal))
	w.markup(">")
	if _, touches := mark.PreviousSibling().(*footnoteMark); touches {
		w.markup(",")
	}
	number := strconv.Itoa(mark.note.number)
	if w.inLink() {
		w.markup(number)
	} else {
		w.markup("<a")
		w.attribute("href", "#"+w.footnoteID(mark.note))
		w.markup(">", number, "</a>")
	}
	w.markup("</sup>")
}

func (w *htmlWriter) footnoteList() {
	if len(w.footnotes) == 0 {
		return
	}
	list := w.open("ol", "class", "footnotes")
	for _, note := range w.footnotes {
		item := w.open("li", "id", w.footnoteID(note))
		last, endsInText := note.LastChild().(*ast.Paragraph)
		if endsInText {
			w.between(note.FirstChild(), last)
			w.paragraph(last, func() { w.backLinks(note) })
		} else {
			w.children(note)
			w.closeFrom(item + 1)
			w.backLinks(note)
		}
		w.closeFrom(item)
	}
	w.closeFrom(list)
	w.markup("\n")
}

func (w *htmlWriter) backLinks(note *footnote) {
	const most = 20
	w.closeInline()
	w.startText()
	for ordinal := 1; ordinal <= min(note.marks, most); ordinal++ {
		w.markup(` <a class="footnote-back"`)
		w.attribute("href", "#"+w.markID(note, ordinal))
		w.markup(">↩\uFE0E") // the selector asks for the arrow and not the emoji
		if ordinal > 1 {
			w.markup("<sup>", strconv.Itoa(ordinal), "</sup>")
		}
		w.markup("</a>")
	}
}
