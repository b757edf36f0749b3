package markdown

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
)

// meteredCodeSpans charges for backticks that nothing closes, since goldmark
// searches the rest of the paragraph for each.
type meteredCodeSpans struct{ parser.InlineParser }

func (p meteredCodeSpans) Parse(parent ast.Node, block mdtext.Reader, pc parser.Context) ast.Node {
	node := p.InlineParser.Parse(parent, block, pc)
	if unclosed, ok := node.(*ast.Text); ok {
		lines := parent.Lines()
		meterOf(pc).spend(lines.At(lines.Len()-1).Stop - unclosed.Segment.Start)
	}
	return node
}

// meteredLinks charges for the searches that a closing bracket sets off.
type meteredLinks struct{ parser.InlineParser }

func (p meteredLinks) Parse(parent ast.Node, block mdtext.Reader, pc parser.Context) ast.Node {
	m := meterOf(pc)
	line, at := block.PeekLine()
	if line[0] != ']' {
		node := p.InlineParser.Parse(parent, block, pc)
		if node != nil {
			m.brackets = append(m.brackets, at.Start)
		}
		return node
	}
	if len(m.brackets) == 0 {
		return nil
	}
	opened := m.brackets[len(m.brackets)-1]
	m.brackets = m.brackets[:len(m.brackets)-1]

	// The label is searched for links, and located by going over the paragraph's lines.
	m.spend(at.Start - opened + parent.Lines().Len()/4)
	if d := pc.LastDelimiter(); d != nil && d.Segment.Start > opened {
		m.spend(parent.ChildCount()) // emphasis in a label is matched by a walk over the paragraph
	}
	node := p.InlineParser.Parse(parent, block, pc)
	if _, now := block.Position(); len(line) > 1 && line[1] == '(' && (node == nil || now.Start == at.Start+1) {
		m.spend(len(line)) // the address may have been sought to the end of the line
	}
	return node
}

func (p meteredLinks) CloseBlock(parent ast.Node, block mdtext.Reader, pc parser.Context) {
	meterOf(pc).brackets = nil
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, pc)
	}
}
