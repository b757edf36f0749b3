package diff_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"plaza/internal/core/diff"
)

func joined(pieces []diff.Piece, before, after string) string {
	var text strings.Builder
	for _, p := range pieces {
		if p.Changed {
			text.WriteString(before + p.Text + after)
		} else {
			text.WriteString(p.Text)
		}
	}
	return text.String()
}

func TestOnlyChangedWordsAreMarked(t *testing.T) {
	unmarked := strings.NewReplacer("[", "", "]", "")
	for _, want := range [][2]string{
		{"The same", "The same"},
		{"[]", "[New]"},
		{"We went [camping] today", "We went [climbing] today"},
		{"First.[ AAA]\n\nSecond is here.[]", "First.[]\n\nSecond is here.[ BBB]"},
		{"A [red] tent by the [lake]", "A [blue] tent by the [sea]"},
		{"A [red tent] here", "A [blue van] here"},
		{"第[三]段，我们去[公园]散步", "第[3]段，我们去[河边]散步"},
		{"One\n[]Two", "One\n[\n]Two"},
		{"[cafe\u0301]", "[cafe]"},
	} {
		a, b := diff.Words(unmarked.Replace(want[0]), unmarked.Replace(want[1]))
		if got := [2]string{joined(a, "[", "]"), joined(b, "[", "]")}; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestARewrittenParagraphLeavesTheOthersPrecise(t *testing.T) {
	a, _ := diff.Words(
		strings.Repeat("old ", 500)+"\nKept\nA red tent\nKept too\n"+strings.Repeat("甲", 500),
		strings.Repeat("new ", 500)+"\nKept\nA blue tent\nKept too\n"+strings.Repeat("乙", 500),
	)
	if got := joined(a, "[", "]"); !strings.Contains(got, "\nKept\nA [red] tent\nKept too\n") {
		t.Errorf("got %q", got)
	}
}

func TestNoTextIsLostAndNoDifferenceIsUnmarked(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "tent", " ", " ", "\n", "\n", "湖", "边", "é", "👩‍🔧", "."}
	text := func() string {
		var text strings.Builder
		for range random.IntN(1 << random.IntN(12)) {
			text.WriteString(parts[random.IntN(len(parts))])
		}
		return text.String()
	}
	for range 500 {
		a, b := text(), text()
		piecesA, piecesB := diff.Words(a, b)
		if joined(piecesA, "", "") != a || joined(piecesB, "", "") != b || len(piecesA) != len(piecesB) {
			t.Fatalf("%q and %q became %v and %v", a, b, piecesA, piecesB)
		}
		for i, p := range piecesA {
			if !p.Changed && p != piecesB[i] {
				t.Fatalf("%q and %q: %v and %v pass for the same", a, b, p, piecesB[i])
			}
		}
	}
}

func TestAChangeAtTheEndOfAHugeTextIsStillMarked(t *testing.T) {
	for _, start := range []string{strings.Repeat("湖", 50_000), strings.Repeat("a\n", 50_000)} {
		pieces, _ := diff.Words(start+"old", start+"new")
		if joined(pieces, "", "") != start+"old" || !strings.HasSuffix(joined(pieces, "[", "]"), "old]") {
			t.Errorf("the change after %q… is lost", start[:6])
		}
	}
}
