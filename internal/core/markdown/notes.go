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
// footnotes and link definitions that nothing uses, such as `[//]: # (a note)`. A source that cannot be parsed gives
// nothing.
func WithoutNotes(source string) string {
	if !MayHaveNotes(source) {
		return source
	}
	parsed, refusal := parse(source)
	if refusal != nil {
		return ""
	}
	usedLabels := map[string]bool{}
	for _, r := range parsed.references {
		if r.footnote == nil || r.footnote.number > 0 {
			usedLabels[r.label] = true
		}
	}
	var out strings.Builder
	copied := 0
	walk(parsed.root, func(n ast.Node) {
		for _, note := range parsed.notesAt(n, usedLabels) {
			if copied <= note.Start && note.Start < note.Stop {
				out.WriteString(source[copied:note.Start])
				copied = note.Stop
			}
		}
	})
	out.WriteString(source[copied:])
	return out.String()
}

// walk visits the nodes below parent in the order of the source.
func walk(parent ast.Node, visit func(ast.Node)) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		visit(n)
		walk(n, visit)
	}
}

// notesAt returns where in the source a node's notes lie.
func (t *tree) notesAt(n ast.Node, usedLabels map[string]bool) (notes []Span) {
	switch n := n.(type) {
	case *tag:
		if n.isComment() {
			return []Span{n.span}
		}
	case *ast.HTMLBlock:
		block := blockSpan(n)
		for _, at := range anyComment.FindAllIndex(t.source[block.Start:block.Stop], -1) {
			notes = append(notes, Span{block.Start + at[0], block.Start + at[1]})
		}
	case *ast.LinkReferenceDefinition:
		if !usedLabels[util.ToLinkReference(n.Label)] {
			return []Span{spanOf(n.Lines())}
		}
	case *footnote:
		if n.number == 0 {
			return []Span{t.wholeFootnote(n)}
		}
	}
	return notes
}

// wholeFootnote includes the lines that continue a footnote without being indented, but not its last newline.
func (t *tree) wholeFootnote(note *footnote) Span {
	whole := note.span
	walk(note, func(n ast.Node) {
		if n.Type() == ast.TypeBlock {
			whole.Stop = max(whole.Stop, spanOf(n.Lines()).Stop)
		}
	})
	rest, _, _ := bytes.Cut(t.source[whole.Stop-1:], []byte("\n"))
	return Span{whole.Start, whole.Stop - 1 + len(rest)}
}

func spanOf(parts *mdtext.Segments) Span {
	if parts.Len() == 0 {
		return Span{}
	}
	return Span{parts.At(0).Start, parts.At(parts.Len() - 1).Stop}
}

// reference is a use of a link definition.
type reference struct {
	label    string
	footnote *footnote // that it stands in, if any
}

// Reference implements parser.Context, and records which definitions links use.
func (m *meter) Reference(label string) (parser.Reference, bool) {
	definition, found := m.Context.Reference(label)
	if found {
		m.references = append(m.references, reference{label, enclosingFootnote(m.block)})
	}
	return definition, found
}

// Span is a stretch of a document's source, in bytes.
type Span struct{ Start, Stop int }

// Contains reports whether the byte at offset lies in the span.
func (s Span) Contains(offset int) bool { return s.Start <= offset && offset < s.Stop }

// Code returns the parts of the source in which Markdown's marks mean nothing, for a program that rewrites the rest:
// code, formulas and comments.
func (d *Document) Code() (code []Span) {
	walk(d.root, func(n ast.Node) {
		switch n := n.(type) {
		case *ast.Text:
			if n.Parent().Kind() == ast.KindCodeSpan {
				code = append(code, Span{n.Segment.Start, n.Segment.Stop})
			}
		case *tag:
			if n.isComment() {
				code = append(code, n.span)
			}
		case *formula:
			code = append(code, n.span)
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			code = append(code, spanOf(n.Lines()))
		case *ast.HTMLBlock:
			code = append(code, blockSpan(n))
		}
	})
	return code
}
