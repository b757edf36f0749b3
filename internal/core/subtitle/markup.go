package subtitle

import (
	"html"
	"regexp"
	"strings"
	"unicode"
)

var (
	// markup finds the tags that subtitle editors write. Anything else in brackets is text.
	markup = regexp.MustCompile(`(?i)<(/?)(i|b|u|ruby|rt)(?:\.[\w.-]+)?>|<(br) ?/?>|` +
		`</?(?:font|span|c|v|lang)(?:[. ][^<>\n]*)?>|<[\d:]+:\d\d\.\d{3}>|\{\\[^{}\n]*\}|\{/?[ibu]\}`)
	entity  = regexp.MustCompile(`&#?\w+;`)
	keptTag = regexp.MustCompile(`<[^>]*>`)
	escaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
)

// clean turns a cue's text into WebVTT, or into nothing if it has no words. Colours and positions are dropped.
func clean(text string) string {
	var out strings.Builder
	done := 0
	for _, at := range markup.FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(escape(text[done:at[0]]))
		done = at[1]
		switch {
		case at[4] >= 0:
			out.WriteString("<" + strings.ToLower(text[at[2]:at[5]]) + ">")
		case at[6] >= 0:
			out.WriteString("\n")
		}
	}
	out.WriteString(escape(text[done:]))
	if strings.TrimSpace(plain(out.String())) == "" {
		return ""
	}
	var lines []string
	for each := range strings.Lines(out.String()) {
		each = strings.TrimSpace(each)
		if each != "" { // a blank line would end the cue
			lines = append(lines, each)
		}
	}
	return strings.Join(lines, "\n")
}

func escape(text string) string {
	text = entity.ReplaceAllStringFunc(text, html.UnescapeString)
	return escaper.Replace(strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text))
}

// plain takes the tags out of what clean has written.
func plain(text string) string { return html.UnescapeString(keptTag.ReplaceAllString(text, "")) }
