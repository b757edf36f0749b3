package markdown

import (
	"bytes"
	"html"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	mdhtml "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"

	"plaza/internal/core/text"
)

// Text returns the prose without markup, code blocks, images, footnotes or displayed formulas, for excerpts.
// Newlines separate its blocks.
func (d *Document) Text() string { return d.prose() }

// Lead returns the Text before <!--more-->, and whether the document has that mark.
func (d *Document) Lead() (string, bool) {
	if !bytes.Contains(d.source, []byte(commentOpen)) {
		return "", false
	}
	lead, _, found := strings.Cut(textWriter{tree: d.tree, more: "\x00"}.all(), "\x00")
	if !found {
		return "", false
	}
	return strings.TrimSpace(lead), true
}

// Words counts the words of Text. Each CJK character is one.
func (d *Document) Words() (words int) {
	inWord := false
	for _, r := range d.Text() {
		switch {
		case text.IsCJK(r):
			words++
			inWord = false
		case isWordRune(r) && !inWord && !unicode.IsMark(r):
			words++
			inWord = true
		case unicode.IsSpace(r), isEastAsian(r), r == '—':
			inWord = false
		}
	}
	return words
}

// PlainText is like Document.Text but keeps code blocks, footnotes, all formulas and the descriptions of
// images, for searching. A source over a limit is returned as it is.
func PlainText(source string) string {
	parsed, refusal := parse(source)
	if refusal != nil {
		return source
	}
	parsed.textOnly = true
	return textWriter{tree: parsed, everything: true}.all()
}

// FirstHeading returns the text of the first heading that has any, outside
// quotes and lists. If that heading opens the source, rest is what follows it;
// otherwise rest is the source.
func FirstHeading(source string) (title, rest string) {
	parsed, refusal := parse(source)
	if refusal != nil {
		return "", source
	}
	parsed.textOnly = true
	root := parsed.root
	for n := root.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Kind() != ast.KindHeading {
			continue
		}
		title = textWriter{tree: parsed}.line(n.FirstChild(), nil)
		if title == "" {
			continue
		}
		if n != root.FirstChild() {
			return title, source
		}
		return title, afterHeading(n, source)
	}
	return "", source
}

func afterHeading(heading ast.Node, source string) string {
	lines := heading.Lines()
	_, rest, _ := strings.Cut(source[lines.At(lines.Len()-1).Start:], "\n")
	if underlined := !strings.Contains(source[:lines.At(0).Start], "#"); underlined {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return strings.TrimLeft(rest, "\r\n")
}

// textWriter extracts the words of a tree.
type textWriter struct {
	*tree
	everything bool   // code blocks, footnotes, displayed formulas and the descriptions of images too
	tex        bool   // formulas as they were typed
	more       string // stands for <!--more-->
}

func (w textWriter) all() string {
	return string(bytes.TrimSpace(w.between(make([]byte, 0, len(w.source)+1), w.root.FirstChild(), nil)))
}

// line returns the words of the siblings from first up to end, on one line.
func (w textWriter) line(first, end ast.Node) string {
	return strings.TrimSpace(strings.ReplaceAll(string(w.between(nil, first, end)), "\n", " "))
}

func endLine(out []byte) []byte { return append(bytes.TrimRight(out, " \n"), '\n') }

func (w textWriter) between(out []byte, first, end ast.Node) []byte {
	hiddenIn := "" // the element whose content is no prose
	for n := first; n != end && n != nil; n = n.NextSibling() {
		t, isTag := n.(*tag)
		switch {
		case isTag && !t.end && w.hides(t):
			hiddenIn = t.name
		case isTag && t.end && (t.name == hiddenIn || t.name == "ruby"):
			hiddenIn = ""
		case hiddenIn == "":
			out = w.node(out, n)
		}
		if n.Kind() == gfm.KindTableCell {
			out = append(out, ' ')
		} else if n.Type() == ast.TypeBlock {
			out = endLine(out)
		}
	}
	return out
}

// hides reports whether a start tag's content is left out: a reading above a character would split its word.
func (w textWriter) hides(t *tag) bool {
	switch t.name {
	case "rt", "rp":
		return true
	case "script", "style":
		return !w.everything && t.standalone
	}
	return false
}

func (w textWriter) node(out []byte, n ast.Node) []byte {
	switch n := n.(type) {
	case *ast.Text:
		out = append(out, decode(n.Value(w.source))...)
		if n.SoftLineBreak() || n.HardLineBreak() {
			out = append(out, '\n')
		}
	case *ast.String:
		out = append(out, n.Value...)
	case *ast.CodeSpan:
		return append(out, codeSpanText(n, w.source)...)
	case *ast.AutoLink:
		out = append(out, n.Label(w.source)...)
	case *mention:
		out = append(out, n.sign+n.run...)
	case *formula:
		out = append(out, w.formula(n)...)
	case *tag:
		out = w.tag(out, n)
	case *ast.HTMLBlock:
		out = append(out, w.verbatim(n)...)
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		if w.everything {
			out = append(out, n.Lines().Value(w.source)...)
		}
	case *ast.Image:
		if !w.everything {
			return out
		}
		if len(n.Title) > 0 {
			out = append(w.title(out, n), ' ')
		}
	case *footnote:
		if !w.everything || n.number == 0 {
			return out
		}
	case *ast.List:
		if isKramdownContents(n, w.source) {
			return out
		}
	case *ast.Paragraph:
		if isContentsMarker(n, w.source) {
			return out
		}
	}
	return w.between(out, n.FirstChild(), nil)
}

func (w textWriter) title(out []byte, image *ast.Image) []byte {
	for _, part := range w.caption(image) {
		out = append(out, part.text...)
		if part.formula != nil {
			out = append(out, w.formula(part.formula)...)
		}
	}
	return out
}

func (w textWriter) formula(f *formula) string {
	switch {
	case w.tex:
		return f.tex
	case f.display && !w.everything:
		return ""
	}
	return w.conversions()[f].Text
}

func (w textWriter) tag(out []byte, t *tag) []byte {
	switch {
	case moreMarker.MatchString(t.typed):
		return append(out, w.more...)
	case t.isComment():
		return out
	case !t.isMarkup() && !t.isHTML():
		return append(out, t.typed...)
	case t.name == "td", t.name == "th":
		if t.end || len(out) > 0 && !util.IsSpace(out[len(out)-1]) {
			return append(out, ' ')
		}
	case t.name == "br", elements[t.name] >= textBlock:
		return endLine(out)
	case t.name == "img" && w.everything:
		return append(out, t.attribute("alt")...)
	}
	return out
}

func (w textWriter) verbatim(block *ast.HTMLBlock) string {
	switch {
	case moreMarker.MatchString(blockSource(block, w.source)):
		return w.more
	case block.HTMLBlockType != ast.HTMLBlockType1:
		return outsideComment(block, w.source)
	case w.everything:
		_, code := preformatted(block, w.source)
		return code
	}
	return ""
}

func codeSpanText(span *ast.CodeSpan, source []byte) string {
	var code []byte
	for n := span.FirstChild(); n != nil; n = n.NextSibling() {
		if t, ok := n.(*ast.Text); ok {
			code = append(code, t.Value(source)...)
		}
	}
	return strings.ReplaceAll(string(code), "\n", " ")
}

// decode resolves backslash escapes and entities. goldmark does both in one
// pass, as it must be done, only on the way to HTML.
func decode(raw []byte) string {
	if !bytes.ContainsAny(raw, `\&`) {
		return string(raw)
	}
	var escaped escapedText
	mdhtml.DefaultWriter.Write(&escaped, raw)
	return html.UnescapeString(escaped.String())
}

// escapedText is a strings.Builder that goldmark can write to.
type escapedText struct{ strings.Builder }

func (*escapedText) Available() int  { return 0 }
func (t *escapedText) Buffered() int { return t.Len() }
func (*escapedText) Flush() error    { return nil }
