package substack

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"strings"

	"golang.org/x/net/html"

	"plaza/internal/core/access"
	"plaza/internal/core/dom"
	"plaza/internal/importer/htmlpost"
	"plaza/internal/importer/source"
)

func convert(original source.Original, podcast string, visibility access.Visibility) (source.Text, error) {
	page, err := htmlpost.Parse(original.Text, original)
	if err != nil {
		return source.Text{}, err
	}
	var paywall *html.Node
	if visibility != access.Public && visibility != access.Followers {
		paywall = dom.FindClass(page.Body, "paywall-jump")
	}
	page.SetPaywall(paywall)
	dom.Walk(page.Body, func(n *html.Node) { rewrite(page, n) })
	if podcast != "" {
		before := page.Body.FirstChild
		if paywall != nil { // the episode was no part of the teaser
			before = nil
		}
		page.Body.InsertBefore(page.Embed(podcast, htmlpost.FileName(podcast)), before)
	}
	text := source.Text{Original: original}
	text.Body, text.Losses, err = page.Markdown()
	return text, err
}

// settings are the JSON in an element's data-attrs, from which Substack's script draws it.
type settings map[string]any

func settingsOf(n *html.Node) (s settings) {
	if err := json.Unmarshal([]byte(dom.Attribute(n, "data-attrs")), &s); err != nil {
		return nil
	}
	return s
}

// text returns the first of some settings that is a text.
func (s settings) text(keys ...string) string {
	for _, key := range keys {
		if text, _ := s[key].(string); text != "" {
			return text
		}
	}
	return ""
}

var (
	resizedPicture = regexp.MustCompile(`^https://(?:substackcdn\.com|cdn\.substack\.com)/image/fetch/(?:[^/]*/)??` +
		`(https?(?::|%3A).+)`)
	// Buttons that ask the reader to do something on Substack.
	ownButton = regexp.MustCompile(`%%|/subscribe\b|action=share|/comments$|/leaderboard|/refer/|` +
		`substack\.com/(?:app|chat)`)
)

// fullPicture returns the address from which Substack's CDN resizes a picture.
func fullPicture(address string) string {
	match := resizedPicture.FindStringSubmatch(address)
	if match == nil {
		return address
	}
	full, err := url.PathUnescape(match[1])
	if err != nil {
		return address
	}
	return full
}

// rewrite turns Substack's own markup into plain elements.
func rewrite(page *htmlpost.Post, n *html.Node) {
	s := settingsOf(n)
	switch {
	case dom.Is(n, "img"):
		dom.SetAttribute(n, "src", fullPicture(cmp.Or(s.text("src"), dom.Attribute(n, "src"))))
		dom.SetAttribute(n, "title", "")
	case dom.HasClass(n, "image-link") && dom.Find(n, "img") != nil:
		img := dom.Find(n, "img")
		address := fullPicture(dom.Attribute(n, "href"))
		if address == fullPicture(dom.Attribute(img, "src")) || address == settingsOf(img).text("src") {
			address = ""
		}
		dom.Become(n, "a", img) // without the buttons to zoom and to share
		dom.SetAttribute(n, "href", address)
	case dom.HasClass(n, "paywall-jump"):
		dom.SetAttribute(n, "data-attrs", "")
	case dom.HasClass(n, "subscription-widget-wrap", "subscription-widget-wrap-editor", "subscribe-widget",
		"install-substack-app-embed", "community-chat", "directMessage"),
		dom.HasClass(n, "button-wrapper", "captioned-button-wrap") &&
			ownButton.MatchString(cmp.Or(s.text("url"), dom.Attribute(dom.Find(n, "a"), "href"))):
		page.Drop(n, "a button to subscribe, share or comment")
	case dom.HasClass(n, "poll-embed"):
		page.Drop(n, "a poll, of which the export has only the number,")
	case dom.HasClass(n, "native-video-embed", "native-audio-embed"):
		page.Drop(n, "a video or a recording, whose file the export does not name,")
	case dom.HasClass(n, "latex-rendered") && s.text("persistentExpression") != "":
		dom.Replace(n, htmlpost.Formula(s.text("persistentExpression"), true))
	case dom.HasClass(n, "mention-wrap"):
		dom.Become(n, "a", dom.Text(cmp.Or(s.text("name"), dom.LineOf(n))))
		dom.SetAttribute(n, "href", s.text("url"))
	case dom.HasClass(n, "footnote-anchor", "footnote-number"):
		// In some exports these lead to the post's full address.
		_, id, _ := strings.Cut(dom.Attribute(n, "href"), "#")
		dom.SetAttribute(n, "href", "#"+id)
	case dom.HasClass(n, "pullquote"):
		n.Data = "blockquote"
	case dom.HasClass(n, "callout-block"):
		htmlpost.Callout(n, "NOTE", "")
	case dom.HasClass(n, "preformatted-block") && dom.Find(n, "pre") != nil:
		dom.Become(n, "div", dom.Find(n, "pre")) // without the editor's hint
	case dom.HasClass(n, "highlighted_code_block") && dom.Find(n, "pre") != nil:
		dom.SetAttribute(dom.Find(n, "pre"), "data-lang", s.text("language"))
	case dom.HasClass(n, "file-embed-wrapper"):
		address := dom.Attribute(dom.FindClass(n, "file-embed-button"), "href")
		label := cmp.Or(dom.LineOf(dom.FindClass(n, "file-embed-details-h1")), htmlpost.FileName(address))
		dom.Become(n, "p", dom.Link(address, label))
	case dom.HasClass(n, "image-gallery-embed"):
		gallery(n, s)
	case dom.HasAttribute(n, "data-attrs") && !dom.HasClass(n, "button-wrapper", "captioned-button-wrap"):
		embed(page, n, s)
	}
}

func gallery(n *html.Node, s settings) {
	all, _ := s["gallery"].(map[string]any)
	pictures, _ := all["images"].([]any)
	var parts []*html.Node
	for _, each := range pictures {
		picture, _ := each.(map[string]any)
		parts = append(parts, htmlpost.Picture(fullPicture(settings(picture).text("src")), settings(all).text("alt")))
	}
	dom.Become(n, "div", append(parts, dom.Element("p", dom.Text(settings(all).text("caption"))))...)
}

// embed rewrites what shows something from another post or site.
func embed(page *htmlpost.Post, n *html.Node, s settings) {
	address := s.text("canonical_url", "url", "base_url")
	words := htmlpost.PlainText(s.text("full_text", "truncated_body_text", "caption", "hero_text"))
	switch {
	case dom.HasClass(n, "image3") && s.text("src") != "":
		dom.Replace(n, htmlpost.Picture(fullPicture(s.text("src")), s.text("alt"), dom.Text(s.text("title"))))
	case dom.HasClass(n, "youtube-wrap") && s.text("videoId") != "":
		dom.Replace(n, page.Embed("https://www.youtube.com/watch?v="+s.text("videoId"), ""))
	case dom.HasClass(n, "vimeo-wrap") && s.text("videoId") != "":
		dom.Replace(n, page.Embed("https://vimeo.com/"+s.text("videoId"), ""))
	case s.text("instagram_id") != "":
		dom.Replace(n, page.Embed("https://www.instagram.com/p/"+s.text("instagram_id")+"/", s.text("title")))
	case address != "" && words != "":
		title := dom.Link(address, htmlpost.PlainText(cmp.Or(s.text("title", "name", "username"), address)))
		dom.Become(n, "blockquote", dom.Element("p", title), dom.Element("p", dom.Text(words)))
	case address != "":
		dom.Replace(n, page.Embed(address, s.text("title", "name")))
	case dom.IsBlank(n) && dom.Find(n, "img", "iframe") == nil:
		page.Drop(n, "an embed of the kind “"+cmp.Or(dom.Attribute(n, "class"), n.Data)+"”")
	}
}
