package mathml

import "strings"

func (p *parser) formula(tokens []token) *node {
	p.push(tokens...)
	lines := p.lines(true)
	rest := p.next()
	if rest != endOfInput {
		p.unbalanced(rest)
	}
	return p.looseTable(lines)
}

// body reads up to whatever closes the current group.
func (p *parser) body(closer token) *node {
	outer := p.enter()
	defer p.leave(outer)
	p.scope.closer = closer
	return p.looseTable(p.lines(false))
}

func (p *parser) endsCell(t token) bool {
	switch t {
	case endOfInput, "}", "&", `\\`, `\end`, `\right`, p.scope.closer:
		return true
	}
	return false
}

// cell reads atoms up to the end of a group, a line or a table's cell.
func (p *parser) cell() []*node {
	var atoms []*node
	colour := p.scope.colour
	for !p.endsCell(p.peek()) {
		t := p.peekRaw()
		_, isInfix := infixFractions[t]
		if isInfix {
			return []*node{p.infixFraction(p.nextRaw(), row(atoms...))}
		}
		atom := p.scripted()
		if atom == nil {
			continue
		}
		if p.scope.colour != colour {
			atom = coloured(atom, p.scope.colour)
		}
		atoms = append(atoms, atom)
	}
	return joinWords(atoms)
}

// joinWords makes one identifier of the letters in \mathrm{softmax}.
func joinWords(atoms []*node) []*node {
	joins := func(n *node) bool { return n.joins && n.class == "" }
	out := atoms[:0]
	for i := 0; i < len(atoms); {
		end := i
		var word strings.Builder
		for end < len(atoms) && joins(atoms[end]) {
			word.WriteString(atoms[end].text)
			end++
		}
		if end-i > 1 {
			out = append(out, leaf("mi", word.String()))
			i = end
		} else {
			out = append(out, atoms[i])
			i++
		}
	}
	return out
}

// atom reads one symbol, group or command. It returns nil for a command that shows nothing.
func (p *parser) atom() *node {
	t := p.next()
	if t == builtIn {
		t = p.nextRaw()
	}
	switch {
	case t == "{":
		group := p.body(endOfInput)
		p.expect("{", "}")
		return group
	case t == "$":
		p.unbalanced(t)
		return nil
	case t == "~":
		return leaf("mtext", "\u00a0").as(blank)
	case t.isCommand():
		return p.command(t)
	}
	return p.character(t)
}

// argument reads a group or a single atom, as an ordinary atom.
func (p *parser) argument(command token) *node {
	outer := p.enter()
	defer p.leave(outer)
	for {
		t := p.peek()
		if p.endsCell(t) || t == "^" || t == "_" {
			p.badArgument(command)
			return row()
		}
		atom := p.atom()
		switch {
		case atom == nil: // as in x_\rm a
		case t == "{":
			return atom
		default:
			return row(atom)
		}
	}
}

// option reads an argument in square brackets, or returns nil.
func (p *parser) option() *node {
	if !p.accept("[") {
		return nil
	}
	content := p.body("]")
	p.expect("[", "]")
	return content
}

func (p *parser) command(name token) *node {
	s, ok := symbols[name]
	if ok {
		return p.symbol(s)
	}
	if p.definition(name) || p.declaration(name) {
		return nil
	}
	// Each family returns nil for a command that is not its own.
	for _, family := range [...]func(*parser, token) *node{
		(*parser).fontCommand, (*parser).textCommand, (*parser).fraction, (*parser).operatorCommand,
		(*parser).bracket, (*parser).decoration, (*parser).space, (*parser).box, (*parser).styleCommand,
		(*parser).environment, (*parser).reference,
	} {
		n := family(p, name)
		if n != nil {
			return n
		}
	}
	p.fail(ErrUnknownCommand.With("command", shorten(string(name))))
	return nil
}

// shorten keeps a name from the source short enough for a message.
func shorten(name string) string {
	runes := []rune(name)
	if len(runes) > 40 {
		return string(runes[:40]) + "…"
	}
	return name
}
