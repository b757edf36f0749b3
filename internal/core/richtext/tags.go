package richtext

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

// captionedTag is our own element, for a figure whose caption needs more than a picture's title can hold.
const captionedTag = "plaza-figure"

// The elements that Markdown has no marks for, and that Plaza shows as HTML.
var (
	keptInline = strings.Fields("sub sup kbd mark ruby rt rp ins u q")
	keptBlocks = strings.Fields("details summary dl dt dd")
)

func keepTags(c *converter.Converter) {
	for _, name := range keptInline {
		c.Register.RendererFor(name, converter.TagTypeInline, renderInline, converter.PriorityEarly)
	}
	for _, name := range append([]string{captionedTag, "figcaption"}, keptBlocks...) {
		c.Register.RendererFor(name, converter.TagTypeBlock, renderBlock, converter.PriorityEarly)
	}
}

func write(w converter.Writer, parts ...string) { fmt.Fprint(w, strings.Join(parts, "")) }

func renderInline(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	write(w, "<", n.Data, ">")
	ctx.RenderChildNodes(ctx, w, n)
	write(w, "</", n.Data, ">")
	return converter.RenderSuccess
}

func renderBlock(ctx converter.Context, w converter.Writer, n *html.Node) converter.RenderStatus {
	if dom.Is(n, "figcaption") && !dom.Is(n.Parent, captionedTag) ||
		dom.Is(n, "summary") && !dom.Is(n.Parent, "details") {
		return converter.RenderTryNext
	}
	var children bytes.Buffer
	ctx.RenderChildNodes(ctx, &children, n)
	name, open, content := n.Data, "", strings.TrimSpace(children.String())
	if name == captionedTag {
		name = "figure"
	}
	if dom.Is(n, "details") && dom.HasAttribute(n, "open") {
		open = " open"
	}
	// Markdown's blocks need blank lines between them and a tag.
	if !dom.Is(n, "summary", "dt", "figcaption") || strings.Contains(content, "\n") || holdsHeading(n) {
		content = "\n\n" + content + "\n\n"
	}
	write(w, "\n\n<", name, open, ">", content, "</", name, ">\n\n")
	return converter.RenderSuccess
}

func holdsHeading(n *html.Node) bool {
	return slices.ContainsFunc(headings, func(name string) bool { return dom.Find(n, name) != nil })
}

// captionPicture makes a cleaned figure's caption the title of its picture. A caption with a link or a formula, or
// one of several pictures, keeps its figure.
func captionPicture(figure *html.Node) {
	caption := dom.Find(figure, "figcaption")
	if caption == nil || caption.Parent != figure {
		return
	}
	var pictures []*html.Node
	for n := range figure.Descendants() {
		if dom.Is(n, "img") {
			pictures = append(pictures, n)
		}
	}
	if len(pictures) == 0 || dom.LineOf(caption) == "" {
		return
	}
	for _, picture := range pictures { // a title would be a second caption
		picture.Attr = slices.DeleteFunc(picture.Attr, func(a html.Attribute) bool { return a.Key == "title" })
	}
	rich := dom.Find(caption, "a") != nil || dom.Find(caption, verbatimTag) != nil || dom.Find(caption, "img") != nil
	if rich || len(pictures) > 1 || dom.LineOf(figure) != dom.LineOf(caption) {
		figure.Data = captionedTag
		return
	}
	pictures[0].Attr = append(pictures[0].Attr, html.Attribute{Key: "title", Val: escapeTitle(dom.LineOf(caption))})
	figure.RemoveChild(caption)
}
