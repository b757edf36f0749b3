package terms

import (
	"unicode"
	"unicode/utf8"
)

// maxWord is where a word is cut, in bytes. Longer ones are hashes and the like.
const maxWord = 64

// A unit is a folded word, not yet stemmed, or one character of an unspaced script.
// A word is all digits or has none, so iPhone15 is two.
type unit struct {
	word       []byte // valid until the next unit; empty for a character
	char       rune
	prev       rune // the character right before char, or 0
	start, end int  // in the source
	prevStart  int
	// before is the word ahead, where letters meet digits with at most one ASCII sign or space between.
	before  []byte
	touches bool // and with nothing between
}

// joint is the term for letters and digits side by side. It tells S3 from a text that has an s and a 3.
func (u *unit) joint() string { return string(u.before) + jointSign + string(u.word) }

// scanner cuts text into units without allocating for each, since every hit of
// every search is scanned for its highlights.
type scanner struct {
	yield func(*unit) bool
	unit
	digits bool // the word is a number
	plus   bool // a one-letter word was followed by one +
	done   bool

	last       []byte // the word before, or empty if a character came since
	lastEnd    int
	lastDigits bool
}

// scan calls yield with each unit of s until it returns false.
func scan(s string, yield func(*unit) bool) {
	const room = maxWord + utf8.UTFMax
	words := make([]byte, 2*room)
	sc := scanner{yield: yield, unit: unit{word: words[:0:room]}, last: words[room:room]}
	han := loadHanTable()
	folded := make([]rune, 0, 4)
	for i := 0; i < len(s) && !sc.done; {
		c := s[i]
		switch {
		// The first three cases are most of English and Chinese, and spared the general path.
		case 'a' <= c && c <= 'z' && len(sc.word) == 0:
			word, start := sc.word, i
			for ; i < len(s) && 'a' <= s[i] && s[i] <= 'z' && len(word) < maxWord; i++ {
				word = append(word, s[i])
			}
			sc.word, sc.char, sc.prev, sc.start, sc.end, sc.digits = word, 0, 0, start, i, false
		case c == ' ':
			sc.endWord()
			sc.char = 0
			i++
		case 0xE5 <= c && c <= 0xE9 && i+2 < len(s) && s[i+1]&0xC0 == 0x80 && s[i+2]&0xC0 == 0x80: // U+5000 to U+9FFF
			sc.takeChar(han.simplify(rune(c&0x0F)<<12|rune(s[i+1]&0x3F)<<6|rune(s[i+2]&0x3F)), i, i+3)
			i += 3
		case c < utf8.RuneSelf:
			if 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			sc.take(rune(c), i, i+1)
			i++
		default:
			var size int
			folded, size = fold(folded[:0], s[i:], han)
			for _, r := range folded {
				sc.take(r, i, i+size)
			}
			i += size
		}
	}
	sc.endWord()
}

func (sc *scanner) take(r rune, start, end int) {
	if (r == '+' || r == '#' || sc.plus) && sc.takeSign(r, end) {
		return
	}
	switch classOf(r) {
	case spaced:
		digit := unicode.IsDigit(r)
		if digit != sc.digits {
			sc.endWord()
		}
		if len(sc.word) == 0 {
			sc.char, sc.prev, sc.start, sc.digits = 0, 0, start, digit
		}
		if len(sc.word) < maxWord {
			sc.word = utf8.AppendRune(sc.word, r)
		}
		sc.end = end
	case unspaced:
		sc.takeChar(r, start, end)
	case separator:
		sc.endWord()
		sc.char = 0
	case ignored:
		sc.end = end
	}
}

func (sc *scanner) takeChar(r rune, start, end int) {
	sc.endWord()
	sc.prev, sc.prevStart, sc.last = sc.char, sc.start, sc.last[:0]
	sc.char, sc.start, sc.end = r, start, end
	sc.emit()
}

// takeSign keeps the signs of names like C++ and F#, which without them would
// all be one letter.
func (sc *scanner) takeSign(r rune, end int) bool {
	switch {
	case sc.plus && r == '+':
		sc.word = append(sc.word, "++"...)
	case sc.plus:
		sc.endWord()
		return false
	case len(sc.word) != 1 || sc.digits || len(sc.last) > 0 && sc.lastEnd == sc.start: // as in 4k#video
		return false
	case r == '+':
		sc.plus = true
		return true
	default:
		sc.word = append(sc.word, '#')
	}
	sc.end = end
	sc.endWord()
	return true
}

func (sc *scanner) endWord() {
	if len(sc.word) == 0 {
		return
	}
	sc.before, sc.touches = nil, false
	if sc.digits != sc.lastDigits && len(sc.last) > 0 && sc.start-sc.lastEnd <= 1 {
		sc.before, sc.touches = sc.last, sc.start <= sc.lastEnd
	}
	sc.emit()
	sc.last, sc.word = sc.word, sc.last[:0]
	sc.lastEnd, sc.lastDigits, sc.plus = sc.end, sc.digits, false
}

func (sc *scanner) emit() { sc.done = sc.done || !sc.yield(&sc.unit) }
