package wordpress

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"plaza/internal/core/markdown"
	"plaza/internal/importer/source"
)

func block(name, settings, inside string) string {
	if inside == "" {
		return "<!-- wp:" + name + " " + settings + " /-->"
	}
	return "<!-- wp:" + name + " " + settings + " -->\n" + inside + "\n<!-- /wp:" + name + " -->\n"
}

func TestContentBecomesMarkdown(t *testing.T) {
	const video = "https://www.youtube.com/watch?v=a_1"
	cases := [][3]string{ // the content, its Markdown, and a part of its only loss
		{"a\nb\n\n<h2>c</h2>\n<ul>\n<li>d</li>\n</ul>\n<pre>e\n\nf</pre>", "a  \nb\n\n## c\n\n- d\n\n```\ne\n\nf\n```"},
		{"a\n" + video + "\nb", "a\n\n" + video + "\n\nb"},
		{"[1] [sic] a[row_id] [see below] [video] [[gallery]] <code>[b x=1]</code>",
			"\\[1] \\[sic] a\\[row_id] \\[see below] \\[video] \\[gallery] `[b x=1]`"},
		{`[caption id="a"]<a href="/blog/a/2/"><img src="/u/a-9x9.png"></a> Lake[/caption]`, `![](/u/a.png "Lake")`},
		{`[caption caption="Old"]<img src="a.png">[/caption]`, `![](a.png "Old")`},
		{`[gallery ids="3,2,99"]`, "![](/u/b.png)\n\n![](/u/a.png \"Hill\")", "attachment 99"},
		{`[gallery exclude="3"]`, `![](/u/a.png "Hill")`},
		{"[playlist]", "[c.mp3](/u/c.mp3)", "now a link"},
		{`[video mp4="/v.mp4"][/video]`, "[v.mp4](/v.mp4)", "now a link"},
		{"[embed]" + video + "[/embed][youtube=" + video + "&w=5][youtube a_1]",
			video + "\n\n" + video + "\n\n" + video},
		{"[sourcecode language=\"c\"]\n#include <a.h>\n\nb[i] = $x;\n[/sourcecode]",
			"```c\n#include <a.h>\n\nb[i] = $x;\n```"},
		{"[php]a &lt; b[/php] <pre lang=\"go\">c <d></pre>", "```php\na < b\n```\n\n```go\nc <d>\n```"},
		{"$latex a &lt; b&amp;s=2$ and [latex]c_1[/latex] cost $5", "$a < b$ and $c_1$ cost \\$5"},
		{"a[footnote]One <i>b</i>[/footnote] c", "a[^1] c\n\n[^1]: One *b*"},
		{`[vc_row][vc_column width="1/2"]a[/vc_column][vc_column]b[/vc_column][/vc_row]`, "a\n\nb"},
		{`[su_spoiler title="Why"]So[/su_spoiler]`, "<details>\n\n<summary>Why</summary>\n\nSo\n\n</details>"},
		{`a [chart type="pie"]b [chart]c[/chart][/chart] d`, "a b c d", "chart is unknown; its text is kept"},
		{"a\n\n[contact-form-7]", "a", "contact-form-7 is unknown"},
		{block("paragraph", "", "<p>a\nb</p>") + "c\n\nd" + block("block", `{"ref":5}`, ""), "a b\n\nc\n\nd\n\nShared"},
		{block("block", `{"ref":6}`, ""), "", "reusable block"},
		{block("latest-posts", "", ""), "", "latest-posts is left out"},
		{block("query", "", block("heading", "", "<h2>None</h2>")) + "a", "a", "query is left out"},
		{block("embed", "", `<figure><div class="wp-block-embed__wrapper">`+"\n"+video+"\n</div></figure>"), video},
		{block("verse", "", "<pre class=\"wp-block-verse\">a\nb</pre>"), "a  \nb"},
		{block("file", "", `<div><object class="wp-block-file__embed" data="a.pdf"></object><a href="a.pdf">Map</a>`+
			`<a href="a.pdf" class="wp-block-file__button">Download</a></div>`), "[Map](a.pdf)"},
		{block("paragraph", "", `<p>a<sup class="fn"><a href="#n-1">1</a></sup></p>`) + block("footnotes", "", ""),
			"a[^1]\n\n[^1]: Note"},
		{`<a href="https://amy.example/blog/?attachment_id=4">Song</a>`, "[Song](/u/c.mp3)"},
	}
	items := []string{
		upload("2", "1", "a.png", "Hill"), upload("3", "1", "b.png", ""), upload("4", "1", "c.mp3", ""),
		post(block("paragraph", "", "<p>Shared</p>"), wp("post_id", "5", "post_type", "wp_block")),
	}
	for _, c := range cases {
		items = append(items, post(c[0], meta("footnotes", `[{"id":"n-1","content":"Note"}]`)))
	}
	for i, p := range read(t, wxr(items...)).Exactly(t, len(cases)) {
		c := cases[i]
		if p.Body != c[1] || !strings.Contains(p.Lost(), c[2]) || len(p.Losses) != min(len(c[2]), 1) {
			t.Errorf("%s\n got %q, losing %q\nwant %q, losing %q", c[0], p.Body, p.Lost(), c[1], c[2])
		}
	}
}

func TestALinkLeadsWhereWordPressTookIt(t *testing.T) {
	links := [][2]string{
		{"/blog/2019/01/rain/#top", "/blog/?p=7#top"}, {"/blog/rain/", "/blog/rain/"},
		{"/blog/tag/rain/", "/blog/tag/rain/"},
		{"https://b.example/blog/2019/rain/", "https://b.example/blog/2019/rain/"},
		{"https://amy.example/blog/category/old/Tents/", "https://amy.example/blog/category/tents/"},
		{"https://amy.example/blog/?p=1#here", "#here"},
	}
	var items []string
	for _, link := range links {
		items = append(items, post(`<a href="`+link[0]+`">a</a><h2 id="here">Here</h2>`))
	}
	items = append(items,
		post("", "<link>https://amy.example/blog/rain/</link>", wp("post_id", "7", "post_name", "rain")))
	for i, p := range read(t, wxr(items...)).Exactly(t, len(items))[:len(links)] {
		if want := "[a](" + links[i][1] + ")\n\n## Here"; p.Body != want {
			t.Errorf("got %q, want %q", p.Body, want)
		}
	}
}

func TestALossHasTheLineOfItsFile(t *testing.T) {
	p := read(t, wxr(post("a\n[chart id=1]\n\n[chart id=1]\n<script>b()</script>"))).Posts[0]
	var lines []int
	for _, loss := range p.Losses {
		lines = append(lines, loss.Line)
	}
	if !slices.Equal(lines, []int{6, 8, 9}) {
		t.Errorf("got %v", p.Losses)
	}
}

func TestNoPostIsMoreOpenThanItWas(t *testing.T) {
	paywall := "free" + block("jetpack/paywall", "", "") + "secret"
	premium := "free" + block("premium-content/container", "", block("premium-content/subscriber-view", "", "secret")+
		block("premium-content/logged-out-view", "", "Subscribe"))
	paid := meta(jetpackAccess, "paid_subscribers")
	cases := [][2]string{ // the item, and its visibility, tiers, draft, scheduled and teaser
		{post("[team_member]Amy[/team_member] [private] [members]", meta("rcp_user_level", "All")),
			"public [] false false "},
		{post("a<!--paywall-->b", meta(jetpackAccess, "everybody")), "public [] false false "},
		{post("a", wp("status", "draft")), "public [] true false "},
		{post("a", wp("status", "pending", "post_password", "x")), "private [] true false "},
		{post(paywall, wp("status", "future"), paid), "paid [] false true free"},
		{post("a", wp("status", "private")), "private [] false false "},
		{post("a", wp("status", "archived")), "private [] false false "},
		{post("a", wp("post_type", "memo"), "<link>/?post_type=memo&amp;p=1</link>"), "private [] false false "},
		{post("a", wp("post_type", "recipe"), "<link>/recipe/a/</link>"), "public [] false false "},
		{post(paywall, meta(jetpackAccess, "subscribers")), "followers [] false false "},
		{post("a", meta(jetpackAccess, "friends")), "private [] false false "},
		{post("secret<!--paywall-->", paid), "paid [] false false "},
		{post(paywall, paid, meta(jetpackTier, "8")), "paid [Gold] false false free"},
		{post(paywall, paid, meta(jetpackTier, "9")), "private [] false false free"},
		{post(paywall), "paid [] false false free"},
		{post(premium), "paid [] false false free"},
		{post(block("block", `{"ref":5}`, "")), "paid [] false false free"},
		{post(`free [mepr-active rule="1"]secret[/mepr-active]`), "private [] false false free"},
		{post("free [s2If is_user_logged_in()]secret[/s2If]"), "private [] false false free"},
		{post("free [reply]secret[/reply]"), "private [] false false free"},
		{post("free [acme_vip_only]secret[/acme_vip_only]"), "private [] false false free"},
		{post("free" + block("pmpro/membership", "", "secret")), "private [] false false free"},
		{post(block("paragraph", `{"metadata":{"blockVisibility":false}}`, "secret")), "private [] false false "},
		{post("a", meta("_members_access_role", "editor")), "private [] false false "},
		{post("a", meta("rcp_subscription_level", "any")), "private [] false false "},
	}
	items := []string{
		post(premium, wp("post_id", "5", "post_type", "wp_block")),
		post("", "<title>Gold</title>", wp("post_id", "8", "post_type", "jp_mem_plan")),
	}
	for _, c := range cases {
		items = append(items, c[0])
	}
	for i, p := range read(t, wxr(items...)).Exactly(t, len(cases)) {
		got := fmt.Sprint(p.Visibility, " ", p.Tiers, " ", p.Draft, " ", p.Scheduled, " ", markdown.Teaser(p.Body))
		needsReason := p.Draft || p.Visibility == "private" || p.Visibility == "followers"
		if got != cases[i][1] || needsReason != (p.Reason != "") ||
			strings.Contains(cases[i][0], "secret") && !strings.Contains(p.Body, "secret") {
			t.Errorf("%s\n got %q with %q, because %q\nwant %q", cases[i][0], got, p.Body, p.Reason, cases[i][1])
		}
	}
}

func TestAnExcerptCarriesNoPaidText(t *testing.T) {
	const secret = "The gold lies under the third oak behind the mill."
	for excerpt, want := range map[string]string{
		"Where is it?": "Where is it?", "Free. " + secret + " […]": "", "Free [restrict]x[/restrict]": "Free",
	} {
		content := "Free." + block("jetpack/paywall", "", "") + secret
		p := read(t, wxr(post(content, "<excerpt:encoded>"+excerpt+"</excerpt:encoded>"))).Posts[0]
		if p.Summary != want {
			t.Errorf("%s gives %q", excerpt, p.Summary)
		}
	}
}

func FuzzPaidTextNeverReachesTheTeaser(f *testing.F) {
	f.Add("[caption]<img src=a>[code]<pre lang=c>$latex [[a]] [b c=1]<!-- wp:query -->", "[/b][/code][/caption]$")
	f.Add("<table><tr><td>[ref]<sup><a href=#fn1>1</a>", "<li id=fn1>")
	f.Fuzz(func(t *testing.T, before, after string) {
		const secret = "zzsecretzz"
		content := before + block("jetpack/paywall", "", "") + after + secret
		s := &site{attachments: newAttachments()}
		entry := s.entry(&item{
			kind: "post", status: "publish", content: source.Original{Text: content},
			meta: map[string][]string{jetpackAccess: {"paid_subscribers"}},
		})
		text, err := entry.Text()
		if err == nil && !strings.Contains(before, secret) && strings.Contains(markdown.Teaser(text.Body), secret) {
			t.Errorf("%q gives %q", content, text.Body)
		}
	})
}
