package markdown

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark/util"
)

// A closing delimiter is sought this many bytes ahead.
const (
	maxInlineFormula  = 2_000
	maxDisplayFormula = 20_000
)

// delimited is where a formula lies in the source.
type delimited struct {
	Span            // with its delimiters
	tex        Span // without them
	mayDisplay bool // on lines of its own, it is a block
	display    bool // it is a block anywhere
}

var (
	environment = regexp.MustCompile(`^\\begin\{((?:equation|align|alignat|flalign|gather|multline|eqnarray|aligned|` +
		`gathered|split|cases|array|[pbBvV]?matrix)\*?)\}`)
	texSyntax    = regexp.MustCompile(`\\[a-zA-Z]|\^|_\{`)
	blockSyntax  = regexp.MustCompile(`\\tag\b|\\begin\{(?:equation|align|alignat|gather|multline|eqnarray)\*?\}`)
	numberPrefix = regexp.MustCompile(`^[0-9][0-9.,]*[kKMB]?[^0-9a-zA-Z\\^_]`)
)

// findFormula returns the formula that starts at an offset in a line and ends by limit, if there is one. Dollar signs
// and escaped brackets are also ordinary text, so what they enclose must look like maths.
func (m *meter) findFormula(start, limit int, line Span) (delimited, bool) {
	rest := m.source[start:limit]
	has := func(prefix string) bool { return bytes.HasPrefix(rest, []byte(prefix)) }
	switch {
	case has("$$$"):
	case has("$$"):
		found, ok := m.enclosed(start, limit, "$$", "$$")
		found.mayDisplay = true
		tex := m.at(found.tex)
		return found, ok && (m.startsLine(start, line) || !isPadded(tex) || !isProse(tex) || hasOperator(tex))
	case has("$`"):
		return m.enclosed(start, limit, "$`", "`$")
	case has("$"):
		return m.betweenDollars(start, min(limit, start+maxInlineFormula))
	case has(`\(`):
		return m.betweenParentheses(start, limit, `\(`, `\)`)
	case has(`\\(`): // as typed for renderers that take one backslash off
		return m.betweenParentheses(start, limit, `\\(`, `\\)`)
	case has(`\[`):
		return m.betweenBrackets(start, limit, `\[`, `\]`)
	case has(`\\[`):
		return m.betweenBrackets(start, limit, `\\[`, `\\]`)
	case has(`\begin{`) && m.startsLine(start, line):
		name := environment.FindSubmatch(rest[:min(len(rest), 32)])
		if name != nil {
			found, ok := m.enclosed(start, limit, string(name[0]), `\end{`+string(name[1])+`}`)
			return delimited{Span: found.Span, tex: found.Span, mayDisplay: true, display: true}, ok
		}
	}
	return delimited{}, false
}

func (m *meter) at(part Span) []byte { return m.source[part.Start:part.Stop] }

func (m *meter) startsLine(offset int, line Span) bool {
	return len(bytes.TrimRight(m.source[min(line.Start, offset):offset], " \t")) == 0
}

// endsLine reports whether only a sentence's punctuation follows an offset on its line.
func (m *meter) endsLine(offset int) bool {
	rest := bytes.TrimLeft(m.source[offset:min(len(m.source), offset+32)], " \t.,;。，；")
	return len(rest) == 0 || rest[0] == '\n'
}

// enclosed finds the first closer that is not escaped. It gives up at another opener, which keeps the search linear.
func (m *meter) enclosed(start, limit int, opener, closer string) (delimited, bool) {
	limit = min(limit, start+maxDisplayFormula)
	first := start + len(opener)
	nests := strings.HasPrefix(opener, `\begin`)
	i, depth := first, 0
	defer func() { m.spend(i - start) }()
	for ; i < limit; i++ {
		c := m.source[i]
		if c != closer[0] && c != opener[0] && c != '\\' {
			continue
		}
		closes := bytes.HasPrefix(m.source[i:limit], []byte(closer))
		opens := bytes.HasPrefix(m.source[i:limit], []byte(opener))
		switch {
		case closes && depth == 0:
			found := delimited{Span: Span{start, i + len(closer)}, tex: Span{first, i}}
			return found, !util.IsBlank(m.at(found.tex))
		case closes:
			depth--
		case opens && !nests:
			return delimited{}, false
		case opens:
			depth++
		case c == '\\':
			i++
		}
	}
	return delimited{}, false
}

// closingDollar returns the offset of the dollar sign that closes the one at start, or zero. Those in braces, as in
// \text{if $x$}, count only if no other follows.
func (m *meter) closingDollar(start, limit int) (closer int) {
	i, depth := start+1, 0
	defer func() { m.spend(i - start) }()
	for ; i < limit && m.source[i] != '`'; i++ {
		switch m.source[i] {
		case '\\':
			i++
		case '{':
			depth++
		case '}':
			depth--
		case '$':
			if depth <= 0 {
				return i
			}
			if closer == 0 {
				closer = i
			}
		}
	}
	return closer
}

func (m *meter) betweenDollars(start, limit int) (delimited, bool) {
	closer := m.closingDollar(start, limit)
	if closer == 0 {
		return delimited{}, false
	}
	found := delimited{Span: Span{start, closer + 1}, tex: Span{start + 1, closer}}
	tex := m.at(found.tex)
	var next byte
	if found.Stop < len(m.source) {
		next = m.source[found.Stop]
	}
	spaceFirst, spaceLast := util.IsSpace(tex[0]), util.IsSpace(tex[len(tex)-1])
	price := numberPrefix.Match(tex)
	opensAnother := util.IsAlphaNumeric(next) || next == '{' || next == '_' // as in $5 or $HOME
	switch {
	case util.IsBlank(tex), bytes.Contains(tex, []byte("://")):
		return found, false
	case texSyntax.Match(tex):
		return found, !spaceLast || !opensAnother || !price && !isProse(tex)
	case util.IsNumeric(next), bytes.ContainsAny(tex, "，。；、"), price && isProse(tex):
		return found, false
	case opensAnother:
		unfinished := bytes.ContainsAny(tex[len(tex)-1:], `/\,:;.-=(["{}`)
		return found, !spaceFirst && !spaceLast && !unfinished && !isProse(tex)
	case spaceFirst || spaceLast:
		return found, !isProse(tex) && (hasLetter(tex) || hasOperator(tex)) && (spaceFirst == spaceLast || !price)
	}
	return found, true
}

func (m *meter) betweenParentheses(start, limit int, opener, closer string) (delimited, bool) {
	found, ok := m.enclosed(start, limit, opener, closer)
	if !ok {
		return found, false
	}
	tex := m.at(found.tex)
	inWord := start > 0 && isASCIILetter(m.source[start-1]) // file\(s\)
	// A number is a formula in a text that has others of this form, and otherwise a year or an item's mark.
	ok = texSyntax.Match(tex) ||
		!inWord && !isProse(tex) && !isEscapedText(tex) && (hasLetter(tex) || hasOperator(tex) || m.usesParentheses)
	m.usesParentheses = m.usesParentheses || ok
	return found, ok
}

func (m *meter) betweenBrackets(start, limit int, opener, closer string) (delimited, bool) {
	found, ok := m.enclosed(start, limit, opener, closer)
	found.mayDisplay, found.display = true, true
	tex := m.at(found.tex)
	return found, ok && !bytes.Contains(tex, []byte("](")) && (texSyntax.Match(tex) ||
		!isEscapedText(tex) && (bytes.ContainsRune(tex, '=') && isPadded(tex) ||
			!isProse(tex) && hasLetter(tex) && (hasOperator(tex) || isPadded(tex))))
}

func isPadded(tex []byte) bool {
	return len(tex) > 0 && util.IsSpace(tex[0]) && util.IsSpace(tex[len(tex)-1])
}

func hasLetter(tex []byte) bool { return slices.ContainsFunc(tex, isASCIILetter) }

func hasOperator(tex []byte) bool { return bytes.ContainsAny(tex, `=+<>_^\(`) }

// isEscapedText recognises the output of a program that escapes every mark of Markdown.
func isEscapedText(tex []byte) bool {
	return bytes.Contains(tex, []byte(`\_`)) || bytes.Contains(tex, []byte(`\*`))
}

var shortWords = strings.Fields("an as at be if in is it of on or so to vs")

// isProse reports whether text holds CJK characters or a word. A pair such as dx is taken for two variables.
func isProse(tex []byte) bool {
	if bytes.ContainsFunc(tex, func(r rune) bool { return r >= utf8.RuneSelf && isEastAsian(r) }) {
		return true
	}
	for field := range bytes.FieldsSeq(tex) {
		word := bytes.Trim(field, `.,;:!?"'`)
		if slices.ContainsFunc(word, func(c byte) bool { return !isASCIILetter(c) }) {
			continue
		}
		if len(word) > 2 || len(word) == 2 && slices.Contains(shortWords, string(word)) {
			return true
		}
	}
	return false
}
