package wordpress

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
	"plaza/internal/core/markdown"
	"plaza/internal/core/richtext"
	"plaza/internal/importer/htmlpost"
	"plaza/internal/importer/source"
)

// conversion is that of one post.
type conversion struct {
	site *site
	item *item

	footnotes []footnote
	tex       bool
	added     int         // bytes that galleries brought in
	losses    [][2]string // each a text to find it by, and what it is
}

const maxAdded = source.MaxEntryBytes

type footnote struct{ ID, Content string }

func (c *conversion) lose(near, what string) { c.losses = append(c.losses, [2]string{near, what}) }

func (s *site) text(it *item, content string) (source.Text, error) {
	c := &conversion{site: s, item: it}
	markup, hasBlocks := c.withoutBlocks(content)
	markup = c.withoutShortcodes(markup) + c.enclosures() + c.footnoteList()
	if c.added > maxAdded {
		return source.Text{}, source.ErrTooLarge
	}
	text := source.Text{Original: it.content, Cover: c.cover()}
	post, err := htmlpost.Parse(markup, it.content)
	if err != nil {
		return source.Text{}, err
	}
	if it.metaValue("_elementor_edit_mode") == "builder" {
		c.lose("", "Elementor laid it out; only the text that it left for WordPress is kept")
	}
	for _, loss := range c.losses {
		post.Lose(loss[0], loss[1])
	}
	post.TeX, post.Addresses = c.tex, s.addresses(it)
	post.SetPaywall(post.FindComment(gateComment))
	if !hasBlocks {
		addParagraphs(post.Body)
	}
	dom.Walk(post.Body, func(n *html.Node) { c.element(post, n) })
	text.Body, text.Losses, err = post.Markdown()
	if err != nil {
		return source.Text{}, err
	}
	s.addComments(&text, it)
	return text, nil
}

func (c *conversion) cover() string {
	id := c.item.metaValue("_thumbnail_id")
	if a := c.site.attachments.byID[number(id)]; a != nil {
		return a.address()
	}
	if number(id) > 0 {
		c.lose("", "its featured image, the attachment "+id+", is not in the export")
	}
	return ""
}

// enclosures returns a podcast's files, unless the text has them.
func (c *conversion) enclosures() (markup string) {
	for _, enclosure := range c.item.meta["enclosure"] {
		address, _, _ := strings.Cut(enclosure, "\n")
		address = strings.TrimSpace(address)
		if mediaKind(address) == "audio" && !strings.Contains(c.item.content.Text, htmlpost.FileName(address)) {
			markup += embed(address)
		}
	}
	return markup
}

func (c *conversion) footnoteList() string {
	var notes []footnote
	if stored := c.item.metaValue("footnotes"); stored != "" {
		if err := json.Unmarshal([]byte(stored), &notes); err != nil {
			c.lose("wp:footnotes", "its footnotes cannot be read")
		}
	}
	// WordPress keeps a footnote whose mark was deleted.
	notes = slices.DeleteFunc(notes, func(n footnote) bool { return !strings.Contains(c.item.content.Text, n.ID) })
	var list strings.Builder
	for _, note := range append(notes, c.footnotes...) {
		list.WriteString(`<div class="footnote" id="` + html.EscapeString(note.ID) + `">` + note.Content + "</div>")
	}
	return list.String()
}

var (
	loneAddress     = regexp.MustCompile(`^https?://\S+$`)
	backgroundImage = regexp.MustCompile(`background-image: ?url\(['"]?([^'")]+)`)
)

// element rewrites the markup that is WordPress's own.
func (c *conversion) element(post *htmlpost.Post, n *html.Node) {
	switch {
	case dom.HasClass(n, classicClass):
		addParagraphs(n)
	case dom.HasClass(n, contentsClass):
		dom.Become(n, "p", richtext.Verbatim("[TOC]"))
	case dom.HasClass(n, embedClass), dom.Is(n, "figure") && dom.HasClass(n, "wp-block-embed"):
		c.embed(post, n)
	case dom.Is(n, "p") && n.FirstChild != nil && n.FirstChild == n.LastChild && n.FirstChild.Type == html.TextNode:
		address := strings.TrimSpace(n.FirstChild.Data)
		if loneAddress.MatchString(address) {
			if _, isVideo := markdown.VideoPage(address); isVideo {
				dom.Replace(n, htmlpost.Embed(address, ""))
			}
		}
	case dom.Is(n, "a"):
		c.link(n)
	case dom.HasClass(n, "wp-block-file__embed"):
		dom.Remove(n)
	case dom.HasClass(n, "wp-block-verse"):
		for _, below := range slices.Collect(n.Descendants()) {
			if below.Type == html.TextNode {
				dom.Replace(below, lines(below.Data)...)
			}
		}
		n.Data = "p"
	case dom.HasClass(n, "katex-eq"):
		dom.Replace(n, htmlpost.Formula(dom.TextOf(n), dom.Attribute(n, "data-katex-display") == "true"))
	case dom.HasClass(n, "wp-block-cover", "wp-block-cover-image", "wp-block-cover__image-background"):
		if match := backgroundImage.FindStringSubmatch(dom.Attribute(n, "style")); match != nil {
			n.InsertBefore(htmlpost.Picture(match[1], ""), n.FirstChild)
		}
	}
}

// embed replaces the address that an element starts with by what it showed.
func (c *conversion) embed(post *htmlpost.Post, n *html.Node) {
	if n.FirstChild == nil || n.FirstChild.Type != html.TextNode {
		return
	}
	address := strings.TrimSpace(n.FirstChild.Data)
	switch {
	case address == "":
	case mediaKind(address) == "picture":
		dom.Replace(n.FirstChild, htmlpost.Picture(address, ""))
	case mediaKind(address) != "":
		dom.Replace(n.FirstChild, post.Embed(address, htmlpost.FileName(address)))
	default:
		dom.Replace(n.FirstChild, post.Embed(address, ""))
	}
}

func (c *conversion) link(a *html.Node) {
	address := dom.Attribute(a, "href")
	if dom.HasClass(a, "wp-block-file__button") && len(dom.FindAll(a.Parent, "a")) > 1 { // it repeats the link
		dom.Remove(a)
		return
	}
	if strings.HasPrefix(address, "#") {
		return
	}
	if file := c.site.attachmentAt(address, dom.Attribute(a, "rel")); file != nil {
		dom.SetAttribute(a, "href", file.address())
	} else if img := dom.Find(a, "img"); img != nil && dom.IsBlank(a) &&
		(strings.Contains(dom.Attribute(a, "rel"), "attachment") || strings.Contains(address, "?attachment_id=")) {
		dom.Become(a, "span", img) // the page showed only this picture
	} else {
		dom.SetAttribute(a, "href", c.site.corrected(address))
	}
}
