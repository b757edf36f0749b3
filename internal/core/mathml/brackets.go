package mathml

import "strings"

const (
	// A browser knows that these stretch, and gives them no space, at either end of a row.
	plainBrackets = "()[]{}⟨⟩⌊⌋⌈⌉⟦⟧⟮⟯"
	delimiters    = plainBrackets + `|‖/\↑↓↕⇑⇓⇕⎰⎱⌜⌝⌞⌟`
)

var delimiterAliases = map[string]string{"<": "⟨", ">": "⟩", "∣": "|", "∥": "‖", "（": "(", "）": ")", ".": ""}

var bigSizes = map[string]string{`\big`: "1.2em", `\Big`: "1.8em", `\bigg`: "2.4em", `\Bigg`: "3em"}

var bigRoles = map[byte]role{'l': opening, 'r': closing, 'm': relation}

// bracket reads \left … \right, \middle, or \big and its like.
func (p *parser) bracket(name token) *node {
	switch name {
	case `\left`:
		left := p.delimiter(name)
		content := p.body(endOfInput)
		p.expect(`\left`, `\right`)
		return fenced(left, content, p.delimiter(`\right`))
	case `\middle`:
		return stretchy(p.delimiter(name)).with("symmetric", "true").as(relation)
	}

	r, hasRole := bigRoles[name[len(name)-1]]
	base := string(name)
	if hasRole {
		base = base[:len(base)-1]
	}
	size, ok := bigSizes[base]
	if !ok {
		return nil
	}
	text := p.delimiter(name)
	s := symbols[token(text)]
	if !hasRole && (s.role == opening || s.role == closing) {
		r = s.role
	}
	n := stretchy(text).with("symmetric", "true").with("minsize", size).with("maxsize", size)
	// In a row of its own, it is not measured against its neighbours.
	return row(n).as(r)
}

func (p *parser) delimiter(command token) string {
	t := p.next()
	switch t {
	case "{":
		t = token(join(p.rawUntil("{", "}")))
	case endOfInput, "}":
		p.badArgument(command)
	}
	return p.delimiterOf(command, t)
}

// delimiterOf returns the bracket that t names, which is "" for none.
func (p *parser) delimiterOf(command, t token) string {
	text := string(t)
	s, ok := symbols[t]
	if ok {
		text = s.text
	}
	alias, ok := delimiterAliases[text]
	if ok {
		return alias
	}
	if len([]rune(text)) > 1 || !strings.Contains(delimiters, text) {
		p.badArgument(command)
	}
	return text
}

func stretchy(text string) *node {
	n := leaf("mo", text).with("stretchy", "true")
	n.spaced = unknownGap
	return n
}

// fenced puts brackets that grow around content. Either may be "".
func fenced(left string, content *node, right string) *node {
	if left == "" && right == "" {
		return content
	}
	fence := func(text string, r role) *node {
		if strings.Contains(plainBrackets, text) {
			return leaf("mo", text).as(r)
		}
		return stretchy(text).with("symmetric", "true").as(r)
	}
	n := row()
	if left != "" {
		n.kids = append(n.kids, fence(left, opening))
	}
	if content.isPlainRow() {
		n.kids = append(n.kids, content.kids...) // so that \middle grows with the brackets
	} else {
		n.kids = append(n.kids, content)
	}
	if right != "" {
		n.kids = append(n.kids, fence(right, closing))
	}
	return n
}
