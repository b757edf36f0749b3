package preview

import (
	"strings"
	"unicode"
)

const ellipsis = "..."

// No line starts with a closing mark, or ends with an opening one.
const (
	closingMarks = "，。、；：？！）》〉」』】〕”’…—～·,.;:?!)]}%"
	openingMarks = "（《〈「『【〔“‘([{"
)

// isIdeographic reports whether r is of a script that puts no spaces between words.
func isIdeographic(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana) ||
		0x3000 <= r && r <= 0x303f || 0xff00 <= r && r <= 0xffef
}

func mayBreak(before, after rune) bool {
	if after == ' ' || strings.ContainsRune(closingMarks, after) || strings.ContainsRune(openingMarks, before) {
		return false
	}
	return before == ' ' || before == '-' || before == '/' || isIdeographic(before) || isIdeographic(after)
}

// wrap fills lines of a width. It cuts a word only if that is wider than a line.
func (t *typesetter) wrap(text string, width int) []string {
	var lines []string
	for rest := []rune(text); len(rest) > 0; {
		end := t.lineEnd(rest, width)
		lines = append(lines, strings.TrimSpace(string(rest[:end])))
		rest = rest[end:]
	}
	return lines
}

func (t *typesetter) lineEnd(text []rune, width int) int {
	used, lastBreak := t.advance(text[0]), 0
	for i := 1; i < len(text); i++ {
		if mayBreak(text[i-1], text[i]) {
			lastBreak = i
		}
		used += t.advance(text[i])
		switch {
		case used.Ceil() <= width || text[i] == ' ':
		case lastBreak > 0:
			return lastBreak
		default:
			return i
		}
	}
	return len(text)
}

// balance narrows the lines for as long as their number stays, so that the last is not left with one word.
func (t *typesetter) balance(text string, count int) []string {
	best := t.wrap(text, textWidth)
	for width := textWidth - t.size/2; count > 1 && width > textWidth*3/4; width -= t.size / 2 {
		lines := t.wrap(text, width)
		if len(lines) > count || t.longestWord(text) > width {
			break
		}
		best = lines
	}
	return best
}

func (t *typesetter) longestWord(text string) int {
	runes := []rune(text)
	longest, start := 0, 0
	for i := 1; i <= len(runes); i++ {
		if i == len(runes) || mayBreak(runes[i-1], runes[i]) {
			longest, start = max(longest, t.width(string(runes[start:i]))), i
		}
	}
	return longest
}

// shorten cuts a line to a width, and marks the cut.
func (t *typesetter) shorten(text string, width int) string {
	if t.width(text) <= width {
		return text
	}
	runes := []rune(text)
	for len(runes) > 0 && t.width(string(runes)+ellipsis) > width {
		runes = runes[:len(runes)-1]
	}
	return strings.TrimRight(string(runes), " .") + ellipsis
}
