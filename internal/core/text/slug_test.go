package text

import "testing"

func TestSlugKeepsWordsInAnyScriptWithinItsLimit(t *testing.T) {
	for title, want := range map[string]string{
		"Don't panic: Go 并发！":          "dont-panic-go-并发",
		"  ＧＯ　１.２６  ":                  "go-1-26",
		"Crème brûlée / ../ 100%":      "crème-brûlée-100",
		"🎉 ❤️ ?":                       "",
		"one two three four five six":  "one-two-three-four-five",
		"a 一二三四五六七八九十":                 "a-一二三四五六七",
		"abcdefghijklmnopqrstuvwxyzzz": "abcdefghijklmnopqrstuvwx",
	} {
		if got := Slug(title, 24); got != want {
			t.Errorf("Slug(%q) = %q, want %q", title, got, want)
		}
	}
}

func TestLanguageFollowsTheScript(t *testing.T) {
	for s, want := range map[string]string{
		"":                                 "en",
		"你好":                               "zh",
		"用 Go 写 HTTP server 和 gRPC client": "zh",
		"The word 你好 is how people greet each other in Beijing": "en",
		"東京の天気は晴れです":                                            "ja",
		"这篇文章介绍日语里的助词の，以及它的常见用法和例外":                             "zh",
		"안녕하세요 여러분":                                             "ko",
	} {
		if got := Language(s); got != want {
			t.Errorf("Language(%q) = %q, want %q", s, got, want)
		}
	}
}
