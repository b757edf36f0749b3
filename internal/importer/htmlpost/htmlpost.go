// Package htmlpost turns a post's HTML into Plaza's Markdown, and says what did not come along. It knows the markup
// that many programs share; a reader rewrites its own program's between Parse and Markdown.
package htmlpost

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/richtext"
	"plaza/internal/importer/source"
)

// Post is a post on its way to Markdown.
type Post struct {
	Body *html.Node
	// TeX says that the old site typeset what stood between dollar signs. Otherwise that needs a command, such as
	// \frac, to be a formula.
	TeX bool
	// Addresses are the post's own paths, by which its links may lead to its anchors.
	Addresses []string

	original  source.Original
	searched  map[string]int   // for each text that a loss was found by, where to look for the next
	startTags map[string][]int // the offsets of those not yet reported, by their name and attributes
	losses    []source.Loss
}

// Parse reads HTML that is the original's text, or was made of it. Losses are located in the original.
func Parse(markup string, original source.Original) (*Post, error) {
	if len(original.Text) > source.MaxEntryBytes || len(markup) > 2*source.MaxEntryBytes {
		return nil, source.ErrTooLarge
	}
	body, err := richtext.ParseDocument(markup)
	if err != nil {
		return nil, err
	}
	return &Post{Body: body, original: original, searched: map[string]int{}}, nil
}

// maxLosses bounds the losses of one post that are named.
const maxLosses = 200

// Lose reports a loss on the line where a text next stands in the original.
func (p *Post) Lose(near, what string) {
	if len(p.losses) >= maxLosses {
		if len(p.losses) == maxLosses {
			what = fmt.Sprintf("it has more losses than these %d", maxLosses)
			p.losses = append(p.losses, source.Loss{Line: p.original.Line, What: what})
		}
		return
	}
	from := p.searched[near]
	line := p.original.LineOf(near)
	if at := strings.Index(p.original.Text[from:], near); at >= 0 && near != "" {
		line, p.searched[near] = p.original.LineAt(from+at), from+at+1
	}
	p.losses = append(p.losses, source.Loss{Line: line, What: what})
}

// Drop removes an element and reports it, as in Drop(n, "a poll").
func (p *Post) Drop(n *html.Node, what string) {
	near := cmp.Or(dom.Attribute(n, "src"), dom.Attribute(n, "class"))
	if near == "" || !strings.Contains(p.original.Text, near) {
		near = "<" + n.Data
	}
	if at, found := p.nextStartTag(n); found && len(p.losses) < maxLosses {
		p.losses = append(p.losses, source.Loss{Line: p.original.LineAt(at), What: what + " is left out"})
	} else {
		p.Lose(near, what+" is left out")
	}
	// A paywall in it still holds.
	for _, below := range slices.Collect(n.Descendants()) {
		if markOf(below) == Paywall {
			dom.Remove(below)
			n.Parent.InsertBefore(below, n)
		}
	}
	dom.Remove(n)
}

// Markdown finishes the conversion, and uses the tree up.
func (p *Post) Markdown() (string, []source.Loss, error) {
	p.placeMark(Paywall) // first, while the tree is as it was parsed
	p.placeMark(More)
	p.TeX = p.TeX || slices.ContainsFunc(dom.FindAll(p.Body, "script"), func(script *html.Node) bool {
		return LoadsTeX(dom.Attribute(script, "src"))
	})
	dom.Walk(p.Body, p.element)
	p.shortenOwnLinks()
	p.footnotes()
	p.anchors()
	p.formulas(p.Body)
	markdown, err := richtext.ConvertDocument(p.Body)
	if err != nil {
		return "", nil, err
	}
	slices.SortStableFunc(p.losses, func(a, b source.Loss) int { return a.Line - b.Line })
	return markdown, slices.Compact(p.losses), nil
}

func (p *Post) element(n *html.Node) {
	switch {
	case richtext.IsFormula(n):
	case dom.Is(n, "script"):
		p.script(n)
	case dom.Is(n, "style"):
		p.Drop(n, "a style sheet")
	case dom.Is(n, "form", "select", "textarea"):
		p.Drop(n, "a form")
	case dom.Is(n, "canvas"), dom.Is(n, "svg") && !isIcon(n):
		p.Drop(n, "a drawing in <"+n.Data+">")
	case dom.Is(n, "noscript"):
		p.noscript(n)
	case dom.Is(n, "svg", "title", "noembed", "noframes", "xml", "map"):
		dom.Remove(n)
	case isHidden(n):
		p.hidden(n)
	case dom.Is(n, "button"):
		p.button(n)
	case dom.Is(n, "iframe", "video", "audio", "embed", "object"):
		p.player(n)
	case dom.Is(n, "img"):
		p.picture(n)
	case dom.Is(n, "a"):
		p.link(n)
	case dom.Is(n, "pre", "code"):
		code(n)
	case dom.Is(n, "table"):
		p.table(n)
	default:
		block(n)
	}
}

func isIcon(svg *html.Node) bool {
	return dom.Attribute(svg, "aria-hidden") == "true" || dom.Within(svg, "a", "button", "summary", "mjx-container") ||
		strings.Contains(dom.Attribute(svg, "class"), "icon")
}

func (p *Post) button(n *html.Node) {
	switch {
	case dom.Within(n, "a") || dom.Find(n, "a", "img") != nil:
		n.Data = "span"
	case dom.IsBlank(n) || dom.Within(n, "pre"):
		dom.Remove(n)
	default:
		p.Drop(n, "a button")
	}
}
