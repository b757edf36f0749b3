package mathml

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// character returns the atom for a character that was typed as itself.
func (p *parser) character(t token) *node {
	s, ok := symbols[t]
	switch {
	case ok:
		return p.symbol(s)
	case t.isDigit():
		return leaf("mn", p.scope.font.apply(string(t)))
	case isWords(t.first()):
		return p.textLeaf(string(t))
	}
	return p.identifier(string(t))
}

// identifier returns a letter or another ordinary symbol in the current font.
func (p *parser) identifier(text string) *node {
	r, _ := utf8.DecodeRuneInString(text)
	f := p.scope.font
	isUpright := 'Α' <= r && r <= 'Ω' || r == '∇'
	if f == boldItalic && isUpright {
		f = bold
	}
	n := leaf("mi", f.apply(text))
	// A browser slants a single Latin or Greek letter unless it is told not to.
	slants := n.text == text && (r < 0x400 && unicode.IsLetter(r) || r == '∇' || r == '∂')
	if slants && (f == upright || isUpright) {
		n.with("mathvariant", "normal")
	}
	n.joins = f == upright && len(text) == 1 && isLetter(text[0])
	return n
}

func (p *parser) symbol(s symbol) *node {
	if s.role == ordinary {
		n := p.identifier(s.text)
		if s.text == "′" {
			n.withClass("prime")
		}
		return n
	}
	n := &node{tag: "mo", text: s.text, role: s.role, limits: s.limits, spaced: usualGaps[s.role]}
	if strings.Contains(oddlySpaced, s.text) {
		n.spaced = unknownGap
	}
	if s.role == opening || s.role == closing || strings.Contains(stretchingRelations, s.text) {
		n.with("stretchy", "false")
	}
	return n
}

const (
	// Browsers space these otherwise than TeX does.
	oddlySpaced = `:|‖∖†‡△▽◁▷◯⨿⌜⌝⌞⌟⟅⟆&⋅·`
	// And would stretch these to the height of their row, or the width of what is set over them.
	stretchingRelations = "↑↓↕⇑⇓⇕↿↾⇃⇂⇈⇊∣∥→←↔⇒⇐⇔"
)

// number reads digits with at most one decimal point.
func (p *parser) number() *node {
	var digits strings.Builder
	hasPoint := false
	for {
		t := p.peekRaw()
		isPoint := t == "." && !hasPoint && len(p.input) > 1 && p.input[len(p.input)-2].isDigit()
		if !t.isDigit() && !isPoint {
			return leaf("mn", p.scope.font.apply(digits.String()))
		}
		hasPoint = hasPoint || isPoint
		digits.WriteString(string(p.nextRaw()))
	}
}

// isWords reports whether r is of a script that has no part in mathematics, such as Chinese.
func isWords(r rune) bool {
	switch {
	case r < 0x400, 0x2000 <= r && r < 0x2E80, 0x1D400 <= r && r < 0x1D800:
		return false
	}
	_, isSymbol := symbols[token(r)]
	return !isSymbol
}

// words reads a run of such characters as text.
func (p *parser) words() *node {
	var text strings.Builder
	for p.peekRaw() != endOfInput && isWords(p.peekRaw().first()) {
		text.WriteString(string(p.nextRaw()))
	}
	return p.textLeaf(text.String())
}
