package htmlpost

import (
	"errors"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"plaza/internal/core/markdown"
	"plaza/internal/core/richtext"
	"plaza/internal/importer/source"
)

func toMarkdown(original source.Original) (string, []source.Loss, error) {
	post, err := Parse(original.Text, original)
	if err != nil {
		return "", nil, err
	}
	return post.Markdown()
}

func convert(t *testing.T, markup string) (string, []source.Loss) {
	t.Helper()
	body, losses, err := toMarkdown(source.Original{Text: markup, Line: 10})
	if err != nil {
		t.Fatal(err)
	}
	return body, losses
}

func wantMarkdown(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		if got, _ := convert(t, c[0]); got != c[1] {
			t.Errorf("%s\n got %q\nwant %q", c[0], got, c[1])
		}
	}
}

func TestAddressesStayAsTheyWere(t *testing.T) {
	wantMarkdown(t, [][2]string{
		{"plain words", "plain words"},
		{`<a href="../b.html?q=a+b,c">b</a> <img src="i/a (1).png" alt="A">`,
			"[b](../b.html?q=a+b,c) ![A](i/a%20%281%29.png)"},
		{`<a href="javascript:go()">go</a> <img src="data:," data-src="/real.png">`, "go ![](/real.png)"},
	})
}

func TestPicturesKeepTheirCaptionsAndTakeTheirFullSize(t *testing.T) {
	wantMarkdown(t, [][2]string{
		{`<figure><a href="/u/a.jpg"><img src="/u/a-300x200.jpg"></a><figcaption>Lake</figcaption></figure>`,
			`![](/u/a.jpg "Lake")`},
		{`<a href="/u/b.jpg"><img src="/u/my-a.jpg" title="My A"></a>`, "[![](/u/my-a.jpg)](/u/b.jpg)"},
		{`<ul class="x-gallery"><li><img src="a.png"><li><img src="b.png"></ul>`, "![](a.png)\n\n![](b.png)"},
	})
}

func TestBlocksComeAlong(t *testing.T) {
	wantMarkdown(t, [][2]string{
		{`<pre class="brush: php; gutter: false">$a &lt; 1</pre>`, "```php\n$a < 1\n```"},
		{`<pre><code class="language-go">a</code></pre>`, "```go\na\n```"},
		{`<div class="admonition warning"><p class="admonition-title">Ice</p><p>Slow</p></div>`,
			"> [!WARNING] Ice\n>\n> Slow"},
		{`<table><tr><th>a<th>b<tr><td><ul><li>c<li>d</ul><td>e</table>`,
			"| a | b |\n|---|---|\n| • c<br>• d | e |"},
		{`<iframe src="//www.youtube.com/embed/a_b1?rel=0"></iframe>`, "https://www.youtube.com/watch?v=a_b1"},
		{"<p>a<!--more Read on-->b</p>", "a\n\n<!--more-->\n\nb"},
		{"<blockquote><pre>a\n\nb</pre></blockquote>", "> ```\n> a\n> \n> b\n> ```"},
		{`a<div style="position: absolute; left: -10000px">b</div><p hidden>c</p>`, "a"},
		{`<audio><source src="/a.mp3">No player</audio>`, "[a.mp3](/a.mp3)"},
		{`<p><b>Note:</b>this and <b>that</b></p>`, "<strong>Note:</strong>this and **that**"},
		{`<p>From $5 to $9: \(\frac{a}{b}\)</p><p>$$\sum_i<br>x_i$$</p>`,
			"From \\$5 to \\$9: $\\frac{a}{b}$\n\n$$\n\\sum_i\nx_i\n$$"},
		{`<p>$a_1$</p><script src="/mathjax.js"></script>`, "$a_1$"},
	})
}

func TestFootnotesAndAnchorsComeAlong(t *testing.T) {
	wantMarkdown(t, [][2]string{
		{`<p>A<sup id="r"><a href="#fn:x">1</a></sup></p><div class="footnotes"><hr><ol><li id="fn:x"><p>One</p>` +
			`<p>Two <a href="#r">↩</a></p></ol></div>`, "A[^1]\n\n[^1]: One\n\n    Two"},
		{`<p>A<a href="#n" name="m">[1]</a></p><p><a href="#m" name="n">[1]</a> One</p>`, "A[^1]\n\n[^1]: One"},
		{`<a href="#s1">1</a> <a href="#two">b</a> <a href="#p">c</a> <a href="#gone">d</a><h2 id="s1">One</h2>` +
			`<h2 id="two">Two</h2><h2 id="unused">Three</h2><p id="p">Text</p>`,
			"[1](#s1) [b](#two) [c](#p) d\n\n## One {#s1}\n\n## Two\n\n## Three\n\n<a id=\"p\"></a>Text"},
	})
}

func TestThePaywallIsNeverLaterThanItStood(t *testing.T) {
	for markup, teaser := range map[string]string{
		"<div><p>free <b>bold<!--paywall-->paid</b></p></div>":                  "free **bold**",
		"<p>free</p><ul><li>a<li><!--paywall-->paid</ul>":                       "free",
		"<p>free</p><div><table><!--more--><!--paywall--><p>paid</table></div>": "free",
		"<p>free</p><pre>a<!-- paywall -->paid</pre>":                           "free",
		"<p>free</p><form><!--paywall--></form>paid<!--paywall-->paid":          "free",
		"<p>free</p><details><summary>a</summary><!--paywall--></details>":      "free",
		"free<!--more Read on-->on<!--paywall-->paid":                           "free\n\n\n\non",
	} {
		body, _ := convert(t, markup)
		if got := markdown.Teaser(body); got != teaser || strings.Count(body, "\n\n<!--paywall-->\n\n") != 1 {
			t.Errorf("%s has the teaser %q in %q", markup, got, body)
		}
	}
}

func TestWhatIsLeftOutIsReportedWithItsLine(t *testing.T) {
	body, losses := convert(t, "<style>p{}</style>\n<p>a</p><script>b()</script>\n<form>c</form>\n"+
		"<script>d()</script>\n"+`<iframe src="https://maps.example/e"></iframe>`)
	want := []source.Loss{
		{Line: 10, What: "a style sheet is left out"}, {Line: 11, What: "a script is left out"},
		{Line: 12, What: "a form is left out"}, {Line: 13, What: "a script is left out"},
		{Line: 14, What: "the <iframe> of https://maps.example/e is now a link"},
	}
	if body != "a\n\n[https://maps.example/e](https://maps.example/e)" || !slices.Equal(losses, want) {
		t.Errorf("got %q with %v", body, losses)
	}
}

func TestTextStaysText(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	for _, text := range []string{
		"@amy", "hi @amy, 你好@小林 ＠小林 a/@amy (@amy)", "amy@example.com", "https://a.example/@amy",
		"$a$ $$x$$", `\(x\)`, ":tada:", "a {#b}",
		"<!--paywall-->", "<!-- note -->", "[//]: # (note)", "[^1]: a", "# a", "1. a", "- a", "[TOC]",
	} {
		for _, place := range []string{"<p>%</p>", "<h2>%</h2>", "<ul><li>%</ul>", "<blockquote>%</blockquote>"} {
			body, _ := convert(t, strings.Replace(place, "%", html.EscapeString(text), 1))
			document, err := markdown.New(markdown.Options{}).Parse("body", body)
			if err != nil {
				t.Fatal(err)
			}
			page, err := document.Render(markdown.RenderOptions{})
			shown := strings.TrimSpace(html.UnescapeString(tag.ReplaceAllString(page.HTML, "")))
			if err != nil || shown != text || len(document.Mentions()) > 0 {
				t.Errorf("%s in %s is %q and mentions %v: %v", text, place, body, document.Mentions(), err)
			}
		}
	}
}

func TestALongPostConvertsOrSaysWhyNot(t *testing.T) {
	body, _ := convert(t, strings.Repeat("<p>a</p>", richtext.MaxTags+1))
	if strings.Count(body, "a") != richtext.MaxTags+1 {
		t.Errorf("got %d bytes", len(body))
	}
	for markup, want := range map[string]error{
		strings.Repeat("a", source.MaxEntryBytes+1): source.ErrTooLarge,
		strings.Repeat("<div>", 1000):               richtext.ErrTooComplex,
	} {
		if _, _, err := toMarkdown(source.Original{Text: markup}); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestPlainTextKeepsWhatIsNoTag(t *testing.T) {
	if got := PlainText("<em>A</em> &amp; List<T><script>x</script><br><div> a<b"); got != "A & List<T> <div> a<b" {
		t.Errorf("got %q", got)
	}
}

func FuzzAnyHTMLConverts(f *testing.F) {
	f.Add(`<p><sup><a href="#fn1">1</a><a href="#fn2">2</a></sup><li id=fn1><p id=fn2>a<!--more--><table><td>$\pi$`)
	f.Fuzz(func(t *testing.T, markup string) {
		_, _, err := toMarkdown(source.Original{Text: markup})
		if err != nil && !errors.Is(err, richtext.ErrTooComplex) {
			t.Errorf("%q: %v", markup, err)
		}
	})
}
