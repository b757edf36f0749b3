package terms

import (
	_ "embed" // for the table
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

//go:generate go run generate_pinyin.go

//go:embed pinyin.txt
var pinyinLines string

// soundSign starts a term that is the pinyin of a character, or of two neighbours.
const soundSign = "~"

const (
	longestSyllable = len("zhuang")
	// maxPinyin is the most letters that are read as one stretch of pinyin.
	maxPinyin = 48
	// maxSpellings bounds the ways to spell one text, which double with each character of two readings.
	maxSpellings = 8
)

type pinyinTable struct {
	// chars holds places in readings, since there are few distinct lists.
	chars     [lastHan - firstHan + 1]uint16
	readings  [][]string
	syllables map[string]bool
}

var loadPinyin = sync.OnceValue(func() *pinyinTable {
	t := &pinyinTable{readings: [][]string{nil}, syllables: map[string]bool{}}
	for line := range strings.Lines(pinyinLines) {
		if strings.HasPrefix(line, "#") {
			continue
		}
		syllable, chars, _ := strings.Cut(strings.TrimSpace(line), " ")
		t.syllables[syllable] = true
		extended := map[uint16]uint16{} // from a list to the same with this syllable
		for _, char := range chars {
			old := t.chars[char-firstHan]
			if extended[old] == 0 {
				extended[old] = uint16(len(t.readings)) //nolint:gosec // about 550
				t.readings = append(t.readings, append(slices.Clone(t.readings[old]), syllable))
			}
			t.chars[char-firstHan] = extended[old]
		}
	}
	return t
})

// readingsOf returns a character's syllables, or none if it is not Chinese.
func readingsOf(char rune) []string {
	if !isCommonHan(char) {
		return nil
	}
	t := loadPinyin()
	return t.readings[t.chars[char-firstHan]]
}

// IsSound reports whether a term is pinyin.
func IsSound(term string) bool { return strings.HasPrefix(term, soundSign) }

// Sounds returns the terms under which the Chinese in s is found by pinyin: each
// character and each pair, in every common reading.
func Sounds(s string) (sounds []string) {
	scan(s, func(u *unit) bool {
		for _, syllable := range readingsOf(u.char) {
			for _, before := range readingsOf(u.prev) {
				sounds = append(sounds, soundSign+before+syllable)
			}
			sounds = append(sounds, soundSign+syllable)
		}
		return true
	})
	return sounds
}

// spell returns the ways to type one of the words that Words gives.
func spell(word string) []string {
	char, _ := utf8.DecodeRuneInString(word)
	if syllables := readingsOf(char); syllables != nil {
		return syllables
	}
	return []string{word}
}

func hasHan(word string) bool { return strings.ContainsFunc(word, isCommonHan) }

// Spellings returns the ways to type the start of some Words in pinyin, without
// spaces and at least n bytes long if the words are. Words without Chinese have none.
func Spellings(words []string, n int) []string {
	if !slices.ContainsFunc(words, hasHan) {
		return nil
	}
	spellings := []string{""}
	for _, word := range words {
		var longer []string
		for _, start := range spellings {
			if len(start) >= n {
				longer = append(longer, start)
				continue
			}
			for _, end := range spell(word) {
				longer = append(longer, start+end)
			}
		}
		spellings = longer[:min(len(longer), maxSpellings)]
	}
	return spellings
}

// SoundsLike reports whether some Words have Chinese, and in pinyin start with
// the letters that were typed.
func SoundsLike(words []string, typed string) bool {
	if !slices.ContainsFunc(words, hasHan) {
		return false
	}
	rests := []string{typed}
	for _, word := range words {
		var shorter []string
		for _, rest := range rests {
			for _, spelt := range spell(word) {
				if strings.HasPrefix(spelt, rest) {
					return true
				}
				if after, ok := strings.CutPrefix(rest, spelt); ok && !slices.Contains(shorter, after) {
					shorter = append(shorter, after)
				}
			}
		}
		rests = shorter
	}
	return false
}

// AsPinyin returns the phrase in which words that can be pinyin also match the
// Chinese that they spell, and whether there are any. A syllable without a
// neighbour matches very much, so it counts only if alone says so of its term.
func (p Phrase) AsPinyin(alone func(term string) bool) (Phrase, bool) {
	var parts []Part
	changed := false
	for rest := p.Parts; len(rest) > 0; {
		n, letters := 0, 0
		for ; n < len(rest) && letters+len(rest[n].Word) <= maxPinyin && syllablesOf(rest[n].Word) != nil; n++ {
			letters += len(rest[n].Word)
		}
		if n == 0 {
			parts, rest = append(parts, rest[0]), rest[1:]
			continue
		}
		spelt := pinyinParts(rest[:n], alone)
		changed = changed || slices.ContainsFunc(spelt, func(part Part) bool { return len(part.Any) > 1 })
		parts, rest = append(parts, spelt...), rest[n:]
	}
	return p.widened(parts), changed
}

// syllablesOf returns each syllable that is part of some way to cut the whole
// word into syllables, in order of their starts: fangan has fan, fang, gan and an.
func syllablesOf(word string) (found []span) {
	if word == "" || len(word) > maxPinyin {
		return nil
	}
	known := loadPinyin().syllables
	ends := make([]bool, len(word)+1) // the rest from here is pinyin
	ends[len(word)] = true
	for start := len(word) - 1; start >= 0; start-- {
		for end := start + 1; end <= min(len(word), start+longestSyllable); end++ {
			if ends[end] && known[word[start:end]] {
				ends[start] = true
				found = append(found, span{start: start, end: end})
			}
		}
	}
	slices.Reverse(found)
	reached := map[int]bool{0: true}
	var usable []span
	for _, s := range found {
		if reached[s.start] {
			reached[s.end] = true
			usable = append(usable, s)
		}
	}
	return usable
}

// pinyinParts asks that each letter of some words lie in a pair of syllables, or
// in its word as typed. That allows every way to cut them, without choosing one.
func pinyinParts(words []Part, alone func(term string) bool) []Part {
	var (
		letters   string
		parts     []Part // one for each letter
		syllables []span
	)
	for _, word := range words {
		for _, s := range syllablesOf(word.Word) {
			syllables = append(syllables, span{start: len(letters) + s.start, end: len(letters) + s.end})
		}
		letters += word.Word
		for range word.Word {
			parts = append(parts, Part{Any: slices.Clone(word.Any), Half: true})
		}
	}
	allow := func(start, end int) {
		for i := start; i < end; i++ {
			parts[i].Any = appendNew(parts[i].Any, soundSign+letters[start:end])
		}
	}
	if loadPinyin().syllables[letters] && len(words) == 1 {
		if alone(words[0].Any[0]) {
			allow(0, len(letters))
		}
		syllables = nil // or xian, being xi an too, would count anyway
	}
	for _, first := range syllables {
		for _, second := range syllables {
			if first.end == second.start {
				allow(first.start, second.end)
			}
		}
	}
	return slices.CompactFunc(parts, func(a, b Part) bool { return slices.Equal(a.Any, b.Any) })
}
