package shortcode

import (
	"regexp"
	"strings"
)

// fenceTitle captures the indentation, the marks and the language of a fence, and the title among its attributes.
var fenceTitle = regexp.MustCompile("^([ \\t]*)(`{3,}|~{3,})[ \\t]*([\\w+#.-]*)(?:[^`]*?[\\s{,])??" +
	"\\b(?:title|filename|file)\\s*=\\s*(?:\"([^\"]+)\"|'([^']+)'|([^\\s\"',}]+))[^`]*$")

// liftFenceTitles moves a title such as title="main.go" to a line above its code block.
func liftFenceTitles(body string) string {
	if !strings.Contains(body, "title") && !strings.Contains(body, "file") {
		return body
	}
	var out []string
	for _, l := range linesOf(body) {
		if part := fenceTitle.FindStringSubmatch(l.text); part != nil && !l.isCode {
			if len(out) > 0 && !isBlank(out[len(out)-1]) {
				out = append(out, "")
			}
			out = append(out, part[1]+escape(part[4]+part[5]+part[6]), "")
			l.text = part[1] + part[2] + part[3]
		}
		out = append(out, l.text)
	}
	return strings.Join(out, "\n")
}
