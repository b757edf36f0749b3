package ghost

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"plaza/internal/core/markdown"
	"plaza/internal/importer/exportdir/exporttest"
	"plaza/internal/importer/source"
)

type object = map[string]any

// published returns a post's row, with other columns from names and values in turn.
func published(pairs ...any) object {
	row := object{"id": "p", "uuid": "u", "title": "T", "slug": "a", "status": "published", "visibility": "public"}
	for pair := range slices.Chunk(pairs, 2) {
		row[pair[0].(string)] = pair[1]
	}
	return row
}

func exportOf(t *testing.T, tables map[string][]object) string {
	t.Helper()
	file, err := json.MarshalIndent(object{"db": []object{{"data": tables, "meta": object{"version": "5.0"}}}}, "", " ")
	if err != nil {
		t.Fatal(err)
	}
	return string(file)
}

func read(t *testing.T, tables map[string][]object) exporttest.Export {
	t.Helper()
	return exporttest.Read(t, Open, exporttest.Folder(t, map[string]string{"a.json": exportOf(t, tables)}),
		source.Options{})
}

func TestAPostComesWithItsTagsAndAddresses(t *testing.T) {
	dir := exporttest.Folder(t, map[string]string{
		"content/images/a.png": "",
		"routes.yaml": "routes:\n  /who/:\n    data: page.about\n" +
			"collections:\n  /news/:\n    permalink: /news/{slug}/\n    filter: tag:news\n" +
			"  /:\n    permalink: /{primary_tag}/{year}/{slug}/\ntaxonomies:\n  tag: /topic/{slug}/\n",
		"redirects.yaml": "301:\n  /old/: /a/\n  ^/x/(.*)$: /$1\n",
		"redirects.json": `[{"from": "^\\/b\\.html\/?$", "to": "https://b.example/"}]`,
		"a.json": exportOf(t, map[string][]object{
			"posts": {
				published("published_at", "2019-12-31T20:00:00.000Z", "custom_excerpt", "Short", "author_id", 1,
					"feature_image", "__GHOST_URL__/content/images/size/w600/a.png",
					"html", `<a href="__GHOST_URL__/b/">b</a><script></script>`),
				published("id", 2, "uuid", "v", "slug", "about", "page", 1, "created_at", 1400000000000,
					"author_id", 2),
			},
			"tags":       {{"id": 1, "name": "#own"}, {"id": 2, "name": "Rain", "slug": "rain"}},
			"posts_tags": {{"post_id": "p", "tag_id": 1, "sort_order": 1}, {"post_id": "p", "tag_id": 2}},
			"settings":   {{"key": "timezone", "value": "Asia/Shanghai"}},
		}),
	})
	export := exporttest.Read(t, Open, dir, source.Options{OldURL: &url.URL{Scheme: "https", Host: "a.example"}})
	p, page := export.Posts[0], export.Posts[1]
	got := fmt.Sprintln(p.Key, p.Summary, p.Tags, p.Addresses, p.Cover, p.Body, p.Losses[0].Line-p.Entry.Line,
		page.Page, page.Date.Year(), page.Addresses, export.Feeds, export.Redirects)
	if want := "u Short [Rain] [/rain/2020/a/ /a/] https://a.example/content/images/a.png " +
		"[b](https://a.example/b/) 4 true 2014 [/who/ /about/] [/news/rss/] " +
		"[{/old/ /a/} {/b.html https://b.example/}]\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	if !maps.Equal(p.TagPages, map[string]string{"/topic/rain/": "Rain"}) || len(export.Others) != 2 ||
		!strings.Contains(export.Others[1], "redirects.yaml: the redirect from ^/x/(.*)$ is a pattern") {
		t.Errorf("got %v and %q", p.TagPages, export.Others)
	}
	file, err := p.Entry.Open(p.Cover)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
}

func TestTheFirstVersionsPermalinksAreFollowed(t *testing.T) {
	p := read(t, map[string][]object{
		"posts":    {published("published_at", "2015-02-03 04:05:06", "markdown", "*a*\nb")},
		"settings": {{"key": "permalinks", "value": "/:year/:month/:day/:slug/"}},
	}).Posts[0]
	if !slices.Equal(p.Addresses, []string{"/2015/02/03/a/", "/a/"}) || p.Body != "*a*  \nb" {
		t.Errorf("got %q with %q", p.Addresses, p.Body)
	}
}

func TestCardsBecomeMarkdown(t *testing.T) {
	const gated = `<!--kg-gated-block:begin nonMember:%t memberSegment:"status:-free" -->%s<!--kg-gated-block:end-->`
	lexical := func(nodes string) string { return `{"root":{"type":"root","children":[` + nodes + `]}}` }
	cases := [][4]string{ // the column, its value, its Markdown, and a part of its only loss
		{"html", `<figure class="kg-bookmark-card"><a class="kg-bookmark-container" href="/b"><div class=` +
			`"kg-bookmark-title">B</div><div class="kg-bookmark-description">On b</div><img src="i.png"></a></figure>`,
			"> [B](/b)\n>\n> On b"},
		{"html", `<div class="kg-callout-card"><div class="kg-callout-emoji">💡</div><div class="kg-callout-text">Hi` +
			`</div></div>`, "> [!NOTE]\n>\n> 💡 Hi"},
		{"html", `<div class="kg-toggle-card"><h4 class="kg-toggle-heading-text">Q</h4><button>v</button><div class=` +
			`"kg-toggle-content"><p>A</p></div></div>`, "<details>\n\n<summary>Q</summary>\n\nA\n\n</details>"},
		{"html", `<div class="kg-file-card"><a href="/a.pdf"><div class="kg-file-card-title">Map</div>2 KB</a></div>`,
			"[Map](/a.pdf)"},
		{"html", `<div class="kg-audio-card"><audio src="/a.mp3"></audio>` +
			`<div class="kg-audio-title">Song</div>0:00</div>`,
			"[Song](/a.mp3)", "now a link"},
		{"html", `<div class="kg-signup-card"><h2>Join</h2><form></form></div>a`, "a", "sign up"},
		{"html", fmt.Sprintf(gated, true, "a") + fmt.Sprintf(gated, false, "secret"), "a", "only for members"},
		{"html", "a<!--kg-gated-block:begin nonMember:false -->secret", "a", "only for members"},
		{"lexical", lexical(`{"type":"paragraph","children":[{"type":"extended-text","text":"a<","format":1},` +
			`{"type":"linebreak"},{"type":"link","url":"/b","children":[{"type":"text","text":"b"}]}]},` +
			`{"type":"list","tag":"ol","children":[{"type":"listitem","children":[{"type":"text","text":"c"}]},` +
			`{"type":"listitem","children":[{"type":"list","tag":"ul","children":[{"type":"listitem","children":` +
			`[{"type":"text","text":"d"}]}]}]}]},{"type":"codeblock","language":"go","code":"e"},` +
			`{"type":"image","src":"f.png","caption":"F"}`),
			"**a&lt;**  \n[b](/b)\n\n1. c\n   - d\n\n```go\ne\n```\n\n![](f.png \"F\")"},
		{"lexical", lexical(`{"type":"html","html":"secret","visibility":{"web":{"nonMember":false}}},` +
			`{"type":"html","html":"secret","visibility":{"showOnWeb":false}}`), "", "only for members"},
		{"lexical", lexical(`{"type":"email","html":"secret"}`), "", "only for mail"},
		{"lexical", lexical(`{"type":"hologram"}`), "", "hologram"},
		{"mobiledoc", `{"markups":[["em"],["a",["href","/b"]]],"atoms":[["soft-return","",{}]],"cards":[["markdown",` +
			`{"markdown":"c[^n]\n\n[^n]: d"}]],"sections":[[1,"h2",[[0,[0],1,"a"]]],[3,"ul",[[[0,[1],1,"b"],` +
			`[1,[],0,0],[0,[],0,"e"]]]],[10,0]]}`, "## *a*\n\n- [b](/b)  \n  e\n\nc[^1]\n\n[^1]: d"},
	}
	var posts []object
	for _, c := range cases {
		posts = append(posts, published(c[0], c[1]))
	}
	for i, p := range read(t, map[string][]object{"posts": posts}).Exactly(t, len(cases)) {
		c := cases[i]
		if p.Body != c[2] || !strings.Contains(p.Lost(), c[3]) || len(p.Losses) != min(len(c[3]), 1) {
			t.Errorf("%s\n got %q, losing %q\nwant %q, losing %q", c[1], p.Body, p.Lost(), c[2], c[3])
		}
	}
}

func TestNoPostIsMoreOpenThanItWas(t *testing.T) {
	const text = "<p>free</p><!--members-only--><p>secret</p>"
	tables := map[string][]object{
		"products":       {{"id": "g", "name": "Gold", "type": "paid"}},
		"posts_products": {{"post_id": "gold", "product_id": "g"}},
		"posts_meta":     {{"post_id": "mail", "email_only": 1}},
	}
	var want []string // each post's visibility, tiers, draft, scheduled and teaser
	add := func(audience string, pairs ...any) {
		tables["posts"] = append(tables["posts"], published(append([]any{"html", text}, pairs...)...))
		want = append(want, audience)
	}
	add("public [] false false ")
	add("followers [] false false ", "visibility", "members")
	add("paid [] false false free", "visibility", "paid")
	add("paid [] false false ", "visibility", "paid", "html", "secret<!--paywall-->")
	add("paid [] true false free", "visibility", "paid", "status", "draft")
	add("paid [Gold] false true free", "visibility", "tiers", "id", "gold", "status", "scheduled")
	add("private [] false false free", "visibility", "tiers")
	add("private [] false false free", "visibility", "label:vip")
	add("private [] false false free", "status", "sent")
	add("private [] false true free", "status", "scheduled", "id", "mail")
	for i, p := range read(t, tables).Exactly(t, len(want)) {
		got := fmt.Sprint(p.Visibility, " ", p.Tiers, " ", p.Draft, " ", p.Scheduled, " ", markdown.Teaser(p.Body))
		if got != want[i] || !strings.Contains(p.Body, "secret") {
			t.Errorf("%v\n got %q with %q\nwant %q", tables["posts"][i], got, p.Body, want[i])
		}
	}
	tables["settings"] = []object{{"key": "is_private", "value": "true"}}
	for _, p := range read(t, tables).Exactly(t, len(want)) {
		if p.Visibility != "private" || p.Reason == "" {
			t.Errorf("on a site with a password, a post is %+v", p.Audience)
		}
	}
}

func TestABadFileIsRefusedAndAnotherLeftAlone(t *testing.T) {
	const start = "{\"db\": [{\"data\": {\"posts\": [\n{\"id\": 1},\n"
	for file, want := range map[string]string{
		start + `{"id": "a`:                    "line 3: the file is cut off",
		start + `{"id": 2}`:                    "line 3: the file is cut off",
		start + "{\"id\": 2,\n\n oops}]}}]}\n": "line 5: the JSON is broken",
		start + "3]}}]}":                       "line 3: a row of posts is not an object",
		start + "{\"id\": \"\xe9\"}]}}]}":      "Line 3 is not valid UTF-8",
		start + "{}]}}]}\n{}":                  "something follows",
		`{"title": "a", "body": "b"}`:          "",
		`[{"db": []}]`:                         "",
	} {
		_, err := Open(t.Context(), exporttest.Folder(t, map[string]string{"a.json": file}), source.Options{})
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, source.ErrOtherFormat) != (want == "") {
			t.Errorf("%s gives %v, want %s", file, err, want)
		}
	}
}
