package markdown

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"golang.org/x/net/html/atom"
)

const (
	commentOpen  = "<!--"
	commentClose = "-->"
)

// commentParser opens HTML blocks for comments only. Any other HTML is prose,
// and the Markdown around and inside it keeps working.
type commentParser struct{ parser.BlockParser }

func (p commentParser) Open(parent ast.Node, reader mdtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	line, at := reader.PeekLine()
	line = bytes.TrimSpace(line)
	if !bytes.HasPrefix(line, []byte(commentOpen)) {
		return nil, parser.NoChildren
	}
	if _, after, _ := bytes.Cut(line, []byte(commentClose)); len(after) > 0 {
		return nil, parser.NoChildren // a paragraph that starts with a comment
	}
	if rest := reader.Source()[at.Start:]; !bytes.Contains(rest, []byte(commentClose)) {
		meterOf(pc).spend(len(rest))
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// outsideComment returns what a comment's block holds besides the comment. If
// the block's quote or list item ends before the comment does, that is all of it.
func outsideComment(block *ast.HTMLBlock, source []byte) string {
	all := string(block.Lines().Value(source))
	if block.HasClosure() {
		all += string(block.ClosureLine.Value(source))
	}
	if _, after, closed := strings.Cut(all, commentClose); closed {
		all = after
	}
	return strings.TrimSpace(all)
}

// tag is a piece of inline HTML as it was typed.
type tag string

func tagOf(n *ast.RawHTML, source []byte) tag { return tag(n.Segments.Value(source)) }

func (t tag) isComment() bool { return strings.HasPrefix(string(t), commentOpen) }

func (t tag) isBreak() bool {
	return slices.Contains([]string{"<br>", "<br/>", "<br />"}, strings.ToLower(string(t)))
}

// isHTML tells <div> from the <T> of a generic type.
func (t tag) isHTML() bool {
	name := strings.TrimLeft(string(t), "</")
	return atom.Lookup([]byte(name[:strings.IndexAny(name, " \t\r\n/>")])) != 0
}

// closingTag returns the end of a <kbd>, <sub> or <sup> element, if the next
// tag beside n closes it. Siblings enclose whole nodes, so such a pair always
// nests properly.
func closingTag(n *ast.RawHTML, source []byte) (name string, end ast.Node) {
	open := tagOf(n, source)
	if open != "<kbd>" && open != "<sub>" && open != "<sup>" {
		return "", nil
	}
	for next := n.NextSibling(); next != nil; next = next.NextSibling() {
		if raw, ok := next.(*ast.RawHTML); ok {
			if tagOf(raw, source) != "</"+open[1:] {
				break
			}
			return strings.Trim(string(open), "<>"), raw
		}
	}
	return "", nil
}
