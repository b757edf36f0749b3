package markdown

import (
	"errors"
	"strings"
	"testing"
	"unicode/utf8"

	"plaza/internal/core/fault"
)

const longBody = 200_000

// fill repeats unit up to a number of characters.
func fill(unit string, characters int) string {
	return strings.Repeat(unit, characters/utf8.RuneCountInString(unit))
}

func TestPathologicalSourcesAreRefusedWithTheirCause(t *testing.T) {
	const half = longBody / 2
	for name, c := range map[string]struct {
		source string
		want   error
	}{
		"one quote too many": {fill(">", MaxDepth+1), ErrTooDeep},
		"nested lists":       {fill("- ", longBody) + "a", ErrTooDeep},
		"nested emphasis":    {fill("*", half) + "a" + fill("*", half), ErrTooDeep},
		"nested images":      {fill("![", 300) + "a" + fill("](b)", 600), ErrTooDeep},
		"sparse table": {
			fill("a|", 20_000) + "\n" + fill("-|", 20_000) + "\n" + fill("a\n", half), ErrTooManyCells,
		},
		"many deep quotes":            {fill(fill(">", MaxDepth)+"\n\n", longBody), ErrTooManyElements},
		"reference bomb":              {"[a]: /" + fill("x", half) + "\n\n" + fill("[a] ", half), ErrLinksTooLong},
		"blank lines in lists":        {fill("- ", 2*MaxDepth) + "a" + fill("\n", longBody), ErrTooComplex},
		"mismatched emphasis":         {fill("*a_ ", longBody), ErrTooComplex},
		"closers by threes":           {"a**b" + fill("c* ", longBody), ErrTooComplex},
		"unclosed addresses":          {fill("[a](b", longBody), ErrTooComplex},
		"unclosed backticks":          {fill("\\``", longBody), ErrTooComplex},
		"unclosed comments":           {fill("<!--\n", longBody), ErrTooComplex},
		"emphasis in labels":          {fill("[*a*](b)", longBody), ErrTooComplex},
		"brackets on many lines":      {fill("[a]\n", longBody), ErrTooComplex},
		"definitions":                 {fill("[a]: b\n", longBody), ErrTooComplex},
		"unclosed braces in formulas": {fill("${ a ", longBody), ErrTooComplex},
		"unclosed environments":       {fill("\\begin{align}\n", longBody), ErrTooComplex},
		"unclosed pre":                {fill("<pre>\n", longBody), ErrTooComplex},
		"escaped pipes":               {"a|\n-|\n" + fill("`\\|`\n", longBody), ErrTooComplex},
	} {
		_, err := New(Options{}).Parse("body", c.source)
		if !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		} else if f := fault.From(err); f.Kind != fault.Invalid || f.Field != "body" ||
			strings.Contains(f.Error(), "{") {
			t.Errorf("%s: got %#v", name, f)
		}
	}
}

func TestLongOrdinarySourcesPass(t *testing.T) {
	const section = "## Part\n\nSome *prose* with a [link][1], `code` and a_name. 中文**重点：**内容。\n\n" +
		"- one\n  - two\n\n> quoted\n\n| a | b |\n|---|---|\n| 1 | `a\\|b` |\n\n```\nx := 1\n```\n\n[1]: /a\n\n"
	for name, source := range map[string]string{
		"article":        fill(section, longBody),
		"one paragraph":  fill("Some **bold** text, `code`, a [link](/a), a note [1] and 2 * 3. ", longBody),
		"one word":       fill("字", longBody),
		"short lines":    fill("a\n", longBody),
		"paragraphs":     fill("a\n\n", longBody),
		"list of links":  fill("- [a title](https://example.com/a)\n", longBody),
		"long table":     "|a|b|c|d|\n|-|-|-|-|\n" + fill("| 10 | 20 | 30 | 40 |\n", longBody),
		"prices":         fill("It costs $5, or $9 with \\[1\\] at 10:30:45. ", longBody),
		"same headings":  fill("## Summary\n\ntext\n\n", longBody),
		"footnote marks": "[^1]: a\n\n" + fill("A claim that needs one.[^1] ", longBody),
		"HTML table":     "<table>\n" + fill("<tr><td>10</td><td>20</td></tr>\n", longBody),
		"unclosed tags":  fill("<div>Some words in a block.\n", longBody),
		"deepest quote":  fill(">", MaxDepth) + " a",
	} {
		if out := render(t, Options{}, source); len(out) < len(source)/2 || len(out) > 10*len(source)+3000 {
			t.Errorf("%s: %d bytes became %d", name, len(source), len(out))
		}
	}
}
