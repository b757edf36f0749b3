package index

import (
	"hash/fnv"
	"maps"
	"slices"
	"strings"
)

// A database cannot look up hundreds of terms in its full-text index quickly, so
// it keeps a plain table of words for Known. That holds only fingerprints: a word
// stays there until the next rebuild, even if its text is deleted.

// Fingerprints returns one number for each of some words.
func Fingerprints(kind Kind, words []string) []int64 {
	prints := make([]int64, len(words))
	for i, word := range words {
		hash := fnv.New64a()
		hash.Write([]byte(string(kind) + " " + word))
		prints[i] = int64(hash.Sum64() >> 1)
	}
	return prints
}

// Vocabulary returns the fingerprints of the distinct words in some documents, in order.
func Vocabulary(kind Kind, docs []Doc) []int64 {
	words := map[string]bool{}
	for _, doc := range docs {
		for _, field := range []string{doc.Title, doc.Tags, doc.Summary, doc.Body} {
			for term := range strings.FieldsSeq(field) {
				if !strings.ContainsFunc(term, func(r rune) bool { return r < 'a' || r > 'z' }) {
					words[term] = true
				}
			}
		}
	}
	prints := Fingerprints(kind, slices.Collect(maps.Keys(words)))
	slices.Sort(prints)
	return prints
}
