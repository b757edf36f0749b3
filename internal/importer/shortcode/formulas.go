package shortcode

import (
	"net/url"
	"regexp"
	"strings"
)

// formulaPicture captures the TeX in the address of a picture that a service draws of it.
var formulaPicture = regexp.MustCompile(`!\[` + labelSyntax + `\]\([^\s()?]*` +
	`(?:(?:equation\?tex|/math\?(?:math|formula))=((?:[^\s()&]|\([^\s()]*\))+)(?:&[^\s()]*)?` +
	`|latex\.codecogs\.com/[\w.]+\?((?:[^\s()]|\([^\s()]*\))+))(?:\s+"[^"\n]*")?\)`)

func writeFormulaPicture(part []string) string {
	tex, err := url.QueryUnescape(part[2] + strings.NewReplacer("+", "%2B", "&space;", " ").Replace(part[3]))
	if err != nil || strings.Contains(tex, "$") || isBlank(tex) {
		return part[0]
	}
	return "$" + strings.TrimSuffix(oneLine(tex), `\\`) + "$"
}

var mathDelimiter = regexp.MustCompile(`^(\$|\\\(|\\\[|\\begin\{(equation|align|gather))`)

func writeFormula(c call) string {
	tex := strings.TrimSpace(c.inner)
	switch {
	case tex == "" || mathDelimiter.MatchString(tex): // without a formula, it only loads a script
		return tex
	case strings.Contains(tex, "\n") || strings.Contains(c.text, "display") || strings.Contains(c.text, "block"):
		return "$$\n" + tex + "\n$$"
	}
	return "$" + tex + "$"
}

var (
	// markdownEscape matches what an author escapes in TeX so that it survives Markdown.
	markdownEscape = regexp.MustCompile(`\\[*_]|\\\\\\|\\\\\}`)
	textCommand    = regexp.MustCompile(`\\(text|mathrm|mathtt|mathit|mathbf|operatorname|mbox)\w*\{[^{}]*\\_`)
)

// unescapeFormulas undoes those escapes. A generator read its Markdown before a script read the formulas, and so took
// them out; Plaza reads the formulas first.
func (c *converter) unescapeFormulas(body string) string {
	if !markdownEscape.MatchString(body) {
		return body
	}
	var out strings.Builder
	code := findCode(body)
	for start, end := 0, 0; start < len(body); start = end {
		for end < len(body) && code.at(end) == code.at(start) {
			end++
		}
		part := body[start:end]
		isKramdowns := c.Dialect == Jekyll && strings.HasPrefix(part, "$$") // it leaves these alone
		if code.at(start) == inFormula && !isKramdowns {
			part = unescapeTeX(part)
		}
		out.WriteString(part)
	}
	return out.String()
}

func unescapeTeX(tex string) string {
	pairs := []string{`\\\\`, `\\`, "\\\\\\\n", "\\\\\n"}
	if strings.Contains(tex, `\\}`) && strings.Contains(tex, `\\{`) {
		pairs = append(pairs, `\\{`, `\{`, `\\}`, `\}`)
	}
	pairs = append(pairs, `\\`, `\\`, `\*`, `*`)
	if !textCommand.MatchString(tex) {
		pairs = append(pairs, `\_`, `_`)
	}
	return strings.NewReplacer(pairs...).Replace(tex)
}
