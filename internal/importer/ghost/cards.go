package ghost

import (
	"cmp"
	"html"

	"plaza/internal/importer/source"
)

// checkSize stops a Mobiledoc that uses one card or link over and over.
func (r *renderer) checkSize() error {
	if r.Len() > 2*source.MaxEntryBytes {
		return source.ErrTooLarge
	}
	return nil
}

// card writes a card of either editor, as far as the conversion needs it.
func (r *renderer) card(name string, c node) error {
	if visibility := c.node("visibility"); !isForVisitors(visibility) {
		segment := html.EscapeString(visibility.node("web").text("memberSegment"))
		r.write(gateStart, ` nonMember:false memberSegment:"`, segment, `" -->`)
		defer r.write(gateEnd)
	}
	switch name {
	case "markdown", "card-markdown":
		return r.markdown(c.text("markdown"))
	case "html":
		r.write(c.text("html"))
	case "paywall":
		r.write("<!--", paywallComment, "-->")
	case "hr", "horizontalrule":
		r.write("<hr>")
	case "image":
		r.picture(c)
	case "gallery":
		for _, picture := range c.list("images") {
			r.picture(as[map[string]any](picture))
		}
		r.paragraph(c.text("caption"))
	case "code", "codeblock":
		r.write(`<pre data-lang="`, c.escaped("language"), `">`, c.escaped("code"), "</pre>")
		r.paragraph(c.text("caption"))
	case "embed":
		r.write(cmp.Or(c.text("html"), `<iframe src="`+c.escaped("url")+`"></iframe>`))
		r.paragraph(c.text("caption"))
	case "video", "audio":
		r.write("<", name, ` src="`, c.escaped("src"), `" title="`, c.escaped("title"), `"></`, name, ">")
		r.paragraph(c.text("caption"))
	case "bookmark":
		r.write("<blockquote>")
		r.link(c.text("url"), c.node("metadata").text("title"))
		r.paragraph(c.node("metadata").escaped("description"))
		r.write("</blockquote>")
		r.paragraph(c.text("caption"))
	case "callout":
		r.write(`<div class="callout">`, c.escaped("calloutEmoji"), " ", c.text("calloutText"), "</div>")
	case "toggle":
		r.write(`<div class="kg-toggle-card"><div class="kg-toggle-heading-text">`, c.text("heading"),
			`</div><div class="kg-toggle-content">`, c.text("content"), "</div></div>")
	case "button":
		r.link(c.text("buttonUrl"), c.text("buttonText"))
	case "file":
		r.link(c.text("src"), cmp.Or(c.text("fileTitle"), c.text("fileName")))
		r.paragraph(c.escaped("fileCaption"))
	case "product":
		r.picture(node{"src": c["productImageSrc"]})
		r.write("<h4>", c.text("productTitle"), "</h4>")
		r.paragraph(c.text("productDescription"))
		r.button(c, "productButtonEnabled", "productUrl", "productButton")
	case "header":
		r.picture(node{"src": c["backgroundImageSrc"]})
		r.write("<h2>", c.text("header"), "</h2>")
		r.paragraph(c.text("subheader"))
		r.button(c, "buttonEnabled", "buttonUrl", "buttonText")
	case "call-to-action":
		r.picture(node{"src": c["imageUrl"]})
		r.paragraph(c.text("textValue"))
		r.button(c, "showButton", "buttonUrl", "buttonText")
	case "email", "email-cta":
		r.losses = append(r.losses, emailCardLoss)
	default:
		r.losses = append(r.losses, "the card "+name+" is left out")
	}
	return nil
}

// isForVisitors reads a card's visibility, in its present form and its two earlier ones.
func isForVisitors(visibility node) bool {
	return visibility.node("web")["nonMember"] != false && visibility["showOnWeb"] != false &&
		visibility["emailOnly"] != true
}

func (r *renderer) paragraph(markup string) { r.write("<div>", markup, "</div>") }

func (r *renderer) link(address, label string) {
	r.write(`<p><a href="`, html.EscapeString(address), `">`, html.EscapeString(cmp.Or(label, address)), "</a></p>")
}

func (r *renderer) button(c node, shown, address, label string) {
	if c[shown] == true {
		r.link(c.text(address), c.text(label))
	}
}

func (r *renderer) picture(c node) {
	if c.text("src") != "" {
		r.write(`<figure><a href="`, c.escaped("href"), `"><img src="`, c.escaped("src"), `" alt="`, c.escaped("alt"),
			`"></a><figcaption>`, c.text("caption"), "</figcaption></figure>")
	}
}
