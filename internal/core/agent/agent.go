// Package agent tells from a User-Agent header whether a person is behind a
// request, and roughly with what.
//
// Nobody can list all bots, so it asks instead what people's software looks like: it
// names a platform and an engine, and does not say how to reach its operator.
package agent

import (
	"regexp"
	"strings"
)

// MaxLength bytes of a header are enough to classify it.
const MaxLength = 512

// Agent is what a header says. A bot has no device or browser.
type Agent struct {
	Bot     bool
	Device  string // mobile, tablet, desktop or other
	Browser string
}

var (
	// botWords matches words for what a bot does, and the tools that bots are built with.
	botWords = regexp.MustCompile(
		`bot\b|bot[/_;)-]|bots|crawl|spider|slurp|scrap|scan|fetch|archiv|index|monitor|check|probe|audit|` +
			`preview|embed|unfurl|validat|analy[sz]|inspect|extract|harvest|survey|research|` +
			`uptime|synthetic|screenshot|thumbnail|snippet|` +
			`\bfeed|\brss|sitemap|\bseo|\bping|\bproxy|\bagent\b|-agent\b|-user\b|externalhit|uripreview|` +
			`headless|phantom|selenium|puppeteer|playwright|lighthouse|prerender|wkhtml|` +
			`httpclient|python|\bjava/|\bcurl|\bwget|libwww|` +
			`google[ -][a-z]|[a-z]-google`)
	// contact matches a web or mail address, which well-behaved bots give.
	contact = regexp.MustCompile(
		`https?:|www\.|\w@[a-z][\w-]*\.[a-z]|[\s(+;][a-z][\w-]+\.(?:com|net|org|io|ai|co|info|app|dev)(?:[\s/);,]|$)`)
	// compatible is how bots introduce themselves. Among browsers, only old ones did.
	compatible = regexp.MustCompile(`compatible\s*[;,]\s*(\w*)`)
	platform   = regexp.MustCompile(
		`windows|macintosh|mac os|iphone|ipad|ipod|\bios\b|android|harmony|linux|\bcros\b|x11|bsd|` +
			`blackberry|bb10|symbian|series\d0|nokia|kaios|tizen|web[o0]s|playstation|nintendo|xbox|` +
			`j2me|midp|\bmobile\b|\btablet\b`)
	engine = regexp.MustCompile(`webkit/|gecko|trident/|msie|presto|opera|ucbrowser|ucweb|qqbrowser|netfront|konqueror`)
	// handset is enough for an app's own header, which names no engine.
	handset = regexp.MustCompile(`\([^)]*(?:iphone|ipad|ipod|android|harmony)|\b(?:android|ios)[ /]\d`)
	// falseMatches removes what looks like a bot's word, and is part of a phone's or an app's name.
	falseMatches = strings.NewReplacer("cubot", "", "google pixel", "", "google nexus", "", "google tv", "", "googletv",
		"",
		"channel/google", "")
)

// Parse classifies a header.
func Parse(header string) Agent {
	ua := strings.ToLower(header[:min(len(header), MaxLength)])
	if !isPerson(falseMatches.Replace(ua)) {
		return Agent{Bot: true}
	}
	return Agent{Device: first(devices, ua), Browser: first(browsers, ua)}
}

func isPerson(ua string) bool {
	if botWords.MatchString(ua) || contact.MatchString(ua) {
		return false
	}
	for _, claim := range compatible.FindAllStringSubmatch(ua, -1) {
		if name := claim[1]; name != "msie" && name != "konqueror" && !platform.MatchString(name) {
			return false
		}
	}
	return platform.MatchString(ua) && engine.MatchString(ua) || handset.MatchString(ua)
}

type sign struct {
	name  string
	marks []string
}

// first returns the first name of which the header has a mark.
func first(signs []sign, ua string) string {
	for _, s := range signs {
		for _, mark := range s.marks {
			if strings.Contains(ua, mark) {
				return s.name
			}
		}
	}
	return "other"
}

var devices = []sign{
	{"other", []string{"smart-tv", "smarttv", " tv", "playstation", "nintendo", "xbox"}},
	{"tablet", []string{"ipad", "(tablet", "; tablet;", "kindle"}},
	{"mobile", []string{"mobi", "phone", "ipod", "midp"}},
	{"tablet", []string{"android"}}, // whose phones say mobile
	{"desktop", []string{"windows", "macintosh", "cros", "x11", "linux", "(pc"}},
}

// browsers go from the particular to the general, since each also claims to be the next.
var browsers = []sign{
	{"WeCom", []string{"wxwork"}},
	{"WeChat", []string{"micromessenger"}},
	{"QQ", []string{" qq/"}},
	{"Weibo", []string{"weibo"}},
	{"Douyin", []string{"aweme"}},
	{"TikTok", []string{"musical_ly", "trill"}},
	{"Xiaohongshu", []string{"xhsdiscover", "xiaohongshu"}},
	{"DingTalk", []string{"dingtalk"}},
	{"Alipay", []string{"alipay"}},
	{"Baidu", []string{"baidu"}},
	{"Instagram", []string{"instagram"}},
	{"Facebook", []string{"fban", "fbav", "fb_iab"}},
	{"LINE", []string{" line/"}},
	{"X", []string{"twitter"}},
	{"QQ Browser", []string{"qqbrowser"}},
	{"Quark", []string{"quark"}},
	{"UC Browser", []string{"ucbrowser", "ucweb"}},
	{"Huawei Browser", []string{"huaweibrowser"}},
	{"Mi Browser", []string{"miuibrowser"}},
	{"Samsung Internet", []string{"samsungbrowser"}},
	{"Edge", []string{"edg/", "edge/", "edga/", "edgios/"}},
	{"Opera", []string{"opr/", "opera", "opt/"}},
	{"Firefox", []string{"firefox", "fxios"}},
	{"Chrome", []string{"chrome", "crios"}},
	{"Safari", []string{"safari"}},
}
