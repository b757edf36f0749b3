package richtext

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// formulaOf returns an element as a formula in Markdown, if KaTeX, MathJax, Wikipedia or Zhihu made it of one.
func formulaOf(n *html.Node) string {
	var tex string
	var display bool
	switch {
	case is(n, "script") && strings.HasPrefix(attribute(n, "type"), "math/tex"):
		tex, display = textOf(n), strings.Contains(attribute(n, "type"), "display")
	case attribute(n, "data-tex") != "":
		tex, display = attribute(n, "data-tex"), attribute(n, "data-eeimg") == "2"
	case is(n, "img") && attribute(n, "eeimg") != "":
		tex = attribute(n, "alt")
	case is(n, "math"):
		tex, display = texOf(n), attribute(n, "display") == "block"
	case is(n, "mjx-container"), hasClass(n, "katex", "katex-display", "mwe-math-element"),
		hasClass(n, "MathJax", "MathJax_Display", "MathJax_CHTML", "MathJax_SVG") && !hasSourceBeside(n):
		math := find(n, "math")
		if math == nil {
			return ""
		}
		tex = texOf(math)
		display = attribute(math, "display") == "block" || hasClass(n, "katex-display", "MathJax_Display")
	}
	tex = strings.TrimSpace(tex)
	switch {
	case tex == "":
		return ""
	case display && !within(n, "td", "th"):
		return "\n\n$$\n" + tex + "\n$$\n\n"
	case within(n, "td", "th"):
		tex = spellBars.Replace(tex)
	}
	return "$" + strings.Join(strings.Fields(tex), " ") + "$"
}

// spellBars is for a table's cell, where a pipe must be escaped, and TeX would read that as a double bar.
var spellBars = strings.NewReplacer(`\\`, `\\`, `\|`, `\Vert `, "|", `\vert `)

// hasSourceBeside reports whether MathJax 2's script with the TeX was copied too.
func hasSourceBeside(n *html.Node) bool {
	return is(nextElement(n), "script") || hasClass(n.Parent, "MJXc-display") && is(nextElement(n.Parent), "script")
}

func texOf(math *html.Node) string {
	annotation := find(math, "annotation")
	if annotation != nil && strings.Contains(attribute(annotation, "encoding"), "tex") {
		return textOf(annotation)
	}
	given := cmp.Or(attribute(math, "alttext"), attribute(math, "data-latex"))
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
	if is(n, "mi", "mn", "mo", "mtext") {
		return spellToken(n)
	}
	var parts []string
	for child := range n.ChildNodes() {
		if child.Type == html.ElementNode && !is(child, "annotation", "annotation-xml") {
			parts = append(parts, spell(child))
		}
	}
	all, two := strings.Join(parts, ""), len(parts) == 2
	switch {
	case is(n, "mfrac") && two:
		return `\frac{` + parts[0] + "}{" + parts[1] + "}"
	case is(n, "msqrt"):
		return `\sqrt{` + all + "}"
	case is(n, "mroot") && two:
		return `\sqrt[` + parts[1] + "]{" + parts[0] + "}"
	case is(n, "mover") && two && accents[parts[1]] != "":
		return `\` + accents[parts[1]] + "{" + parts[0] + "}"
	case is(n, "msup", "mover") && two:
		return group(parts[0]) + "^" + group(parts[1])
	case is(n, "msub", "munder") && two:
		return group(parts[0]) + "_" + group(parts[1])
	case is(n, "msubsup", "munderover") && len(parts) == 3:
		return group(parts[0]) + "_" + group(parts[1]) + "^" + group(parts[2])
	case is(n, "mtr"):
		return strings.Join(parts, " & ")
	case is(n, "mtable"):
		return `\begin{matrix}` + strings.Join(parts, ` \\ `) + `\end{matrix}`
	}
	return all
}

func spellToken(n *html.Node) string {
	text := escapeTeX.Replace(strings.TrimFunc(textOf(n), func(r rune) bool { return unicode.Is(unicode.Cf, r) }))
	font := fonts[attribute(n, "mathvariant")]
	switch {
	case is(n, "mtext"):
		return `\text{` + text + "}"
	case font != "":
		return `\` + font + "{" + text + "}"
	case is(n, "mi") && utf8.RuneCountInString(text) > 1:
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
