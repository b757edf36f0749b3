package mathml

import (
	"strings"

	"golang.org/x/text/unicode/norm"
)

// functions are set upright, and say where their scripts go.
var functions = func() map[token]limits {
	index := map[token]limits{}
	for name := range strings.FieldsSeq(`arccos arcsin arctan arccot arcsec arccsc arctg arcctg arg ch cos cosec cosh
		cot cotg coth csc csch ctg cth deg dim exp hom ker lg ln log sec sech sgn sh sin sinh tan tanh tg th`) {
		index[token(`\`+name)] = beside
	}
	for name := range strings.FieldsSeq(`det gcd inf lcm lim max min plim Pr sup`) {
		index[token(`\`+name)] = stackedInDisplay
	}
	return index
}()

var roleCommands = map[token]role{
	`\mathord`: ordinary, `\mathinner`: ordinary, `\mathbin`: binary, `\mathrel`: relation, `\mathopen`: opening,
	`\mathclose`: closing, `\mathpunct`: punctuation,
}

// operatorCommand reads a named function, or a command that gives its argument a role.
func (p *parser) operatorCommand(name token) *node {
	l, isFunction := functions[name]
	r, isRole := roleCommands[name]
	switch {
	case isFunction:
		return &node{tag: "mi", text: string(name[1:]), role: function, limits: l}
	case isRole:
		return row(p.argument(name)).as(r)
	case name == `\mathop`:
		n := p.argument(name).unwrapped()
		if n.role != large {
			n = row(n).as(function)
		}
		n.limits = stackedInDisplay
		return n
	case name == `\operatorname`:
		if p.accept("*") {
			l = stackedInDisplay
		}
		n := row(p.operatorName(name)).as(function)
		n.limits = l
		return n
	case name == `\not`:
		return negated(p.argument(name).unwrapped())
	}
	return nil
}

func (p *parser) operatorName(command token) *node {
	outer := p.scope.font
	p.scope.font = upright
	name := p.argument(command)
	p.scope.font = outer
	for i, part := range name.kids {
		if part.text == "−" { // the hyphen of top-k
			name.kids[i] = leaf("mtext", "-")
		}
	}
	return name
}

// negated strikes a symbol through, with a character of its own where Unicode has one.
func negated(n *node) *node {
	if n.text == "" {
		return row(n).withClass("cancel")
	}
	if n.text == "|" {
		n = &node{tag: "mo", text: "∣", role: relation, spaced: usualGaps[relation]}
	}
	composed := norm.NFC.String(n.text + "\u0338")
	if strings.HasSuffix(composed, "\u0338") {
		// Fonts place the combining stroke badly.
		return row(n).withClass("cancel").as(n.role)
	}
	n.text = composed
	return n
}
