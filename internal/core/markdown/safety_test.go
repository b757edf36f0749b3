package markdown

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"plaza/internal/core/text"
)

// scripted maps attempts at running a script to the text that a reader sees.
var scripted = map[string]string{
	"<script>alert(1)</script>":                    "<script>alert(1)</script>",
	"<img src=x onerror=alert(1)>":                 "<img src=x onerror=alert(1)>",
	"<svg/onload=alert(1)>":                        "<svg/onload=alert(1)>",
	`<a href="javascript:alert(1)">a</a>`:          `<a href="javascript:alert(1)">a</a>`,
	"<br onfocus=alert(1)>":                        "<br onfocus=alert(1)>",
	"&lt;script&gt;":                               "<script>",
	"a<!--><script>-->":                            "a<script>-->",
	"> <!--\n> <script>\n\n-->":                    "<!--\n<script>\n\n-->",
	"[a](javascript:alert(1))":                     "a",
	"[a](JaVa&#83;cript&colon;alert(1))":           "a",
	"[a](<java&#9;script:alert(1)>)":               "a",
	"[a](< javascript:alert(1)>)":                  "a",
	"[a](data:text/html,x)":                        "a",
	"[a]\n\n[a]: vbscript:x":                       "a",
	"<javascript:alert(1)>":                        "javascript:alert(1)",
	"![a](data:image/svg+xml,x)":                   "a",
	`[a](/x"onclick="alert(1) '"onclick="x')`:      "a",
	`!["onerror="alert(1)](/media/1 '"><b>')`:      "",
	"```\"onclick=\"x\n</code></pre><script>\n```": "</code></pre><script>",
	"```html\n</span><script>\n```":                "</span><script>",
	"|<td>|\n|-|":                                  "<td>",
}

var (
	allowed = map[string][]string{
		"p": nil, "h1": nil, "h2": nil, "h3": nil, "h4": nil, "h5": nil, "h6": nil, "blockquote": nil, "ul": nil,
		"ol": {"start"}, "li": nil, "hr": nil, "br": nil, "em": nil, "strong": nil, "del": nil, "kbd": nil, "sub": nil,
		"sup": nil, "pre": {"class"}, "code": {"class"}, "span": {"class"}, "table": nil, "thead": nil, "tbody": nil,
		"tr": nil, "th": {"align"}, "td": {"align"}, "a": {"href", "title", "rel", "class"},
		"img": {"src", "alt", "title", "loading", "referrerpolicy"}, "input": {"type", "checked", "disabled"},
	}
	void       = []string{"hr", "br", "img", "input"}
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
			inspectTag(t, token)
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
	return strings.TrimSpace(shown.String())
}

func inspectTag(t *testing.T, token html.Token) {
	t.Helper()
	names, ok := allowed[token.Data]
	if !ok {
		t.Fatalf("forbidden element %s", token)
	}
	marked := slices.Contains(token.Attr, html.Attribute{Key: "rel", Val: "nofollow ugc noopener"})
	for _, a := range token.Attr {
		abroad := leavesSite.MatchString(a.Val)
		switch {
		case !slices.Contains(names, a.Key),
			(a.Key == "href" || a.Key == "src") && misread.MatchString(a.Val),
			a.Key == "href" && abroad && (!marked || !safeAbroad.MatchString(a.Val)),
			a.Key == "src" && !strings.HasPrefix(a.Val, "/media/"):
			t.Fatalf("forbidden %s in %s", a.Key, token)
		}
	}
}

// unsanitised returns what the writer produces before the policy sees it.
func unsanitised(d *Document) string {
	w := htmlWriter{source: d.source, highlighter: highlighter{now: time.Now}, limit: htmlLimit(d.source)}
	w.children(d.root)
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
	r := New(Options{})
	f.Fuzz(func(t *testing.T, source string) {
		source, err := text.Block("body", source, longBody)
		if err != nil {
			t.Skip(err)
		}
		d, err := r.Parse("body", source)
		if err != nil {
			t.Skip(err)
		}
		out, err := d.HTML(everyone)
		if err != nil {
			t.Fatal(err)
		}
		if after, before := inspect(t, out), inspect(t, unsanitised(d)); after != before {
			t.Errorf("the policy changed %q to %q", before, after)
		}
		title, rest := FirstHeading(source)
		if !strings.HasSuffix(source, rest) {
			t.Errorf("FirstHeading made up %q", rest)
		}
		for _, s := range []string{out, title, d.Text(), PlainText(source)} {
			if err := text.Check("output", s, len(s)); err != nil {
				t.Errorf("%q: %v", s, err)
			}
		}
	})
}
