package markdown

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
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
			start, stop := tree.noteAt(n, raw)
			if copied <= start && start < stop {
				out.WriteString(source[copied:start])
				copied = stop
			}
			visit(n)
		}
	}
	visit(tree.root)
	out.WriteString(source[copied:])
	return out.String()
}

// noteAt returns where in the source a node's note lies, or an empty range if it is none.
func (t tree) noteAt(n ast.Node, source []byte) (start, stop int) {
	switch n := n.(type) {
	case *ast.RawHTML:
		if tagOf(n, source).isComment() {
			return n.Segments.At(0).Start, n.Segments.At(n.Segments.Len() - 1).Stop
		}
	case *ast.HTMLBlock:
		start, stop = spanOf(n)
		if n.HasClosure() {
			stop = n.ClosureLine.Stop
		}
		end := bytes.Index(source[start:stop], []byte(commentClose))
		if end >= 0 {
			return start, start + end + len(commentClose)
		}
	case *ast.LinkReferenceDefinition:
		if !t.usedLabels[util.ToLinkReference(n.Label)] {
			return spanOf(n)
		}
	}
	return 0, 0
}

func spanOf(block ast.Node) (start, stop int) {
	lines := block.Lines()
	return lines.At(0).Start, lines.At(lines.Len() - 1).Stop
}

// Reference implements parser.Context, and records which definitions links use.
func (m *meter) Reference(label string) (parser.Reference, bool) {
	definition, found := m.Context.Reference(label)
	if found {
		m.usedLabels[label] = true
	}
	return definition, found
}
