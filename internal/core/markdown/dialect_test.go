package markdown

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	writtenFormula = regexp.MustCompile(`(?s)<math( display="block")?>.*?<annotation[^>]*>(.*?)</annotation>.*?</math>`)
	keptTogether   = regexp.MustCompile(`<span class="nowrap">(.*?)</span>`)
	betweenBlocks  = regexp.MustCompile(`>\n+(<|$)`)
)

func renderWith(t *testing.T, o RenderOptions, source string) Rendered {
	t.Helper()
	out, err := mustParse(t, Options{}, source).Render(o)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

// wantHTML ignores newlines between tags, and shows an inline formula as ‹tex› and a displayed one as «tex».
// What is kept on one line stands in ⟦ ⟧.
func wantHTML(t *testing.T, cases map[string]string) {
	t.Helper()
	for source, want := range cases {
		out := render(t, Options{}, source)
		inspect(t, out)
		got := writtenFormula.ReplaceAllStringFunc(out, func(math string) string {
			match := writtenFormula.FindStringSubmatch(math)
			if match[1] != "" {
				return "«" + match[2] + "»"
			}
			return "‹" + match[2] + "›"
		})
		got = keptTogether.ReplaceAllString(got, "⟦$1⟧")
		got = betweenBlocks.ReplaceAllString(got, ">$1")
		if got != want {
			t.Errorf("%q\n got %q\nwant %q", source, got, want)
		}
	}
}

func TestFormulasInEveryFormAndPlace(t *testing.T) {
	wantHTML(t, map[string]string{
		`$a_1$ and $b_2$`: "<p>‹a_1› and ‹b_2›</p>",
		`设$x$为$ y + 1 $，第$n$th，3$\times$4`:      `<p>设‹x›为⟦‹y + 1›，⟧第‹n›th，3‹\times›4</p>`,
		`so $$a*b*c$$ holds`:                    "<p>so ‹a*b*c› holds</p>",
		`\(x\), \(2\) and \\(y_1\\)`:            "<p>⟦‹x›,⟧ ‹2› and ‹y_1›</p>",
		`so \[x^2\] holds`:                      "<p>so «x^2» holds</p>",
		"$`a`$ $\\text{if $x$}$":                `<p>‹a› ‹\text{if $x$}›</p>`,
		`$$a_1 \\ \{x_2\}$$`:                    `<p>«a_1 \\ \{x_2\}»</p>`,
		"$$\na\n=\nb\n+ c\n- d\n\n> e\n$$\n# f": "<p>«a\n=\nb\n+ c\n- d\n&gt; e»</p><h1 id=\"f\">f</h1>",
		"so $$\na\n=\nb $$ holds":               "<p>so «a\n=\nb» holds</p>",
		"\\[\na\n=\nb\n\\]":                     "<p>«a\n=\nb»</p>",
		"\\begin{align}\na\n+ b\n\\end{align}":  "<p>«\\begin{align}\na\n+ b\n\\end{align}»</p>",
		"```math\na_1\n```":                     "<p>«a_1»</p>",
		"> $$\n> a\n> - b\n> $$":                "<blockquote><p>«a\n- b»</p></blockquote>",
		"- a\n  $$\n  b\n  - c\n  $$\n- $d$":    "<ul><li>a\n«b\n- c»</li><li>‹d›</li></ul>",
		"- a\n$$\nb\n- c\n$$":                   "<ul><li>a</li></ul><p>«b\n- c»</p>",
		"|$|x|$|$$y$$|\n|-|-|":                  "<table><thead><tr><th>‹|x|›</th><th>‹y›</th></tr></thead></table>",
		"|$5|6$|\n|-|-|":                        "<table><thead><tr><th>$5</th><th>6$</th></tr></thead></table>",
		"$$\n\n# a\n\n$$":                       `<p>$$</p><h1 id="a">a</h1><p>$$</p>`,
	})
}

func TestPricesVariablesAndEscapedBracketsStayProse(t *testing.T) {
	for _, source := range []string{
		"$5 to $9", "$5-$9", "$5/$9", "US$5 and CA$6", "5$ or 9$", "$5 or 9$", "售价$5，运费$3", "5$，运费3$", "$5 + $9",
		"$HOME/$USER", "$a = $b", "${a}${b}", "$my_var and $other_var", "from $$ to $$$", "costs $$ or $$", "a $ b",
	} {
		wantInline(t, Options{}, map[string]string{source: source})
	}
	wantInline(t, Options{}, map[string]string{
		`\[1\] \[not a link\] \[x\] \[ \] \[注\]`: "[1] [not a link] [x] [ ] [注]",
		`\[a\_b\] \[1-3\] \[C++ notes\]`:         "[a_b] [1-3] [C++ notes]",
		`file\(s\) \(see above\) \(2019\)`:       "file(s) (see above) (2019)",
		`\$x\$`:                                  "$x$",
		"$5 and `$x$`":                           "$5 and <code>$x$</code>",
	})
}

func TestAFormulaThatCannotBeReadShowsItsSourceAndSaysWhere(t *testing.T) {
	out := renderWith(t, RenderOptions{}, "$\\newcommand{\\me}{x}\\me$\n\n> $\\me$ and\n> $\\frac{a<b$")
	if !strings.Contains(out.HTML, `<code class="formula-source">$\frac{a&lt;b$</code>`) {
		t.Errorf("got %s", out.HTML)
	}
	if len(out.Problems) != 1 || out.Problems[0].Line != 4 || out.Problems[0].Source != `$\frac{a<b$` ||
		out.Problems[0].Fault == nil {
		t.Errorf("got %+v", out.Problems)
	}
}

func TestFormulasFitWithinWhatIsStored(t *testing.T) {
	const formula = `$\sum_{i=1}^n \frac{f(x_i)}{\sqrt{2\pi}}$ `
	for name, c := range map[string]struct {
		source   string
		formulas int
	}{
		"long post":     {strings.Repeat(formula+fill("word ", 55)+"\n\n", 2000), 2000},
		"only formulas": {strings.Repeat("$f(x)$ ", 1000), 1000},
	} {
		out := renderWith(t, RenderOptions{}, c.source)
		if got := strings.Count(out.HTML, "<math"); got != c.formulas || len(out.Problems) > 0 {
			t.Errorf("%s has %d formulas and %d problems", name, got, len(out.Problems))
		}
	}
	bomb := `$\def\a{` + fill("(x)", 150) + `}$ ` + strings.Repeat(`$\a$ `, 200)
	out := renderWith(t, RenderOptions{}, bomb)
	if len(out.HTML) > storedLimit([]byte(bomb)) || len(out.Problems) != MaxProblems ||
		!errors.Is(out.Problems[0].Fault, ErrFormulasTooLarge) {
		t.Errorf("%d bytes and %d problems", len(out.HTML), len(out.Problems))
	}
}

func TestFootnotesAreNumberedAsTheyAreUsed(t *testing.T) {
	mark := func(id, n string) string {
		return `<sup class="footnote-mark" id="fnref:` + id + `"><a href="#fn:` + n + `">` + n + `</a></sup>`
	}
	back := func(id, more string) string {
		return ` <a class="footnote-back" href="#fnref:` + id + "\">↩\uFE0E" + more + "</a>"
	}
	wantHTML(t, map[string]string{
		"A[^1]\n\n[^1]: https://example.com": "<p>A" + mark("1", "1") + `</p><ol class="footnotes"><li id="fn:1"><p>` +
			external("https://example.com", "https://example.com") + back("1", "") + "</p></li></ol>",
		"[^a]: one\n\n    more\n[^注]: two[^A]\n[^c]: unused\n\nWow![^注][^注]": "<p>Wow!" + mark("1", "1") +
			strings.Replace(mark("1:2", "1"), "<a", ",<a", 1) +
			`</p><ol class="footnotes"><li id="fn:1"><p>two` + mark("2", "2") + back("1", "") +
			back("1:2", "<sup>2</sup>") + `</p></li><li id="fn:2"><p>one</p><p>more` + back("2", "") + "</p></li></ol>",
		"[^a-z]": "<p>[^a-z]</p>",
	})
}

func TestACommaStandsOnlyBetweenFootnoteMarksThatTouch(t *testing.T) {
	for source, want := range map[string]string{
		"One[^a] and two[^b].": "One1 and two2.", "One[^a][^b][^a].": "One1,2,1.", "One[^a] [^b]": "One1 2",
		"One[^a]\n[^b] two": "One1\n2 two",
	} {
		paragraph, _, _ := strings.Cut(render(t, Options{}, source+"\n\n[^a]: x\n[^b]: y"), "<ol")
		if got := inspect(t, paragraph); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
	}
}

func TestPunctuationStaysOnTheLineOfItsFormula(t *testing.T) {
	wantHTML(t, map[string]string{
		"$a$. $b$, c":      "<p>⟦‹a›.⟧ ⟦‹b›,⟧ c</p>",
		"设（$a$），得$b$。\n好":  "<p>设⟦（‹a›），⟧得⟦‹b›。⟧好</p>",
		"($a$)($b$)":       "<p>⟦(‹a›)⟧⟦(‹b›)⟧</p>",
		"$a$!!!!! $b$ .":   "<p>⟦‹a›!!!⟧!! ‹b› .</p>",
		"(\n$a$ \\[$b$":    "<p>(\n‹a› [‹b›</p>",
		"$a$.  \nb":        "<p>⟦‹a›.⟧<br>\nb</p>",
		`($\bad$).`:        `<p>(<code class="formula-source">$\bad$</code>).</p>`,
		`so (\[x^2\]), no`: "<p>so («x^2»), no</p>",
	})
}

func TestReferencesShowTheNumbersOfEquations(t *testing.T) {
	const equations = "\n\n$$a \\label{a}$$\n\n$$b \\tag{1}$$\n\n$$c \\tag{3} \\label{c}$$\n\n$$d \\label{eq:d_1}$$"
	for source, want := range map[string]string{
		`See \eqref{a}, \ref{c} and \eqref{eq:d_1}.`: "See (2), 3 and (4).",
		`See $\eqref{eq:d_1}$ and $\ref{a}$`:         "See (4) and 2",
		`Type \ref{name} or \\ref{a}`:                `Type \ref{name} or \ref{a}`,
		"`\\ref{a}`":                                 `\ref{a}`,
	} {
		if got := mustParse(t, Options{}, source+equations).Text(); got != want {
			t.Errorf("%q: got %q, want %q", source, got, want)
		}
		if got := PlainText(source + equations); got != want+"\na (2)\nb (1)\nc (3)\nd (4)" {
			t.Errorf("%q: PlainText = %q", source, got)
		}
	}
	wantHTML(t, map[string]string{
		"(\\ref{a}).\n\n$$a \\tag{<b>} \\label{a}$$": `<p>(&lt;b&gt;).</p><p>«a \tag{&lt;b&gt;} \label{a}»</p>`,
	})
}

func TestCaptionsAndDescriptionsHaveFormulas(t *testing.T) {
	figure := func(alt, caption string) string {
		return `<figure><img src="/media/1" alt="` + alt + `" loading="lazy"><figcaption>` + caption +
			"</figcaption></figure>"
	}
	const source = `![Of $z^2$](/media/1 "Map ($z^2$), \(\alpha\) &amp; <b>")`
	wantHTML(t, map[string]string{
		source:                                figure("Of z²", `Map ⟦(‹z^2›),⟧ ‹\alpha› &amp; &lt;b&gt;`),
		`![a](/media/1 "$5 to $9, \$x\$")`:    figure("a", "$5 to $9, $x$"),
		"![a]\n\n![a]\n\n[a]: /media/1 '$x$'": figure("a", "‹x›") + figure("a", "‹x›"),

		"![a](/media/1 '\\eqref{a}.')\n\n$$a\\label{a}$$": figure("a", "(1).") + `<p>«a\label{a}»</p>`,
	})
	if got := PlainText(source); got != "Map (z²), α & <b> Of z²" {
		t.Errorf("PlainText = %q", got)
	}
	out := renderWith(t, RenderOptions{}, "a\n\n![a](/media/1 '$\\bad$')")
	if len(out.Problems) != 1 || out.Problems[0].Line != 3 {
		t.Errorf("got %+v", out.Problems)
	}
}

func TestCellsThatCouldBeSqueezedAreMarked(t *testing.T) {
	wantHTML(t, map[string]string{
		"|word|63 MB|内存|more than a short phrase|\n|-|-|-|-|": `<table><thead><tr><th>word</th>` +
			`<th class="nowrap">63 MB</th><th class="nowrap">内存</th><th class="wordy">more than a short phrase</th>` +
			"</tr></thead></table>",
		"<table><tr><td>63 MB</td><td>a</td></tr></table>": "" +
			`<table><tbody><tr><td class="nowrap">63 MB</td><td>a</td></tr></tbody></table>`,
	})
}

func TestHeadingsHaveAnchorsThatLinksLeadTo(t *testing.T) {
	out := renderWith(t, RenderOptions{}, "[a](#setup) [b](#comments) [c](#Setup-1) [d](#安装-go) [e](#nowhere)\n\n"+
		"## Setup\n## Setup\n### 安装 *Go*！\n# Comments\n## What's `a.b`? {#own_id}\n## Post-training $x^2$\n## ?\n"+
		"<h2>In <b>HTML</b></h2>")
	want := []Heading{
		{2, "setup", "Setup"}, {2, "setup-1", "Setup"}, {3, "安装-go", "安装 Go！"}, {1, "comments_", "Comments"},
		{2, "own_id", "What's a.b?"}, {2, "post-training-x2_", "Post-training x²"}, {2, "section", "?"},
		{2, "in-html", "In HTML"},
	}
	if !slices.Equal(out.Headings, want) {
		t.Errorf("got %v", out.Headings)
	}
	for _, h := range want {
		if !strings.Contains(out.HTML, ` id="`+h.ID+`">`) || Reserved(h.ID) {
			t.Errorf("no usable %q in %s", h.ID, out.HTML)
		}
	}
	for _, href := range []string{`setup">a`, `comments_">b`, `setup-1">c`, `%E5%AE%89%E8%A3%85-go">d`, `nowhere">e`} {
		if !strings.Contains(out.HTML, `href="#`+href) {
			t.Errorf("no %s in %s", href, out.HTML)
		}
	}
}

func TestRenderOptions(t *testing.T) {
	const source = "[TOC]\n\n# A\n\n> [!TIP]\n> [b](https://example.com)[^1]<a id=c></a>\n\n[^1]: d"
	out := renderWith(t, RenderOptions{Scope: "c1-", Language: "zh-Hans", SourceLines: true}, source)
	for _, want := range []string{
		`<h1 data-line="3">A`, `id="c1-fnref:1"`, `href="#c1-fn:1"`, `id="c1-fn:1"`, ">提示<",
	} {
		if !strings.Contains(out.HTML, want) {
			t.Errorf("no %s in %s", want, out.HTML)
		}
	}
	if strings.Count(out.HTML, " id=") != 2 || strings.Contains(out.HTML, "<ul") || out.Headings != nil {
		t.Errorf("a scoped text has anchors: %+v", out)
	}
}

func TestContentsCalloutsCaptionsAndEmoji(t *testing.T) {
	wantHTML(t, map[string]string{
		"[TOC]\n## a\n#### b\n### c\n# d\n[toc]": `<ul class="prose-contents"><li><a href="#a">a</a><ul>` +
			`<li><a href="#b">b</a></li><li><a href="#c">c</a></li></ul></li><li><a href="#d">d</a></li></ul>` +
			`<h2 id="a">a</h2><h4 id="b">b</h4><h3 id="c">c</h3><h1 id="d">d</h1>`,
		"> [!NOTE]\n> a": "" +
			`<div class="callout callout-note"><p class="callout-title">Note</p><p>a</p></div>`,
		"> [!warning] *Hot*\n>\n> - a": "" +
			`<div class="callout callout-warning"><p class="callout-title"><em>Hot</em></p>` +
			"<ul><li>a</li></ul></div>",
		"* TOC\n{:toc}\n\n# a": "" +
			`<ul class="prose-contents"><li><a href="#a">a</a></li></ul><h1 id="a">a</h1>`,
		"{: .a}\n[b](/c){:target=\"_blank\"} {:d 1}": "" +
			`<p><a href="/c">b</a> {:d 1}</p>`,
		"> [!OTHER]": "<blockquote><p>[!OTHER]</p></blockquote>",
		`![a](/media/1 "A <cat>")`: `<figure><img src="/media/1" alt="a" loading="lazy">` +
			"<figcaption>A &lt;cat&gt;</figcaption></figure>",
		`b ![a](/media/1 "t")`: "" +
			`<p>b <img src="/media/1" alt="a" title="t" loading="lazy"></p>`,
		"好:tada::+1: 10:30:45 1:100:2 a::x::b :nope:": "<p>好🎉👍 10:30:45 1:100:2 a::x::b :nope:</p>",
	})
}

func TestHTMLFromTheAllowListWorksWithMarkdownInside(t *testing.T) {
	wantHTML(t, map[string]string{
		"<details open>\n<summary>*a*</summary>\n\n- b\n</details>\n\nc": `<details open="open"><summary><em>a</em>` +
			"</summary><ul><li>b</li></ul></details><p>c</p>",
		"<table>\n  <tr><td colspan=2 style='a'>$x$<td>b\n  <tr>c</table>": "" +
			`<table><tbody><tr><td colspan="2">‹x›</td>` +
			"<td>b\n</td></tr><tr><td>c</td></tr></tbody></table>",
		`<center><font color="red">a</font></center>b`: `<div align="center">a</div><p>b</p>`,
		"<ruby>汉<rt>hàn</ruby> <KBD>Esc</KBD>":         "<p><ruby>汉<rt>hàn</rt></ruby> <kbd>Esc</kbd></p>",
		"<div>\n**a**\n</div>\n---":                    "<div><strong>a</strong></div><hr>",
		"*<kbd>a*</kbd> a<br>b<BR/>c":                  "<p><em><kbd>a</kbd></em> a<br>b<br>c</p>",
		"> <div>a\n\nb</div>":                          "<blockquote><div>a\n</div></blockquote><p>b</p>",
		"## <center>a</center>":                        `<h2 id="a">a</h2>`,
		"<li>a</li>":                                   "<div>a</div>",
		"<pre>\n*a* &lt;\n\n <b>b</b></pre>": "" +
			"<pre class=\"chroma\"><code>*a* &lt;\n\n b</code></pre>",
		`<a class=b href="/media/1/a.pdf?s=1">[a](/b)</a> <a name=x></a>`: `<p><a href="/media/1">a</a> ` +
			`<span id="x"></span></p>`,
		`<img width=80px alt=a src="/media/1/b.jpg">`: `<p><img src="/media/1" alt="a" width="80" loading="lazy"></p>`,
		`<img src="https://example.com/a" alt=a>`:     "<p>" + external("https://example.com/a", "a") + "</p>",
		"List<T>, Vec<U>, Option<Table>, x<sup>2, a </div> or <div>.": "<p>List&lt;T&gt;, Vec&lt;U&gt;, " +
			"Option&lt;Table&gt;, x&lt;sup&gt;2, a &lt;/div&gt; or &lt;div&gt;.</p>",
	})
}

func TestCommentsLeaveNoTrace(t *testing.T) {
	for _, source := range []string{
		"a<!--secret-->b", "<!-- one\n\nsecret -->\nb", "<!-- one\n\nsecret --> b", "<pre>\n<!-- secret -->\n</pre>",
		"<div><!-- a\n\n- secret\n# secret\n--></div>", "<div>\n    <!-- a\n\n    secret -->\n</div>",
		"<table><tr><td>a</td> <!--\n<td>secret</td>\n--></tr></table>", "a <!--\n|secret|\n|-|\n-->",
		"<div><!--\n```\nsecret\n```\n--></div>", "> [!NOTE] <!-- a\n> secret -->",
		"[^a]: secret\nsecret\n\n    secret [b]\n\n[b]: /secret", "a[^a]\n\n[^a]: b\n[^a]: secret",
	} {
		d := mustParse(t, Options{}, source)
		page := render(t, Options{}, source)
		for _, shown := range []string{page, d.Text(), PlainText(source), WithoutNotes(source)} {
			if strings.Contains(shown, "secret") {
				t.Errorf("%q shows %q", source, shown)
			}
		}
	}
	wantHTML(t, map[string]string{
		"a\n\n<!--more-->\n\nb": "<p>a</p><p>b</p>",
		"<!-- never *closed*":   "<p>&lt;!-- never <em>closed</em></p>",
	})
	const kept = "a[^1]\n\n[^1]: /b\n\n$$\n\n[x]: y\n\n$$"
	if got := WithoutNotes(kept); got != kept {
		t.Errorf("got %q", got)
	}
}

func TestAVideoElsewhereIsACardThatLoadsNothing(t *testing.T) {
	card := func(href, title, short string) string {
		return `<p><a href="` + href + `" rel="nofollow ugc noopener" class="prose-video"><strong>` + title +
			"</strong> <small>" + short + "</small></a></p>"
	}
	wantHTML(t, map[string]string{
		"https://youtu.be/abc":          card("https://youtu.be/abc", "YouTube", "youtu.be/abc"),
		"[A talk](https://vimeo.com/1)": card("https://vimeo.com/1", "A talk", "vimeo.com/1"),
		`<iframe src="//player.bilibili.com/player.html?aid=1&bvid=BV1x" allowfullscreen> </iframe>`: card(
			"https://www.bilibili.com/video/BV1x", "Bilibili", "bilibili.com/video/BV1x"),

		"see https://youtu.be/abc": "" +
			"<p>see " + external("https://youtu.be/abc", "https://youtu.be/abc") + "</p>",
		"[a](https://youtu.be.example.com/abc)": "<p>" + external("https://youtu.be.example.com/abc", "a") + "</p>",
	})
}

func TestWrappedCJKLinesAreJoinedWithoutASpace(t *testing.T) {
	wantInline(t, Options{}, map[string]string{
		"公\n园": "公园", "**公**\n园": "<strong>公</strong>园", "好，\nGo": "好，Go", "用\nGo": "用\nGo",
		"공\n원": "공\n원", "公  \n园": "公<br>\n园",
	})
	if got := PlainText("去公\n园"); got != "去公园" {
		t.Errorf("got %q", got)
	}
}

func TestAddressesWithoutASchemeOrInAnotherScript(t *testing.T) {
	const host = "https://xn--fsqu00a.xn--fiqs8s"
	wantInline(t, Options{}, map[string]string{
		"@rosa@social.example":       "@rosa@social.example",
		"[shop](example.com)":        external("https://example.com", "shop"),
		"[a](docs.rs/b)":             external("https://docs.rs/b", "a"),
		"[a](README.md) [b](c.html)": `<a href="README.md">a</a> <a href="c.html">b</a>`,
		"见https://例子.中国/a。":          "见" + external(host+"/a", "https://例子.中国/a") + "。",
		"https://例子.中国谢谢":            external(host, "https://例子.中国") + "谢谢",
		"https://example.com.谢谢":     external("https://example.com", "https://example.com") + ".谢谢",
		"以https://开头":                "以https://开头",
	})
}

func TestTheLongestExistingNameIsMentioned(t *testing.T) {
	exists := func(name string) bool { return slices.Contains([]string{"amy", "a_b", "小明", "小明明"}, name) }
	lookup := func(name string) (string, bool) { return "/u", exists(name) }
	for source, want := range map[string]string{
		"@amyさん": "[@amy]さん", "@小明你好": "[@小明]你好", "@小明明你好": "[@小明明]你好", "@amyx": "@amyx",
		"见＠amy和＠a_b。": "见[＠amy]和[＠a_b]。", "@amy.你好": "[@amy].你好",
		"@小明" + fill("好", 60): "[@小明]" + fill("好", 60),
	} {
		plain := strings.NewReplacer(`<a class="mention" href="/u">`, "[", "</a>", "]", "<p>", "", "</p>\n", "")
		if got := plain.Replace(renderWith(t, RenderOptions{Lookup: lookup}, source).HTML); got != want {
			t.Errorf("%q: got %q", source, got)
		}
	}
	if got := mustParse(t, Options{}, "@小明明好 @小明明早\n> @amy").Addressed(exists); !slices.Equal(got, []string{"小明明"}) {
		t.Errorf("addressed %q", got)
	}
	var crowd strings.Builder
	for i := range rune(200) {
		crowd.WriteString("@" + string('一'+i) + fill("好", 30) + " ")
	}
	if got := len(mustParse(t, Options{}, crowd.String()).Mentions()); got > MaxLookups {
		t.Errorf("%d lookups", got)
	}
}

func TestAnExcerptShowsNoMarkup(t *testing.T) {
	const source = "[TOC]\n\n> [!NOTE]\n> Let $\\alpha^2 = \\frac{1}{n}$[^1] be " +
		"<ruby>汉<rt>hàn</rt></ruby>字 $\\bad$:tada:\n\n" +
		"$$\\sum x$$\n\n<style>p {}</style>\n\n<!-- more -->\n\n" +
		"<table><tr><td>don't</td><td>stop</td></tr></table>\n\n" +
		"[^1]: aside"
	const lead = "Let α² = 1/n be 汉字 🎉"
	d := mustParse(t, Options{}, source)
	if got := d.Text(); got != lead+"\ndon't stop" {
		t.Errorf("Text = %q", got)
	}
	if got, ok := d.Lead(); got != lead || !ok {
		t.Errorf("Lead = %q, %v", got, ok)
	}
	if got := d.Words(); got != 8 {
		t.Errorf("Words = %d", got)
	}
	if got := PlainText(source); !strings.Contains(got, "don't stop\naside") {
		t.Errorf("PlainText = %q", got)
	}
	if _, ok := mustParse(t, Options{}, "`<!--more-->` <!-- a -->").Lead(); ok {
		t.Error("code ended the lead")
	}
}
