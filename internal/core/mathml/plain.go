package mathml

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// plainText is a formula on one line, as in α² + 1/2. Each element adds its characters, and then rearranges them.
type plainText []byte

func (t *plainText) add(characters string) {
	for _, r := range characters {
		if r >= utf8.RuneSelf {
			r = plainLetter(r)
		}
		if r >= 0 {
			*t = utf8.AppendRune(*t, r)
		}
	}
}

// finish ends an element whose text begins at start. Its second and third children, if any, begin at the other two.
func (t *plainText) finish(tag string, start, second, third int) {
	all := *t
	part := func(from, to int) string { return string(all[from:to]) }
	var text string
	switch tag {
	case "mspace", "mtd", "mtr":
		*t = append(*t, ' ')
		return
	case "mover", "munder", "munderover":
		*t = all[:second]
		return
	case "mo":
		if !bytes.ContainsAny(all[start:], "=<>≤≥≠≈∈→") {
			return
		}
		text = " " + part(start, len(all)) + " "
	case "mphantom":
	case "msqrt":
		text = "√" + grouped(part(start, len(all)))
	case "mfrac":
		text = grouped(part(start, second)) + "/" + grouped(part(second, third))
	case "mroot":
		text = superscript(part(second, third)) + "√" + grouped(part(start, second))
	case "msup":
		text = part(start, second) + superscript(part(second, third))
	case "msub", "msubsup":
		text = part(start, second) + subscript(part(second, third)) + superscript(part(third, len(all)))
	default:
		return
	}
	*t = append((*t)[:start], text...)
}

// line returns the text with single spaces.
func (t *plainText) line() string {
	var line strings.Builder
	line.Grow(len(*t))
	for word := range bytes.FieldsSeq(*t) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.Write(word)
	}
	return line.String()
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

func grouped(s string) string {
	if strings.ContainsAny(s, "+−-/ ") {
		return "(" + s + ")"
	}
	return s
}

func superscript(s string) string {
	return shifted(s, "0123456789+−=()nikTtx", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵏᵀᵗˣ")
}

func subscript(s string) string {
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
