package markdown

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

const (
	externalRel = "nofollow ugc noopener"
	mediaPath   = "/media/"
)

var uploadAddress = regexp.MustCompile(`^(/media/[0-9]+)(?:/[^/?#]+\.[A-Za-z0-9]+)?(?:\?[^#]*)?(#.*)?$`)

// parseTarget returns the address to link to, or nil if there is no safe one.
// Backslashes, spaces and controls are escaped first, so that no browser reads
// a host or a scheme where url.Parse sees none.
func parseTarget(address string) *url.URL {
	address = escapeStrayPercents(string(util.URLEscape([]byte(withScheme(address)), false)))
	if strings.HasPrefix(address, "//") {
		address = "https:" + address
	}
	target, err := url.Parse(address)
	if err != nil || address == "" {
		return nil
	}
	switch target.Scheme {
	case "":
		if !strings.HasPrefix(target.Path, "//") { // /%2Fhost, were it ever unescaped
			return target
		}
	case "mailto":
		return target
	case "http", "https":
		if target.Host != "" {
			encodeHost(target)
			return target
		}
	}
	return nil
}

func escapeStrayPercents(s string) string {
	parts := strings.Split(s, "%")
	for i, part := range parts[1:] {
		if len(part) < 2 || !util.IsHexDecimal(part[0]) || !util.IsHexDecimal(part[1]) {
			parts[i+1] = "25" + part
		}
	}
	return strings.Join(parts, "%")
}

// linkAttributes returns those of a link, as names and values in turn, or nothing if its address is not safe.
func (w *htmlWriter) linkAttributes(address, title string) []string {
	if w.scope == "" {
		address = w.anchors.retarget(address)
	}
	target := parseTarget(w.shortenUpload(address))
	if target == nil {
		return nil
	}
	rel := ""
	if target.Scheme != "" {
		rel = externalRel
	}
	return []string{"href", target.String(), "title", title, "rel", rel}
}

// link writes a link, or only its label where a link may not be.
func (w *htmlWriter) link(address, title string, label func()) {
	w.startText()
	attributes := w.linkAttributes(address, title)
	if attributes == nil || w.inLink() {
		label()
		return
	}
	link := w.open("a", attributes...)
	label()
	w.closeFrom(link)
}

func (w *htmlWriter) autoLink(n *ast.AutoLink) {
	address := string(n.URL(w.source))
	if n.AutoLinkType == ast.AutoLinkEmail {
		address = "mailto:" + address
	}
	w.link(address, "", func() { w.text(string(n.Label(w.source))) })
}

// picture is an image, in Markdown or in HTML.
type picture struct{ address, alt, title, width, height string }

func (w *htmlWriter) pictureOf(n *ast.Image) picture {
	alt := textWriter{tree: w.tree}.line(n.FirstChild(), nil)
	return picture{address: decode(n.Destination), alt: alt, title: decode(n.Title)}
}

// loadable returns a picture's address if it may be shown, and nil if it may only be linked to.
func (w *htmlWriter) loadable(p picture) *url.URL {
	address, _, _ := strings.Cut(p.address, "#")
	target := parseTarget(w.shortenUpload(address))
	if target == nil || !w.mayLoad(target) {
		return nil
	}
	return target
}

func (w *htmlWriter) image(p picture) {
	target := w.loadable(p)
	if target == nil {
		label := cmp.Or(p.alt, p.address)
		if strings.HasPrefix(label, "data:") {
			return
		}
		w.link(p.address, p.title, func() { w.text(label) })
		return
	}
	w.startText()
	w.markup("<img")
	w.attribute("src", target.String())
	w.attribute("alt", p.alt)
	if p.title != "" {
		w.attribute("title", p.title)
	}
	w.size("width", p.width)
	w.size("height", p.height)
	if target.Host != "" {
		w.attribute("referrerpolicy", "no-referrer")
	}
	w.markup(` loading="lazy">`)
}

func (w *htmlWriter) size(name, value string) {
	value = strings.TrimSuffix(value, "px")
	if pictureSize.MatchString(value) {
		w.attribute(name, value)
	}
}

// figure writes a paragraph's only node as a figure, if it is a picture with a title or a link around one.
func (w *htmlWriter) figure(only ast.Node) bool {
	link, linked := only.(*ast.Link)
	if linked && link.ChildCount() == 1 {
		only = link.FirstChild()
	}
	image, ok := only.(*ast.Image)
	if !ok || len(image.Title) == 0 {
		return false
	}
	p := w.pictureOf(image)
	if w.loadable(p) == nil {
		return false
	}
	p.title = ""
	figure := w.open("figure")
	if linked {
		w.link(decode(link.Destination), decode(link.Title), func() { w.image(p) })
	} else {
		w.image(p)
	}
	w.figureCaption(image)
	w.closeFrom(figure)
	return true
}

// shortenUpload turns any address of an upload into its lasting one, without the
// site, the size and the signature that it was copied with.
func (w *htmlWriter) shortenUpload(address string) string {
	for _, own := range []string{w.options.BaseURL, w.options.AssetURL} {
		if match := uploadAddress.FindStringSubmatch(strings.TrimPrefix(address, own)); match != nil {
			return match[1] + match[2]
		}
	}
	return address
}

// mayLoad reports whether a reader's browser may fetch an image unasked. On
// this site only uploads qualify: any other route could count a visit or redirect.
func (w *htmlWriter) mayLoad(target *url.URL) bool {
	if target.Scheme != "" {
		return w.options.RemoteImages && target.Scheme == "https"
	}
	return strings.HasPrefix(target.EscapedPath(), mediaPath) && path.Clean(target.Path) == target.Path
}
