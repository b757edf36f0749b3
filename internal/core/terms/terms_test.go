package terms_test

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/mozillazg/go-pinyin"

	"plaza/internal/core/terms"
)

func TestDocumentTerms(t *testing.T) {
	for text, want := range map[string]string{
		"":                          "",
		`"!? … 🙂 ++ #`:              "",
		"Running, RUNS; ran":        "run run ran",
		"露营清单":                      "露 露营 营 营清 清 清单 单",
		"你，好":                       "你 好",
		"用Go写":                      "用 go 写",
		"ＧＯ １２３ ﬁne":                "go go_123 123 123_fine fine",
		"系統 裏 週 爲 遊":                "系 系统 统 里 周 为 游",
		"Zoë Zoe\u0308 Straße Łódź": "zoe zoe strass lodz",
		"ΟΔΌΣ οδός":                 "οδοσ οδοσ",
		"co\u00adop":                "coop",
		"C++17, C# and Ｆ＃ or c":     "c++ c++_17 17 c# and f# or c",
		"a+b 1# go++ c+":            "a b b_1 1 go c",
		"ﾊﾟｽ ハ\u309aス バス":           "パ パス ス パ パス ス バ バス ス",
		"한국 \u1112\u1161\u11ab":     "한 한국 국 한",
		"ไทย":                       "ไ ไท ท ทย ย",
		"हिन्दी":                    "हिन्दी",
		"iPhone5s 4k#video":         "iphon iphone_5 5 5_s s s_4 4 4_k k video",
		"مُحَمَّـد أحمد שָׁלוֹם": "محمد احمد שלום",
		"bad\xffbyte\x00s":       "bad byte s",
		strings.Repeat("7", 500): strings.Repeat("7", 64),
	} {
		if got := terms.Document(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestQueryUsesACharacterOnlyWhereItStandsAlone(t *testing.T) {
	for text, want := range map[string]string{
		"营":            "营",
		"黑名单":          "黑名 名单",
		"用Go写程序 吧":     "用 go 写程 程序 吧",
		"tents a TENT": "tent a",
	} {
		if got := strings.Join(terms.Parse(text).Terms, " "); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestAPairThatOnlyJoinsTwoWordsIsNotNeeded(t *testing.T) {
	var got []string
	for _, part := range terms.Parse("露营清单 mp3 in 1990").Parts {
		got = append(got, strings.Join(part.Any, "|"))
	}
	if want := "露营 露营|营清 营清|清单 清单 mp 3 mp_3 in 1990"; strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEveryReadingOfTheLibraryIsInTheTable(t *testing.T) {
	for char := rune(0x4E00); char <= 0x9FFF; char++ {
		folded := []rune(terms.Words(string(char))[0])[0]
		want := pinyin.SinglePinyin(folded, pinyin.NewArgs())
		if folded > 0x9FFF || folded < 0x4E00 || len(want) == 0 || !strings.ContainsAny(want[0], "aeiouv") {
			continue
		}
		if got := terms.Sounds(string(char)); !slices.Contains(got, "~"+want[0]) {
			t.Errorf("%c gives %q, without %q", char, got, want[0])
		}
	}
}

func TestQueryKeepsItsFirstTerms(t *testing.T) {
	var words []string
	for i := range 2 * terms.MaxQuery {
		words = append(words, fmt.Sprint(i))
	}
	text := strings.Join(words, " ")
	got := terms.Parse(text).Terms
	if !slices.Equal(got, words[:terms.MaxQuery]) {
		t.Errorf("got %v", got)
	}
	if found := terms.NewMatcher(got).Find(text); found != 1<<64-1 {
		t.Errorf("found %b", found)
	}
}

func TestWordsAreFoldedButNotStemmed(t *testing.T) {
	if got := strings.Join(terms.Words("Running Café, 露營"), " "); got != "running cafe 露 营" {
		t.Errorf("got %q", got)
	}
}

func TestHighlightMarksTheTextAsItWasWritten(t *testing.T) {
	for _, c := range []struct{ query, text, want string }{
		{"露营", "周末露营装备", "周末<mark>露营</mark>装备"},
		{"黑名单", "加入黑名单吧", "加入<mark>黑名单</mark>吧"},
		{"露营", "露，营", "露，营"},
		{"系统", "分散式系統設計", "分散式<mark>系統</mark>設計"},
		{"camp", "Camping on campus", "<mark>Camping</mark> on campus"},
		{"die sky", "dying skies", "<mark>dying</mark> <mark>skies</mark>"},
		{"cafe go", "Cafe\u0301 ＧＯ", "<mark>Cafe\u0301</mark> <mark>ＧＯ</mark>"},
		{"c++", "C, C# or C++?", "C, C# or <mark>C++</mark>?"},
		{"mark amp", `<mark>&"`, "&lt;<mark>mark</mark>&gt;&amp;&#34;"},
	} {
		if got, _ := terms.NewMatcher(terms.Parse(c.query).Terms).Highlight(c.text); got != c.want {
			t.Errorf("%q in %q gives %q, want %q", c.query, c.text, got, c.want)
		}
	}
}

func TestSnippetIsThePassageWithTheMostTerms(t *testing.T) {
	filler := strings.Repeat("filler ", 100)
	text := "red " + filler + "a red tent " + filler + "stove"
	got, found := terms.NewMatcher(terms.Parse("red tent stove lamp").Terms).Snippet(text)
	if !strings.Contains(got, "a <mark>red</mark> <mark>tent</mark> filler") || !strings.HasPrefix(got, "…filler ") ||
		!strings.HasSuffix(got, " filler…") || len(got) > 300 {
		t.Errorf("got %q", got)
	}
	if found != 0b0111 {
		t.Errorf("found %04b", found)
	}
	if got, _ := terms.NewMatcher([]string{"lamp"}).Snippet(text); !strings.HasPrefix(got, "red filler") {
		t.Errorf("without a match, got %q", got)
	}
}

// The matcher must agree with the index on what a text contains, or true hits
// would be dropped as stale.
func FuzzMatcherAgreesWithTheIndex(f *testing.F) {
	f.Add("周末露营装备清单", "露营 营")
	f.Add("<b>Dying C++ & ＧＯ</b> ㍿ ½ ﾊﾟ", "die c++ go 株式 1")
	f.Add(strings.Repeat("系統 generously ", 40)+"possibilities", "possibility 系统")
	f.Add("重庆 iPhone15 方案", "chongqing fangan iphone 15")
	f.Fuzz(func(t *testing.T, text, query string) {
		indexed := strings.Fields(terms.Document(text))
		for _, term := range indexed {
			if !utf8.ValidString(term) || strings.ContainsFunc(strings.TrimRight(term, "+#"), func(r rune) bool {
				return r < utf8.RuneSelf && !strings.ContainsRune("_+#", r) &&
					!unicode.IsLower(r) && !unicode.IsDigit(r)
			}) {
				t.Fatalf("%q is no term", term)
			}
		}
		for _, wanted := range [][]string{terms.Parse(query).Terms, terms.Parse(text).Terms} {
			var want terms.Set
			for i, term := range wanted {
				if slices.Contains(indexed, term) {
					want |= 1 << i
				}
			}
			m := terms.NewMatcher(wanted)
			whole, inWhole := m.Highlight(text)
			snippet, inSnippet := m.Snippet(text)
			if found := m.Find(text); found != want || inWhole != want || inSnippet != want {
				t.Fatalf("of %q, found %b, %b and %b, want %b", wanted, found, inWhole, inSnippet, want)
			}
			if unmark(t, whole) != text || !strings.Contains(text, strings.Trim(unmark(t, snippet), "…")) {
				t.Fatalf("the text became %q and %q", whole, snippet)
			}
			if utf8.ValidString(text) && !utf8.ValidString(snippet) ||
				strings.Contains(snippet, "<mark>") != (want != 0) {
				t.Fatalf("the snippet is %q", snippet)
			}
		}
		phrase, _ := terms.Parse(query).AsPinyin(func(string) bool { return true })
		marked, found := terms.NewMatcher(phrase.Terms).Highlight(text)
		for i, term := range phrase.Terms {
			if terms.IsSound(term) && slices.Contains(terms.Sounds(text), term) != (found&(1<<i) != 0) {
				t.Fatalf("%q is marked as %q", term, marked)
			}
		}
		if own := terms.Parse(text).Terms; terms.NewMatcher(own).Find(text) != terms.FirstN(len(own)) {
			t.Fatalf("the text does not contain all of its own terms %q", own)
		}
	})
}

func unmark(t *testing.T, marked string) string {
	bare := strings.NewReplacer("<mark>", "", "</mark>", "").Replace(marked)
	if strings.ContainsAny(bare, `<>"'`) || strings.Count(marked, "<mark>") != strings.Count(marked, "</mark>") {
		t.Fatalf("%q is not escaped", marked)
	}
	return html.UnescapeString(bare)
}

func BenchmarkSnippet(b *testing.B) {
	for name, sentence := range map[string]string{
		"English": "We walked to the lake before it rained. ", "Chinese": "我们在下雨之前走到了湖边。",
	} {
		b.Run(name, func(b *testing.B) {
			text := strings.Repeat(sentence, 1000/len(sentence)) + "tents 露营"
			m := terms.NewMatcher(terms.Parse("tent 露营").Terms)
			for b.Loop() {
				m.Snippet(text)
			}
		})
	}
}
