// Package terms owns how text is cut up for searching, the same way for every
// index, and how the terms of a query are found in a text again.
//
// Case, width and accents are folded, and Traditional Chinese becomes
// Simplified. Words are stemmed as English. Scripts without spaces give each
// character and each pair of neighbours, so they need no dictionary.
//
// A term holds only lower-case letters, digits and marks, and at its end
// perhaps ++ or #.
package terms

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// MaxQuery is the number of a query's terms that count.
const MaxQuery = 64

// Document returns the terms under which s is indexed, in order and with a
// space between them.
func Document(s string) string {
	out := make([]byte, 0, 2*len(s))
	scan(s, func(u *unit) bool {
		if u.char == 0 {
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

// Query returns the distinct terms to look for. A character is a term only
// where it stands alone, since pairs say far more.
func Query(s string) []string {
	var all []string
	alone := false // the last term is a character that has had no neighbour yet
	scan(s, func(u *unit) bool {
		switch {
		case u.char == 0:
			all = append(all, stem(u.word))
		case u.prev == 0:
			all = append(all, string(u.char))
		case alone:
			all[len(all)-1] += string(u.char)
		default:
			all = append(all, string(u.prev)+string(u.char))
		}
		alone = u.char != 0 && u.prev == 0
		return true
	})
	var distinct []string
	for _, term := range all {
		if len(distinct) < MaxQuery && !slices.Contains(distinct, term) {
			distinct = append(distinct, term)
		}
	}
	return distinct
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

func stem(word []byte) string {
	if len(word) < 3 || slices.ContainsFunc(word, func(c byte) bool { return c < 'a' || c > 'z' }) {
		return string(word)
	}
	env := snowballstem.NewEnv(string(word))
	english.Stem(env)
	return env.Current()
}
