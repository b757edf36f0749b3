package mailbody

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

// displayFormula is the class that simplify gives a formula on a line of its own.
const displayFormula = "display-formula"

// columnWidth is that of the text in a mail, in pixels.
const columnWidth = 600

const (
	spaced    = "margin:0 0 16px"
	monospace = "font-family:Menlo,Consolas,monospace;font-size:14px;background:#f4f0eb;border-radius:4px"
	cell      = "padding:6px 10px;border:1px solid #d9d1c8"
)

// styles has every element that is kept. Any other, such as the spans that colour code, leaves only its content.
var styles = map[string]string{
	"p": spaced, "ul": spaced + ";padding-left:24px", "ol": spaced + ";padding-left:24px", "dl": spaced,
	"h1": "margin:28px 0 12px;font-size:24px;line-height:1.3",
	"h2": "margin:28px 0 12px;font-size:22px;line-height:1.3",
	"h3": "margin:24px 0 8px;font-size:19px", "h4": spaced, "h5": spaced, "h6": spaced,
	"blockquote": spaced + ";padding-left:16px;border-left:3px solid #d9d1c8;color:#4f4740",
	"pre":        spaced + ";padding:12px;line-height:1.5;white-space:pre-wrap;" + monospace,
	"code":       monospace, "kbd": monospace, "samp": monospace,
	"table": spaced + ";border-collapse:collapse;font-size:15px", "td": cell, "th": cell + ";background:#f4f0eb",
	"hr": "margin:24px 0;border:0;border-top:1px solid #e9e3dc", "img": "max-width:100%;height:auto",
	"a": "color:" + accent, "dt": "font-weight:600",

	"div": "", "li": "", "dd": "", "br": "", "thead": "", "tbody": "", "tfoot": "", "tr": "", "caption": "",
	"b": "", "strong": "", "i": "", "em": "", "u": "", "s": "", "del": "", "ins": "", "mark": "", "small": "",
	"sub": "", "sup": "", "q": "", "ruby": "", "rt": "", "rp": "",
}

// classStyles take the place of an element's style, by its first class.
var classStyles = map[string]string{
	displayFormula:  "display:block;margin:12px 0;padding:12px;white-space:pre-wrap;text-align:center;" + monospace,
	"callout":       spaced + ";padding:12px 16px 1px;border-left:3px solid " + accent + ";background:#f7f4f0",
	"callout-title": "margin:0 0 4px;font-weight:600",
	"footnotes":     spaced + ";padding:16px 0 0 24px;border-top:1px solid #e9e3dc;font-size:14px",
	"task":          "list-style:none",
}

// accent stands for Options.Accent in a style.
const accent = "ACCENT"

var keptAttributes = []string{"href", "src", "alt", "start", "colspan", "rowspan", "align", "dir", "lang"}

func (o Options) writeHTML(out *strings.Builder, n *html.Node) {
	if n.Type == html.TextNode {
		out.WriteString(html.EscapeString(n.Data))
	}
	if n.Type != html.ElementNode {
		return
	}
	style, kept := styles[n.Data]
	if n.Data == "code" && n.Parent.Data == "pre" {
		kept = false
	}
	if kept {
		o.writeTag(out, n, style)
	}
	for child := range n.ChildNodes() {
		o.writeHTML(out, child)
	}
	if kept && n.Data != "br" && n.Data != "hr" && n.Data != "img" {
		out.WriteString("</" + n.Data + ">")
	}
	if n.Data == "table" {
		out.WriteString("</div>")
	}
}

func (o Options) writeTag(out *strings.Builder, n *html.Node, style string) {
	if n.Data == "table" {
		out.WriteString(`<div style="overflow-x:auto">`) // or a wide one shrinks the whole mail on a phone
	}
	out.WriteString("<" + n.Data)
	for _, a := range n.Attr {
		if slices.Contains(keptAttributes, a.Key) {
			out.WriteString(" " + a.Key + `="` + html.EscapeString(a.Val) + `"`)
		}
	}
	if n.Data == "img" { // Outlook knows no max-width
		width, err := strconv.Atoi(dom.Attribute(n, "width"))
		if err != nil {
			width = columnWidth
		}
		out.WriteString(` width="` + strconv.Itoa(min(width, columnWidth)) + `"`)
	}
	class, _, _ := strings.Cut(dom.Attribute(n, "class"), " ")
	if own, has := classStyles[class]; has {
		style = own
	}
	if style != "" {
		out.WriteString(` style="` + strings.ReplaceAll(style, accent, o.Accent) + `"`)
	}
	out.WriteString(">")
}
