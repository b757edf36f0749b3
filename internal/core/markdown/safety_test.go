package markdown

import (
	"errors"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"plaza/internal/core/text"
)

// scripted maps attempts at running a script to the text that a reader sees.
var scripted = map[string]string{
	"<script>alert(1)</script>":                                              "<script>alert(1)</script>",
	"<img src=x onerror=alert(1)>":                                           "x",
	"<svg/onload=alert(1)>":                                                  "<svg/onload=alert(1)>",
	`<a href="javascript:alert(1)">a</a>`:                                    "a",
	`<a href="java&#9;script&colon;alert(1)">a</a>`:                          "a",
	"a<br onfocus=alert(1)>":                                                 "a",
	`<p style="position:fixed" class="toasts" id="toasts" onclick="x">a</p>`: "a",
	`<details open ontoggle=alert(1)><summary>a</summary></details>`:         "a",
	`<abbr title='"><script>'>a</abbr>`:                                      "a",
	"<style>p{}</style>":                                                     "<style>p{}</style>",
	"<form><input name=a></form>":                                            "<form><input name=a></form>",
	"<math><mi>a</mi></math>":                                                "<math><mi>a</mi></math>",
	`<iframe src="//a.example"></iframe>`:                                    `<iframe src="//a.example"></iframe>`,
	"</div></main>a":                                                         "</main>a",
	"<pre><script>a</script></pre>":                                          "<script>a</script>",
	`$\nothing{<script>}$`:                                                   `$\nothing{<script>}$`,
	`# a {#"onclick="x}`:                                                     `a {#"onclick="x}`,
	"> [!NOTE] <script>":                                                     "<script>",
	"&lt;script&gt;":                                                         "<script>",
	"a<!--><script>-->":                                                      "a<script>-->",
	"> <!--\n> <script>\n\n-->":                                              "<!--\n<script>\n\n-->",
	"[a](javascript:alert(1))":                                               "a",
	"[a](JaVa&#83;cript&colon;alert(1))":                                     "a",
	"[a](<java&#9;script:alert(1)>)":                                         "a",
	"[a](< javascript:alert(1)>)":                                            "a",
	"[a](data:text/html,x)":                                                  "a",
	"[a]\n\n[a]: vbscript:x":                                                 "a",
	"<javascript:alert(1)>":                                                  "javascript:alert(1)",
	"![a](data:image/svg+xml,x)":                                             "a",
	`[a](/x"onclick="alert(1) '"onclick="x')`:                                "a",
	`!["onerror="alert(1)](/media/1 '"><b>')`:                                `"><b>`,
	"```\"onclick=\"x\n</code></pre><script>\n```":                           "</code></pre><script>",
	"```html\n</span><script>\n```":                                          "</span><script>",
	"|<td>|\n|-|":                                                            "<td>",
}

// These lists are written apart from the writer's own, so that adding to those fails here.
var (
	htmlElements = strings.Fields(`p h1 h2 h3 h4 h5 h6 blockquote ul ol li hr br em strong del kbd sub sup pre code
		span table thead tbody tfoot caption tr th td a img input div details summary figure figcaption dl dt dd abbr b
		bdi cite dfn i ins mark q rp rt ruby s samp small time u var wbr`)
	htmlAttributes = strings.Fields(`id class align start type reversed open title datetime lang dir colspan rowspan
		scope href rel src alt width height loading referrerpolicy checked disabled`)
	mathElements = strings.Fields(`math semantics annotation mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup
		msubsup munder mover munderover mstyle mpadded mphantom mtable mtr mtd`)
	mathAttributes = strings.Fields(`class display encoding mathvariant stretchy symmetric movablelimits lspace rspace
		minsize maxsize width height depth voffset linethickness accent accentunder displaystyle scriptlevel mathsize`)
	ownClass = regexp.MustCompile(`^(mention|footnote-back|footnote-mark|footnotes|prose-video|prose-contents|task|` +
		`nowrap|wordy|` +
		`chroma|formula-source|callout-title|callout callout-[a-z]+|language-[^ ]+|(tex-[a-z0-9]+ ?)+)$`)
	void       = strings.Fields("hr br img input wbr")
	leavesSite = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9+.-]*:|//)`)
	safeAbroad = regexp.MustCompile(`^(https?://[^/]|mailto:)`)
	misread    = regexp.MustCompile(`[\x00-\x20\\]`) // browsers drop these, or read them as slashes
)

// inspect checks that out is well-formed and harmless, and returns its text.
func inspect(t *testing.T, out string) string {
	t.Helper()
	var shown strings.Builder
	var open []string
	tokens := html.NewTokenizer(strings.NewReader(out))
	for tokens.Next() != html.ErrorToken {
		switch token := tokens.Token(); {
		case token.Type == html.TextToken:
			shown.WriteString(token.Data)
		case token.Type == html.StartTagToken && (token.Data != "a" || !slices.Contains(open, "a")):
			inspectTag(t, token, slices.Contains(open, "pre"))
			if !slices.Contains(void, token.Data) {
				open = append(open, token.Data)
			}
		case token.Type == html.EndTagToken && len(open) > 0 && open[len(open)-1] == token.Data:
			open = open[:len(open)-1]
		default:
			t.Fatalf("misplaced %s in %q", token, out)
		}
	}
	if len(open) > 0 || !errors.Is(tokens.Err(), io.EOF) {
		t.Fatalf("%q leaves %q open: %v", out, open, tokens.Err())
	}
	wantSameTreeInBrowser(t, out)
	return strings.TrimSpace(shown.String())
}

// wantSameTreeInBrowser parses out within a page, by HTML's rules. They must close no element early and move none.
func wantSameTreeInBrowser(t *testing.T, out string) {
	t.Helper()
	page := "<html><head></head><body><ul><li><dl><dd><div>" + out + "</div>end</dd></dl></li></ul></body></html>"
	root, err := html.Parse(strings.NewReader("<!doctype html>" + page))
	if err != nil {
		t.Fatal(err)
	}
	var parsed strings.Builder
	if err := html.Render(&parsed, root); err != nil {
		t.Fatal(err)
	}
	if got, want := tagsOf(parsed.String()), tagsOf(page); got != want {
		t.Fatalf("a browser reads %q\n  as %s\n not %s", out, got, want)
	}
}

func tagsOf(page string) string {
	var tags strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(page))
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		name, _ := tokens.TagName()
		if kind == html.EndTagToken {
			tags.WriteString("/")
		}
		if name != nil {
			tags.WriteString(string(name) + " ")
		}
	}
	return tags.String()
}

func inspectTag(t *testing.T, token html.Token, inCode bool) {
	t.Helper()
	names := htmlAttributes
	if slices.Contains(mathElements, token.Data) {
		names = mathAttributes
	} else if !slices.Contains(htmlElements, token.Data) {
		t.Fatalf("forbidden element %s", token)
	}
	marked := slices.Contains(token.Attr, html.Attribute{Key: "rel", Val: "nofollow ugc noopener"})
	for _, a := range token.Attr {
		abroad := leavesSite.MatchString(a.Val)
		switch {
		case !slices.Contains(names, a.Key),
			a.Key == "class" && !ownClass.MatchString(a.Val) && (!inCode || len(a.Val) > 3),
			a.Key == "id" && Reserved(a.Val),
			(a.Key == "href" || a.Key == "src") && misread.MatchString(a.Val),
			a.Key == "href" && abroad && (!marked || !safeAbroad.MatchString(a.Val)),
			a.Key == "src" && !strings.HasPrefix(a.Val, "/media/"):
			t.Fatalf("forbidden %s in %s", a.Key, token)
		}
	}
}

// unsanitised returns what the writer produces before the policy sees it.
func unsanitised(d *Document) string {
	w := d.writer(RenderOptions{}, nil)
	w.document()
	return w.out.String()
}

func TestScriptsStayTextUnderEitherDefence(t *testing.T) {
	policy := newPolicy()
	for source, want := range scripted {
		for _, out := range []string{render(t, Options{}, source), unsanitised(mustParse(t, Options{}, source))} {
			if got := inspect(t, out); got != want {
				t.Errorf("%q shows %q, want %q", source, got, want)
			}
		}
		if out := policy.Sanitize(source); strings.Contains(out, "<script") || strings.Contains(out, "href=") {
			t.Errorf("the policy lets through %q", out)
		}
	}
}

func FuzzOutputIsWellFormedAndHarmless(f *testing.F) {
	for source := range scripted {
		f.Add(source)
	}
	f.Add("# a\n\n- [x] **注意：**@小林 见https://a.b/c。li@a.b www.a.b\n\n|a|b|\n|:-|-:|\n|`\\|`|<kbd>c</kbd>|")
	f.Add("[![a](/media/1)](//a.b \"t\") [b](/%2Fa\\b) <https://a.b> ~~c~~\n\n1. a\n\t\n   ```sh\n   ls\n   ```")
	f.Add("[TOC]\n\n## a {#main}\n> [!TIP] $x^2$[^1]\n\n[^1]: :tada: ＠amy\n\n$$\na\n=\n$$\n<table><td><ul><li>a</div>")
	r := New(Options{})
	f.Fuzz(func(t *testing.T, source string) {
		source, err := text.Block("body", source, longBody)
		if err != nil {
			t.Skip(err)
		}
		wantHarmless(t, r, source)
	})
}

// wantHarmless checks all that is made of a source, unless it is refused for its size.
func wantHarmless(t *testing.T, r *Renderer, source string) {
	t.Helper()
	d, err := r.Parse("body", source)
	if err != nil {
		return
	}
	out, err := d.Render(RenderOptions{Lookup: everyone})
	if errors.Is(err, ErrOutputTooLarge) {
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	written := unsanitised(d)
	after, before := inspect(t, out.HTML), inspect(t, written)
	if after != before && len(written) <= storedLimit(d.source) {
		t.Errorf("the policy changed %q to %q", before, after)
	}
	title, rest := FirstHeading(source)
	if !strings.HasSuffix(source, rest) {
		t.Errorf("FirstHeading made up %q", rest)
	}
	lead, _ := d.Lead()
	for _, s := range []string{out.HTML, title, lead, d.Text(), PlainText(source), WithoutNotes(source)} {
		if err := text.Check("output", s, len(s)); err != nil {
			t.Errorf("%q: %v", s, err)
		}
	}
}

func TestNoMixOfSyntaxYieldsAScriptAHandlerAStyleOrUnbalancedTags(t *testing.T) {
	pieces := []string{
		"\n", "\n", "\n\n", "\n\n", " ", "    ", "\t", "a", "字", "> ", "- ", "1. ", "# ", "*", "**", "`",
		"```\n", "[", "]",
		"](/a)", "](javascript:a)", "![", `](/media/1 "t")`, "|", "\n|-|-|\n", "\n=\n", "$", "$$",
		`\(`, `\)`, `\[`, `\]`, "x^2", `\text{`, "}", `\begin{align}`, `\end{align}`, "[^1]", "\n[^1]: ",
		"[TOC]", "> [!NOTE]", "{#main}", ":+1:",
		"<!--", "-->", "<!--more-->", "@amy", "＠amy", "https://youtu.be/abc", `<iframe src="//youtu.be/abc">`,
	}
	names := append(strings.Fields(`script style svg math mi iframe form button select template textarea main center
		font nobr section colgroup table table tr td li ul a a div div`), htmlElements...)
	attributes := []string{
		"", "", "", ` href="/a"`, ` href="javascript:a"`, ` src="/media/1"`, ` src="//a.example/b"`, ` onclick="a()"`,
		` style="color:red"`, ` class="toasts"`, ` id="comments"`, ` id=a`, ` title='"><b>'`, " /",
	}
	r := New(Options{})
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from []string) string { return from[random.IntN(len(from))] }
	for range 4000 {
		var source strings.Builder
		var open []string
		for range random.IntN(40) {
			switch kind := random.IntN(7); {
			case kind < 2:
				open = append(open, pick(names))
				source.WriteString("<" + open[len(open)-1] + pick(attributes) + ">")
			case kind == 2 && len(open) > 0:
				source.WriteString("</" + pick(open) + ">")
			default:
				source.WriteString(pick(pieces))
			}
		}
		wantHarmless(t, r, source.String())
	}
}
