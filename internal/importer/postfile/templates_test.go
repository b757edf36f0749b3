package postfile

import (
	"regexp"
	"strings"
	"testing"
)

var blankLines = regexp.MustCompile(`\n(?: *\n)+`)

func converted(body string) string {
	body = ConvertTemplates(body, func(name string) string {
		return map[string]string{"2020-01-02-first": "/p/1", "trip": "/p/2"}[name]
	})
	return strings.TrimSpace(blankLines.ReplaceAllString(body, "\n\n"))
}

func TestTemplateTagsBecomeMarkdown(t *testing.T) {
	for _, c := range [][2]string{
		{"{% highlight go linenos %}\nif a {\n\n    b\n}\n{% endhighlight %}", "```go\nif a {\n\n    b\n}\n```"},
		{"{{< highlight sh >}}\n```\n{% youtube a %}\n{{< /highlight >}}", "````sh\n```\n{% youtube a %}\n````"},
		{"{% codeblock a.js lang:js mark:1 %}\nb\n{% endcodeblock %}", "a.js\n\n```js\nb\n```"},
		{"a {% raw %}{% youtube b %}{% endraw %} c", "a {% youtube b %} c"},
		{"{% blockquote Ann, Notes %}\na\n\nb\n{% endblockquote %}", "> a\n> \n> b\n> \n> — Ann, Notes"},
		{"a\n{{< admonition danger \"Hot oil\" false >}}\nb\n{{< /admonition >}}\nc",
			"a\n\n> [!CAUTION] Hot oil\n> b\n\nc"},
		{"- a\n  {% note tip %}\n  b\n  {% endnote %}", "- a\n\n  > [!TIP]\n  > b"},
		{"{{< note >}}\n{{< note type=tip >}}\na\n{{< /note >}}\n{{< /note >}}", "> [!NOTE]\n> > [!TIP]\n> > a"},
		{"{{% details \"A < B\" %}}c{{% /details %}}", "<details><summary>A &lt; B</summary>\n\nc\n\n</details>"},
		{`{{< youtube id="a-1" >}}`, "https://www.youtube.com/watch?v=a-1"},
		{`{{< gist ann 12 >}} {% gist 34 a.go %}`, "https://gist.github.com/ann/12 https://gist.github.com/34"},
		{`{{< link href="https://example.com" content="A [b]" >}}`, `[A \[b\]](https://example.com)`},
		{"`{{</* youtube a */>}}`", "`{{< youtube a >}}`"},
		{"[a]({{ site.baseurl }}{% post_url 2020-01-02-First %}#b)", "[a](/p/1#b)"},
		{`[a]({{< ref "/posts/trip/index.md#b" >}}) {% post_link trip C %}`, "[a](/p/2#b) [C](/p/2)"},
		{`<iframe width=9 src="//example.com/a"></iframe>`, "[https://example.com/a](https://example.com/a)"},
		{"see [*a*]({% post_url absent %}#b).", "see *a*."},
		{"![a]({{ '/b c.png' | relative_url }}) [d]({{ site.url }}/e)", "![a](/b%20c.png) [d](/e)"},
	} {
		got := converted(c[0])
		if got != c[1] {
			t.Errorf("%q\nbecame %q\n  want %q", c[0], got, c[1])
		}
	}
}

func TestTagsInCodeAndUnknownOnesStay(t *testing.T) {
	for _, body := range []string{
		"`{% youtube a %}`", "```\n{% note %}\na\n{% endnote %}\n[b]({% post_url trip %})\n```",
		`<iframe src="https://player.vimeo.com/video/1"></iframe>`, "`<iframe src=a></iframe>`",
		"{{< music id=1 >}}", "{% note %} never closed", "{% endnote %}", "$${{a}^2}$$", "[a]({{ page.url }})",
	} {
		got := converted(body)
		if got != body {
			t.Errorf("%q became %q", body, got)
		}
	}
}

func TestAnImageTagWithoutItsFileIsNotPrinted(t *testing.T) {
	got := moved(`{% asset_img absent.png A %} {{< figure src="https://example.com/b.png" alt="B" >}}`)
	if got != "![A](absent.png) ![B](https://example.com/b.png)" {
		t.Errorf("got %q", got)
	}
	got = MoveImages("![a](b c.png) n![k](n - k)", func(string) string { return "" })
	if got != "![a](<b c.png>) n![k](n - k)" {
		t.Errorf("with a space, got %q", got)
	}
}

func TestOnlyLinksToLocalAttachmentsAreMoved(t *testing.T) {
	const others = "`[a](b.pdf)` [a](https://example.com/b.pdf) [a](b.txt) [a](absent.pdf)\n\n[^1]: b.pdf"
	for body, want := range map[string]string{
		`[a](b.pdf#page=2 "c") [d](<e f.ZIP>)`:  `[a](/media/1#page=2 "c") [d](/media/1)`,
		`<a class="a" href='b.zip'>c</a>`:       `<a class="a" href='/media/1'>c</a>`,
		"[a][b]\n\n[b]: /files/c.pdf?v=2 \"d\"": "[a][b]\n\n[b]: /media/1 \"d\"",
		others:                                  others,
	} {
		got := MoveAttachments(body, func(address string) string {
			if address == "absent.pdf" {
				return ""
			}
			return "/media/1"
		})
		if got != want {
			t.Errorf("%q became %q, want %q", body, got, want)
		}
	}
}

func TestAPostWithALockedPartIsADraft(t *testing.T) {
	const locked = `{{% fixit-encryptor "secret" %}}a{{% /fixit-encryptor %}}`
	wantPost(t, readFile(t, "a.md", locked)[0], Post{Title: "a", Body: locked, Draft: true})
	wantPost(t, readFile(t, "a.md", "`"+locked+"`")[0], Post{Title: "a", Body: "`" + locked + "`"})
}

func TestOptionalFieldsOfAnotherShapeDoNotCostThePost(t *testing.T) {
	for matter, want := range map[string]Post{
		"---\nslug: 12\nlang: no\nseries: A, B\n---":  {Slug: "12", Language: "no", Series: []string{"A, B"}},
		"+++\nseries = ['A']\nseries_weight = 2\n+++": {Series: []string{"A"}, SeriesOrder: 2},

		"---\nslug: [a]\nlanguage: {a: b}\nseries: {a: b}\nseries_order: x\nmedia: film\nfile_names: [a]\n---": {},
	} {
		want.Title, want.Body = "a", "Text"
		wantPost(t, readFile(t, "a.md", matter+"\nText")[0], want)
	}
}
