package markdown

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
)

const calloutKinds = "note|tip|important|warning|caution"

var (
	kindCalloutTitle = ast.NewNodeKind("CalloutTitle")
	calloutMarker    = regexp.MustCompile(`^[ \t]*\[!([a-zA-Z]{3,9})\][+-]?[ \t]*`)
)

// calloutAliases are the further kinds of Obsidian and Hugo's themes.
var calloutAliases = map[string]string{
	"info": "note", "abstract": "note", "summary": "note", "todo": "note", "example": "note", "quote": "note",
	"question": "important", "hint": "tip", "success": "tip", "attention": "warning", "danger": "caution",
	"error": "caution", "failure": "caution", "bug": "caution",
}

// calloutTitles are part of the text, so they follow its language and not the reader's.
var calloutTitles = map[string]map[string]string{
	"en": {"note": "Note", "tip": "Tip", "important": "Important", "warning": "Warning", "caution": "Caution"},
	"zh": {"note": "说明", "tip": "提示", "important": "重要", "warning": "警告", "caution": "当心"},
	"ja": {"note": "補足", "tip": "ヒント", "important": "重要", "warning": "警告", "caution": "注意"},
	"ko": {"note": "참고", "tip": "팁", "important": "중요", "warning": "경고", "caution": "주의"},
}

// calloutTitle is the first child of a quote that is a callout. Its children are the author's own title.
type calloutTitle struct {
	ast.BaseBlock
	kind string
}

func (*calloutTitle) Kind() ast.NodeKind { return kindCalloutTitle }

func (c *calloutTitle) Dump(source []byte, level int) { ast.DumpHelper(c, source, level, nil, nil) }

// calloutTransformer takes a line such as "[!NOTE] Title" off a quote's first paragraph.
type calloutTransformer struct{}

func (calloutTransformer) Transform(node *ast.Paragraph, reader mdtext.Reader, pc parser.Context) {
	quote, lines, source := node.Parent(), node.Lines(), reader.Source()
	if quote.Kind() != ast.KindBlockquote || node.PreviousSibling() != nil || lines.Len() == 0 {
		return
	}
	line := lines.At(0)
	match := calloutMarker.FindSubmatch(source[line.Start:line.Stop])
	if match == nil || strings.HasPrefix(string(source[line.Start+len(match[0]):line.Stop]), "(") {
		return
	}
	kind := strings.ToLower(string(match[1]))
	title := &calloutTitle{kind: cmp.Or(calloutAliases[kind], kind)}
	if calloutTitles["en"][title.kind] == "" {
		return
	}
	own := mdtext.NewSegment(line.Start+len(match[0]), line.Stop)
	quote.InsertBefore(quote, node, title)
	// A formula or a comment that goes on in the next line cannot be a title, and stays in the paragraph.
	if meterOf(pc).leftOpen(line.Start, Span{own.Start, own.Stop}).Stop > 0 {
		lines.Set(0, own)
		return
	}
	own = own.TrimRightSpace(source)
	if !own.IsEmpty() {
		title.Lines().Append(own)
	}
	lines.SetSliced(1, lines.Len())
	if lines.Len() == 0 {
		quote.RemoveChild(quote, node)
	}
}

func (w *htmlWriter) callout(quote ast.Node, title *calloutTitle) {
	box := w.open("div", "class", "callout callout-"+title.kind)
	heading := w.open("p", "class", "callout-title")
	if title.HasChildren() {
		w.children(title)
	} else {
		language, _, _ := strings.Cut(w.language, "-")
		titles, known := calloutTitles[language]
		if !known {
			titles = calloutTitles["en"]
		}
		w.text(titles[title.kind])
	}
	w.closeFrom(heading)
	w.between(quote.FirstChild().NextSibling(), nil)
	w.closeFrom(box)
}
