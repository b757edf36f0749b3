package shortcode

import (
	"cmp"
	"slices"
	"strings"
)

// rule says what becomes of a tag.
type rule struct {
	write      func(call) string
	layout     layout
	inner      innerKind
	isTemplate bool // it writes more of the page's own text, which may be HTML, and not Markdown
}

// innerKind is what stands between a tag and its end.
type innerKind int

const (
	converted innerKind = iota // Markdown, whose tags are converted first
	verbatim                   // text, in which tags mean nothing
	deferred                   // text with tags, which the rule converts itself
)

// ruleFor returns the rule for a tag of any generator or theme. That of an unknown tag writes nothing.
func ruleFor(name string) rule {
	switch name {
	// The template languages.
	case "raw", "rawhtml", "raw_html", "html", "unsafe", "safehtml", "verbatim":
		return rule{writeRaw, inline, verbatim, true}
	case "comment":
		return rule{writeComment, inline, verbatim, true}
	case "assign", "set", "capture":
		return rule{assign, inline, converted, true}
	case "if", "unless", "case":
		return rule{writeBranch, inline, deferred, true}
	case "for", "tablerow":
		return rule{writeLoop, inline, deferred, true}
	case "param":
		return rule{writeParam, inline, converted, true}
	case "include", "include_cached", "include_relative":
		return rule{write: writeInclude, layout: byPosition}
	case "script", "js", "css":
		return rule{write: dropScript, inner: verbatim}

	// Code and formulas.
	case "highlight", "codeblock", "code":
		return rule{write: writeCode, layout: byPosition, inner: verbatim}
	case "include_code":
		return rule{write: writeIncludedCode, layout: block}
	case "mermaid", "chart", "chartjs", "echarts", "plantuml", "graphviz", "goat", "markmap", "wavedrom", "score":
		return rule{write: writeDiagram, layout: block, inner: verbatim}
	case "math", "katex", "mathjax", "latex", "tex":
		return rule{write: writeFormula, layout: byPosition, inner: verbatim}

	// Blocks of text.
	case "blockquote", "quote", "epigraph":
		return rule{write: writeQuotation, layout: block}
	case "pullquote", "center-quote", "centerquote", "cq":
		return rule{write: func(c call) string { return quoted(c.inner) }, layout: block}
	case "admonition", "note", "subnote", "noteblock", "notice", "callout", "alert", "hint", "pageinfo", "tip", "info",
		"important", "warning", "caution", "danger":
		return rule{write: writeCallout, layout: block}
	case "details", "collapse", "collapsible", "expand", "fold", "folding", "toggle", "hidetoggle", "hideblock",
		"hideinline", "spoiler", "accordionitem":
		return rule{write: writeDetails, layout: byPosition}
	case "tabs", "subtabs", "subsubtabs", "timeline":
		return rule{write: writeTabs, layout: block}
	case "tab", "timelineitem", "timenode", "card", "step":
		return rule{write: writeTab, layout: block}
	case "columns", "column", "row", "grid", "cards", "cardpane", "tabpane", "steps", "accordion", "center", "align",
		"lead", "style", "typeit", "rtl", "ltr", "div", "markdown", "blocks/cover", "blocks/lead", "blocks/section":
		return rule{write: writeInner, layout: byPosition}
	case "toc", "table_of_contents", "table-of-contents":
		return rule{write: func(call) string { return "[TOC]" }, layout: block}

	// Words.
	case "label", "badge", "keyword", "mark", "kbd", "abbr", "sub", "sup", "u", "del":
		return rule{write: writeLabel}
	case "ruby":
		return rule{write: writeRuby}

	// Links.
	case "ref", "relref", "post_url", "post_path":
		return rule{write: writeReference}
	case "post_link", "article":
		return rule{write: writePostLink}
	case "link", "url_for", "full_url_for", "exturl", "extlink":
		return rule{write: writeLink}
	case "asset_path", "asset_link":
		return rule{write: writeAsset}
	case "button", "btn":
		return rule{write: writeButton}
	case "linkgrid", "lg":
		return rule{write: writeLinkGrid, layout: block}

	// Pictures, and what other sites show.
	case "figure", "image", "img", "asset_img", "picture", "photo", "imgproc", "inlineimg", "fancybox", "fullimage":
		return rule{write: writePicture, layout: byPosition}
	case "gallery", "carousel", "swiper", "grouppicture", "gp", "gi":
		return rule{write: writeGallery, layout: block}
	case "video", "audio", "music", "aplayer", "dplayer", "pdf", "iframe", "embed":
		return rule{write: writePlayer, layout: byPosition}
	case "qr":
		return rule{write: writeQR, layout: byPosition}
	}
	if embedPages[name] != "" {
		return rule{write: writeEmbed, layout: byPosition}
	}
	if strings.HasSuffix(name, ".inline") { // a template of Hugo's within the page
		return rule{write: dropScript, inner: verbatim}
	}
	return rule{}
}

func (c call) kind() string {
	if c.syntax == hugoTag {
		return "shortcode"
	}
	return "tag"
}

// writeUnknown keeps a tag's text, and the picture or the page that it names.
func writeUnknown(c call) string {
	address := c.get("src", "url", "href", "link")
	if i := slices.IndexFunc(c.words, isWeb); i >= 0 {
		address = cmp.Or(address, strings.TrimRight(c.words[i], ","))
	}
	label := c.get("title", "text", "name", "caption", "alt")
	var kept string
	switch {
	case pictureName.MatchString(address):
		kept = picture{address: address, alt: label}.markdown()
	case isWeb(address):
		kept = link(escape(label), address)
	}
	switch {
	case !isBlank(c.inner):
		c.lose("the %s %s is unknown; its text is kept", c.kind(), c.name)
	case kept != "":
		c.lose("the %s %s is unknown; its address is kept", c.kind(), c.name)
	default:
		c.lose("the %s %s is unknown, and is left out", c.kind(), c.name)
	}
	return paragraphs(kept, c.inner)
}

func dropScript(c call) string {
	c.lose("the %s %s holds a script or a style, and is left out", c.kind(), c.name)
	return ""
}

// writeInner is for a tag that only lays out its text.
func writeInner(c call) string {
	if !c.paired {
		return writeUnknown(c)
	}
	return strings.ReplaceAll(c.inner, "<--->", "") // between Hugo Book's columns
}
