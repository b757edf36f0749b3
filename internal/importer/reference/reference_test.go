package reference_test

import (
	"strings"
	"testing"

	"plaza/internal/importer/reference"
)

// mark writes what was found: I or L, and the address. It drops the address "gone".
func mark(ref reference.Reference) (string, error) {
	switch {
	case ref.Address == "gone":
		return "", nil
	case ref.Image:
		return "I:" + ref.Address, nil
	}
	return "L:" + ref.Address, nil
}

func TestEachReferenceOutsideCodeIsRewritten(t *testing.T) {
	for body, want := range map[string]string{
		`[a](b "t") ![a [x]](c 'u')`:         `[a](L:b "t") ![a [x]](I:c 'u')`,
		`[![a](b)](c)`:                       `[![a](I:b)](L:c)`,
		`[![a](gone)](gone) [*b*](gone "t")`: `a *b*`,
		`![](<a b.png>) [](a_(b)\)&amp;)`:    `![](I:a%20b.png) [](L:a_%28b%29%29&)`,
		"![a][X] [b][y] ![z]\n\n[x]: a\n[y]: <b> 't'\n[z]: gone": "" +
			"![a][X] [b][y] ![z]\n\n[x]: I:a\n[y]: L:b 't'\n[z]: <>",
		`<IMG alt=">" data-src=a SRC=b&amp;c>`:            `<IMG alt=">" data-src=a SRC="I:b&amp;c">`,
		`<a href='a'>http://b.example</a>`:                `<a href="L:a">http://b.example</a>`,
		`见http://a.b/c。`:                                  `见[http://a.b/c](L:http://a.b/c)。`,
		`<http://a.b>`:                                    `[http://a.b](L:http://a.b)`,
		"[a `]` b](c)":                                    "[a `]` b](L:c)",
		"\\![a](b) \\[a](b) a[^1]\n\n[^1]: b":             "\\![a](L:b) \\[a](b) a[^1]\n\n[^1]: b",
		"`[a](b)` $[a](b)$ <!-- [a](b) -->\n\n    [a](b)": "",
		"[a\n\nb](c)\n\n[Note]: see the next page":        "",
	} {
		if want == "" {
			want = body
		}
		got, err := reference.Rewrite(body, mark)
		if got != want || err != nil {
			t.Errorf("%q:\n got %q, %v\nwant %q", body, got, err, want)
		}
	}
}

func TestALongBodyKeepsItsText(t *testing.T) {
	body := strings.Repeat("[a](b) <a http ] !\n\n", 4000)
	got, err := reference.Rewrite(body, mark)
	if strings.ReplaceAll(got, "L:", "") != body || got == body || err != nil {
		t.Errorf("got %.60q, %v", got, err)
	}
}
