package shortcode

import (
	"regexp"
	"strings"
)

var (
	// titledFence captures a fence with its language, and what Hexo shows above the code.
	titledFence = regexp.MustCompile("^([ \\t]*)(`{3,}|~{3,})[ \\t]*([^\\s`]+)[ \\t]+([^`{=\\s][^`]*)$")
	// ownBlock matches a line that is not part of a paragraph, and newBlock one that does not go on with one.
	ownBlock = regexp.MustCompile("^[ \\t>]*($|#{1,6}\\s|\\||```|~~~|\\[!|\\[.*\\]:|[-=*_ ]+$)|(>|  |\\\\|\\$\\$)$")
	newBlock = regexp.MustCompile("^[ \\t>]*($|[#|<]|```|~~~|\\$\\$|\\[.*\\]:|[-=*_|: ]+$|([-*+]|\\d+[.)])\\s)")
)

// captionFences moves the title and the link of each code block to a line above it.
func captionFences(body string) string {
	if !strings.Contains(body, "```") && !strings.Contains(body, "~~~") {
		return body
	}
	var out []string
	for _, l := range linesOf(body) {
		if part := titledFence.FindStringSubmatch(l.text); part != nil && !l.isCode {
			words, _ := codeOptions(strings.Fields(part[4]))
			if len(out) > 0 && !isBlank(out[len(out)-1]) {
				out = append(out, "")
			}
			out = append(out, part[1]+titleAndLink(words), "")
			l.text = part[1] + part[2] + part[3]
		}
		out = append(out, l.text)
	}
	return strings.Join(out, "\n")
}

// breakLines ends each line within a paragraph with two spaces, for a site on which every line break showed.
func breakLines(body string) string {
	var out []string
	lines := linesOf(body)
	for i, l := range lines {
		if i+1 < len(lines) && !l.isOpen && !ownBlock.MatchString(l.text) && !newBlock.MatchString(lines[i+1].text) {
			l.text = strings.TrimRight(l.text, " ") + "  "
		}
		out = append(out, l.text)
	}
	return strings.Join(out, "\n")
}
