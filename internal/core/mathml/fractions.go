package mathml

// A fractionKind is a fraction, a binomial coefficient or something between.
type fractionKind struct {
	left, right string
	noBar       bool
	style       style
}

var fractions = map[token]fractionKind{
	`\frac`:   {},
	`\dfrac`:  {style: displayStyle},
	`\cfrac`:  {style: displayStyle},
	`\tfrac`:  {style: textStyle},
	`\binom`:  {left: "(", right: ")", noBar: true},
	`\dbinom`: {left: "(", right: ")", noBar: true, style: displayStyle},
	`\tbinom`: {left: "(", right: ")", noBar: true, style: textStyle},
}

var infixFractions = map[token]fractionKind{
	`\over`:   {},
	`\above`:  {},
	`\atop`:   {noBar: true},
	`\choose`: {left: "(", right: ")", noBar: true},
	`\brace`:  {left: "{", right: "}", noBar: true},
	`\brack`:  {left: "[", right: "]", noBar: true},
}

var numberedStyles = map[string]style{"0": displayStyle, "1": textStyle, "2": scriptStyle, "3": scriptScriptStyle}

// fraction reads a fraction or a root.
func (p *parser) fraction(name token) *node {
	kind, ok := fractions[name]
	switch {
	case name == `\sqrt`:
		index := p.option()
		if index == nil || index.isEmpty() {
			return element("msqrt", p.argument(name))
		}
		return element("mroot", p.argument(name), index)
	case name == `\genfrac`:
		kind.left = p.delimiterOf(name, token(p.word(name)))
		kind.right = p.delimiterOf(name, token(p.word(name)))
		thickness, given := parseLength(p.word(name))
		kind.noBar = given && thickness == 0
		kind.style = numberedStyles[p.word(name)]
	case name == `\cfrac`:
		p.rawOption() // the numerator's alignment, which MathML Core lacks
	case !ok:
		return nil
	}
	numerator := p.argument(name)
	return kind.of(numerator, p.argument(name))
}

// infixFraction reads the rest of the cell as the denominator.
func (p *parser) infixFraction(name token, numerator *node) *node {
	outer := p.enter()
	defer p.leave(outer)
	kind := infixFractions[name]
	if name == `\above` {
		kind.noBar = p.length(name) == 0
	}
	numerator.kids = joinWords(numerator.kids)
	return kind.of(numerator, row(p.cell()...))
}

func (k fractionKind) of(numerator, denominator *node) *node {
	n := element("mfrac", numerator, denominator)
	if k.noBar {
		n.with("linethickness", "0")
	}
	n = fenced(k.left, n, k.right)
	if k.style != inherited {
		return styled(k.style, n)
	}
	return n
}
