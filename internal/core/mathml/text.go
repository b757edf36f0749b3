package mathml

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var textCommands = map[token]font{
	`\text`: usual, `\mbox`: usual, `\hbox`: usual, `\textrm`: upright, `\textnormal`: upright, `\textup`: upright,
	`\textmd`: upright, `\textsc`: upright, `\textbf`: bold, `\textit`: italic, `\textsl`: italic, `\emph`: italic,
	`\textsf`: sans, `\texttt`: monospace,
}

// textAccents are the combining characters of \'e and its like.
var textAccents = map[token]string{
	"\\`": "\u0300", `\'`: "\u0301", `\^`: "\u0302", `\~`: "\u0303", `\=`: "\u0304", `\u`: "\u0306", `\.`: "\u0307",
	`\"`: "\u0308", `\r`: "\u030a", `\H`: "\u030b", `\v`: "\u030c", `\c`: "\u0327",
}

var ligatures = strings.NewReplacer("---", "—", "--", "–", "``", "“", "''", "”")

func (p *parser) textCommand(name token) *node {
	_, isAccent := textAccents[name]
	if isAccent {
		return p.textLeaf(p.accentedLetter(name))
	}
	f, ok := textCommands[name]
	if !ok {
		return nil
	}
	return p.textArgument(name, f)
}

// textArgument reads an argument as text.
func (p *parser) textArgument(command token, f font) *node {
	if !p.accept("{") {
		p.push(append(p.rawArgument(command), "}")...)
	}
	return p.textGroup(f)
}

// textGroup reads text up to its closing brace.
func (p *parser) textGroup(f font) *node {
	outer := p.enter()
	defer p.leave(outer)
	p.scope.font, p.scope.closer = f, endOfInput

	var parts []*node
	var run strings.Builder
	add := func(n *node) {
		if n != nil && p.scope.colour != outer.colour {
			n = coloured(n, p.scope.colour)
		}
		if n != nil {
			parts = append(parts, n)
		}
	}
	flush := func() {
		if run.Len() > 0 {
			add(p.textLeaf(run.String()))
			run.Reset()
		}
	}
	for {
		if p.expand() {
			continue
		}
		t := p.nextRaw()
		text, isText := p.textOf(t)
		if isText {
			run.WriteString(text)
			continue
		}
		flush()
		switch t {
		case endOfInput:
			p.unbalanced("{")
			return row()
		case "}":
			return row(parts...)
		default:
			add(p.textPart(t))
		}
	}
}

// textOf returns the characters that a token stands for in text, if it does.
func (p *parser) textOf(t token) (string, bool) {
	switch t {
	case endOfInput, "{", "}", "$":
		return "", false
	case "~", controlSpace, `\\`:
		return " ", true
	}
	if !t.isCommand() {
		return string(t), true
	}
	_, isAccent := textAccents[t]
	if isAccent {
		return p.accentedLetter(t), true
	}
	s, ok := symbols[t]
	return s.text, ok
}

// textPart reads what is in text but is no character of it.
func (p *parser) textPart(t token) *node {
	switch t {
	case "{":
		return p.textGroup(p.scope.font)
	case "$":
		return p.nestedFormula("$", "$")
	case `\(`:
		return p.nestedFormula(`\(`, `\)`)
	case `\textcolor`:
		colour := p.colour(t)
		return coloured(p.textArgument(t, p.scope.font), colour)
	case `\underline`:
		return row(p.textArgument(t, p.scope.font)).withClass("underline")
	case builtIn:
		t = p.nextRaw()
	}
	size, isSize := sizes[t]
	if isSize {
		// The rest of this group becomes a group of its own, whose brace is then put back.
		n := p.resized(size, func() []*node { return []*node{p.textGroup(p.scope.font)} })
		p.push("}")
		return n
	}
	return p.command(t)
}

func (p *parser) nestedFormula(opener, closer token) *node {
	outer := p.scope.font
	p.scope.font = usual
	content := p.body(closer)
	p.expect(opener, closer)
	p.scope.font = outer
	return content
}

func (p *parser) accentedLetter(accent token) string {
	letter := p.word(accent)
	s, ok := symbols[token(letter)]
	if ok {
		letter = s.text
	}
	if letter == "" {
		return string(accent[1:])
	}
	return norm.NFC.String(letter + textAccents[accent])
}

// textClasses stand in for the mathematical alphabets, which have no accented or Chinese letters.
var textClasses = map[font]string{bold: "bold", boldItalic: "bold", italic: "italic"}

func (p *parser) textLeaf(text string) *node {
	f := p.scope.font
	if f != monospace {
		text = ligatures.Replace(text)
	}
	text = strings.ReplaceAll(text, " ", "\u00a0") // a browser trims and folds ordinary spaces
	beyondASCII := strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) })
	if beyondASCII && textClasses[f] != "" {
		return leaf("mtext", text).withClass(textClasses[f])
	}
	return leaf("mtext", f.apply(text))
}
