package message

import (
	"regexp"
	"strings"

	"github.com/a-h/templ"
)

// address ends at a space, a control character or Chinese punctuation. Its host ends at any Chinese character, while
// its path may have them.
var address = regexp.MustCompile(`(?i)\b(?:https?://|www\.)[a-z0-9][a-z0-9.-]*(?::\d+)?` +
	`(?:[/?#][^\pZ\pC<>"\x{2010}-\x{2027}\x{3000}-\x{3004}\x{3008}-\x{301F}\x{FE30}-\x{FE6F}\x{FF00}-\x{FF65}]*)?`)

// withLinks returns plain text as HTML in which its web addresses are links.
func withLinks(text string) string {
	var html strings.Builder
	done := 0
	for _, at := range address.FindAllStringIndex(text, -1) {
		shown := withoutPunctuation(text[at[0]:at[1]])
		target := shown
		if strings.EqualFold(shown[:3], "www") {
			target = "https://" + shown
		}
		html.WriteString(templ.EscapeString(text[done:at[0]]))
		html.WriteString(`<a href="` + templ.EscapeString(target) + `" rel="nofollow ugc noopener">`)
		html.WriteString(templ.EscapeString(shown) + "</a>")
		done = at[0] + len(shown)
	}
	html.WriteString(templ.EscapeString(text[done:]))
	return html.String()
}

// withoutPunctuation leaves to the sentence its stop, and a bracket that the address did not open.
func withoutPunctuation(found string) string {
	depth := 0
	for i, r := range found {
		switch r {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		if depth < 0 {
			found = found[:i]
			break
		}
	}
	return strings.TrimRight(found, ".,;:!?'*")
}
