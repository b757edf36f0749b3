package shortcode

import (
	"testing"

	"plaza/internal/importer/source"
)

func TestHiddenHTMLIsLeftOutAndReported(t *testing.T) {
	wantConverted(t, pageOf(Jekyll), 1, [][2]string{
		{`a<div style="DISPLAY: none !important">b<div>c</div>d</div>e`, "ae"},
		{"<div hidden>\n\nb\n\n```\n</div>\n```\n\nc\n</div>\n\nd", "d"},
		{`a <span style='visibility:hidden'>b</span>`, "a"},
		{`a<img hidden src="b.png">`, "a"},
		{"<pre hidden>\nb\n</pre>\n\nc", "c"},
		{"# a\nb\nc\n{: style=\"display:none\"}\n\nd", "# a\n\nd"},
		{"{: .x style=\"display:none\"}\nb\n\nd", "d"},
		{`a *b*{: style="display:none"} c`, "a  c"},
	})
	const shown = "`<div hidden>a</div>` <span title=\"hidden\" aria-hidden=\"true\">b</span>"
	wantConverted(t, Page{}, 0, [][2]string{{shown, shown}})
}

func TestTextUnderAnUnknownConditionBecomesANote(t *testing.T) {
	wantConverted(t, pageOf(Jekyll), 1, [][2]string{
		{"a {% if site.data.b %}c\n\n--> d{% else %}e{% endif %}", "a <!-- c -- > d{% else %}e -->"},
		{"{% if false %}a{% elsif page.date > site.time %}\nb\n\nc\n{% endif %}", "<!-- \nb\n\nc\n -->"},
		{"{% case site.data.a %}{% when 1 %}b{% endcase %}", "<!-- b -->"},
		{"{% for a in page.b %}c{% endfor %}", "<!-- c -->"},
		{"a {% private %}b{% endprivate %} c", "a <!-- b --> c"},
		{"a {% todo ask Ann https://b.test %}", "a <!-- ask Ann https://b.test -->"},
	})
	wantConverted(t, pageOf(Jekyll), 0, [][2]string{
		{`{% case page.title %}{% when "A" %}a{% when "B", "Post" %}b{% else %}c{% endcase %}`, "b"},
		{`{% case page.title %}{% when "A" %}a{% else %}c{% endcase %}`, "c"},
	})
}

func TestAPageIsADraftIfHiddenTextWouldShow(t *testing.T) {
	for body, isDraft := range map[string]bool{
		"<div hidden>a\n\nb": true, "- a\n\n- b\n{: style=\"display:none\"}": true, "{% if a %}b": true,
		"a{: style=\"display:none\"}": true, "[a]({% if b %}c{% endif %})": true,

		"<div hidden>a</div>": false, "|a|b|\n|-|-|\n|{% if c %}d|e{% endif %}|": false,
		"{% if a %}b{% endif %} c": false, "{% note %}\n{% if a %}\nb\n\nc\n{% endif %}\n{% endnote %}": false,
	} {
		if reason := pageOf(Jekyll).DraftReason(body, ""); (reason != "") != isDraft {
			t.Errorf("%q gives %q", body, reason)
		}
	}
	if pageOf(Jekyll).DraftReason("# A {% if false %}b{% endif %}", "A {% if false %}b{% endif %}") == "" {
		t.Error("a title with hidden text is published")
	}
}

func TestAShortcodesTemplateDecidesWhetherItsTextShows(t *testing.T) {
	for template, prints := range map[string]bool{
		"{{/* {{ .Inner }} */}}": false, "{{ if .Inner }}{{ end }}": false, "{{ $a := .Inner }}": false,
		"<!-- {{ .Inner }} -->": false, "{{ if hugo.IsServer }}{{ .Inner }}{{ end }}": false,
		`{{ $dev := ne hugo.Environment "production" }}{{ if $dev }}{{ with .Inner }}{{ . }}{{ end }}{{ end }}`: false,

		"<b>{{- .Inner | markdownify -}}</b>": true, "{{ $a := .Inner }}{{ $a }}": true,
		"{{ with .Inner }}{{ . }}{{ end }}": true, "{{ if .Site.IsServer }}a{{ end }}{{ .InnerDeindent }}": true,
		`{{ if .Inner }}{{ end }}{{ range .Scratch.Get "tabs" }}{{ .Text }}{{ end }}`: true,
	} {
		if printsInner(template) != prints {
			t.Errorf("%s prints its text: %v", template, !prints)
		}
	}
}

func TestWhatJekyllHidInCodeIsLeftOut(t *testing.T) {
	page := pageOf(Jekyll)
	page.LiquidInCode = true
	wantConverted(t, page, 1, [][2]string{
		{"```\na {% comment %}b{% comment %}c{% endcomment %}d{% endcomment %}\n```", "```\na \n```"},
		{"`a{% if false %}b{% else %}{{ c }}{% endif %}`", "`a{{ c }}`"},
		{"    a{% if site.data.b %}c{% endif %}", "    a"},
		{"{% highlight c %}\na{% if false %}b{% endif %}\n{% endhighlight %}", "```c\na\n```"},
	})
	wantConverted(t, page, 0, [][2]string{
		{"```\n{% raw %}{% if a %}b{% endif %}{% endraw %}\n```", "```\n{% if a %}b{% endif %}\n```"},
		{"`{% if a %}` `{{ b }}`", "`{% if a %}` `{{ b }}`"},
	})
	const example = "```\n{% if a %}b{% endif %}\n```"
	wantConverted(t, pageOf(Hexo), 0, [][2]string{{example, example}})
}

func TestAStrayTagIsReportedOnItsOwnLine(t *testing.T) {
	const body = "{% if true %}a{% else %}b{% endif %}\n\n{% else %}"
	_, lost, _ := pageOf(Jekyll).Convert(body, source.Original{Text: body, Line: 1})
	if len(lost) != 1 || lost[0].Line != 3 {
		t.Errorf("the losses are %v", lost)
	}
}
