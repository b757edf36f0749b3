package richtext

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"

	"plaza/internal/core/dom"
)

// IsFormula reports whether an element is written as a formula.
func IsFormula(n *html.Node) bool { return formulaOf(n) != "" }

// formulaOf returns an element as a formula in Markdown, if KaTeX, MathJax, Wikipedia or Zhihu made it of one.
func formulaOf(n *html.Node) string {
	var tex string
	var display bool
	switch {
	case dom.Is(n, "script") && strings.HasPrefix(dom.Attribute(n, "type"), "math/tex"):
		tex, display = dom.TextOf(n), strings.Contains(dom.Attribute(n, "type"), "display")
	case dom.Attribute(n, "data-tex") != "":
		tex, display = dom.Attribute(n, "data-tex"), dom.Attribute(n, "data-eeimg") == "2"
	case dom.Is(n, "img") && dom.Attribute(n, "eeimg") != "":
		tex = dom.Attribute(n, "alt")
	case dom.Is(n, "math"):
		tex, display = texOf(n), dom.Attribute(n, "display") == "block"
	case dom.Is(n, "mjx-container"), dom.HasClass(n, "katex", "katex-display", "mwe-math-element"),
		dom.HasClass(n, "MathJax", "MathJax_Display", "MathJax_CHTML", "MathJax_SVG") && !hasSourceBeside(n):
		math := dom.Find(n, "math")
		if math == nil {
			return ""
		}
		tex = texOf(math)
		display = dom.Attribute(math, "display") == "block" || dom.HasClass(n, "katex-display", "MathJax_Display")
	}
	tex = strings.TrimSpace(tex)
	switch {
	case tex == "":
		return ""
	case display && !dom.Within(n, "td", "th"):
		return "\n\n$$\n" + blankLines.ReplaceAllString(tex, "\n") + "\n$$\n\n"
	case dom.Within(n, "td", "th"):
		tex = spellBars.Replace(tex)
	}
	return "$" + strings.Join(strings.Fields(tex), " ") + "$"
}

// blankLines would end a formula.
var blankLines = regexp.MustCompile(`\n\s*\n`)

// spellBars is for a table's cell, where a pipe must be escaped, and TeX would read that as a double bar.
var spellBars = strings.NewReplacer(`\\`, `\\`, `\|`, `\Vert `, "|", `\vert `)

// hasSourceBeside reports whether MathJax 2's script with the TeX was copied too.
func hasSourceBeside(n *html.Node) bool {
	return dom.Is(dom.NextElement(n), "script") ||
		dom.HasClass(n.Parent, "MJXc-display") && dom.Is(dom.NextElement(n.Parent), "script")
}

func texOf(math *html.Node) string {
	annotation := dom.Find(math, "annotation")
	if annotation != nil && strings.Contains(dom.Attribute(annotation, "encoding"), "tex") {
		return dom.TextOf(annotation)
	}
	given := cmp.Or(dom.Attribute(math, "alttext"), dom.Attribute(math, "data-latex"))
	if given != "" {
		return given
	}
	return spell(math)
}

var (
	escapeTeX = strings.NewReplacer(`\`, `\backslash `, "{", `\{`, "}", `\}`, "%", `\%`, "#", `\#`, "&", `\&`,
		"$", `\$`, "_", `\_`)
	accents = map[string]string{
		"^": "hat", "ˆ": "hat", "¯": "bar", "―": "overline", "~": "tilde", "→": "vec", "˙": "dot",
	}
	fonts = map[string]string{"bold": "mathbf", "double-struck": "mathbb", "script": "mathcal"}
)

// spell writes MathML as TeX, for MathJax 3, which keeps no source in the page. Symbols stay characters.
func spell(n *html.Node) string {
	if dom.Is(n, "mi", "mn", "mo", "mtext") {
		return spellToken(n)
	}
	var parts []string
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && !dom.Is(child, "annotation", "annotation-xml") {
			parts = append(parts, spell(child))
		}
	}
	all, two := strings.Join(parts, ""), len(parts) == 2
	switch {
	case dom.Is(n, "mfrac") && two:
		return `\frac{` + parts[0] + "}{" + parts[1] + "}"
	case dom.Is(n, "msqrt"):
		return `\sqrt{` + all + "}"
	case dom.Is(n, "mroot") && two:
		return `\sqrt[` + parts[1] + "]{" + parts[0] + "}"
	case dom.Is(n, "mover") && two && accents[parts[1]] != "":
		return `\` + accents[parts[1]] + "{" + parts[0] + "}"
	case dom.Is(n, "msup", "mover") && two:
		return group(parts[0]) + "^" + group(parts[1])
	case dom.Is(n, "msub", "munder") && two:
		return group(parts[0]) + "_" + group(parts[1])
	case dom.Is(n, "msubsup", "munderover") && len(parts) == 3:
		return group(parts[0]) + "_" + group(parts[1]) + "^" + group(parts[2])
	case dom.Is(n, "mtr"):
		return strings.Join(parts, " & ")
	case dom.Is(n, "mtable"):
		return `\begin{matrix}` + strings.Join(parts, ` \\ `) + `\end{matrix}`
	}
	return all
}

func spellToken(n *html.Node) string {
	text := escapeTeX.Replace(strings.TrimFunc(dom.TextOf(n), func(r rune) bool { return unicode.Is(unicode.Cf, r) }))
	font := fonts[dom.Attribute(n, "mathvariant")]
	switch {
	case dom.Is(n, "mtext"):
		return `\text{` + text + "}"
	case font != "":
		return `\` + font + "{" + text + "}"
	case dom.Is(n, "mi") && utf8.RuneCountInString(text) > 1:
		return `\operatorname{` + text + "}"
	}
	return text
}

func group(tex string) string {
	if utf8.RuneCountInString(tex) == 1 {
		return tex
	}
	return "{" + tex + "}"
}
