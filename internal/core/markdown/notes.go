package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// MayHaveNotes reports cheaply whether WithoutNotes could change a source.
func MayHaveNotes(source string) bool {
	return strings.Contains(source, commentOpen) || strings.Contains(source, "]:")
}

// WithoutNotes returns a source without what its author wrote for themselves: `<!-- comments -->` outside code, and
// link definitions that nothing uses, such as `[//]: # (a note)`. A source that cannot be parsed gives nothing.
func WithoutNotes(source string) string {
	if !MayHaveNotes(source) {
		return source
	}
	raw := []byte(source)
	tree, refusal := parse(raw[:len(raw):len(raw)])
	if refusal != nil {
		return ""
	}
	var out strings.Builder
	copied := 0
	var visit func(parent ast.Node)
	visit = func(parent ast.Node) {
		for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
			note := tree.noteAt(n, raw)
			if copied <= note.Start && note.Start < note.Stop {
				out.WriteString(source[copied:note.Start])
				copied = note.Stop
			}
			visit(n)
		}
	}
	visit(tree.root)
	out.WriteString(source[copied:])
	return out.String()
}

// noteAt returns where in the source a node's note lies, or an empty range if it is none.
func (t tree) noteAt(n ast.Node, source []byte) Span {
	switch n := n.(type) {
	case *ast.RawHTML:
		if tagOf(n, source).isComment() {
			return spanOf(n.Segments)
		}
	case *ast.HTMLBlock:
		block := spanOf(n.Lines())
		if n.HasClosure() {
			block.Stop = n.ClosureLine.Stop
		}
		end := bytes.Index(source[block.Start:block.Stop], []byte(commentClose))
		if end >= 0 {
			return Span{block.Start, block.Start + end + len(commentClose)}
		}
	case *ast.LinkReferenceDefinition:
		if !t.usedLabels[util.ToLinkReference(n.Label)] {
			return spanOf(n.Lines())
		}
	}
	return Span{}
}

func spanOf(parts *mdtext.Segments) Span {
	if parts.Len() == 0 {
		return Span{}
	}
	return Span{parts.At(0).Start, parts.At(parts.Len() - 1).Stop}
}

// Reference implements parser.Context, and records which definitions links use.
func (m *meter) Reference(label string) (parser.Reference, bool) {
	definition, found := m.Context.Reference(label)
	if found {
		m.usedLabels[label] = true
	}
	return definition, found
}

// Span is a stretch of a document's source, in bytes.
type Span struct{ Start, Stop int }

// Contains reports whether the byte at offset lies in the span.
func (s Span) Contains(offset int) bool { return s.Start <= offset && offset < s.Stop }

// Code returns the parts of the source in which Markdown's marks mean nothing,
// code and comments, for a program that rewrites the rest.
func (d *Document) Code() (code []Span) {
	var visit func(ast.Node)
	visit = func(parent ast.Node) {
		for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
			switch n := n.(type) {
			case *ast.CodeSpan:
				for part := n.FirstChild(); part != nil; part = part.NextSibling() {
					if t, ok := part.(*ast.Text); ok {
						code = append(code, Span{t.Segment.Start, t.Segment.Stop})
					}
				}
			case *ast.RawHTML:
				if tagOf(n, d.source).isComment() {
					code = append(code, spanOf(n.Segments))
				}
			case *ast.CodeBlock, *ast.FencedCodeBlock:
				code = append(code, spanOf(n.Lines()))
			case *ast.HTMLBlock: // only a comment starts one
				code = append(code, spanOf(n.Lines()))
				if n.HasClosure() {
					code = append(code, Span{n.ClosureLine.Start, n.ClosureLine.Stop})
				}
			default:
				visit(n)
			}
		}
	}
	visit(d.root)
	return code
}
