package message

import (
	"regexp"
	"testing"
)

func TestAddressesBecomeLinksAndTextStaysText(t *testing.T) {
	t.Parallel()
	link := regexp.MustCompile(`<a href="([^"]*)" rel="nofollow ugc noopener">[^<]*</a>`)
	for text, want := range map[string]string{
		"See https://a.example/x?b=1&c=2.":      "See [https://a.example/x?b=1&amp;c=2].",
		"看https://a.example/维基，好":               "看[https://a.example/维基]，好",
		"（http://a.example:81很好）www.b.example。": "（[http://a.example:81]很好）[https://www.b.example]。",
		"(https://a.example/Go_(game)), ok":     "([https://a.example/Go_(game)]), ok",
		`https://a.example/"><b>`:               "[https://a.example/]&#34;&gt;&lt;b&gt;",
		"https://a.example/\u202egpj":           "[https://a.example/]\u202egpj",
		"javascript:a() https:// *b*":           "javascript:a() https:// *b*",
	} {
		if got := link.ReplaceAllString(withLinks(text), "[$1]"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
