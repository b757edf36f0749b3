package shortcode

import (
	"cmp"
	"slices"
	"strings"
)

// embedPages has the start of the address of what each tag embeds.
var embedPages = map[string]string{
	"youtube":     "https://www.youtube.com/watch?v=",
	"youtubelite": "https://www.youtube.com/watch?v=",
	"vimeo":       "https://vimeo.com/",
	"bilibili":    "https://www.bilibili.com/video/",
	"youku":       "https://v.youku.com/v_show/id_",
	"douyin":      "https://www.douyin.com/video/",
	"dailymotion": "https://www.dailymotion.com/video/",
	"ted":         "https://www.ted.com/talks/",
	"twitch":      "https://www.twitch.tv/videos/",
	"loom":        "https://www.loom.com/share/",
	"asciinema":   "https://asciinema.org/a/",
	"spotify":     "https://open.spotify.com/",
	"instagram":   "https://www.instagram.com/p/",
	"x":           "https://x.com/",
	"tweet":       "https://x.com/",
	"twitter":     "https://x.com/",
	"gist":        "https://gist.github.com/",
	"github":      "https://github.com/",
	"jsfiddle":    "https://jsfiddle.net/",
	"codepen":     "https://codepen.io/",
	"caniuse":     "https://caniuse.com/",
	"speakerdeck": "https://speakerdeck.com/player/",

	"instagram_simple": "https://www.instagram.com/p/",
	"twitter_simple":   "https://x.com/",
	"x_simple":         "https://x.com/",
	"vimeo_simple":     "https://vimeo.com/",
}

// writeEmbed writes the address of what another site shows. That of a video is a card if it is alone in its paragraph.
func writeEmbed(c call) string {
	page := embedPages[c.name]
	id := cmp.Or(c.get("id", "bvid", "repo", "feature", "url", "src"), c.word(0))
	user := c.get("user")
	if c.syntax == hugoTag && len(c.words) > 1 && (c.name == "gist" || page == embedPages["x"]) {
		user, id = c.word(0), c.word(1)
	}
	switch {
	case id == "":
		return writeUnknown(c)
	case isWeb(id):
		page = ""
	case page == embedPages["x"]:
		page += cmp.Or(user, "i") + "/status/"
	case c.name == "gist" && user != "":
		page += user + "/"
	case c.name == "codepen":
		if len(c.words) > 1 && c.syntax == liquidTag {
			user, id = c.word(0), c.word(1)
		}
		page += cmp.Or(user, "anon") + "/pen/"
	case c.name == "spotify" && len(c.words) > 1:
		id += "/" + c.word(1)
	case c.name == "spotify":
		page += cmp.Or(c.get("type"), "track") + "/"
	case c.name == "youtube" && c.word(1) == "playlist":
		page = "https://www.youtube.com/playlist?list="
	case c.name == "bilibili" && strings.Trim(id, "0123456789") == "":
		page += "av"
	case c.name == "caniuse":
		id, _, _ = strings.Cut(id, "@")
	}
	if start := c.get("start"); start != "" && c.name == "youtube" && page != "" {
		id += "&t=" + start
	}
	return link("", page+id)
}

// writePlayer links to a video, a sound or a document.
func writePlayer(c call) string {
	if provider := strings.ToLower(c.get("provider")); embedPages[provider] != "" {
		c.name = provider
		return writeEmbed(c)
	}
	address := c.get("src", "url", "path", "file", "auto", "mp4")
	at := slices.IndexFunc(c.words, func(word string) bool { return isWeb(word) || fileName.MatchString(word) })
	if at >= 0 {
		address = cmp.Or(address, strings.TrimPrefix(strings.TrimRight(c.words[at], ","), "url="))
	}
	if address == "" && c.get("server") == "netease" {
		address = "https://music.163.com/#/" + c.get("type") + "?id=" + c.get("id")
	}
	if address == "" {
		c.lose("the player of the %s %s is left out", c.kind(), c.name)
		return c.inner
	}
	if !isVideoPage(address) {
		c.lose("the player of the %s %s became a link", c.kind(), c.name)
	}
	return paragraphs(link(escape(c.get("title", "name", "caption")), address), c.inner)
}

func writeQR(c call) string {
	c.lose("the QR code is not drawn; its text is kept")
	text := cmp.Or(c.get("text"), strings.TrimSpace(c.inner))
	if isWeb(text) {
		return link("", text)
	}
	return escape(text)
}
