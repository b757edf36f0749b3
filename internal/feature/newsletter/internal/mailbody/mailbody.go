// Package mailbody turns a post's HTML into what mail programs can show: HTML with inline styles and absolute
// addresses, and plain text that says the same.
package mailbody

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"plaza/internal/core/dom"
)

// Options say where a post lives, and how much of it fits.
type Options struct {
	Page     *url.URL // resolves addresses, and is linked in place of what a mail cannot hold
	MaxBytes int      // of each result
	Picture  string   // the word for a picture that is only linked
	Accent   string   // the colour of links, such as #1d4f91
	// UploadsNeedLogin says that a mail program can fetch none of the site's pictures.
	UploadsNeedLogin bool
}

// Body is a post for mail.
type Body struct {
	HTML, Text string
	Cut        bool // the blocks from some point on did not fit
}

// Convert takes sanitised HTML.
func Convert(source string, opts Options) (Body, error) {
	root := &html.Node{Type: html.ElementNode, Data: "div", DataAtom: atom.Div}
	blocks, err := html.ParseFragment(strings.NewReader(source), root)
	if err != nil {
		return Body{}, err
	}
	var body Body
	var markup, plain strings.Builder
	for _, block := range blocks {
		holder := dom.Element("div", block)
		opts.simplify(block)
		var next strings.Builder
		opts.writeHTML(&next, holder.FirstChild)
		text := textOf(holder)
		if markup.Len()+next.Len() > opts.MaxBytes || plain.Len()+len(text) > opts.MaxBytes {
			body.Cut = true
			break
		}
		markup.WriteString(next.String())
		if text != "" {
			plain.WriteString(text + "\n\n")
		}
	}
	body.HTML, body.Text = markup.String(), strings.TrimRight(plain.String(), "\n")
	return body, nil
}

// Lasts reports whether the address of an upload will still work in a week. Those of a paid post's carry a pass
// that expires within hours.
func Lasts(address string) bool {
	return !strings.Contains(address, "/media/") || !strings.Contains(address, "?pass=")
}

// simplify rewrites a node and all below it with only the elements and addresses that work in mail.
func (o Options) simplify(n *html.Node) {
	if n.Type != html.ElementNode {
		return
	}
	switch n.Data {
	case "math":
		simplifyFormula(n)
		return
	case "img":
		o.simplifyPicture(n)
		return
	case "input":
		box := "☐"
		if dom.HasAttribute(n, "checked") {
			box = "☑"
		}
		dom.Replace(n, dom.Text(box))
		return
	case "a":
		dom.SetAttribute(n, "href", o.resolve(dom.Attribute(n, "href")))
	case "details", "figure":
		n.Data = "div"
	case "summary", "figcaption":
		n.Data = "p"
	}
	for _, child := range slices.Collect(n.ChildNodes()) {
		o.simplify(child)
	}
}

// simplifyFormula shows a formula's TeX, since most mail programs drop MathML.
func simplifyFormula(n *html.Node) {
	var tex string
	for part := range n.Descendants() {
		if part.Data == "annotation" && part.Type == html.ElementNode {
			tex = strings.TrimSpace(dom.TextOf(part))
		}
	}
	code := dom.Element("code", dom.Text(tex))
	if dom.Attribute(n, "display") == "block" {
		dom.SetAttribute(code, "class", displayFormula)
	}
	dom.Replace(n, code)
}

// simplifyPicture links to the post in place of a picture whose address expires, and of an SVG, which Gmail drops.
func (o Options) simplifyPicture(n *html.Node) {
	source := dom.Attribute(n, "src")
	fetchable := Lasts(source) && (!o.UploadsNeedLogin || !strings.Contains(source, "/media/"))
	if source != "" && fetchable && !strings.HasSuffix(source, ".svg") && dom.Attribute(n, "class") != "drawing" {
		dom.SetAttribute(n, "src", o.resolve(source))
		return
	}
	label := dom.Text(o.pictureLabel(n))
	for outer := range n.Ancestors() {
		if outer.Data == "a" {
			dom.Replace(n, label)
			return
		}
	}
	link := dom.Element("a", label)
	dom.SetAttribute(link, "href", o.Page.String())
	dom.Replace(n, link)
}

func (o Options) pictureLabel(n *html.Node) string {
	if alt := dom.Attribute(n, "alt"); alt != "" {
		return "[" + o.Picture + ": " + alt + "]"
	}
	return "[" + o.Picture + "]"
}

// resolve leads to the post's own page if an address would not work.
func (o Options) resolve(address string) string {
	absolute, err := o.Page.Parse(address)
	if err != nil || !Lasts(address) {
		return o.Page.String()
	}
	return absolute.String()
}
