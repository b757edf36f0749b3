package htmlpost

import (
	"cmp"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/richtext"
)

// targets are the elements that links can lead to, by their ids and names.
type targets map[string]*html.Node

func targetsIn(body *html.Node) targets {
	found := targets{}
	for n := range body.Descendants() {
		for _, id := range []string{dom.Attribute(n, "id"), dom.Attribute(n, "name")} {
			if id != "" && found[id] == nil {
				found[id] = n
			}
		}
	}
	return found
}

// fragmentOf returns the decoded id that a link within the post leads to.
func fragmentOf(a *html.Node) (id string, local bool) {
	id, local = strings.CutPrefix(dom.Attribute(a, "href"), "#")
	plain, err := url.PathUnescape(id)
	if err != nil {
		return id, local
	}
	return plain, local
}

// of returns the element that a link within the post leads to, or nil.
func (t targets) of(a *html.Node) *html.Node {
	id, local := fragmentOf(a)
	if !local {
		return nil
	}
	return cmp.Or(t[dom.Attribute(a, "href")[1:]], t[id])
}

// shortenOwnLinks leaves only the fragment of a link to one of the post's own anchors.
func (p *Post) shortenOwnLinks() {
	all := targetsIn(p.Body)
	for _, a := range dom.FindAll(p.Body, "a") {
		link, err := url.Parse(dom.Attribute(a, "href"))
		if err != nil || all[link.Fragment] == nil {
			continue
		}
		if slices.ContainsFunc(p.Addresses, func(own string) bool {
			return strings.EqualFold(strings.TrimSuffix(own, "/"), strings.TrimSuffix(link.RequestURI(), "/"))
		}) {
			dom.SetAttribute(a, "href", "#"+link.EscapedFragment())
		}
	}
}

var notInID = regexp.MustCompile(`[^\pL\pN\pM_.-]+`)

// anchors keeps the ids that the post's own links lead to.
func (p *Post) anchors() {
	all := targetsIn(p.Body)
	given := map[*html.Node]string{}
	titles := map[string]int{} // of the headings, which have anchors of their own
	for _, heading := range dom.FindAll(p.Body, headings...) {
		titles[squash(dom.LineOf(heading))]++
	}
	for _, a := range dom.FindAll(p.Body, "a") {
		id, local := fragmentOf(a)
		if !local || strings.Trim(dom.LineOf(a), "#¶§🔗\u200b") == "" && dom.Find(a, "img") == nil {
			continue
		}
		target := all.of(a)
		if target == nil {
			if id == "" || titles[squash(id)] == 0 { // it led nowhere on the old site either
				dom.SetAttribute(a, "href", "")
			}
			continue
		}
		target = cmp.Or(headingAt(target), target)
		if given[target] == "" {
			given[target] = cmp.Or(strings.Trim(notInID.ReplaceAllString(id, "-"), "_"), "a"+strconv.Itoa(len(given)))
			writeAnchor(target, given[target], titles)
		}
		dom.SetAttribute(a, "href", "#"+given[target])
	}
}

// headingAt returns the heading that an element is, lies in or stands just before.
func headingAt(n *html.Node) *html.Node {
	for above := n; above != nil; above = above.Parent {
		if dom.Is(above, headings...) {
			return above
		}
	}
	for ; n.Parent != nil && dom.IsBlank(n); n = n.Parent {
		if next := dom.NextElement(n); dom.Is(next, headings...) {
			return next
		} else if next != nil {
			break
		}
	}
	return nil
}

func writeAnchor(n *html.Node, id string, titles map[string]int) {
	if dom.Is(n, headings...) {
		title := dom.LineOf(n)
		if id != strings.ToLower(strings.ReplaceAll(title, " ", "-")) || strings.Contains(id, ".") ||
			titles[squash(title)] > 1 {
			n.AppendChild(richtext.Verbatim(" {#" + id + "}"))
		}
		return
	}
	anchor := richtext.Verbatim(`<a id="` + id + `"></a>`)
	if dom.Is(n, "tr", "tbody", "thead") {
		n = cmp.Or(dom.Find(n, "td", "th"), n)
	}
	if dom.Is(n, "p", "li", "td", "th", "dt", "dd", "div", "summary", "figcaption") {
		n.InsertBefore(anchor, n.FirstChild)
	} else {
		n.Parent.InsertBefore(anchor, n)
	}
}
