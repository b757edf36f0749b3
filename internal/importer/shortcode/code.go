package shortcode

import (
	"regexp"
	"slices"
	"strings"

	"plaza/internal/core/markdown"
)

// code says what each byte of a text lies in. It is nil for a text without code.
type code []enclosure

type enclosure byte

const (
	inProse enclosure = iota
	inCode
	inFormula
	inComment
)

// has reports whether a byte lies in code, a formula or an HTML comment, where nothing is converted.
func (c code) has(offset int) bool { return c.at(offset) != inProse }

func (c code) at(offset int) enclosure {
	if offset >= len(c) {
		return inProse
	}
	return c[offset]
}

// InCode returns a test of whether a byte of a text lies in code, a formula or an HTML comment.
func InCode(text string) func(offset int) bool { return findCode(text).has }

func findCode(text string) code {
	doc, err := markdown.New(markdown.Options{}).Parse("body", text)
	if err != nil {
		return nil // the post service says why
	}
	found := make(code, len(text))
	for _, span := range doc.Code() {
		stop := min(span.Stop, len(text))
		if span.Start >= stop {
			continue
		}
		kind := enclosureOf(text[:span.Start], text[span.Start:stop])
		for i := span.Start; i < stop; i++ {
			found[i] = kind
		}
	}
	return found
}

func enclosureOf(before, part string) enclosure {
	trimmed := strings.TrimSpace(part)
	switch {
	case strings.HasSuffix(strings.TrimSuffix(before, " "), "`"):
		return inCode
	case strings.HasPrefix(trimmed, commentOpen) && strings.HasSuffix(trimmed, "-->") &&
		strings.Count(trimmed, "-->") == 1:
		return inComment
	case (part[0] == '$' || part[0] == '\\') && !strings.HasSuffix(part, "\n"):
		return inFormula
	}
	return inCode
}

const commentOpen = "<!--"

func (c *converter) findCode(text string) code {
	if c.inHTML {
		return nil
	}
	if c.isCode {
		return slices.Repeat(code{inCode}, len(text))
	}
	return findCode(text)
}

// withinCode returns a converter for a text that is all code.
func (c *converter) withinCode() *converter {
	nested := *c
	nested.isCode, nested.inHTML, nested.parked = true, false, nil
	return &nested
}

// replace changes the matches of a pattern that start outside code.
func (c *converter) replace(text string, pattern *regexp.Regexp, change func(groups []string) string) string {
	matches := pattern.FindAllStringSubmatchIndex(text, -1)
	if matches == nil {
		return text
	}
	code := c.findCode(text)
	matches = slices.DeleteFunc(matches, func(at []int) bool { return code.has(at[0]) })
	return replaceMatches(text, matches, change)
}

func replaceMatches(text string, matches [][]int, change func(groups []string) string) string {
	var out strings.Builder
	copied := 0
	for _, at := range matches {
		out.WriteString(text[copied:at[0]] + change(groups(text, at)))
		copied = at[1]
	}
	return out.String() + text[copied:]
}

// groups returns the parts of a text that a match spans.
func groups(text string, at []int) (parts []string) {
	for pair := range slices.Chunk(at, 2) {
		parts = append(parts, text[max(pair[0], 0):max(pair[1], 0)])
	}
	return parts
}

// line is a line of a text, without its line break.
type line struct {
	text   string
	isCode bool // it starts in code
	isOpen bool // code goes on beyond its end
}

func linesOf(text string) (lines []line) {
	code, start := findCode(text), 0
	for each := range strings.SplitSeq(text, "\n") {
		first := start + len(each) - len(strings.TrimLeft(each, " \t"))
		start += len(each) + 1
		lines = append(lines, line{each, code.has(first), code.has(start - 1)})
	}
	return lines
}

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }
