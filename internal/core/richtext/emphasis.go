package richtext

import (
	"unicode"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/text"
)

var emphasisTags = map[string]string{
	"b": "strong", "strong": "strong", "i": "em", "em": "em", "s": "del", "del": "del", "strike": "del",
}

// renderTightEmphasis writes tags where Markdown would show its marks, as it does in **Note:**this.
func renderTightEmphasis(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	name := emphasisTags[n.Data]
	if n.Type != html.ElementNode || name == "" || dom.Find(n, "p", "div", "li", "pre", "table") != nil {
		return converter.RenderTryNext
	}
	if !isTight(n, forward, backward) && !isTight(n, backward, forward) {
		return converter.RenderTryNext
	}
	write(w, "<", name, ">")
	ctx.RenderChildNodes(ctx, w, n)
	write(w, "</", name, ">")
	return converter.RenderSuccess
}

// direction is a way to read through a tree.
type direction struct {
	child, sibling func(*html.Node) *html.Node
	decode         func(string) (rune, int)
}

var (
	forward = direction{
		func(n *html.Node) *html.Node { return n.FirstChild },
		func(n *html.Node) *html.Node { return n.NextSibling },
		utf8.DecodeRuneInString,
	}
	backward = direction{
		func(n *html.Node) *html.Node { return n.LastChild },
		func(n *html.Node) *html.Node { return n.PrevSibling },
		utf8.DecodeLastRuneInString,
	}
)

// emphasisMark stands for the marks of another emphasis, and otherMark for those of a link, a tag or the like.
const emphasisMark, otherMark = -1, '['

// isTight reports whether one end of an emphasis touches another, or has punctuation inside and a letter outside.
func isTight(n *html.Node, outward, inward direction) bool {
	inside := firstRune(inward.child(n), inward)
	for outward.sibling(n) == nil && (dom.Is(n.Parent, "span", "font") || emphasisTags[n.Parent.Data] != "") {
		n = n.Parent
	}
	outside := firstRune(outward.sibling(n), outward)
	if outside == emphasisMark {
		return !unicode.IsSpace(inside)
	}
	return (inside == emphasisMark || unicode.IsPunct(inside) || unicode.IsSymbol(inside)) &&
		unicode.In(outside, unicode.L, unicode.N) && !text.IsCJK(outside)
}

// firstRune returns the first character that is written for n and its siblings.
func firstRune(n *html.Node, d direction) rune {
	for ; n != nil; n = d.sibling(n) {
		switch {
		case n.Type == html.TextNode && n.Data != "":
			r, _ := d.decode(n.Data)
			return r
		case n.Type != html.ElementNode:
		case dom.Is(n, "br", "p", "div"):
			return ' '
		case emphasisTags[n.Data] != "":
			if unicode.IsSpace(firstRune(d.child(n), d)) {
				return ' '
			}
			return emphasisMark
		case !dom.Is(n, "span", "font", "abbr", "small", "big", "cite"):
			return otherMark
		case d.child(n) != nil:
			return firstRune(d.child(n), d)
		}
	}
	return ' '
}
