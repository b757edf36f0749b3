package mathml

import "slices"

// line is one row of a table, or all of a group that has no \\.
type line struct {
	cells     []*node
	tag       *node
	ruleAbove bool
	ruleBelow bool
	spaced    bool // followed by extra space, as in \\[1em]
}

// lines reads cells and lines to the end of a group. Unless they are equations, a \tag among them is left for the
// line that they are part of.
func (p *parser) lines(equations bool) []line {
	var lines []line
	start := p.scope
	for {
		l := line{ruleAbove: p.rules()}
		for more := true; more; more = p.accept("&") {
			l.cells = append(l.cells, row(p.cell()...))
			p.scope = start
		}
		if len(l.cells) > MaxColumns {
			p.fail(ErrTooComplex)
		}
		if equations {
			l.tag = p.takeTag()
		}
		if !p.accept(`\\`) {
			return withLast(lines, l)
		}
		l.spaced = p.lineGap() > 0
		lines = append(lines, l)
	}
}

// withLast adds the last line, unless it is only what follows a final \\.
func withLast(lines []line, last line) []line {
	if len(lines) == 0 || len(last.cells) > 1 || !last.cells[0].isEmpty() {
		return append(lines, last)
	}
	before := &lines[len(lines)-1]
	before.ruleBelow = last.ruleAbove
	if last.tag != nil {
		before.tag = last.tag
	}
	return lines
}

func (p *parser) rules() bool {
	found := false
	for p.peek() == `\hline` || p.peek() == `\hdashline` {
		p.nextRaw()
		found = true
	}
	return found
}

// lineGap reads the [1em] after \\. Any other bracket there starts the next line.
func (p *parser) lineGap() float64 {
	if p.peekRaw() != "[" {
		return 0
	}
	ahead := slices.Clone(p.input[max(0, len(p.input)-16):])
	slices.Reverse(ahead)
	end := slices.Index(ahead, "]")
	if end < 0 {
		return 0
	}
	length, ok := parseLength(join(ahead[1:end]))
	if ok {
		p.rawOption()
	}
	return length
}

// looseTable sets lines that are in no environment: aligned if they have an &, and otherwise centred.
func (p *parser) looseTable(lines []line) *node {
	if len(lines) == 1 && len(lines[0].cells) == 1 && (lines[0].tag == nil || !p.display) {
		if lines[0].tag != nil {
			return row(lines[0].cells[0], gapOf(1), lines[0].tag)
		}
		return lines[0].cells[0]
	}
	l := layout{class: "gathered"}
	if width(lines) > 1 {
		l.class = "aligned"
	}
	if p.display && p.depth <= 1 {
		l.style = displayStyle
	}
	return row(p.table(lines, l))
}

func width(lines []line) int {
	columns := 0
	for _, l := range lines {
		columns = max(columns, len(l.cells))
	}
	return columns
}

func (p *parser) table(lines []line, l layout) *node {
	table := element("mtable")
	table.style = textStyle
	if l.style == displayStyle {
		table.style = displayStyle
		table.with("displaystyle", "true")
	}
	if l.class != "" {
		table.withClass(l.class)
	}
	columns := width(lines)
	tagged := slices.ContainsFunc(lines, func(l line) bool { return l.tag != nil })
	if tagged {
		table.withClass("tagged")
	}
	for _, line := range lines {
		// Rules and tags need every line to be as long as the longest.
		for (tagged || len(l.columns) > 0) && len(line.cells) < columns && p.spend(1) {
			line.cells = append(line.cells, row())
		}
		tr := l.tableRow(line)
		if tagged {
			tag := element("mtd").withClass("tag")
			if line.tag != nil {
				tag.kids = []*node{line.tag}
			}
			tr.kids = slices.Concat([]*node{element("mtd").withClass("pad")}, tr.kids, []*node{tag})
		}
		table.kids = append(table.kids, tr)
	}
	if l.style == scriptStyle {
		table.style = scriptStyle
		table.with("scriptlevel", "1")
	}
	return table
}

func (l layout) tableRow(line line) *node {
	tr := element("mtr")
	if line.ruleAbove {
		tr.withClass("above")
	}
	if line.ruleBelow {
		tr.withClass("below")
	}
	if line.spaced {
		tr.withClass("spaced")
	}
	for i, cell := range line.cells {
		if l.class == "aligned" && i%2 == 1 && len(cell.kids) > 0 && cell.kids[0].role != ordinary {
			// What follows an & goes on from the cell before, so its + is no sign.
			cell.kids = slices.Insert(cell.kids, 0, leaf("mi", ""))
		}
		td := element("mtd", cell)
		if i < len(l.columns) {
			for _, class := range l.columns[i] {
				td.withClass(class)
			}
		}
		tr.kids = append(tr.kids, td)
	}
	return tr
}
