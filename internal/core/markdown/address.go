package markdown

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/yuin/goldmark/util"

	"plaza/internal/core/text"
)

// addressLength finds where a bare address ends in s, which starts at its host.
// It also reports how many bytes it looked at.
func addressLength(s []byte) (length, scanned int) {
	end := hostLength(s)
	if end == 0 {
		return 0, 0
	}
	// An underscore in the last two labels means an identifier, not a host.
	host := bytes.TrimRight(s[:end], "._")
	if i := bytes.LastIndexByte(host, '_'); i >= 0 && bytes.Count(host[i:], []byte(".")) < 2 {
		return 0, end
	}
	if end+1 < len(s) && s[end] == ':' && util.IsNumeric(s[end+1]) {
		for end++; end < len(s) && util.IsNumeric(s[end]); {
			end++
		}
	}
	if end < len(s) && strings.IndexByte("/?#", s[end]) >= 0 {
		end += pathLength(s[end:])
	}
	return len(trimSentence(s[:end])), end
}

func hostLength(s []byte) int {
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRune(s[i:])
		if (!isWordRune(r) || isEastAsian(r)) && (i == 0 || !strings.ContainsRune(".-_", r)) {
			return i
		}
		i += size
	}
	return len(s)
}

// pathLength returns the length of the path, query and fragment that s starts with.
//
// CJK letters may be the address (/tag/摄影) or the sentence going on (/a谢谢).
// They count as the address where they begin a part of it, from then on, and
// anywhere in the title of a wiki page (/wiki/Go语言).
func pathLength(s []byte) int {
	var previous rune
	brackets, cjk := 0, false
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRune(s[i:])
		switch {
		case r == '[':
			brackets++
		case r == ']':
			brackets--
			if brackets < 0 {
				return i
			}
		case r == '/':
			cjk = cjk || bytes.HasSuffix(s[:i], []byte("/wiki"))
		case text.IsCJK(r):
			cjk = cjk || strings.ContainsRune("/=#_-+", previous)
			if !cjk {
				return len(bytes.TrimSuffix(s[:i], []byte("(")))
			}
		case r == '·' || r == '・': // joins the parts of a foreign name
			if !text.IsCJK(previous) {
				return i
			}
		case endsAddress(r), (r == '*' || r == '~') && previous == r:
			return i
		}
		previous = r
		i += size
	}
	return len(s)
}

func endsAddress(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' ' || strings.ContainsRune("<>\"`\\\x7f", r)
	}
	return !isWordRune(r) && r != '–' // the en dash is common in titles of wiki pages
}

func isWordRune(r rune) bool { return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

// trimSentence drops what ends the sentence rather than the address: marks,
// entities and parentheses that the address did not open.
func trimSentence(s []byte) []byte {
	unopened := bytes.Count(s, []byte(")")) - bytes.Count(s, []byte("("))
	for {
		s = bytes.TrimRight(s, "?!.,:*_~'")
		switch last := len(s) - 1; {
		case s[last] == ')' && unopened > 0:
			s, unopened = s[:last], unopened-1
		case s[last] == ';':
			s = s[:last]
			if name := wordStart(s, last, util.IsAlphaNumeric); name > 0 && s[name-1] == '&' {
				s = s[:name-1]
			}
		default:
			return s
		}
	}
}
