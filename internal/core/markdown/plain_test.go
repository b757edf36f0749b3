package markdown

import (
	"strings"
	"testing"
)

func TestTextKeepsProseAndPlainTextKeepsCodeToo(t *testing.T) {
	const source = "# A &amp; B\n\n<!--more-->\n\n<div>**Hi** @amy, use `Vec` of <T> [here](/a).</div>\n\n" +
		"![a cat](/media/1)\n\n```go\nx := 1\n```\n\n> - [x] one\\*\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
	const before, after = "A & B\nHi @amy, use Vec of <T> here.\n", "one*\na b\n1 2"
	if got := mustParse(t, Options{}, source).Text(); got != before+after {
		t.Errorf("Text = %q", got)
	}
	if got := PlainText(source); got != before+"a cat\nx := 1\n"+after {
		t.Errorf("PlainText = %q", got)
	}
}

func TestPlainTextOfARefusedSourceIsTheSource(t *testing.T) {
	source := strings.Repeat(">", MaxDepth+1) + " deep"
	if got := PlainText(source); got != source {
		t.Errorf("got %q", got)
	}
}

func TestFirstHeading(t *testing.T) {
	for _, c := range []struct{ source, title, rest string }{
		{"# The *real* `Title` #\n\nBody\n", "The real Title", "Body\n"},
		{"\n\n## 标题\n    code", "标题", "    code"},
		{"Two\nlines\n===\nBody", "Two lines", "Body"},
		{"#1 fan\n---\n\nBody", "#1 fan", "Body"},
		{"# Alone", "Alone", ""},
		{"Intro\n\n# Later\n", "Later", "Intro\n\n# Later\n"},
		{"```sh\n# comment\n```\n#\n# Real", "Real", "```sh\n# comment\n```\n#\n# Real"},
		{"> # Quoted", "", "> # Quoted"},
	} {
		if title, rest := FirstHeading(c.source); title != c.title || rest != c.rest {
			t.Errorf("FirstHeading(%q) = %q, %q; want %q, %q", c.source, title, rest, c.title, c.rest)
		}
	}
}
