package shortcode

import (
	"regexp"
	"slices"
	"strings"

	"plaza/internal/importer/htmlpost"
)

const (
	hiddenLoss   = "hidden text is left out"
	hiddenReason = "the end of hidden text in it cannot be found"
)

var (
	hidingWord   = regexp.MustCompile(`(?i)hidden|display\s*:|position\s*:`)
	voidElements = []string{"img", "input", "br", "hr", "embed", "source", "link", "meta", "wbr"}
)

// dropHiddenHTML takes out each element that a browser did not show, with all that is in it. Plaza keeps no styles, so
// it would show.
func (c *converter) dropHiddenHTML(body string) string {
	if !hidingWord.MatchString(body) {
		return body
	}
	var tags []element
	for _, at := range htmlTag.FindAllStringSubmatchIndex(body, -1) {
		name := strings.ToLower(body[at[4]:at[5]])
		tags = append(tags, element{start: at[0], end: at[1], name: name, closes: at[3] > at[2]})
	}
	code := findCode(body)
	isText := func(e element) bool {
		before := body[:e.start]
		startsBlock := e.name == "pre" && !code.has(max(e.start-2, 0)) && strings.HasSuffix(before, "\n\n") ||
			e.name == "pre" && before == "" // it is itself the code
		return code.has(e.start) && !startsBlock || strings.HasSuffix(before, `\`)
	}
	// An indented tag within an element looks like code, so it is counted both ways, and the later end wins.
	ends, endsInProse := elementEnds(tags), elementEnds(slices.DeleteFunc(slices.Clone(tags), isText))

	var out strings.Builder
	copied := 0
	for _, e := range tags {
		typed := body[e.start:e.end]
		if e.closes || e.start < copied || !hidingWord.MatchString(typed) || isText(e) ||
			!htmlpost.Hides(e.name, attributesOf(typed)) {
			continue
		}
		end := max(ends[e.start], endsInProse[e.start])
		if slices.Contains(voidElements, e.name) {
			end = e.end
		}
		if end == 0 {
			c.hiding.fail(hiddenReason)
			continue
		}
		c.hiding.found = true
		if strings.Contains(typed, "src") || !isBlank(htmlTag.ReplaceAllString(body[e.end:end], "")) ||
			strings.Contains(body[e.end:end], "src") {
			c.losses.add(typed, hiddenLoss)
		}
		out.WriteString(body[copied:e.start])
		copied = end
	}
	return out.String() + body[copied:]
}

// elementEnds returns where each element that is closed ends, by where it starts.
func elementEnds(tags []element) map[int]int {
	ends, open := map[int]int{}, map[string][]int{}
	for _, e := range tags {
		stack := open[e.name]
		if !e.closes {
			open[e.name] = append(stack, e.start)
		} else if len(stack) > 0 {
			ends[stack[len(stack)-1]], open[e.name] = e.end, stack[:len(stack)-1]
		}
	}
	return ends
}

var (
	anyAttributes = regexp.MustCompile(`\{:[^{}\n]*\}`)
	// styledSpan captures the attributes behind a link, a picture, emphasis or an element.
	styledSpan = regexp.MustCompile(`(?:!?\[[^\[\]\n]*\](?:\([^()\n]*\)|\[[^\[\]\n]*\])|\*\*[^*\n]+\*\*|\*[^*\n]+\*|` +
		"__[^_\n]+__|_[^_\n]+_|`[^`\n]+`|<\\w+[^<>\n]*>[^<>\n]*</\\w+>)" + `(\{:[^{}\n]*\})`)
	headingLine = regexp.MustCompile(`^#{1,6}\s`)
	// longBlock matches a line of a block that may go on beyond a blank line.
	longBlock = regexp.MustCompile(`^([ \t]|</?\w+[^<>]*>\s*$|([-*+:]|\d+\.)\s)`)
)

func hidesBlock(attributes string) bool {
	return hidingWord.MatchString(attributes) &&
		htmlpost.Hides("p", attributesOf("<p "+strings.NewReplacer("{:", " ", "}", " ").Replace(attributes)+">"))
}

// dropHiddenBlocks takes out what kramdown's attributes hide, as in {: style="display:none"}.
func (c *converter) dropHiddenBlocks(body string) string {
	if !slices.ContainsFunc(anyAttributes.FindAllString(body, -1), hidesBlock) {
		return body
	}
	body = c.replace(body, styledSpan, func(part []string) string {
		if !hidesBlock(part[1]) {
			return part[0]
		}
		c.hiding.found = true
		c.losses.add(part[1], hiddenLoss)
		return ""
	})

	var out []string
	lines, start := linesOf(body), 0
	isGap := func(i int) bool { return isBlank(lines[i].text) && !lines[i].isOpen }
	for i := 0; i < len(lines); i++ {
		l := lines[i]
		if l.isCode || !isBlank(anyAttributes.ReplaceAllString(l.text, "")) || !hidesBlock(l.text) {
			if len(out) > start && !l.isCode && !l.isOpen && headingLine.MatchString(out[len(out)-1]) {
				start = len(out)
			}
			out = append(out, l.text)
			if isGap(i) {
				start = len(out)
			}
			continue
		}
		hidden := slices.Clone(out[start:])
		if len(hidden) == 0 { // it stands above its block
			for ; i+1 < len(lines) && !isGap(i+1); i++ {
				hidden = append(hidden, lines[i+1].text)
			}
		}
		if len(hidden) > 0 && (longBlock.MatchString(hidden[0]) || strings.HasPrefix(hidden[len(hidden)-1], "</")) {
			c.hiding.fail(hiddenReason)
		}
		c.hiding.found = true
		c.losses.add(strings.TrimSpace(l.text), hiddenLoss)
		out = out[:start]
	}
	return c.replace(strings.Join(out, "\n"), anyAttributes, func(part []string) string {
		if hidesBlock(part[0]) {
			c.hiding.fail(hiddenReason)
		}
		return part[0]
	})
}
