package markdown

import (
	"cmp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// tag writes an author's tag, and returns the last node that it used.
func (w *htmlWriter) tag(t *tag) ast.Node {
	embedded, isVideo := embeddedVideo(t)
	switch {
	case t.isComment():
	case isVideo:
		w.videoCard(embedded, t.attribute("title"))
		return t.lastNode()
	case !t.isMarkup() && !w.continuesPart(t):
		w.startText()
		w.text(t.typed)
	case t.name == "br": // also </br>, as in a browser
		if impliedChild[w.top().name] == "" {
			w.startText()
			w.markup("<br>")
		}
	case t.end:
		place := w.nearest(func(e openElement) bool { return e.typed == t.name })
		if place >= 0 {
			w.closeFrom(place)
		}
	case t.name == "img":
		w.image(picture{
			address: t.attribute("src"), alt: t.attribute("alt"), title: t.attribute("title"),
			width: t.attribute("width"), height: t.attribute("height"),
		})
	case elements[t.name] != transparent && len(w.stack) < MaxDepth:
		w.startElement(t)
	}
	return t
}

// lastNode returns the end tag of an element if it is a sibling, and otherwise the start tag.
func (t *tag) lastNode() ast.Node {
	if t.partner != nil && !t.end && t.partner.Parent() == t.Parent() {
		return t.partner
	}
	return t
}

// continuesPart reports whether a tag is a cell, an item or the like whose parent is open, and so needs no end tag.
func (w *htmlWriter) continuesPart(t *tag) bool {
	return w.nearest(func(e openElement) bool { return slices.Contains(parents[t.name], e.name) }) >= 0
}

func (w *htmlWriter) startElement(t *tag) {
	name := cmp.Or(writtenAs[t.name], t.name)
	switch {
	case parents[name] != nil && w.startPart(name):
	case name == "a" && w.inLink(), name == "rt", name == "rp":
		return
	case elements[name] == inline:
		w.startText()
	case !w.startBlock():
		return
	case parents[name] != nil:
		name = "div"
	}
	attributes := w.attributesOf(t, name)
	if voidElements[name] {
		w.startTag(name)
		return
	}
	if name == "a" && attributes[0] != "href" {
		name = "span" // an anchor, or a link that may not be
	}
	w.push(openElement{name: name, typed: t.name}, attributes...)
	if strings.HasSuffix(t.typed, "/>") && t.partner == nil {
		w.closeFrom(len(w.stack) - 1)
	}
}

// cellEnd returns the next tag of a table after a cell's start tag, or nil.
func cellEnd(start *tag) ast.Node {
	for n := start.NextSibling(); n != nil; n = n.NextSibling() {
		if t, ok := n.(*tag); ok && (t.name == "td" || t.name == "th" || t.name == "tr" || t.name == "table") {
			return n
		}
	}
	return nil
}

// attributesOf returns what is kept of a tag's attributes, as names and values in turn.
func (w *htmlWriter) attributesOf(t *tag, name string) (kept []string) {
	if name == "a" {
		kept = w.linkAttributes(t.attribute("href"), t.attribute("title"))
	}
	kept = append(kept, "id", w.idOf(t))
	if name == "td" || name == "th" {
		kept = append(kept, "class", w.cellClass(t.NextSibling(), cellEnd(t)))
	}
	if t.name == "center" {
		return append(kept, "align", "center")
	}
	for _, rule := range keptAttributes {
		value, found := t.lookup(rule.name)
		if found && slices.Contains(rule.elements, name) && rule.values.MatchString(value) {
			kept = append(kept, rule.name, cmp.Or(value, rule.name))
		}
	}
	return kept
}
