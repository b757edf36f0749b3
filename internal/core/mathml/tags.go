package mathml

import (
	"strconv"
	"strings"
)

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
	if label == "" || !p.display || p.err != nil {
		return tag
	}
	if tag == nil {
		p.document.numbered++
		tag = leaf("mtext", "("+strconv.Itoa(p.document.numbered)+")")
	}
	if p.document.labels == nil {
		p.document.labels = map[string]string{}
	}
	var text strings.Builder
	tag.writeText(&text)
	p.document.labels[label] = shorten(strings.Trim(text.String(), "()"))
	return tag
}

func (n *node) writeText(b *strings.Builder) {
	b.WriteString(n.text)
	for _, kid := range n.kids {
		kid.writeText(b)
	}
}

// reference reads \ref or \eqref. A label that has not been seen yet is shown by its name.
func (p *parser) reference(name token) *node {
	if name != `\ref` && name != `\eqref` {
		return nil
	}
	label := p.word(name)
	text, ok := p.document.labels[label]
	if !ok {
		text = label
	}
	if name == `\eqref` {
		text = "(" + text + ")"
	}
	return leaf("mtext", text)
}
