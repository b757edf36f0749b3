package wordpress

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"plaza/internal/importer/htmlpost"
)

var (
	codeShortcodes = strings.Fields("code sourcecode source crayon highlight prettify")
	codeLanguages  = strings.Fields(`as3 bash c cpp csharp css delphi diff erlang go groovy html java javascript js perl
		php plain powershell py python r ruby scala shell sql text vb xml`)
	footnoteShortcodes = strings.Fields("footnote ref efn_note mfn fn modern_footnote")
	// The address of each site's page for an id. Without one, the shortcode holds the address.
	embedShortcodes = map[string]string{
		"youtube": "https://www.youtube.com/watch?v=", "vimeo": "https://vimeo.com/",
		"dailymotion": "https://www.dailymotion.com/video/", "wpvideo": "https://videopress.com/v/",
		"videopress": "https://videopress.com/v/", "gist": "https://gist.github.com/",
		"tweet": "https://twitter.com/i/status/", "ted": "https://www.ted.com/talks/view/id/",
		"embed": "", "embedyt": "", "video": "", "audio": "", "soundcloud": "", "instagram": "", "spotify": "",
		"googlemaps": "", "iframe": "", "facebook": "", "flickr": "", "su_youtube": "", "su_vimeo": "", "vc_video": "",
		"et_pb_video": "", "fusion_youtube": "https://www.youtube.com/watch?v=", "pdf-embedder": "",
	}
	// CodeColorer puts its options and the language into the name.
	codeColorer      = regexp.MustCompile(`^cc[abeilnsw]*(?:_(\w+))?$`)
	builderShortcode = regexp.MustCompile(`^(?:vc|et_pb|fusion|av|su|mk|cs|ux)_`)
	layoutShortcode  = regexp.MustCompile(`^(?:(?:vc|et_pb|fusion|fusion_builder|av|su|mk|cs|ux)_)?(?:section|` +
		`container|row|col|columns?|column_text|text|textblock|empty_space|spacer|tabs|accordion|tta_tabs|` +
		`tta_accordion|(?:one|two|three|four|five)_(?:full|half|third|fourth|fifth|sixth)s?)(?:_inner|_last)?$`)
	foldedShortcode = regexp.MustCompile(`(?:^|_)(?:toggle|spoiler|expand|collapse|tab|accordion[_-]item|tta_section)$`)
	captionedImage  = regexp.MustCompile(`(?is)^\s*((?:<a\s[^>]*>\s*)?<img\s[^>]*>(?:\s*</a>)?)(.*)$`)
	pictureAddress  = regexp.MustCompile(`(?i)\.(?:jpe?g|png|gif|webp|avif|svg|heic)(?:\?|$)`)
	lineBreakTag    = regexp.MustCompile(`<br\s*/?>|</?p>`)
	embedID         = regexp.MustCompile(`^[\w/-]+$`)
	playerSize      = regexp.MustCompile(`(?:&(?:w|h|rel|hl|fs)=\w*)+$`)
)

const (
	embedClass    = "wp-block-embed__wrapper"
	contentsClass = "plaza-contents"
	contents      = `<div class="` + contentsClass + `"></div>`
)

func isCode(name string) bool {
	return slices.Contains(codeShortcodes, name) || slices.Contains(codeLanguages, name) ||
		codeColorer.MatchString(name)
}

func isEmbed(name string) bool {
	_, found := embedShortcodes[name]
	return found
}

func isKnown(code shortcode) bool {
	return isCode(code.name) && code.closed || isEmbed(code.name) ||
		slices.Contains([]string{"gallery", "caption", "playlist", "latex"}, code.name)
}

func link(address, label string) string {
	return `<a href="` + html.EscapeString(address) + `">` + label + "</a>"
}

func embed(address string) string {
	return `<div class="` + embedClass + `">` + html.EscapeString(address) + "</div>"
}

func figure(address, alt, caption string) string {
	return `<figure><img src="` + html.EscapeString(address) + `" alt="` + html.EscapeString(alt) + `"><figcaption>` +
		caption + "</figcaption></figure>"
}

func formula(markup string, display bool) string {
	tex := latexOptions.ReplaceAllString(html.UnescapeString(lineBreakTag.ReplaceAllString(markup, " ")), "")
	tex = strings.TrimSpace(strings.ReplaceAll(tex, "\u00a0", " "))
	kind := "math/tex"
	if strings.HasPrefix(tex, "$$") || display {
		kind += "; mode=display"
	}
	return `<script type="` + kind + `">` + strings.ReplaceAll(strings.Trim(tex, "$"), "</", "< /") + "</script>"
}

// replace returns the HTML for a whole shortcode with its content, if it is known.
func (c *conversion) replace(code shortcode) (markup string, known bool) {
	switch name := code.name; {
	case isCode(name) && code.closed:
		return codeBlock(code), true
	case isEmbed(name):
		return c.embedded(code)
	case slices.Contains(footnoteShortcodes, name) && code.closed:
		return c.footnote(c.withoutShortcodes(code.content)), true
	case (name == "latex" || name == "katex" || name == "math" || name == "tex") && code.closed:
		return formula(code.content, code.first("display") == "true" || code.first("") == "display"), true
	case (name == "caption" || name == "wp_caption") && code.closed:
		picture, caption := code.content, code.first("caption")
		if match := captionedImage.FindStringSubmatch(code.content); match != nil {
			picture, caption = match[1], cmp.Or(caption, match[2])
		}
		return "<figure>" + c.withoutShortcodes(picture) + "<figcaption>" + c.withoutShortcodes(caption) +
			"</figcaption></figure>", true
	case code.closed && strings.TrimSpace(code.content) != "":
		return "", false
	case name == "gallery", name == "slideshow", name == "playlist", name == "vc_gallery", name == "vc_single_image",
		name == "et_pb_gallery":
		if code.first("") != "" && len(code.settings) == 1 || !strings.HasPrefix(code.typed[1:], name) {
			return "", false // words, as in [gallery opening]
		}
		return c.gallery(code), true
	case name == "et_pb_image" && code.first("src") != "":
		return figure(code.first("src"), code.first("alt"), ""), true
	case name == "vc_custom_heading":
		return "<h2>" + html.EscapeString(code.first("text")) + "</h2>", true
	case name == "vc_separator", name == "et_pb_divider", name == "su_divider", code.typed == "[hr]":
		return "<hr>", true
	case name == "toc", name == "ez-toc", name == "lwptoc":
		return contents, true
	case name == "latexpage", name == "mathjax":
		c.tex = true
		return "", true
	}
	return "", false
}

func codeBlock(code shortcode) string {
	language := code.first("language", "lang")
	if slices.Contains(codeLanguages, code.name) {
		language = code.name
	} else if match := codeColorer.FindStringSubmatch(code.name); match != nil {
		language = cmp.Or(language, match[1])
	}
	text := code.content
	if !strings.Contains(text, "<") { // newer plugins store it escaped
		text = html.UnescapeString(text)
	}
	if language == "" && !strings.Contains(text, "\n") {
		return "<code>" + html.EscapeString(text) + "</code>"
	}
	return `<pre data-lang="` + html.EscapeString(language) + `">` + html.EscapeString(strings.Trim(text, "\n")) +
		"</pre>"
}

func (c *conversion) embedded(code shortcode) (markup string, known bool) {
	address := cmp.Or(code.first("src", "url", "link", "mp4", "m4v", "webm", "ogv", "mov", "wmv", "flv", "mp3", "m4a",
		"ogg", "wav", "flac", "wma", "id", ""), htmlpost.PlainText(code.content))
	address = playerSize.ReplaceAllString(address, "")
	switch {
	case strings.Contains(address, "//") || strings.HasPrefix(address, "/"):
		return embed(address), true
	case embedShortcodes[code.name] != "" && embedID.MatchString(address) &&
		(code.closed || code.first("id") != "" || strings.ToLower(address) != address ||
			strings.ContainsAny(address, "0123456789")):
		return embed(embedShortcodes[code.name] + address), true
	case code.typed == "[audio]" || code.typed == "[video]": // they play the post's first such file
		for _, a := range c.site.attachments.of(c.item.id) {
			if mediaKind(a.address()) == code.name {
				return embed(a.address()), true
			}
		}
	}
	return "", false
}

func mediaKind(address string) string {
	switch extension := strings.ToLower(address[strings.LastIndex(address, ".")+1:]); {
	case pictureAddress.MatchString(address):
		return "picture"
	case slices.Contains(strings.Fields("mp3 m4a ogg wav flac wma"), extension):
		return "audio"
	case slices.Contains(strings.Fields("mp4 m4v webm ogv mov wmv flv"), extension):
		return "video"
	}
	return ""
}

// gallery returns the pictures of a gallery, or the links of a playlist.
func (c *conversion) gallery(code shortcode) string {
	kind := "picture"
	if code.name == "playlist" {
		kind = cmp.Or(code.first("type"), "audio")
	}
	var shown []*attachment
	ids := code.first("ids", "include", "images", "image", "gallery_ids")
	for id := range strings.FieldsFuncSeq(ids, func(r rune) bool { return r == ',' || r == ' ' }) {
		if a := c.site.attachments.byID[number(id)]; a != nil {
			shown = append(shown, a)
		} else {
			c.lose(code.typed, fmt.Sprintf("the attachment %s of a %s is not in the export", id, code.name))
		}
	}
	if ids == "" {
		excluded := strings.Split(strings.ReplaceAll(code.first("exclude"), " ", ""), ",")
		shown = slices.DeleteFunc(c.site.attachments.of(cmp.Or(code.first("id"), c.item.id)), func(a *attachment) bool {
			return mediaKind(a.address()) != kind || slices.Contains(excluded, fmt.Sprint(a.id))
		})
		if len(shown) == 0 {
			c.lose(code.typed, "a "+code.name+" is left out, since its files are not in the export")
		}
	}
	var out strings.Builder
	for _, a := range shown {
		address, alt, caption := a.parts()
		c.added += len(a.texts)
		switch {
		case c.added > maxAdded:
			return ""
		case a.lostCaption:
			c.lose(code.typed, "the caption of "+address+" is left out, since the export has too many")
		}
		if kind == "picture" {
			out.WriteString(figure(address, alt, caption))
		} else {
			out.WriteString(embed(address))
		}
	}
	return out.String()
}

// footnote keeps a footnote for the end, and returns its mark.
func (c *conversion) footnote(markup string) string {
	id := fmt.Sprint("footnote-inline-", len(c.footnotes)+1)
	c.footnotes = append(c.footnotes, footnote{ID: id, Content: markup})
	return "<sup>" + link("#"+id, "1") + "</sup>"
}

// wrap returns the HTML for the two ends of a shortcode whose content stays.
func (c *conversion) wrap(code shortcode) (start, end string) {
	title := html.EscapeString(code.first("title", "heading", "button_text", "text"))
	address := code.first("url", "href", "link", "button_url", "src")
	switch name := code.name; {
	case layoutShortcode.MatchString(name):
		return "\n\n", "\n\n"
	case foldedShortcode.MatchString(name) && code.closed:
		return "<details><summary>" + cmp.Or(title, "…") + "</summary>", "</details>"
	case strings.HasSuffix(name, "quote") && code.closed:
		return "<blockquote>", "</blockquote>"
	case strings.HasSuffix(name, "button") && address != "":
		if strings.TrimSpace(code.content) != "" {
			title = ""
		}
		return strings.TrimSuffix(link(address, title), "</a>"), "</a>"
	case strings.HasSuffix(name, "dropcap"):
		return "", ""
	case strings.TrimSpace(code.content) != "":
		c.lose(code.typed, "the shortcode "+name+" is unknown; its text is kept")
		if title != "" {
			start = "<p><strong>" + title + "</strong></p>"
		}
		if builderShortcode.MatchString(name) {
			return start + "\n\n", "\n\n"
		}
		return start, ""
	case strings.HasPrefix(address, "http"):
		c.lose(code.typed, "the shortcode "+name+" is unknown; its address is kept")
		return link(address, cmp.Or(title, html.EscapeString(address))), ""
	}
	c.lose(code.typed, "the shortcode "+code.name+" is unknown, and is left out")
	return "", ""
}
