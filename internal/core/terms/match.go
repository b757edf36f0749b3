package terms

import (
	"strings"
	"unicode/utf8"
)

// Set is a set of a Matcher's terms, in which bit i stands for term i.
type Set uint64

// FirstN returns the set of the first n terms.
func FirstN(n int) Set { return 1<<n - 1 }

// Matcher finds the terms of one query in texts. Any goroutine may use it.
type Matcher struct {
	words  []wordTerm
	chars  []charTerm
	joints map[string]Set
	sounds map[string]Set // without their sign
	all    Set
}

type wordTerm struct {
	bit  Set
	stem string
	// root starts every word with this stem, and spares stemming all the others.
	// The stemmer rewrites at most the last two letters of what it keeps.
	root string
}

type charTerm struct {
	bit        Set
	prev, char rune // prev is 0 for a character alone
}

// NewMatcher returns a matcher for terms that came from a Phrase.
func NewMatcher(terms []string) *Matcher {
	m := &Matcher{all: FirstN(len(terms)), joints: map[string]Set{}, sounds: map[string]Set{}}
	for i, term := range terms {
		bit := Set(1) << i
		first, size := utf8.DecodeRuneInString(term)
		switch {
		case IsSound(term):
			m.sounds[term[len(soundSign):]] = bit
		case strings.Contains(term, jointSign):
			m.joints[term] = bit
		case classOf(first) != unspaced:
			m.words = append(m.words, wordTerm{bit: bit, stem: term, root: term[:max(1, len(term)-2)]})
		case size == len(term):
			m.chars = append(m.chars, charTerm{bit: bit, char: first})
		default:
			second, _ := utf8.DecodeRuneInString(term[size:])
			m.chars = append(m.chars, charTerm{bit: bit, prev: first, char: second})
		}
	}
	return m
}

// WithoutSounds returns the matcher for text that is not found by pinyin.
func (m *Matcher) WithoutSounds() *Matcher {
	plain := *m
	plain.sounds = nil
	for _, bit := range m.sounds {
		plain.all &^= bit
	}
	return &plain
}

// Find returns the terms that s contains.
func (m *Matcher) Find(s string) (found Set) {
	m.each(s, func(at span) bool {
		found |= at.terms
		return found != m.all
	})
	return found
}

// span is a part of a text, in bytes, with the terms that it holds.
type span struct {
	start, end int
	terms      Set
}

// each calls yield with the matches in s until it returns false. They come in
// order of their ends, and may overlap.
func (m *Matcher) each(s string, yield func(span) bool) {
	scan(s, func(u *unit) bool {
		at := span{start: u.start, end: u.end}
		if u.char == 0 {
			at.terms = m.matchWord(u.word)
			if len(m.joints) > 0 && len(u.before) > 0 {
				at.terms |= m.joints[u.joint()]
			}
		} else {
			if len(m.sounds) > 0 {
				at = m.matchSound(u)
			}
			for _, t := range m.chars {
				if t.char == u.char && (t.prev == 0 || t.prev == u.prev) {
					at.terms |= t.bit
					if t.prev != 0 {
						at.start = u.prevStart
					}
				}
			}
		}
		return at.terms == 0 || yield(at)
	})
}

func (m *Matcher) matchSound(u *unit) span {
	at := span{start: u.start, end: u.end}
	for _, syllable := range readingsOf(u.char) {
		at.terms |= m.sounds[syllable]
		for _, before := range readingsOf(u.prev) {
			if bit := m.sounds[before+syllable]; bit != 0 {
				at.terms, at.start = at.terms|bit, u.prevStart
			}
		}
	}
	return at
}

func (m *Matcher) matchWord(word []byte) Set {
	var stemmed string
	for _, t := range m.words {
		if word[0] != t.root[0] || len(word) < len(t.root) || string(word[:len(t.root)]) != t.root {
			continue
		}
		if stemmed == "" {
			stemmed = stem(word)
		}
		if stemmed == t.stem {
			return t.bit
		}
	}
	return 0
}
