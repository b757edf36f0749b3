package shortcode

import "testing"

func TestWhatOlderEnginesTookIsMended(t *testing.T) {
	wantConverted(t, Page{}, 0, [][2]string{
		{"##A", "## A"}, {"###A b###", "### A b"}, {"## A##", "## A"}, {"> ##C#", "> ## C#"}, {"#\u00a0A", "# A"},
		{"** bold **", "**bold**"}, {"it is ** very bold ** here", "it is **very bold** here"},
		{"**Note: **read", "**Note:** read"}, {"- **\u00a0粗体\u00a0**字", "- **粗体** 字"},
		{"Go** 的粗体**字", "Go **的粗体**字"},
		{"[a\n\n](/b)", "[a](/b)"}, {`<span>C:\</span><b>d</b>`, `<span>C:\\</span><b>d</b>`},
		{"**a** or **two words **.", "**a** or **two words**."},
		{`[a](#1"b c")`, `[a](#1 "b c")`}, {"see [a](/b c/d)", "see [a](</b c/d>)"},
		{"```go {title=\"a_b.go\" hl_lines=[1]}\nc\n```", "a\\_b.go\n\n```go\nc\n```"},
	})
	wantConverted(t, pageOf(Jekyll), 0, [][2]string{{"#A#", "# A"}})
}

func TestWhatOnlyLooksLikeLooseMarkupStays(t *testing.T) {
	var cases [][2]string
	for _, body := range []string{
		"#hashtag", "#topic#", "#include <a.h>", "## C#", "## A ##", "a ** b ** c", "2 ** 10 or 2 ** 20",
		"**kwargs and **opts", "char** a, char** b", "**a** and **b**", "**a\nb** c **d\ne**",
		"`** a **` $b ** cd ** e$",
		`write \</span> to end it`, `<span>a\\</span><b>d</b>`,
		"```\n##a\n```", "a[i](b c)", "`[a](#1\"b\")`",
	} {
		cases = append(cases, [2]string{body, body})
	}
	wantConverted(t, Page{}, 0, cases)
}
