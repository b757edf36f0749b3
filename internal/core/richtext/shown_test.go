package richtext

import (
	"html"
	"regexp"
	"strings"
	"testing"

	"plaza/internal/core/markdown"
)

// shown returns pasted HTML as a reader gets it.
func shown(t *testing.T, source string) string {
	t.Helper()
	converted, err := Convert(source)
	if err != nil {
		t.Fatal(err)
	}
	document, err := markdown.New(markdown.Options{}).Parse("body", converted.Markdown)
	if err != nil {
		t.Fatal(err)
	}
	rendered, err := document.Render(markdown.RenderOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(rendered.HTML, "\n", "")
}

func TestPastedTextShowsAsItDid(t *testing.T) {
	tag := regexp.MustCompile(`<[^>]*>`)
	for _, text := range []string{
		"&copy; &#169; &#xA9; &amp; AT&T", "echo $a$b", "$$x$$", "$HOME/bin:$PATH", `\(x\) and \[a+b\]`, `\\(x\\)`,
		`\begin{align}x\end{align}`, `C:\Users\_me`, ":tada: :+1: at 10:30:45", "see [^1]", "[TOC]", "[a+b]", "~~no~~",
		"<b>tag</b> <!-- note -->", "a {#b}", "{: .center}", "a || b", `a \| b`, "*a* _b_ `c`", "[!NOTE] a",
		"https://a.example/?$top=1&copy=2", "https://a.example/a_b_c",
	} {
		for _, place := range []string{
			"<hr><p>%</p>", "<h2>%</h2>", "<ul><li>%</ul>", "<blockquote>%</blockquote>", "<table><tr><td>%</table>",
			"<table><tr><td><code>%</code></table>", `<a href="/a">%</a>`, "<details><summary>%</summary></details>",
			`<figure><img src="/media/1"><figcaption>%</figcaption></figure>`,
		} {
			page := shown(t, strings.Replace(place, "%", html.EscapeString(text), 1))
			if got := html.UnescapeString(tag.ReplaceAllString(page, "")); got != text {
				t.Errorf("%s in %s shows as %s", text, place, page)
			}
		}
	}
}

func TestAPipeNeverEndsACell(t *testing.T) {
	for _, cell := range []string{
		"<code>a || b</code>", "<kbd>|</kbd>", `<a href="/a?b|c">d|e</a>`, `<img src="/media/1" alt="a|b">`,
		`<span data-tex="|x| + \|y\|"></span>`,
	} {
		page := shown(t, "<table><tr><th>a<th>b<tr><td>"+cell+"<td>last</table>")
		if !strings.Contains(page, "<td>last</td>") || strings.Contains(page, "$") {
			t.Errorf("%s shows as %s", cell, page)
		}
	}
}

func TestElementsWithoutMarksAreKept(t *testing.T) {
	for source, want := range map[string]string{
		"<details><summary>Sum</summary>inside</details>": "<details><summary>Sum</summary><p>inside</p></details>",
		"<details open><summary><b>a</b></summary><ul><li>b</ul></details>": `<details open="open"><summary>` +
			"<strong>a</strong></summary><ul><li>b</li></ul></details>",
		"<ruby>汉<rt>hàn</rt></ruby><kbd>K</kbd>": "<p><ruby>汉<rt>hàn</rt></ruby><kbd>K</kbd></p>",
		"<dl><dt>Term</dt><dd>Def</dd></dl>":     "<dl><dt>Term</dt><dd><p>Def</p></dd></dl>",
	} {
		if got := shown(t, source); got != want {
			t.Errorf("%s\n got %s\nwant %s", source, got, want)
		}
	}
}

func TestAFiguresCaptionBecomesItsPictures(t *testing.T) {
	figure := func(src, caption string) string {
		return `<hr><figure><img alt="a" title="tip" src="` + src + `"><figcaption>` + caption + "</figure>"
	}
	wantMarkdown(t, [][2]string{
		{figure("/media/1", "The <b>lake</b><br>at dawn"), "---\n\n![a](/media/1 \"The lake at dawn\")"},
		{figure("file:///a.png", "Lost"), "---\n\nLost"},
		{
			figure("/media/1", `By <a href="/amy">Amy</a>`),
			"---\n\n<figure>\n\n![a](/media/1)\n\n<figcaption>By [Amy](/amy)</figcaption>\n\n</figure>",
		},
	})
}
