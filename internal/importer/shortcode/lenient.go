package shortcode

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// mendLenient writes as Plaza needs them the headings, bold text and links that older engines were lenient about.
func (c *converter) mendLenient(body string) string {
	body = c.replace(body, looseHeading, c.mendHeading)
	body = c.replace(body, tightTitle, func(part []string) string { return part[1] + " " + part[2] })
	body = c.replace(body, brokenLabel, func(part []string) string { return part[1] + part[2] })
	body = c.replace(body, slashBeforeTags, func(part []string) string { return part[1] + `\\` + part[2] })
	return mendBold(mendSpacedAddresses(body))
}

// mendSpacedAddresses passes over what follows a name, as in a[i](b c) or n![k](n - k).
func mendSpacedAddresses(body string) string {
	matches := spacedAddress.FindAllStringSubmatchIndex(body, -1)
	if matches == nil {
		return body
	}
	code := findCode(body)
	matches = slices.DeleteFunc(matches, func(at []int) bool {
		return code.has(at[0]) || code.has(at[1]-1) || operandEnd.MatchString(body[max(at[0]-1, 0):at[0]])
	})
	return replaceMatches(body, matches, func(part []string) string {
		return part[1] + destination(part[3]) + part[4]
	})
}

var (
	// looseHeading captures the marks of a quotation, the opening marks, the space, the text and the closing marks.
	looseHeading = regexp.MustCompile(`(?m)^((?:> ?)* {0,3})(#{1,6})([ \t\x{A0}]*)([^#\s].*?)(#*)[ \t]*$`)
	tightTitle   = regexp.MustCompile(`(\]\([^\s()"<>]*[^\s()"<>=,])("[^"\n]*"\))`)
	// brokenLabel matches a link whose label ends in a blank line, as converters from HTML write it.
	brokenLabel = regexp.MustCompile(`(\[[^\[\]\n]+)\n[ \t\x{A0}\n]*\n[ \t\x{A0}]*(\]\([^\s()]+\))`)
	// slashBeforeTags matches a backslash that ends an element's text, as in code that was coloured with spans.
	slashBeforeTags = regexp.MustCompile(`([^\\])\\(</(?:span|font|td)>(?:<|\n|$))`)
	// spacedAddress matches a link whose address is words.
	spacedAddress = regexp.MustCompile(`(!?\[` + labelSyntax + `\]\()` +
		`([\pL\d_./#%-]+(?: +[\pL\d_./#%-]+)+)((?: +"[^"\n]*")?\))`)
)

func (c *converter) mendHeading(part []string) string {
	marks, space, text, closing := part[2], part[3], part[4], part[5]
	isTight := space == "" || space[0] != ' ' && space[0] != '\t'
	if len(marks) == 1 && space == "" {
		// It is a hashtag or a directive, unless it is closed in a site whose engine took it.
		if closing == "" || strings.Contains(text, "#") || c.Dialect != Jekyll && c.Dialect != Hexo {
			return part[0]
		}
	} else if len(closing) == 1 && !strings.HasSuffix(text, " ") { // as in C#
		text, closing = text+closing, ""
	}
	if !isTight && (closing == "" || strings.HasSuffix(text, " ") || strings.HasSuffix(text, `\`)) {
		return part[0]
	}
	return part[1] + marks + " " + strings.TrimSpace(text)
}

const boldSpaces = " \t\u00a0\u3000"

var (
	stars = regexp.MustCompile(`\\?\*+`)
	// operandWord matches what stands beside ** in arithmetic or a declaration, and seldom at an end of bold text.
	operandWord = regexp.MustCompile(`^([A-Za-z]|kwargs|arg[sv]|[!-~]*[\d,()=+/_][!-~]*)$`)
	operandEnd  = regexp.MustCompile(`[\w)\]]$`)
	wordStart   = regexp.MustCompile(`^\w`)
)

// mendBold moves the spaces within the marks of bold text outside them.
func mendBold(body string) string {
	if !strings.Contains(body, "**") {
		return body
	}
	var out strings.Builder
	code, offset, isOpen := findCode(body), 0, false
	for text := range strings.Lines(body) {
		marks := slices.DeleteFunc(stars.FindAllStringIndex(text, -1), func(at []int) bool {
			return text[at[0]:at[1]] != "**" || code.has(offset+at[0])
		})
		offset += len(text)
		if isOpen || len(marks)%2 == 1 { // it is unclear which marks belong together
			isOpen = !isBlank(text) && isOpen != (len(marks)%2 == 1)
			marks = nil
		}
		copied := 0
		for pair := range slices.Chunk(marks, 2) {
			before, inner, after := text[:pair[0][0]], text[pair[0][1]:pair[1][0]], text[pair[1][1]:]
			if isLooseBold(before, inner, after) {
				out.WriteString(text[copied:pair[0][0]] + tightBold(before, inner, after))
				copied = pair[1][1]
			}
		}
		out.WriteString(text[copied:])
	}
	return out.String()
}

func isLooseBold(before, inner, after string) bool {
	words := strings.Fields(inner)
	if len(words) == 0 || strings.Trim(inner, boldSpaces) == inner || strings.Contains(inner, "|") {
		return false
	}
	before = before[max(len(before)-8, 0):]
	first, last := words[0], words[len(words)-1]
	switch {
	case first[0] < utf8.RuneSelf && wordStart.MatchString(after) && strings.HasSuffix(inner, " "): // **a and **b
		return first[0] >= 'A' && first[0] <= 'Z' && strings.HasSuffix(last, ":")
	case operandEnd.MatchString(before) && inner[0] == ' ': // char** a, unless it ends in a word such as 粗体
		return inner[len(inner)-1] >= utf8.RuneSelf
	}
	followsOperand := operandEnd.MatchString(strings.TrimRight(before, " "))
	return !followsOperand || !operandWord.MatchString(first) && (inner[0] != ' ' || !operandWord.MatchString(last))
}

func tightBold(before, inner, after string) string {
	written := "**" + strings.Trim(inner, boldSpaces) + "**"
	if strings.TrimLeft(inner, boldSpaces) != inner && before != "" && !strings.HasSuffix(before, " ") {
		written = " " + written
	}
	if strings.TrimRight(inner, boldSpaces) != inner && after != "" && !strings.ContainsAny(after[:1], " \n.,;:!?") {
		written += " "
	}
	return written
}
