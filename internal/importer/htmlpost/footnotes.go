package htmlpost

import (
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/richtext"
)

var (
	footnoteName = regexp.MustCompile(`(?i)footnote|endnote|(?:^| |_)(?:fn|ftn|edn)(?:$|[\d :_-])`)
	footnoteSign = regexp.MustCompile(`^[\[(]?(?:\d{1,4}(?::\d+)?|[*†‡]{1,3}|[ivx]{1,5})[\])]?$`)
)

// footnotes finds the links that are footnotes' marks: a number that leads to a later paragraph or item, which is
// called a footnote or links back.
func (p *Post) footnotes() {
	all := targetsIn(p.Body)
	order := map[*html.Node]int{}
	for n := range p.Body.Descendants() {
		order[n] = len(order)
	}
	labels := map[*html.Node]string{}
	var notes []*html.Node
	marks := map[*html.Node]bool{}
	for _, a := range dom.FindAll(p.Body, "a") {
		target := all.of(a)
		if target == nil || order[target] < order[a] || !footnoteSign.MatchString(dom.LineOf(a)) {
			continue
		}
		mark, note := a, noteAt(target)
		for dom.Is(mark.Parent, "sup", "span") && isAlone(mark) {
			mark = mark.Parent
		}
		if note == nil || order[note] < order[a] || mark.Parent == nil {
			continue
		}
		if labels[note] == "" {
			if !isCalledFootnote(target) && !linksTo(note, all, a, mark) {
				continue
			}
			notes = append(notes, note)
			labels[note] = strconv.Itoa(len(notes))
		}
		marks[a], marks[mark] = true, true
		dom.Replace(mark, richtext.Verbatim("[^"+labels[note]+"]"))
	}
	for _, note := range notes {
		for _, a := range dom.FindAll(note, "a") {
			if _, local := fragmentOf(a); local && (marks[all.of(a)] || strings.HasPrefix(dom.LineOf(a), "↩")) {
				dom.Remove(a)
			}
		}
		p.define(note, labels[note])
	}
}

// isBracket reports whether a node shows nothing but perhaps a bracket.
func isBracket(n *html.Node) bool {
	return n.Type == html.TextNode && strings.Trim(n.Data, "[] \t\n") == "" || dom.Is(n, "a", "span") && dom.IsBlank(n)
}

func isAlone(n *html.Node) bool {
	before, after := n.PrevSibling, n.NextSibling
	return (before == nil || before.PrevSibling == nil && isBracket(before)) &&
		(after == nil || after.NextSibling == nil && isBracket(after))
}

// noteAt returns the paragraph or item that an element is, or starts.
func noteAt(n *html.Node) *html.Node {
	for dom.Is(n, "a", "sup", "span") {
		if before := n.PrevSibling; before != nil && (before.PrevSibling != nil || !isBracket(before)) {
			return nil
		}
		n = n.Parent
	}
	if !dom.Is(n, "li", "p", "div", "aside") {
		return nil
	}
	return n
}

func isCalledFootnote(n *html.Node) bool {
	for level := 0; n != nil && level < 3; n, level = n.Parent, level+1 {
		if footnoteName.MatchString(dom.Attribute(n, "id") + " " + dom.Attribute(n, "class")) {
			return true
		}
	}
	return false
}

func linksTo(note *html.Node, all targets, link, mark *html.Node) bool {
	for _, a := range dom.FindAll(note, "a") {
		if target := all.of(a); target == link || target == mark {
			return true
		}
	}
	return false
}

// define puts a footnote at the top level where it stood, so that it stays on its side of a paywall. The list that
// held it goes when it is empty, with the rule above it.
func (p *Post) define(note *html.Node, label string) {
	top := note
	for top.Parent != p.Body && top.Parent != nil {
		top = top.Parent
	}
	definition := richtext.Footnote(label, dom.Children(note)...)
	if top.Parent == nil { // it lay in another footnote, which has moved
		p.Body.AppendChild(definition)
		return
	}
	after := top.NextSibling
	for dom.Is(after, definition.Data) {
		after = after.NextSibling
	}
	p.Body.InsertBefore(definition, after)
	for note != p.Body && dom.IsBlank(note) && dom.Find(note, "img") == nil {
		parent := note.Parent
		if parent == p.Body {
			removeRuleBefore(note)
		}
		dom.Remove(note)
		note = parent
	}
}

func removeRuleBefore(n *html.Node) {
	for n = n.PrevSibling; n != nil && n.Type == html.TextNode && strings.TrimSpace(n.Data) == ""; {
		n = n.PrevSibling
	}
	if dom.Is(n, "hr") {
		dom.Remove(n)
	}
}
