package postfile

import (
	"strings"
	"testing"
)

func moved(body string) string {
	return MoveImages(body, func(address string) string {
		if address == "absent.png" {
			return ""
		}
		return "/" + strings.ToUpper(address)
	})
}

func TestEveryWayToWriteAnImageIsMoved(t *testing.T) {
	for body, want := range map[string]string{
		`a ![b [c]](d.png "e (f)") g`:               `a ![b [c]](/D.PNG "e (f)") g`,
		"![](<a b.png>) ![](c d.png) ![](e(1).png)": "![](/A B.PNG) ![](/C D.PNG) ![](/E(1).PNG)",
		"[![a](b.png)](https://example.com)":        "[![a](/B.PNG)](https://example.com)",
		"![a][B] ![b][] ![b] [c][b]\n\n[b]: d.png 'e'": "![a](/D.PNG 'e') ![b](/D.PNG 'e') ![b](/D.PNG 'e') " +
			"[c][b]\n\n[b]: d.png 'e'",
		`a <IMG alt='[b] > c' SRC=d.png width=9> e`:     `a <img alt="[b] &gt; c" src="/D.PNG" width="9"> e`,
		"<center>\n    <img src=\"a.png\"/>\n</center>": "<center>\n    <img src=\"/A.PNG\"/>\n</center>",
		"- <div><img src=a.png><img src=b.png></div>":   `- <div><img src="/A.PNG"><img src="/B.PNG"></div>`,
		`{% asset_img "a b.png" A title %}`:             "![A title](/A B.PNG)",
		`{{< figure src="a.png" caption="B" >}}`:        `![B](/A.PNG "B")`,
		"| a |\n|---|\n| ![](b.png) |":                  "| a |\n|---|\n| ![](/B.PNG) |",
		"`![` ![](a.png)":                               "`![` ![](/A.PNG)",
	} {
		if got := moved(body); got != want {
			t.Errorf("%q became %q, want %q", body, got, want)
		}
	}
}

func TestCodeAndImagesThatAreNotAtHandStayAsTheyAre(t *testing.T) {
	for _, body := range []string{
		"`![](a.png)`", "```\n![](a.png)\n```", "    ![](a.png)", "- a\n  ~~~\n  <img src=a.png>\n  ~~~", `\![](a.png)`,
		"$n![k](a.png)$", "$$\nn![k](a.png)\n$$",
		"<!--\n![](a.png) -->", "a <!-- ![](a.png) -->", "![a]\n\n```\n[a]: b.png\n```",
		"![](https://example.com/a.png) ![](//example.com/a.png) ![](data:image/png;base64,AA==)",
		"[a](b.png) ![c] ![]()",
		"![](absent.png)", "<p><img src=absent.png></p>",
	} {
		if got := moved(body); got != body {
			t.Errorf("%q became %q", body, got)
		}
	}
}

func TestACoverIsFoundHoweverAThemeNamesIt(t *testing.T) {
	for matter, want := range map[string]string{
		"---\ncover: a.png\n---":                      "a.png",
		"---\ncover: true\nimage: {path: a.png}\n---": "a.png",
		"---\nimages: [a.png, b.png]\n---":            "a.png",
		"+++\n[cover]\nimage = 'a.png'\n+++":          "a.png",
		"---\nfeatured_image: /a.png\n---":            "/a.png",
		"---\ncover: https://example.com/a.png\n---":  "",
	} {
		wantPost(t, readFile(t, "a.md", matter+"\nText")[0], Post{Title: "a", Body: "Text", Cover: want})
	}
}
