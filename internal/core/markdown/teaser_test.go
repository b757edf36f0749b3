package markdown_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"plaza/internal/core/markdown"
)

func TestTeaserIsWhatStandsBeforeThePaywall(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"No mark.":                                        "",
		"<!--paywall-->\nPaid":                            "",
		"Free\n\n<!--paywall-->\n\nPaid":                  "Free",
		"Free\r\n\r\n<!--paywall-->\r\n\r\nPaid":          "Free",
		"免费<!-- PayWall -->付费":                            "免费",
		"A\n\n<!--paywall-->\n\nB\n\n<!--paywall-->\n\nC": "A",
		"Free <!-- a note -->too\n<!--paywall-->\nPaid":   "Free too",
		"> - Free\n>   <!--paywall-->\n> - Paid":          "> - Free\n>",
		"```\n<!--paywall-->\n```\nPaid":                  "",
		"`<!--paywall-->` is it\n\n<!--paywall-->\nPaid":  "`<!--paywall-->` is it",

		"[Free][a]\n\n<!--paywall-->\n[Paid][b]\n\n[a]: /free\n[b]: /paid": "[Free][a]\n\n\n\n[a]: /free",
		"[b]: /paid\n\nFree\n\n<!--paywall-->\n[Paid][b]":                  "\n\nFree",
		"Free[^1].\n\n<!--paywall-->\nPaid\n\n[^1]: Paid note":             "Free.",
		"Free[^1].\n\n[^1]: Free note\n\n<!--paywall-->\nPaid[^1]":         "Free[^1].\n\n[^1]: Free note",
		"[^2]: Paid note\n\nFree\n\n<!--paywall-->\nPaid[^2]":              "\n\nFree",
	} {
		if got := markdown.Teaser(source); got != want {
			t.Errorf("the teaser of %q is %q, want %q", source, got, want)
		}
	}
}

func TestNoTeaserHasWhatStandsBelowThePaywall(t *testing.T) {
	t.Parallel()
	marks := []string{
		"\n", "\n\n", "> ", "- ", "    ", "```", "`", "$$", "<pre>", "</pre>", "<details>", "<!--", "-->", "|", "# ",
		"[a]", "[^1]", "[TOC]", "\\",
	}
	free := rapid.SliceOfN(rapid.SampledFrom(append([]string{"free"}, marks...)), 0, 12)
	paid := rapid.SliceOfN(rapid.SampledFrom(append([]string{
		"secret", "\n\n[^1]: secret\n", "\n\n[b]: /secret\n", "\n\n[a]: /shared\n",
	}, marks[:len(marks)-4]...)), 0, 12)
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(free.Draw(t, "free"), "") + "<!--paywall-->" + strings.Join(paid.Draw(t, "paid"), "")
		if teaser := markdown.Teaser(source); strings.Contains(teaser, "secret") {
			t.Fatalf("the teaser of %q is %q", source, teaser)
		}
	})
}
