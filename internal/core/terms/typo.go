package terms

import (
	"slices"
)

// A typo is forgiven in words of these lengths. A shorter one is a letter away
// from too many others, and a longer one has too many neighbours to try.
const shortestForgiven, longestForgiven = 5, 24

// Neighbours returns the terms of all words that are one typo from the part's:
// a letter added, dropped or changed, or two swapped. There are about 52 a letter.
func (p Part) Neighbours() []string {
	word := p.Word
	if len(word) < shortestForgiven || len(word) > longestForgiven {
		return nil
	}
	var found []string
	try := func(spelt string) { found = append(found, stem([]byte(spelt))) }
	for i := range len(word) + 1 {
		head, tail := word[:i], word[i:]
		for letter := 'a'; letter <= 'z'; letter++ {
			try(head + string(letter) + tail)
			if tail != "" {
				try(head + string(letter) + tail[1:])
			}
		}
		if tail != "" {
			try(head + tail[1:])
		}
		if len(tail) > 1 {
			try(head + tail[1:2] + tail[:1] + tail[2:])
		}
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(term string) bool { return term == p.Any[0] })
}

// Corrected returns the phrase in which words also match other terms.
func (p Phrase) Corrected(byWord map[string][]string) Phrase {
	parts := slices.Clone(p.Parts)
	for i, part := range parts {
		parts[i].Any = slices.Concat(part.Any, byWord[part.Word])
	}
	return p.widened(parts)
}
