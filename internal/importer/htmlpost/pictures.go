package htmlpost

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

func (p *Post) picture(img *html.Node) {
	address, alt := addressOf(img), dom.Attribute(img, "alt")
	switch {
	case dom.HasClass(img, "emoji", "wp-smiley") && alt != "":
		dom.Replace(img, dom.Text(alt))
	case dom.HasClass(img, "latex", "tex") && alt != "":
		dom.Replace(img, Formula(alt, false))
	case dom.Attribute(img, "width") == "1" && dom.Attribute(img, "height") == "1": // it counted readers
		dom.Remove(img)
	case strings.HasPrefix(address, "data:"):
		p.Drop(img, "a picture that is written into the text as data")
	case !isAddress(address):
		p.Drop(img, "a picture without an address")
	default:
		dom.SetAttribute(img, "src", address)
		// A title becomes a caption, and editors fill it with the file's name.
		title := dom.Attribute(img, "title")
		if title == alt || squash(title) != "" && strings.Contains(squash(FileName(address)), squash(title)) {
			dom.SetAttribute(img, "title", "")
		}
	}
}

var notAlphanumeric = regexp.MustCompile(`[^\pL\pN]+`)

func squash(text string) string { return notAlphanumeric.ReplaceAllString(strings.ToLower(text), "") }

// addressOf returns a picture's address, also if a script would have filled it in.
func addressOf(img *html.Node) string {
	first, _, _ := strings.Cut(strings.TrimSpace(dom.Attribute(img, "srcset")), " ")
	return strings.TrimSpace(cmp.Or(dom.Attribute(img, "data-src"), dom.Attribute(img, "data-lazy-src"),
		dom.Attribute(img, "data-original"), dom.Attribute(img, "src"), first))
}

func (p *Post) link(a *html.Node) {
	address := strings.TrimSpace(dom.Attribute(a, "href"))
	if !isAddress(address) {
		if address != "" {
			p.Lose(address, "a link that leads to no page is now text")
		}
		dom.SetAttribute(a, "href", "")
		return
	}
	pictures := dom.FindAll(a, "img")
	if len(pictures) != 1 || !dom.IsBlank(a) || !isFullSize(address, addressOf(pictures[0])) {
		return
	}
	img := pictures[0]
	alt, title := dom.Attribute(img, "alt"), dom.Attribute(img, "title")
	img.Attr = []html.Attribute{{Key: "src", Val: address}, {Key: "alt", Val: alt}, {Key: "title", Val: title}}
	dom.Become(a, "span", img)
}

var (
	pictureFile = regexp.MustCompile(`(?i)\.(?:jpe?g|png|gif|webp|avif|heic|svg|bmp)$`)
	sizeInName  = regexp.MustCompile(`(?i)(?:[-_.](?:\d+x\d+|scaled|rotated|e\d{13}|thumb(?:nail)?\d*|small|medium|` +
		`large|full|[a-z])|@\dx)+$`)
)

// isFullSize reports whether a link leads to the picture that it shows, in whatever size.
func isFullSize(link, shown string) bool {
	stem := func(address string) string {
		target, err := url.Parse(address)
		if err != nil || !pictureFile.MatchString(target.Path) || strings.Contains(path.Base(target.Path), ":") ||
			strings.Contains(target.Path, "/blob/") { // those two are pages about a picture, on wikis and GitHub
			return ""
		}
		return sizeInName.ReplaceAllString(pictureFile.ReplaceAllString(path.Base(target.Path), ""), "")
	}
	return link == shown || stem(link) != "" && stem(link) == stem(shown)
}
