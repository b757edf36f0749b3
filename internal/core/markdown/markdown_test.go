package markdown

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"sync"
	"testing"
)

func mustParse(t testing.TB, options Options, source string) *Document {
	t.Helper()
	d, err := New(options).Parse("body", source)
	if err != nil {
		t.Fatalf("Parse(%.60q): %v", source, err)
	}
	return d
}

func everyone(name string) (string, bool) { return "/u/" + name, true }

func render(t testing.TB, options Options, source string) string {
	t.Helper()
	out, err := mustParse(t, options, source).Render(RenderOptions{Lookup: everyone})
	if err != nil {
		t.Fatal(err)
	}
	return out.HTML
}

// wantInline checks sources of one paragraph against that paragraph's content.
func wantInline(t *testing.T, options Options, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		if got := render(t, options, source); got != "<p>"+want+"</p>\n" {
			t.Errorf("%q\n got %q\nwant %q", source, got, "<p>"+want+"</p>\n")
		}
	}
}

func external(href, label string) string {
	return `<a href="` + href + `" rel="nofollow ugc noopener">` + label + `</a>`
}

func TestT1EmphasisWorksBesideCJKPunctuation(t *testing.T) {
	wantInline(t, Options{}, map[string]string{
		"**注意：**请先登录":            "<strong>注意：</strong>请先登录",
		"**注意：**Go 很快":           "<strong>注意：</strong>Go 很快",
		"**Note:**请登录":           "<strong>Note:</strong>请登录",
		"这是**“重点”**内容":           "这是<strong>“重点”</strong>内容",
		"读*《论语》*有感":              "读<em>《论语》</em>有感",
		"~~错了。~~对的":              "<del>错了。</del>对的",
		"***重要！***别忘了":           "<em><strong>重要！</strong></em>别忘了",
		"これは**「強調」**です":          "これは<strong>「強調」</strong>です",
		"**스크립트(script)**는":      "<strong>스크립트(script)</strong>는",
		"用**`go vet`**检查":        "用<strong><code>go vet</code></strong>检查",
		"**甲：**一，**乙：**二":        "<strong>甲：</strong>一，<strong>乙：</strong>二",
		"**外（**内**）外**":          "<strong>外（<strong>内</strong>）外</strong>",
		"**Note:**this":          "**Note:**this",
		"长 * 宽 * 高":              "长 * 宽 * 高",
		"变量_名字_不变":               "变量_名字_不变",
		"要1~2天，或3~4天，好的~~~谢谢~~~": "要1~2天，或3~4天，好的~~~谢谢~~~",
	})
}

func TestT2BareAddressEndsWhereTheSentenceGoesOn(t *testing.T) {
	for _, c := range []struct{ before, address, after string }{
		{"见", "https://example.com/a", "。谢谢"},
		{"见", "https://example.com/a", "谢谢"},
		{"见", "https://example.com", "谢谢"},
		{"（", "https://example.com/a?b=1&c=2#d", "）"},
		{"“", "HTTP://example.com/a", "”"},
		{"见", "https://example.com/a", ",然后"},
		{"见", "https://example.com/a", "(官网)"},
		{"见(", "https://example.com/a", ")吧"},
		{"见", "https://example.com/a", "👍"},
		{"见", "https://zh.wikipedia.org/wiki/北京", "，谢谢"},
		{"", "https://zh.wikipedia.org/wiki/Go语言", " 不错"},
		{"", "https://zh.wikipedia.org/wiki/艾伦·图灵", "。"},
		{"", "https://example.com/s?q=露营&page=2", "！"},
		{"see ", "https://en.wikipedia.org/wiki/Go_(game)", "."},
		{"", "https://de.wikipedia.org/wiki/Köln", "?"},
		{"[at ", "http://localhost:8080/a_b_c", "]"},
		{"", "https://example.com/@amy", ""},
	} {
		source := c.before + c.address + c.after
		out := render(t, Options{}, source)
		if !strings.HasPrefix(out, "<p>"+c.before+"<a href=") ||
			!strings.HasSuffix(out, ">"+html.EscapeString(c.address)+"</a>"+c.after+"</p>\n") {
			t.Errorf("%q should link %q: %s", source, c.address, out)
		}
	}
	wantInline(t, Options{}, map[string]string{
		"见https://example.com/a。谢谢": "见" + external("https://example.com/a", "https://example.com/a") + "。谢谢",
		"见www.example.com。":         "见" + external("http://www.example.com", "www.example.com") + "。",
		"**https://example.com/a**x": "<strong>" + external("https://example.com/a", "https://example.com/a") +
			"</strong>x",
		"[https://example.com/a](/b)":   `<a href="/b">https://example.com/a</a>`,
		"写信给li_na@example.com。":         "写信给" + external("mailto:li_na@example.com", "li_na@example.com") + "。",
		"https:// awww.so.cute vue@3.4": "https:// awww.so.cute vue@3.4",
	})
}

func wantMentions(t *testing.T, source string, mentions, addressed []string) {
	t.Helper()
	d := mustParse(t, Options{}, source)
	got := d.Addressed(func(string) bool { return true })
	if !slices.Equal(d.Mentions(), mentions) || !slices.Equal(got, addressed) {
		t.Errorf("%q mentions %q and addresses %q, want %q and %q", source, d.Mentions(), got, mentions, addressed)
	}
}

func TestT3MentionsInAnyScriptAreLinkedAndCountedOnce(t *testing.T) {
	for source, want := range map[string][]string{
		"@小林，你好":              {"小林"},
		"@Zoë hi":             {"Zoë"},
		"你好@小林":               {"小林"},
		"@小林@amy@bob":         {"小林", "amy", "bob"},
		"@Amy, @amy and @ＡＭＹ": {"Amy"},
		"ask @a.b-c.":         {"a.b-c"},
		"@_x_ and **@amy**":   {"_x_", "amy"},
		"_@amy_/@bob":         {"amy", "bob"},
		"[to @amy] ❤️@bob":    {"amy", "bob"},
	} {
		wantMentions(t, source, want, want)
	}
	wantInline(t, Options{}, map[string]string{
		"@小林，你好": `<a class="mention" href="/u/%E5%B0%8F%E6%9E%97">@小林</a>，你好`,
	})
}

func TestT4QuotesAndCodeAddressNobody(t *testing.T) {
	wantMentions(t, "> @amy said", []string{"amy"}, nil)
	wantMentions(t, "> - @amy and @bob\n\n@Bob", []string{"amy", "bob"}, []string{"bob"})
	for _, source := range []string{
		"`@amy`", "```\n@amy\n```", "    @amy", "<!-- @amy -->", `\@amy`,
		"li@example.com", "li_@example", "root@localhost", "example.com/@amy", "@amy@example.social",
		"[@amy](/a)", "![@amy](/a)", "@a", "@" + strings.Repeat("a", 33),
		"<code>@amy</code>", `<a href="/a">@amy</a>`, "$x^@amy$", "[^unused]: @amy", "@小林@example.social",
	} {
		wantMentions(t, source, nil, nil)
	}
}

func TestOnlyKnownNamesAreLinked(t *testing.T) {
	d := mustParse(t, Options{}, "@amy @bob [@amy](/a)")
	for want, profile := range map[string]func(string) (string, bool){
		`<p>@amy @bob <a href="/a">@amy</a></p>`: nil,
		`<p><a class="mention" href="/u">@amy</a> @bob <a href="/a">@amy</a></p>`: func(name string) (string, bool) {
			return "/u", name == "amy"
		},
	} {
		if got, err := d.Render(RenderOptions{Lookup: profile}); err != nil || got.HTML != want+"\n" {
			t.Errorf("got %q, %v; want %q", got.HTML, err, want)
		}
	}
}

func TestNamesPastTheLimitStayText(t *testing.T) {
	var source strings.Builder
	for i := range MaxMentions + 5 {
		fmt.Fprintf(&source, "@member%d ", i)
	}
	names := mustParse(t, Options{}, source.String()).Mentions()
	links := strings.Count(render(t, Options{}, source.String()), "<a ")
	if len(names) != MaxMentions || links != MaxMentions {
		t.Errorf("%d names and %d links, want %d", len(names), links, MaxMentions)
	}
}

func TestLinksLeaveTheSiteOnlyMarked(t *testing.T) {
	wantInline(t, Options{}, map[string]string{
		`[a](/p/1 "t")`:                `<a href="/p/1" title="t">a</a>`,
		"[a](#top)":                    `<a href="#top">a</a>`,
		"[a](/100%)":                   `<a href="/100%25">a</a>`,
		`[a](/\example.com)`:           `<a href="/%5Cexample.com">a</a>`,
		"[a](/&#9;/example.com)":       `<a href="/%09/example.com">a</a>`,
		"[a](//example.com/x)":         external("https://example.com/x", "a"),
		"[a](https://example.com?a+b)": external("https://example.com?a+b", "a"),
		"[a](///example.com)":          "a",
		"[a](https:example.com)":       "a",
		"[a](ftp://example.com)":       "a",
	})
}

func TestImagesLoadOnlyWhereAllowed(t *testing.T) {
	wantInline(t, Options{}, map[string]string{
		"![a *cat*](/media/1.jpg)":              `<img src="/media/1.jpg" alt="a cat" loading="lazy">`,
		"![a](/s/code)":                         `<a href="/s/code">a</a>`,
		"![a](/media/../s/code)":                `<a href="/media/../s/code">a</a>`,
		"![a](/media/%2e%2e/s/code)":            `<a href="/media/%2e%2e/s/code">a</a>`,
		"![a](https://example.com/media/1)":     external("https://example.com/media/1", "a"),
		"![](https://example.com/1)":            external("https://example.com/1", "https://example.com/1"),
		"[![ci](https://example.com/1)](/runs)": `<a href="/runs">ci</a>`,
	})
	wantInline(t, Options{RemoteImages: true}, map[string]string{
		"![a](https://example.com/1)": "" +
			`<img src="https://example.com/1" alt="a" referrerpolicy="no-referrer" loading="lazy">`,
		"![a](http://example.com/1)": external("http://example.com/1", "a"),
	})
}

func TestConcurrentRenderingOfOneDocument(t *testing.T) {
	const source = "# a\n@amy **a** $x^2$ <b> [c](/d) www.e.fg\n\n|h|\n|-|\n\n<!-- i -->\n\n```go\nvar x = 1"
	d := mustParse(t, Options{}, source)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			got, err := d.Render(RenderOptions{Lookup: everyone})
			if err != nil || !strings.Contains(got.HTML, "<strong>a</strong>") || !strings.Contains(d.Text(), "x²") {
				t.Errorf("got %q, %v", got.HTML, err)
			}
		})
	}
	group.Wait()
}

func BenchmarkRender(b *testing.B) {
	const section = "## 安装\n\nRun **go build**, then read [the guide](/guide) or ask @amy. " +
		"见https://example.com/a。\n\n- one\n- two\n\n"
	for _, c := range []struct{ name, source string }{
		{"comment", "Thanks for writing this up, it saved me an afternoon of debugging."},
		{"comment with markup", "@amy **注意：**见https://example.com/a。谢谢"},
		{"article", strings.Repeat(section, 50)},
		{"code", "```go\n" + strings.Repeat("func add(a, b int) int { return a + b } // sum\n", 50) + "```"},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := New(Options{})
			b.ReportAllocs()
			for b.Loop() {
				d, err := r.Parse("body", c.source)
				if err != nil {
					b.Fatal(err)
				}
				if _, err := d.Render(RenderOptions{Lookup: everyone}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
