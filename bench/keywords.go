package bench

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// keywords returns up to 500 words that are each in about 2% of the posts: within a third of that, if there are any.
func keywords(counts map[string]int, posts int) []string {
	ideal := max(posts/50, pageSize)
	distance := func(word string) int { return max(counts[word]-ideal, ideal-counts[word]) }
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(a, b))
	})
	near := 1
	for near < min(len(words), 500) && distance(words[near]) <= ideal/3 {
		near++
	}
	return words[:near]
}

// countPostsByWord says how many posts contain each word.
func countPostsByWord(posts []post) map[string]int {
	chinese := map[string]bool{}
	for _, word := range newCorpus(1).languages[1].words {
		chinese[word] = true
	}
	counts := map[string]int{}
	for _, p := range posts {
		words := map[string]bool{}
		for run := range strings.FieldsFuncSeq(p.Title+" "+p.Body, func(r rune) bool { return !unicode.IsLetter(r) }) {
			if run[0] < utf8.RuneSelf {
				words[run] = true
				continue
			}
			const width = len("山") // of every character in the vocabulary
			for ; len(run) >= 2*width; run = run[width:] {
				for _, word := range []string{run[:2*width], run[:min(3*width, len(run))]} {
					if chinese[word] {
						words[word] = true
					}
				}
			}
		}
		for word := range words {
			counts[word]++
		}
	}
	return counts
}
