package text

import (
	"errors"
	"flag"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"

	"plaza/internal/core/fault"
)

// TestMain fixes rapid's seed, which -rapid.seed=0 makes random again.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func TestEveryKindOfFieldCountsCharactersAndRefusesBrokenText(t *testing.T) {
	for s, want := range map[string]error{
		"谢谢你": nil, "🙂🙂🙂": nil, "abc": nil,
		"谢谢你们": ErrTooLong, "abcd": ErrTooLong, "a\xff": ErrEncoding, "\xed\xa0\x80": ErrEncoding, "a\x00": ErrNUL,
	} {
		_, line := Line("title", s, 3)
		_, block := Block("title", s, 3)
		for _, err := range []error{Check("title", s, 3), line, block} {
			if !errors.Is(err, want) || err != nil && fault.From(err).Field != "title" {
				t.Errorf("%q: got %v, want %v", s, err, want)
			}
		}
	}
	if got := Check("title", "谢谢你们", 3).Error(); got != "The title may have at most 3 characters; it has 4." {
		t.Error(got)
	}
}

func TestALineStaysOneLineInOneDirection(t *testing.T) {
	for s, want := range map[string]string{
		"  a b\u3000":        "a b",
		"a\nb\tc\u2028d\x1b": "a b c d",
		"\u202egnp.exe":      "gnp.exe",
		"\u2067 a\u2069":     "a",
		"\u200b \u3164":      "",
		"👩\u200d💻":           "👩\u200d💻",
	} {
		if got, err := Line("title", s, 20); got != want || err != nil {
			t.Errorf("%q: got %q, %v; want %q", s, got, err, want)
		}
	}
}

func TestCleaningALineTwiceChangesNothingMore(t *testing.T) {
	runes := rapid.SampledFrom([]rune("a谢 \n\x1b\u200b\u202e\u2028\u3000"))
	rapid.Check(t, func(t *rapid.T) {
		once, err := Line("title", rapid.StringOfN(runes, 0, 20, -1).Draw(t, "line"), 20)
		twice, again := Line("title", once, 20)
		if once != twice || err != nil || again != nil {
			t.Fatalf("%q, %v; then %q, %v", once, err, twice, again)
		}
	})
}

func TestABlockChangesOnlyItsLineEndingsWhichCountOnce(t *testing.T) {
	if got, err := Block("body", "\ta  \r\nb\rc\r\n", 9); got != "\ta  \nb\nc\n" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestWhatShowsNothingIsBlank(t *testing.T) {
	for s, want := range map[string]bool{
		"": true, "\t\n \u3000": true, "\u200b\ufeff\ufe0f\u3164": true, "\x01\x7f": true, ".": false, "\u200b谢": false,
	} {
		if IsBlank(s) != want {
			t.Errorf("IsBlank(%q) is not %t", s, want)
		}
	}
}

func TestFoldIgnoresCaseAndWidthButNotAccents(t *testing.T) {
	for _, same := range [][2]string{
		{"Go", "ＧＯ"}, {"Zoë", "ZOE\u0308"}, {"Straße", "STRASSE"}, {"ﾊﾘｰ", "ハリー"}, {"ΟΔΟΣ", "οδος"},
	} {
		if Fold(same[0]) != Fold(same[1]) {
			t.Errorf("%q differ", same)
		}
	}
	if Fold("Zoë") == Fold("Zoe") {
		t.Error("an accent is ignored")
	}
}

func TestEveryLetterFoldsLikeItsOtherCasesAndStaysFolded(t *testing.T) {
	for r := range rune(unicode.MaxRune) {
		other := unicode.SimpleFold(r)
		if other == r {
			continue
		}
		if key := Fold(string(r)); key != Fold(string(other)) || key != Fold(key) {
			t.Fatalf("%U folds to %+q and then %+q, but %U to %+q", r, key, Fold(key), other, Fold(string(other)))
		}
	}
}

func TestAnExcerptEndsBetweenWords(t *testing.T) {
	for s, want := range map[string]string{
		" one\n\ntwo ":  "one two",
		"one two 10":    "one two 10",
		"one two three": "one two…",
		"周末露营装备清单和注意事项":   "周末露营装备清单和…",
		"incomprehension": "incompreh…",
	} {
		if got := Excerpt(s, 10); got != want {
			t.Errorf("%q: got %q, want %q", s, got, want)
		}
	}
}

func TestAnExcerptHasNoControlCharacters(t *testing.T) {
	if got, want := Excerpt("\a a\x1b[1m \x7f\u009b b\tc", 10), "a[1m b c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAnExcerptIsABoundedStartOfItsText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringOf(rapid.SampledFrom([]rune("ab 谢\n🙂"))).Draw(t, "text")
		limit := rapid.IntRange(1, 30).Draw(t, "limit")
		got := Excerpt(s, limit)
		if utf8.RuneCountInString(got) > limit ||
			!strings.HasPrefix(strings.Join(strings.Fields(s), " "), strings.TrimSuffix(got, "…")) {
			t.Fatalf("got %q", got)
		}
	})
}
