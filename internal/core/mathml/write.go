package mathml

import (
	"html"
	"strings"
)

// writer writes a tree as MathML and as text. It follows the style down the tree, which decides spacing and where
// limits go.
type writer struct {
	mathML   []byte
	text     plainText
	textOnly bool
}

func (w *writer) markup(parts ...string) {
	if w.textOnly {
		return
	}
	for _, part := range parts {
		w.mathML = append(w.mathML, part...)
	}
}

func (w *writer) element(n *node, s style) {
	if len(w.mathML) > MaxOutput {
		return
	}
	if n.style != inherited {
		s = n.style
	}
	tag, kids := n.tag, n.kids
	switch tag {
	case "mrow", "mstyle", "msqrt", "mphantom", "mpadded":
		// These are rows themselves, and need none inside. So is a table's cell, but not in WebKit.
		for len(kids) == 1 && kids[0].isPlainRow() && !hasFences(kids[0]) {
			kids = kids[0].kids
		}
		kids = space(kids, s)
		if n.isPlainRow() && len(kids) == 1 && !hasFences(n) {
			w.element(kids[0], s)
			return
		}
	case "msub", "msup", "msubsup":
		if n.limits == stacked || n.limits == stackedInDisplay && s == displayStyle {
			tag = stackedTags[tag]
		}
	}

	w.markup("<", tag)
	if n.class != "" {
		w.markup(` class="`, n.class, `"`)
	}
	w.markup(n.attrs, ">", html.EscapeString(n.text))
	start := len(w.text)
	w.text.add(n.text)
	second, third := len(w.text), len(w.text)
	for i, kid := range kids {
		w.element(kid, styleOfChild(tag, i, s))
		switch i {
		case 0:
			second, third = len(w.text), len(w.text)
		case 1:
			third = len(w.text)
		}
	}
	w.text.finish(tag, start, second, third)
	w.markup("</", tag, ">")
}

// hasFences reports whether a row has an operator at either end that may stretch to the row's height.
func hasFences(n *node) bool {
	stretches := func(n *node) bool {
		return n.tag == "mo" && !strings.Contains(n.attrs, `stretchy="false"`) &&
			(n.role == opening || n.role == closing || strings.Contains(n.attrs, "minsize"))
	}
	return len(n.kids) > 0 && (stretches(n.kids[0]) || stretches(n.kids[len(n.kids)-1]))
}

func styleOfChild(tag string, index int, s style) style {
	switch {
	case tag == "mfrac":
		return min(s+1, scriptScriptStyle)
	case index > 0 && (hasScripts(tag) || tag == "mroot"):
		return scriptStyle
	}
	return s
}
