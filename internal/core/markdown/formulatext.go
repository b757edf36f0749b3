package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/text/unicode/norm"
)

// formulaText writes MathML on one line, as in α² + 1/2, for excerpts and the contents.
func formulaText(mathML string) string {
	type element struct {
		name  string
		parts []string
	}
	open := []element{{}}
	tokens := html.NewTokenizer(strings.NewReader(mathML))
	for {
		top := &open[len(open)-1]
		switch tokens.Next() {
		case html.ErrorToken:
			return strings.Join(strings.Fields(strings.Join(open[0].parts, "")), " ")
		case html.StartTagToken:
			name, _ := tokens.TagName()
			open = append(open, element{name: string(name)})
		case html.TextToken:
			top.parts = append(top.parts, strings.Map(plainLetter, string(tokens.Text())))
		case html.EndTagToken:
			if len(open) > 1 {
				parent := &open[len(open)-2]
				parent.parts = append(parent.parts, joinParts(top.name, top.parts))
				open = open[:len(open)-1]
			}
		default:
		}
	}
}

// plainLetter replaces a mathematical alphabet's letter, which few text fonts have, and drops invisible operators.
func plainLetter(r rune) rune {
	switch {
	case r >= 0x1D400 && r <= 0x1D7FF:
		plain, _ := utf8.DecodeRuneInString(norm.NFKC.String(string(r)))
		return plain
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return -1
	}
	return r
}

func joinParts(element string, parts []string) string {
	all := strings.Join(parts, "")
	switch {
	case element == "annotation", element == "mphantom":
		return ""
	case element == "mspace", element == "mtd", element == "mtr":
		return all + " "
	case element == "mo" && strings.ContainsAny(all, "=<>≤≥≠≈∈→"):
		return " " + all + " "
	case element == "msqrt":
		return "√" + grouped(all)
	case len(parts) < 2:
		return all
	case element == "mfrac":
		return grouped(parts[0]) + "/" + grouped(parts[1])
	case element == "mroot":
		return raised(parts[1]) + "√" + grouped(parts[0])
	case element == "msup":
		return parts[0] + raised(parts[1])
	case element == "msub":
		return parts[0] + sunk(parts[1])
	case element == "msubsup" && len(parts) == 3:
		return parts[0] + sunk(parts[1]) + raised(parts[2])
	case element == "mover", element == "munder", element == "munderover":
		return parts[0]
	}
	return all
}

func grouped(s string) string {
	if strings.ContainsAny(s, "+−-/ ") {
		return "(" + s + ")"
	}
	return s
}

func raised(s string) string {
	return shifted(s, "0123456789+−=()nikTtx", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵏᵀᵗˣ")
}

func sunk(s string) string {
	return shifted(s, "0123456789+−=()nijkmtx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₙᵢⱼₖₘₜₓ")
}

// shifted spells s with the characters of to, if from has all of them.
func shifted(s, from, to string) string {
	var out strings.Builder
	small := []rune(to)
	for _, r := range strings.ReplaceAll(s, " ", "") {
		before, _, found := strings.Cut(from, string(r))
		if !found {
			return grouped(s)
		}
		out.WriteRune(small[utf8.RuneCountInString(before)])
	}
	return out.String()
}
