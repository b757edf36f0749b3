package markdown

import (
	"bytes"
	"html"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"
	mdhtml "github.com/yuin/goldmark/renderer/html"
)

// Text returns the prose without markup, code blocks, images or HTML tags, for
// excerpts. Newlines separate its blocks.
func (d *Document) Text() string { return textWriter{source: d.source}.all(d.root) }

// PlainText is like Document.Text but keeps code blocks and the descriptions of
// images, for searching. A source over a limit is returned as it is.
func PlainText(source string) string {
	raw := []byte(source)
	parsed, refusal := parse(raw)
	if refusal != nil {
		return source
	}
	return textWriter{source: raw, everything: true}.all(parsed.root)
}

// FirstHeading returns the text of the first heading that has any, outside
// quotes and lists. If that heading opens the source, rest is what follows it;
// otherwise rest is the source.
func FirstHeading(source string) (title, rest string) {
	raw := []byte(source)
	parsed, refusal := parse(raw)
	if refusal != nil {
		return "", source
	}
	root := parsed.root
	for n := root.FirstChild(); n != nil; n = n.NextSibling() {
		if n.Kind() != ast.KindHeading {
			continue
		}
		title = (textWriter{source: raw}).line(n)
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
	source     []byte
	everything bool // code blocks and the descriptions of images too
}

func (w textWriter) all(root ast.Node) string {
	return string(bytes.TrimSpace(w.children(make([]byte, 0, len(w.source)+1), root)))
}

// line returns the words of one node on one line.
func (w textWriter) line(n ast.Node) string {
	return strings.TrimSpace(strings.ReplaceAll(string(w.children(nil, n)), "\n", " "))
}

func (w textWriter) children(out []byte, parent ast.Node) []byte {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		out = w.node(out, n)
		if n.Kind() == gfm.KindTableCell {
			out = append(out, ' ')
		} else if n.Type() == ast.TypeBlock {
			out = append(bytes.TrimRight(out, " \n"), '\n')
		}
	}
	return out
}

func (w textWriter) node(out []byte, n ast.Node) []byte {
	switch n := n.(type) {
	case *ast.Text:
		out = append(out, decode(n.Value(w.source))...)
		if n.SoftLineBreak() || n.HardLineBreak() {
			out = append(out, '\n')
		}
		return out
	case *ast.CodeSpan:
		return append(out, codeSpanText(n, w.source)...)
	case *ast.AutoLink:
		return append(out, n.Label(w.source)...)
	case *mention:
		return append(append(out, '@'), n.name...)
	case *ast.HTMLBlock:
		return append(out, outsideComment(n, w.source)...)
	case *ast.RawHTML:
		if t := tagOf(n, w.source); t.isBreak() {
			return append(out, '\n')
		} else if !t.isComment() && !t.isHTML() {
			return append(out, t...)
		}
	case *ast.CodeBlock, *ast.FencedCodeBlock:
		if w.everything {
			return append(out, n.Lines().Value(w.source)...)
		}
	case *ast.Image:
		if !w.everything {
			return out
		}
	}
	return w.children(out, n)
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
