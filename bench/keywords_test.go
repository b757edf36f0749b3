package bench

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestKeywordsAreManyAndEachInAboutTwoPercentOfPosts(t *testing.T) {
	corpus, posts := newCorpus(1), make([]post, 3000)
	for i := range posts {
		a := corpus.article()
		posts[i] = post{Title: a.Title, Body: a.Body}
	}
	words := keywords(countPostsByWord(posts), len(posts))
	chinese := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return word[0] < utf8.RuneSelf })
	if len(chinese) < 50 || len(words)-len(chinese) < 50 {
		t.Fatalf("%d of %d keywords are Chinese", len(chinese), len(words))
	}
	for _, word := range chinese {
		holders := 0
		for _, p := range posts {
			if strings.Contains(p.Title, word) || strings.Contains(p.Body, word) {
				holders++
			}
		}
		if holders < 40 || holders > 80 {
			t.Errorf("%s is in %d of %d posts", word, holders, len(posts))
		}
	}
}
