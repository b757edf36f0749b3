package markdown

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	mdtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Formulas and comments are inline syntax, but their lines may look like blocks: a lone "=", a "+ b" or a blank line.
// So a paragraph that opens one is held open until it is closed, and no other block may interrupt it.

// holdingParagraphs is the paragraph parser, with holds.
type holdingParagraphs struct{ parser.BlockParser }

func (p holdingParagraphs) Open(parent ast.Node, reader mdtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	_, line := reader.PeekLine()
	node, state := p.BlockParser.Open(parent, reader, pc)
	if node != nil {
		m := meterOf(pc)
		m.heldUntil = 0
		m.hold(node, line)
	}
	return node, state
}

func (p holdingParagraphs) Continue(node ast.Node, reader mdtext.Reader, pc parser.Context) parser.State {
	m := meterOf(pc)
	content, line := reader.PeekLine()
	if content != nil && util.IsBlank(content) && line.Start < m.heldUntil {
		return parser.Continue | parser.NoChildren
	}
	state := p.BlockParser.Continue(node, reader, pc)
	if state&parser.Continue != 0 {
		m.hold(node, line)
	}
	return state
}

// hold looks for a formula or a comment that a paragraph's newest line leaves open.
func (m *meter) hold(paragraph ast.Node, line mdtext.Segment) {
	open := m.leftOpen(paragraph.Lines().At(0).Start, Span{max(line.Start, m.heldUntil), line.Stop})
	if open.Stop > 0 {
		m.heldUntil = open.Stop
		m.mask(open)
	}
}

// leftOpen returns the formula or comment that starts in a line and ends after it, if there is one.
func (m *meter) leftOpen(paragraphStart int, line Span) Span {
	for i := line.Start; i < line.Stop; {
		end := 0
		switch m.source[i] {
		case '`':
			end = m.codeSpanEnd(i, line.Stop)
		case '<':
			end = m.commentEnd(i, paragraphStart)
		case '$', '\\':
			end = m.displayEnd(i, line)
		}
		switch {
		case end > line.Stop:
			return Span{i, end}
		case end > 0:
			i = end
		case m.source[i] == '\\':
			i += 2
		default:
			i++
		}
	}
	return Span{}
}

// codeSpanEnd returns the end of the code that starts at a backtick, or that of the backticks if nothing closes them.
func (m *meter) codeSpanEnd(start, limit int) int {
	rest := bytes.TrimLeft(m.source[start:limit], "`")
	opened := limit - len(rest)
	length := bytes.Index(rest, m.source[start:opened])
	if length < 0 {
		m.spend(len(rest))
		return opened
	}
	return opened + length + opened - start
}

// commentEnd returns the end of the comment that starts at an offset, or zero.
func (m *meter) commentEnd(start, paragraphStart int) int {
	if !bytes.HasPrefix(m.source[start:], []byte(commentOpen)) {
		return 0
	}
	inside := m.source[start+len("<!"):]
	length := bytes.Index(inside, []byte(commentClose))
	if length < 0 {
		m.spend(len(inside))
		return 0
	}
	m.spend(length)
	// In a sentence, this may be talk about comments, and the arrow may belong to something else.
	inSentence := !bytes.HasPrefix(bytes.TrimLeft(m.source[paragraphStart:start+1], " \t"), []byte("<"))
	if inSentence && (bytes.Contains(inside[:length], []byte(commentOpen)) || hasLine(inside[:length], isFence)) {
		return 0
	}
	return start + len("<!") + length + len(commentClose)
}

// displayEnd returns the end of the formula that starts at an offset and may span blocks, or zero.
func (m *meter) displayEnd(start int, line Span) int {
	found, ok := m.findFormula(start, len(m.source), line)
	if !ok {
		return 0
	}
	if found.Stop <= line.Stop {
		return found.Stop
	}
	inside := m.source[start:found.Stop]
	switch {
	case !found.mayDisplay, hasLine(inside, isFence), hasLine(inside, isHeading):
		return 0
	case hasLine(inside, util.IsBlank) && (!m.startsLine(start, line) || !m.endsLine(found.Stop)):
		return 0
	}
	return found.Stop
}

// hasLine reports whether any line but the first matches, after its indentation and quote marks.
func hasLine(lines []byte, matches func(line []byte) bool) bool {
	_, rest, _ := bytes.Cut(lines, []byte("\n"))
	for line := range bytes.Lines(rest) {
		if matches(bytes.TrimLeft(line, " \t>")) {
			return true
		}
	}
	return false
}

func isFence(line []byte) bool {
	return bytes.HasPrefix(line, []byte("```")) || bytes.HasPrefix(line, []byte("~~~"))
}

func isHeading(line []byte) bool {
	return bytes.HasPrefix(line, []byte("#")) && bytes.HasPrefix(bytes.TrimLeft(line, "#"), []byte(" "))
}

// yielding is a block parser that does not interrupt a held paragraph. The end of its quote or list item still does.
type yielding struct{ parser.BlockParser }

func (p yielding) Open(parent ast.Node, reader mdtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	_, line := reader.PeekLine()
	last := pc.LastOpenedBlock().Node
	if line.Start < meterOf(pc).heldUntil && ast.IsParagraph(last) && last.Parent() == parent {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// interrupter starts a new paragraph at a block's tag, as CommonMark starts an HTML block there. It also does so at a
// formula of several lines that follows a list or a quote without being indented like it.
type interrupter struct{ holdingParagraphs }

func (interrupter) Trigger() []byte { return []byte(`<$\`) }

func (interrupter) CanInterruptParagraph() bool { return true }

func (p interrupter) Open(parent ast.Node, reader mdtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	m, last := meterOf(pc), pc.LastOpenedBlock().Node
	content, line := reader.PeekLine()
	if !ast.IsParagraph(last) || line.Start < m.heldUntil {
		return nil, parser.NoChildren
	}
	start := line.Stop - len(bytes.TrimLeft(content, " \t"))
	lazyFormula := last.Parent() != parent && m.displayEnd(start, Span{start, line.Stop}) > line.Stop
	if !lazyFormula && !startsWithBlockTag(content) {
		return nil, parser.NoChildren
	}
	return p.holdingParagraphs.Open(parent, reader, pc)
}

// underlinedHeadings leaves a line of dashes under a block's tag to be a rule.
type underlinedHeadings struct{ parser.BlockParser }

func (p underlinedHeadings) Open(parent ast.Node, reader mdtext.Reader, pc parser.Context) (ast.Node, parser.State) {
	last := pc.LastOpenedBlock().Node
	if ast.IsParagraph(last) && last.Lines().Len() > 0 && startsWithBlockTag(lineAt(last.Lines(), 0, reader.Source())) {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// mask hides a part of the source from the table parser, so that its pipes and dashes make no cells.
func (m *meter) mask(part Span) {
	if m.masked == nil {
		m.masked = bytes.Clone(m.source)
	}
	for i := part.Start; i < part.Stop; i++ {
		if m.masked[i] == '|' || m.masked[i] == '-' {
			m.masked[i] = 'x'
		}
	}
}

// maskFormulas keeps $|x|$ in one cell, in a row that would otherwise have more cells than its table has columns.
func (m *meter) maskFormulas(row mdtext.Segment, columns int) {
	cells := bytes.Trim(m.source[row.Start:row.Stop], "| \t\n")
	if bytes.Count(cells, []byte("|"))-bytes.Count(cells, []byte(`\|`)) < columns {
		return
	}
	for i := row.Start; i < row.Stop; i++ {
		found, ok := m.findFormula(i, row.Stop, Span{row.Start, row.Stop})
		if ok {
			m.mask(found.Span)
			i = found.Stop - 1
		} else if m.source[i] == '\\' {
			i++
		}
	}
}
