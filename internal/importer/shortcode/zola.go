package shortcode

import "regexp"

var (
	// zolaComment passes over a heading's {#anchor}.
	zolaComment = regexp.MustCompile(`\{#[\pL\d_-]+(?: [^{}#\n]*)?\}|(\{#)`)
	zolaCall    = regexp.MustCompile(`(?s)^(\w*)\s*\((.*)\)$`)
	// zolaComma captures the strings among a shortcode's arguments, so that only the commas between those go.
	zolaComma = regexp.MustCompile(`("[^"]*"|'[^']*'|` + "`[^`]*`" + `)|,`)
	// zolaEscape is how Zola shows a shortcode without running it.
	zolaEscape = regexp.MustCompile(`(?s)(\{[{%])/\*(.*?)\*/([%}]\})`)
)

// readZolaTags makes shortcodes of {{ name(a="b") }} and of {% name(a="b") %} with its {% end %}.
func readZolaTags(tags []tag, code code) {
	var open []string
	for i := range tags {
		t := &tags[i]
		call := zolaCall.FindStringSubmatch(t.text)
		switch {
		case code.has(t.start) || t.syntax == hugoTag:
		case t.name == "end" && len(open) > 0:
			t.syntax, t.name, t.closes = hugoTag, open[len(open)-1], true
			open = open[:len(open)-1]
		case call != nil && t.syntax == variable:
			t.syntax, t.name, t.text, t.isEmpty = hugoTag, call[1], zolaComma.ReplaceAllString(call[2], "$1 "), true
		case call != nil && call[1] == "":
			t.syntax, t.text = hugoTag, zolaComma.ReplaceAllString(call[2], "$1 ")
			open = append(open, t.name)
		}
	}
}
