package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
)

// meteredContainer bounds the nesting of quotes or lists.
type meteredContainer struct{ parser.BlockParser }

func (p meteredContainer) Open(parent ast.Node, reader mdtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node == nil {
		return nil, state
	}
	depth := 1
	for n := parent; n != nil; n = n.Parent() {
		if n.Kind() == ast.KindList || n.Kind() == ast.KindBlockquote {
			depth++
		}
	}
	require(depth <= MaxDepth, ErrTooDeep)
	m := meterOf(pc)
	m.containers++
	require(m.containers <= MaxElements, ErrTooManyElements)
	return node, state
}

// Continue charges for the record that goldmark keeps of every open container
// on every line, a blank one included.
func (p meteredContainer) Continue(node ast.Node, reader mdtext.Reader, pc parser.Context) parser.State {
	const stepsPerRecord = 80
	meterOf(pc).spend(stepsPerRecord)
	return p.BlockParser.Continue(node, reader, pc)
}

// meteredDefinitions charges for link definitions, each of which makes goldmark
// go over all the lines of its paragraph.
type meteredDefinitions struct{ parser.ParagraphTransformer }

func (t meteredDefinitions) Transform(node *ast.Paragraph, reader mdtext.Reader, pc parser.Context) {
	lines := node.Lines()
	if lines.Len() == 0 || !bytes.HasPrefix(bytes.TrimSpace(lineAt(lines, 0, reader.Source())), []byte("[")) {
		return
	}
	for i := range lines.Len() {
		if bytes.Contains(lineAt(lines, i, reader.Source()), []byte("]:")) {
			meterOf(pc).spend(lines.Len())
		}
	}
	t.ParagraphTransformer.Transform(node, reader, pc)
}

// meteredTables counts a table's cells before goldmark makes them.
type meteredTables struct{ parser.ParagraphTransformer }

func (t meteredTables) Transform(node *ast.Paragraph, reader mdtext.Reader, pc parser.Context) {
	m, lines, columns := meterOf(pc), node.Lines(), 0
	for i := 1; i < lines.Len(); i++ {
		columns = max(columns, delimiterColumns(lineAt(lines, i, reader.Source())))
		m.cells += columns
	}
	if columns == 0 {
		return
	}
	require(m.cells <= MaxTableCells, ErrTooManyCells)

	// goldmark compares the code in a cell with every escaped pipe of the document.
	for i := range lines.Len() {
		if line := lineAt(lines, i, reader.Source()); bytes.Contains(line, []byte(`\|`)) {
			before := m.pipes * m.ticks
			m.pipes += bytes.Count(line, []byte(`\|`))
			m.ticks += bytes.Count(line, []byte("`"))
			m.spend(m.pipes*m.ticks - before)
		}
		m.maskFormulas(lines.At(i), columns)
	}
	if m.masked != nil {
		reader = mdtext.NewReader(m.masked)
	}
	t.ParagraphTransformer.Transform(node, reader, pc)
}

// delimiterColumns returns the columns of a line such as "|---|:-:|", and zero
// for any other line.
func delimiterColumns(line []byte) int {
	const space = " \t\n\v\f\r"
	if len(bytes.TrimLeft(line, "|:-"+space)) > 0 || !bytes.Contains(line, []byte("-")) {
		return 0
	}
	return bytes.Count(bytes.Trim(line, "|"+space), []byte("|")) + 1
}

func lineAt(lines *mdtext.Segments, i int, source []byte) []byte {
	line := lines.At(i)
	return line.Value(source)
}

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
	m.block = parent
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
