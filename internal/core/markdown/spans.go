package markdown

import "github.com/yuin/goldmark/ast"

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
