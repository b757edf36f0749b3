package shortcode

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/importer/frontmatter"
)

var (
	pictureName = regexp.MustCompile(`(?i)\.(png|jpe?g|gif|webp|avif|svg|bmp|heic)([?#].*)?$`)
	// markedCaption matches a caption with more than plain text and formulas, which a picture's title cannot hold.
	markedCaption = regexp.MustCompile("\\]\\(|\\]\\[|</?\\w+[^<>]*>|\\*\\S[^*]*\\*|`")
	pictureSize   = regexp.MustCompile(`^\d+(px|%)?$`)
	// twoTexts is how Hexo's img has a title and a description in one argument.
	twoTexts = regexp.MustCompile(`^\s*["']([^"]*?)["']\s*["']([^"]*?)["']\s*$`)
)

// picture is an image. Its caption is Markdown, and its alt plain text.
type picture struct{ address, alt, caption, link string }

func (p picture) markdown() string {
	caption, title := oneLine(p.caption), ""
	isMarked := markedCaption.MatchString(caption)
	if caption != "" && !isMarked && p.link == "" {
		p.alt = cmp.Or(p.alt, caption)
		title, caption = ` "`+strings.ReplaceAll(caption, `"`, `\"`)+`"`, ""
	}
	image := link("!["+escape(p.alt)+"]("+destination(withScheme(p.address))+title+")", p.link)
	if caption == "" {
		return image
	}
	return "<figure>\n" + image + "\n<figcaption>" + caption + "</figcaption>\n</figure>"
}

func writePicture(c call) string {
	p := picture{
		address: c.get("src", "image_path", "path", "image", "img", "url", "file", "name"),
		alt:     c.get("alt"),
		link:    c.get("link", "href"),
	}
	credit := link(c.get("attr"), c.get("attrlink"))
	texts := []string{c.get("title"), c.get("caption", "description"), credit, c.inner}
	p.caption = strings.Join(slices.Compact(slices.DeleteFunc(texts, isBlank)), " ")
	if p.address == "" {
		p.readWords(c)
	}
	switch {
	case p.address != "":
		return p.markdown()
	case c.paired: // it frames pictures that are written within it
		return paragraphs(c.inner, c.get("caption", "title"), c.rest(0))
	}
	return writeUnknown(c)
}

// readWords reads "[classes] address [width] [height] [title [alt]]", as Hexo has it.
func (p *picture) readWords(c call) {
	at := slices.IndexFunc(c.words, func(word string) bool { return strings.ContainsAny(word, "./") })
	if c.name == "imgproc" && len(c.words) > 0 { // the rest says how Hugo resizes it
		p.address = c.words[0]
		return
	}
	if at < 0 {
		return
	}
	p.address = strings.TrimRight(c.words[at], ",")
	rest := c.words[at+1:]
	for len(rest) > 0 && pictureSize.MatchString(rest[0]) {
		rest = rest[1:]
	}
	text := strings.Join(rest, " ")
	_, typed, _ := strings.Cut(c.text, c.words[at])
	typed = strings.TrimLeft(typed, " 0123456789")
	for _, form := range []string{text, typed} {
		if both := twoTexts.FindStringSubmatch(form); both != nil {
			p.caption, p.alt = both[1], both[2]
			return
		}
	}
	p.alt = cmp.Or(p.alt, strings.Trim(text, `"'`))
}

// writeGallery writes the pictures within a tag, or those that it lists.
func writeGallery(c call) string {
	if c.paired {
		return c.inner
	}
	var pictures []string
	for address := range strings.SplitSeq(strings.Trim(c.get("images"), "{}"), ",") {
		if pictureName.MatchString(address) && !strings.Contains(address, "*") {
			pictures = append(pictures, picture{address: strings.TrimSpace(address)}.markdown())
		}
	}
	// Minimal Mistakes keeps them in the front matter.
	for _, item := range frontmatter.Items(c.Matter.Get(cmp.Or(c.get("id"), "gallery"))) {
		values := frontmatter.Table(item)
		address := values.Word("image_path", "src", "url")
		if full := values.Word("url"); pictureName.MatchString(full) {
			address = full
		}
		if address != "" {
			p := picture{address: address, alt: values.Word("alt"), caption: values.Word("title")}
			pictures = append(pictures, p.markdown())
		}
	}
	if pictures == nil {
		c.lose("the gallery does not list its pictures, and is left out")
	}
	return paragraphs(append(pictures, c.get("caption"))...)
}
