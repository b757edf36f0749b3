package htmlpost

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/markdown"
	"plaza/internal/core/richtext"
)

var (
	flashPlayer = regexp.MustCompile(`youtube(?:-nocookie)?\.com/v/([\w-]+)`)
	bareAddress = regexp.MustCompile(`^https://[\w./?=&@-]+[A-Za-z0-9]$`)
	gistScript  = regexp.MustCompile(`^(?:https?:)?//(gist\.github\.com/[\w/-]+)\.js`)
)

// Embed returns a paragraph that leads to what was embedded. A video's becomes a card. The label may be empty.
func Embed(address, label string) *html.Node {
	address = pageOf(strings.TrimSpace(address))
	page, isVideo := markdown.VideoPage(address)
	switch {
	case !isVideo || strings.Contains(address, "/embed/videoseries"):
		return dom.Element("p", dom.Link(address, cmp.Or(label, address)))
	case bareAddress.MatchString(page):
		return dom.Element("p", richtext.Verbatim(page))
	}
	return dom.Element("p", dom.Link(page, page))
}

// Embed is like the function, and reports what is now only a link.
func (p *Post) Embed(address, label string) *html.Node {
	if _, isVideo := markdown.VideoPage(pageOf(address)); !isVideo {
		p.Lose(address, "the embedded "+address+" is now a link")
	}
	return Embed(address, label)
}

// Picture returns a figure. Its caption may be empty.
func Picture(address, alt string, caption ...*html.Node) *html.Node {
	img := dom.Element("img")
	img.Attr = []html.Attribute{{Key: "src", Val: address}, {Key: "alt", Val: alt}}
	return dom.Element("figure", img, dom.Element("figcaption", caption...))
}

// pageOf returns the address that a player's stands for.
func pageOf(address string) string {
	if strings.HasPrefix(address, "//") {
		address = "https:" + address
	}
	if match := flashPlayer.FindStringSubmatch(address); match != nil {
		return "https://www.youtube.com/watch?v=" + match[1]
	}
	target, err := url.Parse(address)
	if err == nil && (target.Host == "cdn.embedly.com" || target.Host == "w.soundcloud.com") {
		return cmp.Or(target.Query().Get("url"), address)
	}
	return address
}

// FileName returns the last part of an address, as a link's label.
func FileName(address string) string {
	target, err := url.Parse(address)
	if err != nil || path.Ext(target.Path) == "" {
		return address
	}
	return path.Base(target.Path)
}

func (p *Post) player(n *html.Node) {
	address := cmp.Or(dom.Attribute(n, "data-src"), dom.Attribute(n, "src"), dom.Attribute(n, "data"),
		dom.Attribute(dom.Find(n, "source", "embed"), "src"))
	for _, param := range dom.FindAll(n, "param") {
		if name := strings.ToLower(dom.Attribute(param, "name")); name == "movie" || name == "src" {
			address = cmp.Or(address, dom.Attribute(param, "value"))
		}
	}
	if !isAddress(address) {
		p.Drop(n, "an <"+n.Data+"> without an address")
		return
	}
	label := dom.Attribute(n, "title")
	if !dom.Is(n, "iframe") {
		label = cmp.Or(label, FileName(address))
	}
	if _, isVideo := markdown.VideoPage(pageOf(address)); !isVideo {
		p.Lose("<"+n.Data, "the <"+n.Data+"> of "+address+" is now a link")
	}
	dom.Replace(n, Embed(address, label))
}

func (p *Post) script(n *html.Node) {
	gist := gistScript.FindStringSubmatch(dom.Attribute(n, "src"))
	if gist == nil {
		p.Drop(n, "a script")
		return
	}
	p.Lose(gist[1], "the embedded "+gist[1]+" is now a link")
	dom.Replace(n, Embed("https://"+gist[1], ""))
}

// isAddress reports whether an address leads to a page or a file.
func isAddress(address string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(address)), ":")
	switch scheme {
	case "", "about", "blob", "data", "file", "javascript", "vbscript":
		return false
	}
	return true
}
