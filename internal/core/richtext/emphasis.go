package richtext

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/text"
)

// emphasisTag is our own element, for emphasis within a paragraph. The converter joins a bold word to the italic one
// beside it, and writes marks where Markdown would show them, as in **Note:**this.
const emphasisTag = "plaza-emphasis"

var (
	emphasisKinds = map[string]string{
		"b": "strong", "strong": "strong", "i": "em", "em": "em", "s": "del", "del": "del", "strike": "del",
	}
	emphasisMarks = map[string]string{"strong": "**", "em": "*", "del": "~~"}
)

// kindOf returns the tag that one of our emphases stands for, and nothing for another node.
func kindOf(n *html.Node) string {
	if !dom.Is(n, emphasisTag) {
		return ""
	}
	return dom.Attribute(n, "kind")
}

// takeEmphasis makes our elements of the emphases below a node, and joins those of a kind that touch or nest.
func takeEmphasis(parent *html.Node, open []string) {
	for _, n := range dom.Children(parent) {
		kind := emphasisKinds[n.Data]
		if n.Type != html.ElementNode || dom.Is(n, "pre", "code") {
			continue
		}
		if kind == "" || dom.Find(n, blockTags...) != nil {
			takeEmphasis(n, open)
			continue
		}
		takeEmphasis(n, append(open, kind))
		switch before := n.PrevSibling; {
		case slices.Contains(open, kind), dom.IsBlank(n):
			dom.Unwrap(n)
		case kindOf(before) == kind:
			dom.Remove(n)
			before.AppendChild(n)
			dom.Unwrap(n)
		default:
			n.Data, n.Attr = emphasisTag, []html.Attribute{{Key: "kind", Val: kind}}
		}
	}
}

var blockTags = slices.Concat(headings, keptBlocks, strings.Fields("p div ul ol li pre table blockquote figure hr"))

func renderEmphasis(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	var children bytes.Buffer
	ctx.RenderChildNodes(ctx, &children, n)
	kind := kindOf(n)
	start, end := emphasisMarks[kind], emphasisMarks[kind]
	paragraphs := paragraphBreak.Split(children.String(), -1) // two line breaks in a row end one
	if len(paragraphs) > 1 && n.FirstChild != n.LastChild && dom.Find(n, emphasisTag) != nil ||
		isTight(n, forward, backward) || isTight(n, backward, forward) {
		start, end = "<"+kind+">", "</"+kind+">"
	}
	for i, paragraph := range paragraphs {
		if i > 0 {
			write(w, "\n\n")
		}
		words := strings.TrimSpace(paragraph)
		before, after, _ := strings.Cut(paragraph, words)
		if words == "" || strings.HasPrefix(words, "$$\n") {
			write(w, paragraph)
		} else {
			write(w, before, start, words, end, after)
		}
	}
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

// isTight reports whether a mark at one end of an emphasis could be misread: it touches another's, or has punctuation
// inside and a letter outside.
func isTight(n *html.Node, outward, inward direction) bool {
	inside := firstRune(inward.child(n), inward)
	isSign := inside == emphasisMark || unicode.IsPunct(inside) || unicode.IsSymbol(inside)
	if isSign && dom.Within(n, emphasisTag) {
		return true
	}
	for outward.sibling(n) == nil && dom.Is(n.Parent, plainInline...) {
		n = n.Parent
	}
	outside := firstRune(outward.sibling(n), outward)
	if outside == emphasisMark {
		return !unicode.IsSpace(inside)
	}
	// Chinese punctuation needs no space beside it.
	return isSign && unicode.In(outside, unicode.L, unicode.N) && (inside < '、' || !text.IsCJK(outside))
}

// plainInline are elements that leave no marks.
var plainInline = strings.Fields("span font abbr small big cite")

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
		case dom.Is(n, emphasisTag):
			if unicode.IsSpace(firstRune(d.child(n), d)) {
				return ' '
			}
			return emphasisMark
		case !dom.Is(n, plainInline...):
			return otherMark
		case d.child(n) != nil:
			return firstRune(d.child(n), d)
		}
	}
	return ' '
}
