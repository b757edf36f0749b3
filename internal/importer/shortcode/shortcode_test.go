package shortcode

import (
	"errors"
	"strings"
	"testing"

	"plaza/internal/importer/frontmatter"
	"plaza/internal/importer/source"
)

func pageOf(dialect Dialect) Page {
	return Page{
		Dialect: dialect, Origin: "https://a.test", Base: "/blog", Address: "/blog/a/",
		Site: frontmatter.New(map[string]any{"title": "Site", "params": map[string]any{"motto": "Go on"}}),
		Matter: frontmatter.New(map[string]any{
			"title": "Post", "clip": "a-1", "gallery": []any{map[string]any{"image_path": "a.png", "title": "B"}},
		}),
		Include: func(_, name string) (string, error) {
			if name == "a.go" {
				return "one\ntwo\nthree\n", nil
			}
			return "", errors.New("there is none")
		},
	}
}

// wantConverted checks pairs of what was typed and what it becomes, each with a number of losses.
func wantConverted(t *testing.T, page Page, losses int, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		got, lost, err := page.Convert(c[0], source.Original{Text: c[0], Line: 1})
		if got != c[1] || len(lost) != losses || err != nil {
			t.Errorf("%q\nbecame %q, %v, %v\n  want %q", c[0], got, lost, err, c[1])
		}
	}
}

func TestTheTagsOfAnyGeneratorWorkInAPlainFolder(t *testing.T) {
	wantConverted(t, Page{}, 0, [][2]string{
		{"{% highlight py linenos %}\nif a:\n\n    b\n{% endhighlight %}", "```py\nif a:\n\n    b\n```"},
		{"{{< highlight sh >}}\n```\n{% youtube a %}\n{{< /highlight >}}", "````sh\n```\n{% youtube a %}\n````"},
		{"{% codeblock a.js lang:js mark:1 %}\nb\n{% endcodeblock %}", "a.js\n\n```js\nb\n```"},
		{"a {% raw %}{% youtube b %}{% endraw %} c", "a {% youtube b %} c"},
		{"a\n{{< admonition tip \"Hot oil\" false >}}\nb\n{{< /admonition >}}\nc", "a\n\n> [!TIP] Hot oil\n> b\n\nc"},
		{"- a\n  {% note tip %}\n  b\n  {% endnote %}", "- a\n  \n  > [!TIP]\n  > b"},
		{"> {% note %}\n> a\n> {% endnote %}", "> > [!NOTE]\n> > a"},
		{"{{< note >}}\n{{< note type=tip >}}\na\n{{< /note >}}\n{{< /note >}}", "> [!NOTE]\n> > [!TIP]\n> > a"},
		{"* Contents\n{:toc}\n\na", "[TOC]\n\na"},
		{`![a](b.png){: width="50%"}`, "![a](b.png)"},
		{"![a]({{ '/b c.png' | relative_url }}) [d]({{ site.url }}/e)", "![a](/b%20c.png) [d](/e)"},
		{"![a](b c.png) ![](d.png =20x) n![k](n - k)", "![a](<b c.png>) ![](d.png) n![k](n - k)"},
		{"![x](https://www.zhihu.com/equation?tex=x%5E2+%2B1)", "$x^2 +1$"},
		{"`{{</* youtube a */>}}`", "`{{< youtube a >}}`"},
	})
}

func TestHugosShortcodesBecomeMarkdown(t *testing.T) {
	wantConverted(t, pageOf(Hugo), 0, [][2]string{
		{`{{< figure src="a b.png" alt="A" caption="B \"c\"" >}}`, `![A](<a b.png> "B \"c\"")`},
		{"{{< figure\n  src=a.png\n  caption=`By [me](/)`\n/>}}",
			"<figure>\n![](a.png)\n<figcaption>By [me](/)</figcaption>\n</figure>"},
		{`a {{< highlight go "hl_inline=true" >}}b{{< /highlight >}}.`, "a `b`."},
		{`{{< param title >}}: {{% param "motto" %}}`, "Post: Go on"},
		{"a\n{{< youtube id=\"a-1\" start=9 >}}\nb", "a\n\n<https://www.youtube.com/watch?v=a-1&t=9>\n\nb"},
		{`{{< vimeo 1 >}} {{< instagram b >}}`, "<https://vimeo.com/1> <https://www.instagram.com/p/b>"},
		{`{{< x user="ann" id="1" >}} {{< tweet 2 >}}`, "<https://x.com/ann/status/1> <https://x.com/i/status/2>"},
		{`{{< gist ann 12 >}}`, "<https://gist.github.com/ann/12>"},
		{"{{% details \"A < B\" %}}c{{% /details %}}", "<details><summary>A &lt; B</summary>\n\nc\n\n</details>"},
		{`{{< link href="https://b.test" content="A [b]" >}}`, `[A \[b\]](https://b.test)`},
		{`{{< button href="/a" >}}*B*{{< /button >}}`, "[*B*](/a)"},
		{"{{< tabs >}}\n  {{< tab \"A\" >}}\n    b\n  {{< /tab >}}\n" +
			"  {{< tab header=C lang=go >}}\n  d\n  {{< /tab >}}\n{{< /tabs >}}",
			"**A**\n\nb\n\n**C**\n\n```go\nd\n```"},
		{`{{< katex >}}a^2{{< /katex >}} {{< ruby 漢 kan >}}`, "$a^2$ <ruby>漢<rt>kan</rt></ruby>"},
		{"| a |\n|-|\n| {{< figure src=b.png >}} |", "| a |\n|-|\n| ![](b.png) |"},
		{`$a\_1 \* \\{b\\}$ $\text{c\_d}$`, `$a_1 * \{b\}$ $\text{c\_d}$`},
	})
}

func TestLiquidAndKramdownBecomeMarkdown(t *testing.T) {
	wantConverted(t, pageOf(Jekyll), 0, [][2]string{
		{"{{ page.title }} on {{ site.title | upcase }} at {{ site.url }}", "Post on SITE at https://a.test"},
		{`[a]({{ site.url }}{{ site.baseurl }}{{ page.url }}) ![]({{ "b.png" | absolute_url }})`,
			"[a](/blog/a/) ![](/blog/b.png)"},
		{`{% assign a = "/x" | prepend: site.baseurl %}{% capture b %}{{ a }}/c{% endcapture %}![]({{ b }}.png)`,
			"![](/blog/x/c.png)"},
		{`{% if page.draft or false %}a{% elsif page.title == "Post" %}b{% else %}c{% endif %}`, "b"},
		{`{% unless jekyll.environment == "production" %}secret{% endunless %}a`, "a"},
		{"```\n{% raw %}\n{{ a }}\n{% endraw %}\n```\n`{% raw %}{{ b }}{% endraw %}`", "```\n{{ a }}\n```\n`{{ b }}`"},
		{"{% highlight html %}\n{% raw %}\n{{ a }}\n{% endraw %}\n{% endhighlight %}", "```html\n{{ a }}\n```"},
		{`{% include figure image_path="/a.png" caption="B" %}`, `![B](/a.png "B")`},
		{"<div>\n    {% include figure.liquid path='a.png' %}\n\n    <b>c</b>\n</div>",
			"<div>\n\n![](a.png)\n\n<b>c</b>\n</div>"},
		{`{% include embed/youtube.html id=page.clip %}`, "<https://www.youtube.com/watch?v=a-1>"},
		{`{% include video id="1" provider="vimeo" %}`, "<https://vimeo.com/1>"},
		{`{% include gallery %}`, `![B](a.png "B")`},
		{"> a\n> b\n{: .prompt-tip }\n\nc\n{: .notice--danger}", "> [!TIP]\n> a\n> b\n\n> [!CAUTION]\n> c"},
		{"## A\n{: #b .no_toc}\nc[d](e){:target=\"_blank\"} {:a => 1}", "## A {#b}\n\nc[d](e) {:a => 1}"},
		{"[W3C](a) `W3C` W3C W3C\n\n*[W3C]: A \"group\"",
			"[W3C](a) `W3C` <abbr title=\"A &#34;group&#34;\">W3C</abbr> W3C"},
		{"A\n: b\n: c\n\nD\n: e", "<dl>\n<dt>A</dt>\n<dd>b</dd>\n<dd>c</dd>\n<dt>D</dt>\n<dd>e</dd>\n</dl>"},
		{"| a | b |\n| c | d |", "| | |\n|-|-|\n| a | b |\n| c | d |"},
		{"a | b | c\n--- | ---\nd | e | f", "a | b | c\n|-|-|-|\nd | e | f"},
		{`$$a\_b {{c}}$$`, `$$a\_b {{c}}$$`},
	})
}

func TestHexosTagsBecomeMarkdown(t *testing.T) {
	page := pageOf(Hexo)
	wantConverted(t, page, 0, [][2]string{
		{"{% blockquote Ann https://b.test Notes %}\na\n\nb\n{% endblockquote %}",
			"> a\n>\n> b\n>\n> — Ann [Notes](https://b.test)"},
		{"a{% pullquote left %}b{% endpullquote %}c", "a\n\n> b\n\nc"},
		{"```go A title https://b.test Source\nc\n```", "A title [Source](https://b.test)\n\n```go\nc\n```"},
		{"{% include_code from:2 to:2 a.go %}", "a.go\n\n```go\ntwo\n```"},
		{"{% gist 34 a.go %} {% jsfiddle b %}", "<https://gist.github.com/34> <https://jsfiddle.net/b>"},
		{`{% img wide /a.png 20 30 '"B" "C"' %}`, `![C](/a.png "B")`},
		{`{% asset_img "a b.png" A title %}`, "![A title](<a b.png>)"},
		{"![]({% asset_path a.png %}) {% asset_link b.pdf The plan %}", "![](a.png) [The plan](b.pdf)"},
		{"{% link A b https://b.test true %} {% url_for c /d/ %}", "[A b](https://b.test) [c](/d/)"},
		{"{% btn /a, B c, home %} {% label info@d %} {% label e red %}", "[B c](/a) <mark>d</mark> <mark>e</mark>"},
		{"{% note red 'fas fa-bell' flat %}\na\n{% endnote %}", "> [!CAUTION]\n> a"},
		{"{% fold info @A %}\nb\n{% endfold %}", "<details><summary>A</summary>\n\nb\n\n</details>"},
		{"{% tabs a %}\n<!-- tab B@home -->\n`<!-- tab c -->`\n<!-- endtab -->\n{% endtabs %}",
			"**B**\n\n`<!-- tab c -->`"},
		{"{% gallery %}\n![](a.png)\n{% endgallery %}", "![](a.png)"},
		{"{% linkgrid %}\nA | https://b.test | C\n% D | /e\n{% endlinkgrid %}", "- [A](https://b.test) C"},
		{"**注意： **请**先**登录 **吧** void **a, int **b", "**注意：** 请**先**登录 **吧** void **a, int **b"},
		{"##A\n\n{{ title }}", "## A\n\nPost"},
	})
	page.HardBreaks = true
	wantConverted(t, page, 0, [][2]string{
		{"# a\nb\nc\n- d\n- e\n```\nf\ng\n```", "# a\nb  \nc\n- d\n- e\n```\nf\ng\n```"},
	})
}

func TestWhatCannotComeAlongIsReported(t *testing.T) {
	wantConverted(t, Page{}, 1, [][2]string{
		{"a {{< odd b >}}*c*{{< /odd >}} d", "a *c* d"},
		{"a {% odd %} b", "a  b"},
		{`{{< odd url="https://b.test" title="C" >}}`, "[C](https://b.test)"},
		{"see [*a*]({% post_url absent %}#b).", "see *a*."},
		{"a{{ page.absent }}", "a"},
		{"{% if site.posts %}a{% endif %}", "<!-- a -->"},
		{"a{% for b in c %}- {{ b.name }} {{ b.date }}{% endfor %}", "a"},
		{"{{< mermaid >}}\na --> b\n{{< /mermaid >}}", "```mermaid\na --> b\n```"},
		{`{{< qr text="https://b.test" />}}`, "<https://b.test>"},
		{"{% iframe https://b.test 9 9 %}", "<https://b.test>"},
		{"<script>\nif (a) {\n\n    b('<p>')\n    </script>\nc", "c"},
		{"a<style>p { b: c }</style>", "a"},
		{`a<svg width="1"><path d="b"/></svg>`, "a"},
		{`<iframe width=9 src="//b.test/a"></iframe>`, "<https://b.test/a>"},
		{"<video controls>\n<source src=\"a.mp4\">\nNo video\n</video>", "[a.mp4](a.mp4)"},
		{`<form action="/"><label>a</label></form>`, "a"},
	})
}

func TestCodeAndWhatOnlyLooksLikeATagStay(t *testing.T) {
	var cases [][2]string
	for _, body := range []string{
		"`{% youtube a %}`", "```\n{% note %}\na\n{% endnote %}\n[b]({% post_url c %})\n<script>d</script>\n```",
		"    {{< figure src=a.png >}}\n    {: .b}", "<!-- {% odd %} -->", "$${{a}^2}$$", "{{ message }} {{1, 2}}",
		`<iframe src="https://player.vimeo.com/video/1"></iframe>`, "List<T> and git add <source> <a href=b>c</a>",
		"The <script> tag:\n\n```\n</script>\n```", "a {% comment %} never closed", "```\n{% raw %}a{% endraw %}\n```",
	} {
		cases = append(cases, [2]string{body, body})
	}
	wantConverted(t, Page{}, 0, cases)
	wantConverted(t, pageOf(Hugo), 0, [][2]string{{"{% for a in b %} {{ site.c }}", "{% for a in b %} {{ site.c }}"}})
}

func TestLossesAndOutputAreBounded(t *testing.T) {
	page := pageOf(Jekyll)
	for _, part := range []string{
		"{{", "{% a ", "{{< a \"", "{% note %}", "{% odd %}a{% endodd %}", "{% highlight %}", "<script>", "<a-b c=\"",
		"](", "{: .a", "a\n: b\n", "{% if a %}{% else %}", "{{ page.title }}", "*[a]: b\n",
	} {
		body := strings.Repeat(part, 20_000/len(part))
		_, lost, err := page.Convert(body, source.Original{Text: body})
		if err != nil || len(lost) > maxLosses+1 {
			t.Errorf("%q gives %d losses and %v", part, len(lost), err)
		}
	}
	doubling := `{% assign a = "b" %}` + strings.Repeat("{% assign a = a | append: a %}", 60)
	_, _, err := page.Convert(doubling, source.Original{Text: doubling})
	if !errors.Is(err, errTooMuch) {
		t.Errorf("a text that doubles gives %v", err)
	}
}

func FuzzConvert(f *testing.F) {
	for _, body := range []string{
		"{{< figure src=a.png >}}", "{% if a %}b{% else %}{{ c | append: 'd' }}{% endif %}", "{% link a.md %}",
		"a\n{: .notice}\n|b|\n<video src=c></video>", "{% tabs %}<!-- tab a -->{% img b.png 'c' %}{% endtabs %}",
		"{% include_code a.go %}{% lg %}a|b{% endlg %}{% label a b %}{% url_for %}{% post_link %}",
	} {
		f.Add(body, false)
	}
	f.Fuzz(func(t *testing.T, body string, isHTML bool) {
		for _, dialect := range []Dialect{Plain, Hugo, Jekyll, Hexo} {
			page := pageOf(dialect)
			page.IsHTML, page.HardBreaks = isHTML, true
			_, lost, _ := page.Convert(body, source.Original{Text: body, Line: 1})
			for _, loss := range lost {
				if loss.Line < 1 || loss.Line > 1+strings.Count(body, "\n") {
					t.Errorf("%v is on no line of %q", loss, body)
				}
			}
		}
	})
}
