package mathml

import "slices"

// parser reads one formula. After the first failure its input is empty, so every loop ends as it would at the end
// of the formula, and only Convert looks at the error.
type parser struct {
	document *Converter
	display  bool
	input    []token // what is left to read, last token first
	scope    scope
	tag      *node  // the \tag of the line being read
	label    string // and its \label
	depth    int
	steps    int
	err      error
}

// scope is what a command such as \bf changes until its group ends.
type scope struct {
	font   font
	colour string
	size   int   // percent of the surrounding text
	closer token // ends an optional argument, or a formula inside text
}

func (p *parser) fail(err error) {
	if p.err == nil {
		p.err = err
	}
	p.input = nil
}

func (p *parser) badArgument(command token) {
	p.fail(ErrArgument.With("command", string(command)))
}

func (p *parser) unbalanced(mark token) {
	p.fail(ErrUnbalanced.With("mark", string(mark)))
}

// spend counts work, and reports whether the parser may go on.
func (p *parser) spend(steps int) bool {
	p.steps += steps
	if p.steps > MaxSteps {
		p.fail(ErrTooComplex)
	}
	return p.err == nil
}

// enter starts a nested part, and returns the scope that leave restores.
func (p *parser) enter() scope {
	p.depth++
	if p.depth > MaxDepth {
		p.fail(ErrTooDeep)
	}
	return p.scope
}

func (p *parser) leave(outer scope) {
	p.depth--
	p.scope = outer
}

// push puts tokens in front of the input. Each token is paid for here, by its length, so reading it is free.
func (p *parser) push(tokens ...token) {
	cost := 0
	for _, t := range tokens {
		cost += 1 + len(t)/32
	}
	if !p.spend(cost) {
		return
	}
	for _, t := range slices.Backward(tokens) {
		p.input = append(p.input, t)
	}
}

// peekRaw returns the next token as it was written.
func (p *parser) peekRaw() token {
	if len(p.input) == 0 {
		return endOfInput
	}
	return p.input[len(p.input)-1]
}

func (p *parser) nextRaw() token {
	t := p.peekRaw()
	if t != endOfInput {
		p.input = p.input[:len(p.input)-1]
	}
	return t
}

func (p *parser) skipSpaces() {
	for p.peekRaw() == " " {
		p.nextRaw()
	}
}

// peek returns the next token that is neither a space nor a macro.
func (p *parser) peek() token {
	p.skipSpaces()
	for p.expand() {
		p.skipSpaces()
	}
	return p.peekRaw()
}

func (p *parser) next() token {
	p.peek()
	return p.nextRaw()
}

// accept reads the next token if it is t.
func (p *parser) accept(t token) bool {
	p.skipSpaces()
	if p.peekRaw() != t {
		return false
	}
	p.nextRaw()
	return true
}

// expect reads the closer that belongs to an opener.
func (p *parser) expect(opener, closer token) {
	if p.next() != closer {
		p.unbalanced(opener)
	}
}

// rawArgument reads a group or a single token, without interpreting it.
func (p *parser) rawArgument(command token) []token {
	p.skipSpaces()
	t := p.nextRaw()
	switch t {
	case "{":
		return p.rawUntil("{", "}")
	case "}", endOfInput:
		p.badArgument(command)
		return nil
	}
	return []token{t}
}

// rawOption reads an argument in square brackets, if there is one.
func (p *parser) rawOption() ([]token, bool) {
	if !p.accept("[") {
		return nil, false
	}
	return p.rawUntil("[", "]"), true
}

// rawUntil reads up to the first closer outside braces, and drops that.
func (p *parser) rawUntil(opener, closer token) []token {
	var tokens []token
	for depth := 0; ; {
		t := p.nextRaw()
		switch {
		case t == closer && depth == 0:
			return tokens
		case t == endOfInput, t == "}" && depth == 0:
			p.unbalanced(opener)
			return nil
		case t == "{":
			depth++
		case t == "}":
			depth--
		}
		tokens = append(tokens, t)
	}
}

// word reads an argument that is a name or a number.
func (p *parser) word(command token) string {
	return join(p.rawArgument(command))
}
