package mailbody

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

var (
	blockElements = []string{
		"p", "div", "h1", "h2", "h3", "h4", "h5", "h6", "blockquote", "pre",
		"ul", "ol", "dl", "dt", "dd", "table", "hr",
	}
	spaces = regexp.MustCompile(`[ \t\r\n]+`)
)

// textOf writes a node's content as paragraphs of plain text. Lines are not wrapped, since mail programs do that.
func textOf(n *html.Node) string {
	var paragraphs []string
	var run strings.Builder
	endRun := func() {
		paragraphs = append(paragraphs, strings.TrimSpace(strings.ReplaceAll(run.String(), "\n ", "\n")))
		run.Reset()
	}
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && slices.Contains(blockElements, child.Data) {
			endRun()
			paragraphs = append(paragraphs, blockText(child))
		} else {
			run.WriteString(inlineText(child))
		}
	}
	endRun()
	separator := "\n\n"
	if n.Data == "li" {
		separator = "\n"
	}
	return strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), separator)
}

func blockText(n *html.Node) string {
	switch n.Data {
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return strings.Repeat("#", int(n.Data[1]-'0')) + " " + textOf(n)
	case "blockquote":
		return indent(textOf(n), "> ", "> ")
	case "pre":
		return indent(strings.TrimRight(dom.TextOf(n), "\n"), "    ", "    ")
	case "ul", "ol":
		return listText(n)
	case "table":
		return tableText(n)
	case "hr":
		return "* * *"
	}
	return textOf(n)
}

func listText(list *html.Node) string {
	number, err := strconv.Atoi(dom.Attribute(list, "start"))
	if err != nil {
		number = 1
	}
	var items []string
	for item := range list.ChildNodes() {
		if item.Type != html.ElementNode {
			continue
		}
		marker := "- "
		if list.Data == "ol" {
			marker = strconv.Itoa(number) + ". "
			number++
		}
		items = append(items, indent(textOf(item), marker, strings.Repeat(" ", len(marker))))
	}
	return strings.Join(items, "\n")
}

// tableText does not align columns, which needs a font that few mail programs use.
func tableText(n *html.Node) string {
	var parts []string
	separator := "\n"
	if n.Data == "tr" {
		separator = " | "
	}
	for child := range n.ChildNodes() {
		switch {
		case child.Type != html.ElementNode:
		case n.Data == "tr", child.Data == "caption":
			parts = append(parts, spaces.ReplaceAllString(textOf(child), " "))
		default:
			parts = append(parts, tableText(child))
		}
	}
	return strings.Join(parts, separator)
}

func inlineText(n *html.Node) string {
	if n.Type == html.TextNode {
		return spaces.ReplaceAllString(n.Data, " ")
	}
	var content strings.Builder
	for child := range n.ChildNodes() {
		content.WriteString(inlineText(child))
	}
	text := content.String()
	class := dom.Attribute(n, "class")
	switch {
	case n.Data == "br":
		return "\n"
	case n.Data == "img":
		return strings.TrimSpace(dom.Attribute(n, "alt") + " <" + dom.Attribute(n, "src") + ">")
	case class == displayFormula:
		return "\n" + text + "\n"
	case class == "footnote-back":
		return ""
	case class == "footnote-mark":
		return "[" + dom.TextOf(n) + "]"
	case n.Data == "a" && text != dom.Attribute(n, "href"):
		return text + " <" + dom.Attribute(n, "href") + ">"
	case n.Data == "del" || n.Data == "s": // unmarked, it would say the opposite
		return "~~" + text + "~~"
	case n.Data == "sup":
		return "^" + text
	}
	return text
}

func indent(text, first, rest string) string {
	return first + strings.ReplaceAll(text, "\n", "\n"+rest)
}
