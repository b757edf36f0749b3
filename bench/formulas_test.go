package bench

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestAPostWithFormulasHasItsExactSize(t *testing.T) {
	body := newCorpus(1).withFormulas(growth*shortCharacters, growth*shortFormulas)
	characters := utf8.RuneCountInString(strings.TrimSpace(body))
	display := strings.Count(body, "$$") / 2
	inline := strings.Count(body, "$")/2 - 2*display + strings.Count(body, `\(`)
	if characters != 200_000 || display != 800 || inline != 1200 {
		t.Errorf("%d characters, with %d display and %d inline formulas", characters, display, inline)
	}
}
