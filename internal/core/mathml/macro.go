package mathml

import (
	"slices"
	"strconv"
)

type macro struct {
	body     []token
	params   int
	optional bool    // the first argument is in square brackets
	fallback []token // and is this when left out
	ends     []token // for \def: the token that ends each argument, if any
}

func (p *parser) macro(name token) (macro, bool) {
	m, ok := p.document.macros[string(name)]
	if !ok {
		m, ok = shorthands[name]
	}
	return m, ok
}

// expand replaces the next token by its definition, if it is a macro.
func (p *parser) expand() bool {
	name := p.peekRaw()
	if !name.isCommand() {
		return false
	}
	m, ok := p.macro(name)
	if ok {
		p.nextRaw()
		p.call(name, m)
	}
	return ok
}

func (p *parser) call(name token, m macro) {
	args := make([][]token, m.params)
	for i := range args {
		switch {
		case i == 0 && m.optional:
			option, given := p.rawOption()
			args[i] = m.fallback
			if given {
				args[i] = option
			}
		case i < len(m.ends) && m.ends[i] != endOfInput:
			args[i] = p.rawUntil(name, m.ends[i])
		default:
			args[i] = p.rawArgument(name)
		}
	}
	var out []token
	for i := 0; i < len(m.body) && p.spend(1); i++ {
		t := m.body[i]
		if t != "#" || i+1 == len(m.body) {
			out = append(out, t)
			continue
		}
		after := m.body[i+1]
		index := int(after[0]) - '1'
		switch {
		case after.isDigit() && index >= 0 && index < len(args):
			p.spend(len(args[index]))
			out = append(out, args[index]...)
			i++
		case after == "#":
			out = append(out, t)
			i++
		default:
			out = append(out, t)
		}
	}
	p.push(out...)
}

// definition reads a command that defines a macro, and reports whether it was one.
func (p *parser) definition(command token) bool {
	switch command {
	case `\newcommand`, `\renewcommand`, `\providecommand`:
		p.accept("*")
		name := p.macroName(command)
		m := p.parameters(command)
		m.body = p.rawArgument(command)
		_, isMacro := p.macro(name)
		_, isSymbol := symbols[name]
		if command != `\providecommand` || !isMacro && !isSymbol {
			p.define(name, m)
		}
	case `\def`, `\gdef`:
		name := p.macroName(command)
		p.define(name, p.plainDefinition(command))
	case `\let`:
		name := p.macroName(command)
		p.accept("=")
		p.define(name, p.alias(p.rawArgument(command)))
	case `\DeclareMathOperator`:
		body := []token{`\operatorname`}
		if p.accept("*") {
			body = append(body, "*")
		}
		name := p.macroName(command)
		p.define(name, macro{body: slices.Concat(body, []token{"{"}, p.rawArgument(command), []token{"}"})})
	default:
		return false
	}
	return true
}

func (p *parser) define(name token, m macro) {
	if p.err != nil {
		return
	}
	if p.document.macros == nil {
		p.document.macros = map[string]macro{}
	}
	p.document.macros[string(name)] = m
}

func (p *parser) macroName(command token) token {
	name := token(p.word(command))
	if !name.isCommand() {
		p.badArgument(command)
	}
	return name
}

// parameters reads the [2][default] of \newcommand.
func (p *parser) parameters(command token) macro {
	var m macro
	count, given := p.rawOption()
	if !given {
		return m
	}
	params, err := strconv.Atoi(join(count))
	if err != nil || params < 0 || params > 9 {
		p.badArgument(command)
		return m
	}
	m.params = params
	m.fallback, m.optional = p.rawOption()
	return m
}

// plainDefinition reads the #1#2{body} of \def. One token may follow each parameter, to end its argument.
func (p *parser) plainDefinition(command token) macro {
	var m macro
	for m.params < 9 && p.accept("#") {
		m.params++
		if p.nextRaw() != token(strconv.Itoa(m.params)) {
			p.badArgument(command)
		}
		p.skipSpaces()
		end := endOfInput
		if p.peekRaw() != "#" && p.peekRaw() != "{" {
			end = p.nextRaw()
		}
		m.ends = append(m.ends, end)
	}
	if !p.accept("{") {
		p.badArgument(command)
	}
	m.body = p.rawUntil("{", "}")
	return m
}

// alias returns what \let gives its new name: the meaning that the target has now, whatever is redefined later.
func (p *parser) alias(target []token) macro {
	if len(target) != 1 || !target[0].isCommand() {
		return macro{body: target}
	}
	m, ok := p.macro(target[0])
	if ok {
		return m
	}
	return macro{body: []token{builtIn, target[0]}}
}

// builtIn says that the command after it is not to be read as a macro. No source scans to this token.
const builtIn token = `\built in`
