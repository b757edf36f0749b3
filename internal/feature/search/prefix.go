package search

import (
	"slices"
	"strings"

	"plaza/internal/core/terms"
)

const (
	// maxSpelt is how many characters of a spelling are compared by prefix.
	maxSpelt = 200
	// The longest prefixes that have a label, in characters. Pinyin has several spellings, and so stops sooner.
	longestPrefix, longestSound = 32, 12
)

// spelling is the form in which titles and names are compared.
func spelling(s string) string { return strings.Join(terms.Words(s), "_") }

// prefix is the spelling of what was typed, which is not empty.
type prefix string

func prefixOf(text string) prefix { return prefix(firstChars(spelling(text), maxSpelt)) }

// letters returns the prefix as pinyin, in which spaces do not matter.
func (p prefix) letters() string { return strings.ReplaceAll(string(p), "_", "") }

// labels returns the label of all that starts so, and of all that does in pinyin.
func (p prefix) labels() []string {
	plain, sounds := prefixLabels(startsBy, string(p), longestPrefix), prefixLabels(soundsAs, p.letters(), longestSound)
	return []string{plain[len(plain)-1], sounds[len(sounds)-1]}
}

// starts reports whether some words start with the prefix, as written or in pinyin.
func (p prefix) starts(words []string) bool {
	return strings.HasPrefix(strings.Join(words, "_"), string(p)) || terms.SoundsLike(words, p.letters())
}

// startLabels returns the labels by which some words are found from their start.
func startLabels(words []string) []string {
	labels := prefixLabels(startsBy, strings.Join(words, "_"), longestPrefix)
	for _, spelt := range terms.Spellings(words, longestSound) {
		labels = append(labels, prefixLabels(soundsAs, spelt, longestSound)...)
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// nameTails returns each name from each of its words on, so that "che" finds Amy Chen.
func nameTails(names ...string) (tails [][]string) {
	for _, name := range names {
		words := terms.Words(name)
		for i := range words {
			tails = append(tails, words[i:])
		}
	}
	return tails
}

// prefixLabels returns the indexed prefixes of a spelling, the shortest first.
// A few letters in, a prefix is rare enough that not every length is needed:
// the last label finds the candidates, and their own text decides.
func prefixLabels(sign, spelt string, longest int) (labels []string) {
	const everyUpTo, thenEvery = 8, 4
	chars := []rune(spelt)
	for n := 1; n <= min(len(chars), longest); n++ {
		if n <= everyUpTo || n%thenEvery == 0 {
			labels = append(labels, sign+string(chars[:n]))
		}
	}
	return labels
}
