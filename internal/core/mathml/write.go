package mathml

import (
	"html"
	"strings"
)

// writer writes a tree. It follows the style down the tree, which decides spacing and where limits go.
type writer struct{ strings.Builder }

func (w *writer) element(n *node, s style) {
	if w.Len() > MaxOutput {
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

	w.WriteString("<" + tag)
	if n.class != "" {
		w.WriteString(` class="` + n.class + `"`)
	}
	w.WriteString(n.attrs)
	w.WriteByte('>')
	w.WriteString(html.EscapeString(n.text))
	for i, kid := range kids {
		w.element(kid, styleOfChild(tag, i, s))
	}
	w.WriteString("</" + tag + ">")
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
