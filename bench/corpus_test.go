package bench

import (
	"reflect"
	"strings"
	"testing"
)

func articles(seed uint64, n int) []article {
	c, all := newCorpus(seed), make([]article, n)
	for i := range all {
		all[i] = c.article()
	}
	return all
}

func TestCorpusDependsOnlyOnItsSeed(t *testing.T) {
	first := articles(1, 50)
	if !reflect.DeepEqual(first, articles(1, 50)) {
		t.Error("one seed gave two corpora")
	}
	if reflect.DeepEqual(first, articles(2, 50)) {
		t.Error("two seeds gave one corpus")
	}
}

func TestArticlesAreAKilobyteInEitherLanguage(t *testing.T) {
	chinese := 0
	for _, a := range articles(1, 1000) {
		if len(a.Body) < 1000 || len(a.Body) > 1200 {
			t.Fatalf("a body has %d bytes", len(a.Body))
		}
		if strings.Contains(a.Body, "。") {
			chinese++
		}
	}
	if chinese < 450 || chinese > 550 {
		t.Errorf("%d of 1000 articles are Chinese, want about half", chinese)
	}
}

func TestVocabularyHasCommonWordsAndALongTail(t *testing.T) {
	c, uses := newCorpus(1), map[string]int{}
	const total = 50_000
	for word := range strings.FieldsSeq(c.phrase(c.languages[0], total)) {
		uses[word]++
	}
	once := 0
	for _, n := range uses {
		if n == 1 {
			once++
		}
	}
	if uses["the"] < total/25 || once < len(uses)/2 {
		t.Errorf(`"the" is used %d times, and %d of %d words only once`, uses["the"], once, len(uses))
	}
}
