// Package terms owns how text is cut up for searching, the same way for every
// index, and how the terms of a query are found in a text again.
//
// Case, width and accents are folded, and Traditional Chinese becomes
// Simplified. Words are stemmed as English. Scripts without spaces give each
// character and each pair of neighbours, so they need no dictionary.
//
// A term holds only lower-case letters, digits and marks. A word may end in ++ or
// #, a _ joins letters to digits, and pinyin starts with ~.
package terms

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

const jointSign = "_"

// Document returns the terms under which s is indexed, in order and with a
// space between them.
func Document(s string) string {
	out := make([]byte, 0, 2*len(s))
	scan(s, func(u *unit) bool {
		if u.char == 0 {
			if len(u.before) > 0 {
				out = append(append(out, u.joint()...), ' ')
			}
			out = append(append(out, stem(u.word)...), ' ')
			return true
		}
		if u.prev != 0 {
			out = append(utf8.AppendRune(utf8.AppendRune(out, u.prev), u.char), ' ')
		}
		out = append(utf8.AppendRune(out, u.char), ' ')
		return true
	})
	return strings.TrimSuffix(string(out), " ")
}

// Words returns the folded words of s without stemming them, for matching by
// prefix. Each character of an unspaced script is a word.
func Words(s string) []string {
	var words []string
	scan(s, func(u *unit) bool {
		if u.char == 0 {
			words = append(words, string(u.word))
		} else {
			words = append(words, string(u.char))
		}
		return true
	})
	return words
}

// IsWord reports whether a term is of a script with spaces, and no pinyin.
func IsWord(term string) bool {
	first, _ := utf8.DecodeRuneInString(term)
	return classOf(first) == spaced
}

func isLatin(word []byte) bool {
	return !slices.ContainsFunc(word, func(c byte) bool { return c < 'a' || c > 'z' })
}

func stem(word []byte) string {
	if len(word) < 3 || !isLatin(word) {
		return string(word)
	}
	env := snowballstem.NewEnv(string(word))
	english.Stem(env)
	return env.Current()
}
