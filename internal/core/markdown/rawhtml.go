package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const (
	commentOpen  = "<!--"
	commentClose = "-->"
)

var (
	leadingTag = regexp.MustCompile(`^[ \t]*</?([a-z][a-z0-9]{0,9})(?:[\s>]|/>|$)`)
	moreMarker = regexp.MustCompile(`^\s*<!--\s*(?i:more)\s*-->\s*$`)
)

func startsWithBlockTag(line []byte) bool {
	match := leadingTag.FindSubmatch(line[:min(len(line), 100)])
	return match != nil && elements[string(match[1])] >= textBlock
}

// verbatimBlocks opens HTML blocks only for a comment or a <pre> on lines of its own. Any other HTML is tags within
// paragraphs, so the Markdown around and inside it keeps working.
type verbatimBlocks struct{ parser.BlockParser }

func (p verbatimBlocks) Open(parent ast.Node, reader mdtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, at := reader.PeekLine()
	line = bytes.TrimSpace(line)
	closer := commentClose
	switch {
	case bytes.HasPrefix(line, []byte("<pre>")), bytes.HasPrefix(line, []byte("<pre ")):
		closer = "</pre>"
	case !bytes.HasPrefix(line, []byte(commentOpen)):
		return nil, parser.NoChildren
	}
	inside, after, closed := bytes.Cut(reader.Source()[at.Start:], []byte(closer))
	after, _, _ = bytes.Cut(after, []byte("\n"))
	meterOf(pc).spend(len(inside) + len(after))
	if !closed || !util.IsBlank(after) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

func blockSpan(block *ast.HTMLBlock) Span {
	span := spanOf(block.Lines())
	if block.HasClosure() {
		span.Stop = block.ClosureLine.Stop
	}
	return span
}

func blockSource(block *ast.HTMLBlock, source []byte) string {
	all := string(block.Lines().Value(source))
	if block.HasClosure() {
		all += string(block.ClosureLine.Value(source))
	}
	return all
}

// outsideComment returns what a comment's block holds besides the comment. If
// the block's quote or list item ends before the comment does, that is all of it.
func outsideComment(block *ast.HTMLBlock, source []byte) string {
	all := blockSource(block, source)
	if _, after, closed := strings.Cut(all, commentClose); closed {
		all = after
	}
	return strings.TrimSpace(all)
}

var (
	anyComment   = regexp.MustCompile(`(?s)<!--(?:-?>|.*?-->)`)
	simpleTag    = regexp.MustCompile(`</?([a-z]+)(?:\s[^<>]*)?/?>`)
	codeLanguage = regexp.MustCompile(`^\s*<pre[^<>]*>\s*<code[^<>]*\blanguage-([a-z0-9+#._-]{1,32})`)
)

// preformatted returns the code in a <pre>, without comments and the tags that we know.
func preformatted(block *ast.HTMLBlock, source []byte) (language, code string) {
	all := strings.TrimSpace(blockSource(block, source))
	if match := codeLanguage.FindStringSubmatch(all); match != nil {
		language = match[1]
	}
	code = simpleTag.ReplaceAllStringFunc(anyComment.ReplaceAllString(all, ""), func(typed string) string {
		switch name := simpleTag.FindStringSubmatch(typed)[1]; {
		case name == "br":
			return "\n"
		case elements[name] == unknown:
			return typed
		}
		return ""
	})
	return language, strings.TrimPrefix(html.UnescapeString(code), "\n")
}

var kindTag = ast.NewNodeKind("Tag")

// tag is the node of a piece of inline HTML: a start tag, an end tag or a comment.
type tag struct {
	ast.BaseInline
	span       Span
	typed      string
	name       string // in lower case
	attributes []html.Attribute
	end        bool
	partner    *tag // the other tag of its element
	standalone bool // it starts or ends its line, so it is no word of a sentence
}

func (*tag) Kind() ast.NodeKind { return kindTag }

func (t *tag) Dump(source []byte, level int) {
	ast.DumpHelper(t, source, level, map[string]string{"Typed": t.typed}, nil)
}

// tagParser reads what goldmark recognises as inline HTML.
type tagParser struct{ parser.InlineParser }

func (p tagParser) Parse(parent ast.Node, block mdtext.Reader, pc parser.Context) ast.Node {
	number, at := block.Position()
	raw, ok := p.InlineParser.Parse(parent, block, pc).(*ast.RawHTML)
	if !ok {
		return nil
	}
	m := meterOf(pc)
	t := &tag{span: spanOf(raw.Segments), typed: string(raw.Segments.Value(m.source))}
	t.end = strings.HasPrefix(t.typed, "</")
	_, afterTag := parent.LastChild().(*tag)
	t.standalone = afterTag || m.startsLine(at.Start, Span{Start: parent.Lines().At(number).Start})
	if t.end {
		t.standalone = t.standalone || t.span.Stop == len(m.source) ||
			strings.IndexByte("\n<", m.source[t.span.Stop]) >= 0
	}
	if t.typed[1] != '!' && t.typed[1] != '?' {
		tokens := html.NewTokenizer(strings.NewReader(t.typed))
		tokens.Next()
		token := tokens.Token()
		t.name, t.attributes = token.Data, token.Attr
	}
	return t
}

func (t *tag) isComment() bool { return strings.HasPrefix(t.typed, commentOpen) }

// isHTML tells <video> from the <T> of a generic type.
func (t *tag) isHTML() bool {
	return atom.Lookup([]byte(t.name)) != 0 && strings.HasPrefix(strings.TrimLeft(t.typed, "</"), t.name)
}

// isMarkup reports whether a tag is on the allow-list and meant as a tag, unlike those in List<U> and "a <b> element".
func (t *tag) isMarkup() bool {
	switch {
	case elements[t.name] == unknown:
		return false
	case t.partner != nil, t.name == "br":
		return true
	case t.name == "img":
		return t.end || t.attribute("src") != ""
	case !t.isHTML():
		return false
	case t.end:
		return t.standalone
	}
	return voidElements[t.name] || strings.Contains(t.typed, "=") ||
		t.standalone && elements[t.name] >= textBlock && parents[t.name] == nil
}

func (t *tag) attribute(name string) string {
	value, _ := t.lookup(name)
	return value
}

func (t *tag) lookup(name string) (value string, found bool) {
	i := slices.IndexFunc(t.attributes, func(a html.Attribute) bool { return a.Key == name })
	if i < 0 {
		return "", false
	}
	return strings.TrimSpace(t.attributes[i].Val), true
}
