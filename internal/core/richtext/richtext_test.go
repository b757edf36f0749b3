package richtext

import (
	"errors"
	"strings"
	"testing"
)

func wantMarkdown(t *testing.T, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		got, err := Convert(c[0])
		if err != nil || got.Markdown != c[1] {
			t.Errorf("%s\n got %q, %v\nwant %q", c[0], got.Markdown, err, c[1])
		}
	}
}

func TestAWebPageKeepsItsStructureAndLosesItsControls(t *testing.T) {
	wantMarkdown(t, [][2]string{
		{
			`<h2>Go<a href="https://a.example/#go">#</a></h2><p>Use <b>x</b><sup>2</sup>, ` +
				`<a href="https://a.example/" title="t">this</a> and ` +
				`<a href="javascript:a()">not this</a>.<script>a()</script></p>`,
			"## Go\n\nUse **x**<sup>2</sup>, [this](https://a.example/) and not this.",
		},
		{`<ul><li><input type="checkbox" checked> a<li>b<ol><li>c</ol></ul>`, "- [x] a\n- b\n  1. c"},
		{
			`<table><tr><td><p>a</p><p>b</p><td>c|d<tr><td colspan=2>e</table>`,
			"| a<br>b | c\\|d |\n|---|---|\n| e |  |",
		},
		{
			`<p>Run:</p><figure class="highlight go"><table><tr><td class="gutter"><pre>1<br>2</pre><td><pre>a_b<br>` +
				`  *c</pre></table><button>Copy</button></figure>`,
			"Run:\n\n```go\na_b\n  *c\n```",
		},
	})
}

func TestGoogleDocsAndWordSayInStylesWhatBecomesMarks(t *testing.T) {
	item := func(level, mark, text string) string {
		return `<p class=MsoListParagraph style='mso-list:l0 level` + level + ` lfo1'><![if !supportLists]><span>` +
			`<span style='mso-list:Ignore'>` + mark + `<span>&nbsp;</span></span></span><![endif]>` + text +
			"<o:p></o:p></p>\n"
	}
	wantMarkdown(t, [][2]string{
		{
			`<b style="font-weight:normal;" id="docs-internal-guid-1"><h1><span style="font-weight:700">T</span></h1>` +
				`<p><span style="font-weight:400">a </span><span style="font-weight:700;font-style:italic">b</span>` +
				` <a href="https://www.google.com/url?q=https://a.example/">c</a></p>` +
				`<ul><li><p><span>d</span></p></li><li><p><span>e</span></p></li></ul></b>`,
			"# T\n\na ***b*** [c](https://a.example/)\n\n- d\n- e",
		},
		{
			`<html><head><style>p{}</style></head><body><p class=MsoTitle>标题</p><p><o:p>&nbsp;</o:p></p>` +
				item("1", "1.", "一") + item("2", "o", "甲") + item("1", "2.", "二") + `<p>完</p></body></html>`,
			"# 标题\n\n1. 一\n   - 甲\n2. 二\n\n完",
		},
	})
}

func TestFormulasComeBackAsTeX(t *testing.T) {
	const math = `<math><semantics><mi>a</mi><annotation encoding="application/x-tex">a_1 * \b</annotation>` +
		`</semantics></math>`
	const katex = `<span class="katex"><span>` + math + `</span><span class="katex-html">a1</span></span>`
	wantMarkdown(t, [][2]string{
		{"<p>so " + katex + " holds</p>", `so $a_1 * \b$ holds`},
		{`<p>so</p><span class="katex-display">` + katex + "</span>", "so\n\n$$\na_1 * \\b\n$$"},
		{`<span class="MathJax">x2</span><script type="math/tex">x^2</script>`, "$x^2$"},
		{`<span class="mwe-math-element"><span style="display:none">` + math + `</span><img></span>`, `$a_1 * \b$`},
		{
			`<mjx-container><svg></svg><math><mfrac><msup><mi>x</mi><mn>10</mn></msup><msqrt><mi>π</mi></msqrt>` +
				`</mfrac></math></mjx-container>`,
			`$\frac{x^{10}}{\sqrt{π}}$`,
		},
	})
}

func TestPlainTextAndCodeAloneStayPlain(t *testing.T) {
	wantMarkdown(t, [][2]string{
		{`<meta charset="utf-8"><span style="color:red">a_b *c*</span>`, ""},
		{"<p># a</p><p>b</p>", ""},
		{`<pre><code class="language-go"><b>func</b> a()</code></pre>`, ""},
		{`<div style="font-family: Menlo; white-space: pre"><div><b>if</b></div></div>`, ""},
	})
}

func TestPicturesWithoutAnAddressAreCounted(t *testing.T) {
	got, err := Convert(`<img src="file:///a.png"><img src="data:,"><img alt="a" src="https://a.example/b.png">`)
	if err != nil || got != (Converted{Markdown: "![a](https://a.example/b.png)", LostPictures: 2}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestCostlyHTMLIsRefused(t *testing.T) {
	for name, source := range map[string]string{
		"long":          strings.Repeat("a", MaxBytes+1),
		"many tags":     strings.Repeat("<br>", MaxTags+1),
		"brackets":      strings.Repeat("[", 100_000),
		"deep":          strings.Repeat("<div>", MaxDepth+1),
		"very deep":     strings.Repeat("<div>", 10_000),
		"nested lists":  strings.Repeat("<ul><li>", MaxIndent+1),
		"spanning cell": "<table><tr><td colspan=9999 rowspan=9999>",
		"short rows":    "<table><tr>" + strings.Repeat("<td>", 1000) + strings.Repeat("<tr>", 1000),
	} {
		if _, err := Convert(source); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzAnyHTMLConvertsOrIsTooLarge(f *testing.F) {
	f.Add(`<table><tr><td rowspan=2><pre class=ln>a</pre></table><p style="mso-list:l0 level2"><input><math><mi>b`)
	f.Add(`<span class=katex><math><msub><mi>a</mi><mi>b</mi></msub></math></span><ol start=3><li><a href="/#">c`)
	f.Fuzz(func(t *testing.T, source string) {
		if _, err := Convert(source); err != nil && !errors.Is(err, ErrTooLarge) {
			t.Errorf("%q: %v", source, err)
		}
	})
}
