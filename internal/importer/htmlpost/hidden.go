package htmlpost

import (
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

var farAway = regexp.MustCompile(`^-\d{4,}`)

// Hides reports whether an element's attributes keep a browser from showing it.
func Hides(name string, attributes map[string]string) bool {
	n := &html.Node{Type: html.ElementNode, Data: name}
	for key, value := range attributes {
		n.Attr = append(n.Attr, html.Attribute{Key: key, Val: strings.ToLower(value)})
	}
	return isHidden(n)
}

// isHidden also knows text that is pushed off the screen, as WordPress's old editor left what was pasted into it.
func isHidden(n *html.Node) bool {
	return strings.HasPrefix(dom.Style(n, "display"), "none") || dom.HasAttribute(n, "hidden") ||
		strings.HasPrefix(dom.Style(n, "visibility"), "hidden") && n.Data != "iframe" || // a script shows an embed
		dom.Style(n, "position") == "absolute" &&
			(farAway.MatchString(dom.Style(n, "left")) || farAway.MatchString(dom.Style(n, "top")))
}

func (p *Post) hidden(n *html.Node) {
	switch {
	case dom.Find(n, "math") != nil: // the source of a drawn formula
	case dom.IsBlank(n):
		dom.Remove(n)
	default:
		p.Drop(n, "hidden text")
	}
}

var anyTag = regexp.MustCompile(`(?is)<style.*?</style>|<[^<>]*>`)

// noscript reports text, but not the second copy of a picture that most of these elements hold.
func (p *Post) noscript(n *html.Node) {
	for below := range n.Descendants() {
		if below.Type == html.TextNode && strings.TrimSpace(anyTag.ReplaceAllString(below.Data, "")) != "" {
			p.Drop(n, "the text in <noscript>")
			return
		}
	}
	dom.Remove(n)
}
