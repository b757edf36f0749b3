package mathml

import "strings"

func (p *parser) readTag(name token) {
	bare := p.accept("*")
	p.tag = p.textArgument(name, usual)
	if !bare {
		p.tag = parenthesised(p.tag.unwrapped())
	}
}

func parenthesised(n *node) *node {
	if n.tag == "mtext" {
		n.text = "(" + n.text + ")"
		return n
	}
	return row(leaf("mtext", "("), n, leaf("mtext", ")"))
}

// takeTag returns the tag of the line that has just ended, or nil. Equations are not numbered, as in MathJax,
// except those with a \label, since the text refers to them.
func (p *parser) takeTag() *node {
	tag, label := p.tag, p.label
	p.tag, p.label = nil, ""
	if p.err != nil {
		return tag
	}
	numbers := &p.document.numbers
	var shown string
	if tag != nil {
		var text strings.Builder
		tag.writeText(&text)
		shown = shorten(strings.Trim(text.String(), "()"))
		numbers.reserve(shown)
	}
	if label == "" || !p.display {
		return tag
	}
	if tag == nil {
		shown = numbers.next()
		tag = leaf("mtext", "("+shown+")")
		numbers.counted = append(numbers.counted, label)
	}
	numbers.define(label, shown)
	return tag
}

func (n *node) writeText(b *strings.Builder) {
	b.WriteString(n.text)
	for _, kid := range n.kids {
		kid.writeText(b)
	}
}

// reference reads \ref or \eqref. A label that no equation has is shown by its name.
func (p *parser) reference(name token) *node {
	if name != `\ref` && name != `\eqref` {
		return nil
	}
	label := p.word(name)
	text, ok := p.document.Number(label)
	if !ok {
		text = label
	}
	if name == `\eqref` {
		text = "(" + text + ")"
	}
	return leaf("mtext", text)
}
