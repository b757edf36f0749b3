package markdown

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"
)

// videoSite recognises a site's pages and players, by their addresses without the scheme and "www." or "m.".
type videoSite struct {
	name    string
	pattern *regexp.Regexp
	page    string // for a player: the video's own page, in which $1 is its id
}

func videoAt(name, pattern, page string) videoSite {
	return videoSite{name, regexp.MustCompile("^" + pattern), page}
}

var videoSites = []videoSite{
	videoAt("YouTube", `(?:youtube\.com/(?:watch\?|shorts/|live/)|youtu\.be/)\w?.`, ""),
	videoAt("YouTube", `youtube(?:-nocookie)?\.com/embed/([\w-]+)`, "https://www.youtube.com/watch?v=$1"),
	videoAt("Bilibili", `(?:bilibili\.com/(?:video|bangumi/play)/|b23\.tv/)\w`, ""),
	videoAt("Bilibili", `player\.bilibili\.com/.*[?&]bvid=(\w+)`, "https://www.bilibili.com/video/$1"),
	videoAt("Bilibili", `player\.bilibili\.com/.*[?&]aid=(\d+)`, "https://www.bilibili.com/video/av$1"),
	videoAt("Vimeo", `vimeo\.com/\d`, ""),
	videoAt("Vimeo", `player\.vimeo\.com/video/(\d+)`, "https://vimeo.com/$1"),
	videoAt("Youku", `v\.youku\.com/v_show/`, ""),
	videoAt("Youku", `player\.youku\.com/embed/([\w=]+)`, "https://v.youku.com/v_show/id_$1.html"),
	videoAt("Tencent Video", `v\.qq\.com/x/(?:page|cover)/`, ""),
	videoAt("Tencent Video", `v\.qq\.com/.*player\.html.*[?&]vid=(\w+)`, "https://v.qq.com/x/page/$1.html"),
	videoAt("Douyin", `douyin\.com/video/\d`, ""),
	videoAt("TikTok", `tiktok\.com/@[\w.]+/video/\d`, ""),
	videoAt("Dailymotion", `dailymotion\.com/(?:embed/)?video/(\w+)`, "https://www.dailymotion.com/video/$1"),
	videoAt("TED", `(?:embed\.)?ted\.com/talks/(\w+)`, "https://www.ted.com/talks/$1"),
}

// video is a video on another site.
type video struct{ site, address string }

func withoutScheme(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	return strings.TrimPrefix(strings.TrimPrefix(rest, "www."), "m.")
}

func findVideo(address string) (video, bool) {
	target := parseTarget(address)
	if target == nil || target.Host == "" {
		return video{}, false
	}
	address = target.String()
	short := withoutScheme(address)
	for _, site := range videoSites {
		match := site.pattern.FindStringSubmatch(short)
		if match == nil {
			continue
		}
		if site.page != "" {
			address = strings.Replace(site.page, "$1", match[1], 1)
		}
		return video{site.name, address}, true
	}
	return video{}, false
}

// VideoPage returns the page of the video that an address or a player shows, if a link to it becomes a card.
func VideoPage(address string) (page string, ok bool) {
	found, ok := findVideo(address)
	return found.address, ok
}

func embeddedVideo(t *tag) (video, bool) {
	if t.name != "iframe" || t.end {
		return video{}, false
	}
	return findVideo(t.attribute("src"))
}

// linkedVideo returns the video that a node links to, with the link's own words if it has some.
func (t *tree) linkedVideo(n ast.Node) (found video, title string, ok bool) {
	switch n := n.(type) {
	case *ast.AutoLink:
		found, ok = findVideo(string(n.URL(t.source)))
	case *ast.Link:
		for part := n.FirstChild(); part != nil; part = part.NextSibling() {
			if part.Kind() != ast.KindText {
				return video{}, "", false // such as the author's own picture of it
			}
		}
		found, ok = findVideo(decode(n.Destination))
		title = textWriter{tree: t}.line(n.FirstChild(), nil)
	}
	return found, title, ok
}

// videoCard writes a link that looks like a player and loads nothing.
func (w *htmlWriter) videoCard(v video, title string) {
	w.startText()
	if w.inLink() {
		w.text(cmp.Or(title, v.site))
		return
	}
	if title == v.address || strings.HasSuffix(title, "video player") { // the title in YouTube's code to paste
		title = ""
	}
	card := w.open("a", append(w.linkAttributes(v.address, ""), "class", "prose-video")...)
	w.markup("<strong>")
	w.text(cmp.Or(title, v.site))
	w.markup("</strong> <small>")
	w.text(withoutScheme(v.address))
	w.markup("</small>")
	w.closeFrom(card)
}

// IsVideo reports whether an address is that of a video's page or player, which is shown as a card.
func IsVideo(address string) bool {
	_, ok := findVideo(address)
	return ok
}
