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

var uploadAddress = regexp.MustCompile(`^(/media/[0-9]+)(?:/[a-z0-9-]+\.[a-z0-9]+)?(?:\?.*)?$`)

// parseTarget returns the address to link to, or nil if there is no safe one.
// Backslashes, spaces and controls are escaped first, so that no browser reads
// a host or a scheme where url.Parse sees none.
func parseTarget(address string) *url.URL {
	address = escapeStrayPercents(string(util.URLEscape([]byte(address), false)))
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

// link writes a link, or only its label where a link may not be.
func (w *htmlWriter) link(address, title string, label func()) {
	target := parseTarget(address)
	if target == nil || w.inLink {
		label()
		return
	}
	w.markup("<a")
	w.attribute("href", target.String())
	if title != "" {
		w.attribute("title", title)
	}
	if target.Scheme != "" {
		w.attribute("rel", externalRel)
	}
	w.markup(">")
	w.inLink = true
	label()
	w.inLink = false
	w.markup("</a>")
}

func (w *htmlWriter) autoLink(n *ast.AutoLink) {
	address := string(n.URL(w.source))
	if n.AutoLinkType == ast.AutoLinkEmail {
		address = "mailto:" + address
	}
	w.link(address, "", func() { w.text(string(n.Label(w.source))) })
}

func (w *htmlWriter) image(n *ast.Image) {
	address, title := decode(n.Destination), decode(n.Title)
	alt := textWriter{source: w.source}.line(n)
	target := parseTarget(w.shortenUpload(address))
	if target == nil || !w.mayLoad(target) {
		w.link(address, title, func() { w.text(cmp.Or(alt, address)) })
		return
	}
	w.markup("<img")
	w.attribute("src", target.String())
	w.attribute("alt", alt)
	if title != "" {
		w.attribute("title", title)
	}
	if target.Host != "" {
		w.attribute("referrerpolicy", "no-referrer")
	}
	w.markup(` loading="lazy">`)
}

// shortenUpload turns any address of an upload into its lasting one, without the
// site, the size and the signature that it was copied with.
func (w *htmlWriter) shortenUpload(address string) string {
	for _, own := range []string{w.options.BaseURL, w.options.AssetURL} {
		if match := uploadAddress.FindStringSubmatch(strings.TrimPrefix(address, own)); match != nil {
			return match[1]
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

func (w *htmlWriter) mention(n *mention) {
	href, known := w.profiles[n.key]
	if !known || w.inLink {
		w.text("@" + n.name)
		return
	}
	w.markup(`<a class="mention"`)
	w.attribute("href", href)
	w.markup(">")
	w.text("@" + n.name)
	w.markup("</a>")
}
