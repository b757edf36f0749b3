package terms

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"plaza/internal/core/text"
)

// class is the part that a folded character plays in a term.
type class uint8

const (
	separator class = iota
	spaced          // a letter or digit of a script that puts spaces between words
	unspaced        // a letter of one that does not
	ignored         // an accent, or invisible
)

func classOf(r rune) class {
	switch {
	case r < utf8.RuneSelf:
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return spaced
		}
		return separator
	case isCommonHan(r):
		return unspaced
	case 0x300 <= r && r <= 0x36F, r == '\u00ad', r == '\u200c', r == '\u200d',
		unicode.Is(unicode.Variation_Selector, r), isVowelMark(r):
		return ignored
	case !unicode.IsLetter(r) && !unicode.IsNumber(r) && !unicode.Is(unicode.Mn, r) && !unicode.Is(unicode.Mc, r):
		return separator
	case r >= 0xE00 && (text.IsCJK(r) || unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)):
		return unspaced
	}
	return spaced
}

// isVowelMark is true of the marks that Hebrew and Arabic mostly leave out, and
// of the stroke that only stretches an Arabic word.
func isVowelMark(r rune) bool {
	const tatweel = 0x640
	return r == tatweel || (0x591 <= r && r <= 0x6FF || 0x898 <= r && r <= 0x8FF) && unicode.Is(unicode.Mn, r)
}

// fold appends the plain form of the character that s starts with: lower case,
// usual width, Simplified, and with its accents apart. It also returns how many
// bytes of s that took.
func fold(out []rune, s string, han *hanTable) ([]rune, int) {
	r, size := utf8.DecodeRuneInString(s)
	var plain string
	switch {
	case isCommonHan(r):
		return append(out, han.simplify(r)), size
	case composes(r):
		size = max(size, norm.NFKC.NextBoundaryInString(s, true))
		plain = norm.NFKC.String(s[:size])
	default:
		plain = string(norm.NFKD.PropertiesString(s).Decomposition())
	}
	if plain == "" {
		return appendPlain(out, r, han), size
	}
	for _, part := range plain {
		out = appendPlain(out, part, han)
	}
	return out, size
}

// composes is true of kana and Hangul, whose marks make another letter and are
// no accents.
func composes(r rune) bool {
	return 0x1100 <= r && r <= 0x11FF || 0x3041 <= r && r <= 0x30FF || 0xFF66 <= r && r <= 0xFF9D
}

func appendPlain(out []rune, r rune, han *hanTable) []rune {
	// Unicode gives these letters no decomposition, but people type them so.
	r = unicode.ToLower(r)
	switch r {
	case 'ß':
		return append(out, 's', 's')
	case 'æ':
		return append(out, 'a', 'e')
	case 'œ':
		return append(out, 'o', 'e')
	case 'ø':
		r = 'o'
	case 'ł':
		r = 'l'
	case 'đ':
		r = 'd'
	case 'ı':
		r = 'i'
	case 'ς':
		r = 'σ'
	case '\u0671': // alef wasla
		r = '\u0627'
	}
	if r >= 0x3400 {
		r = han.simplify(r)
	}
	return append(out, r)
}
